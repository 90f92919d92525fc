//! The boot sector and the loader, on awkward BIOSes and with damaged disks.

use std::collections::BTreeSet;

use object::{Object, ObjectSection};
use sb16_tool::kernel;

use crate::boot_media::{assert_plays, fill_disk, image_with_scene};
use crate::debugger::{Debugger, address_of};
use crate::shim::{Bios, Gate, Log, slow_pc};
use crate::support::{Desk, assert_mentions};

const SECTORS_PER_TRACK: usize = 18;
/// The sector of cluster 2, where SB16.SYS starts.
const DATA_START: usize = 33;

fn floppy() -> (Desk, Vec<u8>) {
    let desk = image_with_scene("-o DISK.IMG");
    let disk = desk.read("DISK.IMG");
    (desk, disk)
}

#[test]
fn every_size_plays_though_each_track_fails_twice() {
    for (kilobytes, sectors_per_track) in [(1440, 18), (1200, 15), (720, 9)] {
        let desk = image_with_scene(&format!("--format {kilobytes} -o DISK.IMG"));
        let bios = Bios { failures_per_track: 2, ..Bios::SOUND };
        assert_plays(bios.boot(&desk, &desk.read("DISK.IMG")), &desk);

        let log = Log::read(&desk, sectors_per_track);
        let tracks: BTreeSet<_> =
            log.reads.iter().map(|read| read.start / sectors_per_track).collect();
        assert_eq!(log.failed_reads, 2 * tracks.len());
        assert_eq!(log.resets, log.failed_reads);
        assert_eq!(log.refused_reads, 0);
        // The motors are the upper four bits, and bit 2 keeps the controller out of reset.
        assert_eq!(log.motor_register.map(|register| register & 0xF4), Some(0x04));
    }
}

#[test]
fn a_track_that_never_reads_gives_the_bios_status() {
    let (desk, disk) = floppy();
    let mut pc = Bios { failures_per_track: 255, ..Bios::SOUND }.boot(&desk, &disk);
    pc.wait_for_text("Disk read error 10h").unwrap();
    assert_eq!(Log::read(&desk, SECTORS_PER_TRACK).failed_reads, 5);
}

#[test]
fn only_what_is_used_is_read_and_by_tracks() {
    const GAP_SECTORS: usize = 200;
    let (desk, _) = floppy();
    let sectors = |bytes: usize| bytes.div_ceil(512);
    let files = ["AUTORUN.SCN", "NOISE.WAV"].map(|name| sectors(desk.read(name).len()));
    let gap = DATA_START + sectors(kernel::SYSTEM_FILE.len()) + files.iter().sum::<usize>();
    desk.write("GAP", [1; GAP_SECTORS * 512]);
    desk.write("LAST", [2; 3 * 512]);
    desk.run("mcopy -i DISK.IMG GAP LAST ::");
    desk.run("mdel -i DISK.IMG ::GAP");

    let mut pc = Bios::SOUND.boot(&desk, &desk.read("DISK.IMG"));
    pc.guest.wait_for_scene().unwrap();
    let reads = Log::read(&desk, SECTORS_PER_TRACK).reads;
    let used: BTreeSet<_> = (0..gap).chain((gap + GAP_SECTORS..).take(3)).collect();
    assert_eq!(reads.iter().cloned().flatten().collect::<BTreeSet<_>>(), used);

    // The copy starts over at sector 0, once the loader and the FAT are in.
    let copy = &reads[reads.iter().position(|read| read.start == 0).unwrap()..];
    let tracks: BTreeSet<_> = used.iter().map(|sector| sector / SECTORS_PER_TRACK).collect();
    assert_eq!(copy.len(), tracks.len());
}

#[test]
fn a20_is_tried_each_way_in_turn_until_one_works() {
    let (desk, disk) = floppy();
    let gates = [Gate::Bios, Gate::Keyboard, Gate::Port92];
    for (index, gate) in gates.into_iter().enumerate() {
        assert_plays(Bios { gate: Some(gate), ..Bios::SOUND }.boot(&desk, &disk), &desk);
        assert_eq!(Log::read(&desk, SECTORS_PER_TRACK).gates_tried, gates[..=index]);
    }
    let mut pc = Bios { gate: None, ..Bios::SOUND }.boot(&desk, &disk);
    pc.wait_for_text("the A20 gate stays shut").unwrap();
}

#[test]
fn a_full_disk_plays_in_4_mb_however_memory_is_sized() {
    let (desk, _) = floppy();
    fill_disk(&desk);
    for (has_e801, extended_kb_by_88h) in [(true, None), (false, Some(2944)), (false, None)] {
        let bios = Bios { has_e801, extended_kb_by_88h, ..Bios::SOUND };
        assert_plays(bios.boot(&desk, &desk.read("DISK.IMG")), &desk);
    }
}

#[test]
fn too_little_memory_is_named() {
    let (desk, disk) = floppy();
    // Room for the disk but not the statics.
    let mut pc = slow_pc(&disk).args(["-m", "2"]).boot().unwrap();
    pc.wait_for_text("Not enough memory: sb16 needs 4 MB.").unwrap();

    // No room for the disk. The CMOS says more, so this also shows that AH=88h is believed.
    let bios = Bios { has_e801: false, extended_kb_by_88h: Some(512), ..Bios::SOUND };
    bios.boot(&desk, &disk).wait_for_text("Not enough memory: sb16 needs 4 MB.").unwrap();

    let bios = Bios { low_kb: 256, ..Bios::SOUND };
    bios.boot(&desk, &disk).wait_for_text("sb16 needs 640 KB below 1 MB.").unwrap();
}

#[test]
fn the_kernel_is_unpacked_to_the_bytes_that_were_linked() {
    let (_, disk) = floppy();
    let (_pc, mut debugger) = Debugger::boot(slow_pc(&disk));
    debugger.run_to(address_of("kernel_entry"));
    let elf = object::File::parse(kernel::ELF).unwrap();
    for name in [".text", ".rodata", ".data"] {
        let section = elf.section_by_name(name).unwrap();
        let addresses = (section.address() as u32..).step_by(1024);
        for (address, bytes) in addresses.zip(section.data().unwrap().chunks(1024)) {
            assert_eq!(debugger.read(address, bytes.len()), bytes, "at {address:#x}");
        }
    }
}

#[test]
fn a_flipped_bit_anywhere_in_the_kernel_is_reported() {
    let (_, disk) = floppy();
    let bytes = kernel::SYSTEM_FILE.len();
    // The loader, the unpacker, the decoder, and the middle and the end of its stream.
    for offset in [0, 1400, 2200, bytes / 2, bytes - 1] {
        let mut disk = disk.clone();
        disk[DATA_START * 512 + offset] ^= 0x10;
        let mut pc = slow_pc(&disk).boot().unwrap();
        pc.wait_for_text("SB16.SYS is damaged").unwrap();
        pc.press(&["ctrl", "alt", "delete"]).unwrap();
        pc.guest.wait_for_exit().unwrap();
    }
}

#[test]
fn a_broken_chain_is_reported_after_the_progress_shown() {
    // The low byte of cluster 10's entry, made to say: free, or back to cluster 2.
    for next_cluster in [0, 2] {
        let (_, mut disk) = floppy();
        disk[512 + 10 * 3 / 2] = next_cluster;
        let screen = slow_pc(&disk).boot().unwrap().wait_for_text("damaged").unwrap();
        assert!(screen.starts_with("Loading sb16 99%\nSB16.SYS is damaged\n"), "{screen}");
    }
}

#[test]
fn the_kernel_may_be_moved_and_scattered_but_not_deleted() {
    let (desk, _) = floppy();
    desk.run("mcopy -i DISK.IMG ::SB16.SYS .");
    desk.run("mdel -i DISK.IMG ::SB16.SYS");
    let mut pc = slow_pc(&desk.read("DISK.IMG")).boot().unwrap();
    pc.wait_for_text("SB16.SYS is missing").unwrap();

    desk.write("FIRST", [1; 20_000]);
    desk.run("mcopy -i DISK.IMG FIRST SB16.SYS ::");
    assert_mentions(&desk.run("mshowfat -i DISK.IMG ::SB16.SYS"), &["> <"]);
    assert_plays(slow_pc(&desk.read("DISK.IMG")).boot().unwrap(), &desk);
}

#[test]
fn an_impossible_parameter_block_is_named_by_the_pc_and_by_the_program() {
    const SECTOR: &str = "Bad boot sector";
    let (desk, disk) = floppy();
    // The field's offset and value, what the PC says, and what the program says.
    let cases: [(usize, &[u8], _, _); 13] = [
        (11, &[0, 0], "not in FAT12 format", "0 bytes a sector"),
        (13, &[0], SECTOR, "0 sectors a cluster"),
        (13, &[255], "SB16.SYS is damaged", "255 sectors a cluster"),
        (14, &[0, 0], SECTOR, "0 reserved sectors"),
        (16, &[0], SECTOR, "0 FATs"),
        (17, &[0, 0], SECTOR, "0 entries in the root"),
        (19, &[0, 0], SECTOR, "0 sectors in all"),
        (19, &[33, 0], SECTOR, "too small"),
        (22, &[0, 0], SECTOR, "0 sectors a FAT"),
        (22, &[9, 1], SECTOR, "265 sectors a FAT"),
        (24, &[0, 0], SECTOR, "0 sectors a track"),
        (24, &[18, 1], SECTOR, "274 sectors a track"),
        (26, &[0, 0], SECTOR, "0 heads"),
    ];
    for (offset, value, on_pc, on_host) in cases {
        let mut disk = disk.clone();
        disk[offset..][..value.len()].copy_from_slice(value);
        slow_pc(&disk).boot().unwrap().wait_for_text(on_pc).unwrap();
        desk.write("BAD.IMG", disk);
        assert_mentions(&desk.refused("sb16 capture --disk BAD.IMG -o OUT.WAV"), &[on_host]);
    }
}
