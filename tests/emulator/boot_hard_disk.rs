//! Hard disks, USB sticks, and the CDs that are too big to boot as a floppy.

use sb16::Format;
use sb16_tool::emulator::RunningQemu;

use crate::boot_media::{assert_plays, boot_cd, image_with_scene};
use crate::shim::{Bios, Log, option_value, slow_pc};
use crate::support::{Desk, assert_mentions, noise, word_after};

const MEGABYTE: usize = 1 << 20;
/// How mtools are told where the partition is.
const PARTITION: &str = "-i DISK.IMG@@1M";

/// A PC whose only disk is DISK.IMG, as this device, which boots it.
fn boot_as(desk: &Desk, device: &str, megabytes: usize) -> RunningQemu {
    let drive =
        format!("if=none,id=disk,format=raw,file.filename={}", option_value(desk, "DISK.IMG"));
    let device = format!("{device},drive=disk,bootindex=0");
    let pc = slow_pc(&[]).memory(megabytes);
    pc.args(["-device", "qemu-xhci", "-drive", &drive, "-device", &device]).boot().unwrap()
}

fn check_partition(desk: &Desk) {
    desk.write("PARTITION", &desk.read("DISK.IMG")[MEGABYTE..]);
    assert_mentions(&desk.run("fsck.fat -nv PARTITION"), &["16 bit entries", "2048 hidden"]);
}

#[test]
fn ten_megabytes_that_are_copied_on_play_exactly_from_ide_and_usb() {
    let desk = Desk::new();
    desk.run("sb16 image --format hd --size 16 -o DISK.IMG");
    check_partition(&desk);
    let listing = desk.run(&format!("mdir -b {PARTITION}"));
    assert_mentions(&listing, &["SB16.EXE", "README.TXT", "DEMO.SCN"]);

    // As Windows leaves a stick: its own folder, long names, and a file in pieces.
    desk.write_wav("NOISE.WAV", &noise(4, Format::CD, 10 * MEGABYTE / 4));
    desk.write("System Volume Information/IndexerVolumeGuid", [1; 76]);
    desk.write("GAP", [2; 100_000]);
    desk.write("AUTORUN.SCN", "at 0 play \"My music/A long, loud noise.wav\"\n");
    let song = "'::My music/A long, loud noise.wav'";
    desk.run(&format!("mcopy -s {PARTITION} GAP 'System Volume Information' AUTORUN.SCN ::"));
    desk.run(&format!("mmd {PARTITION} '::My music'"));
    desk.run(&format!("mdel {PARTITION} ::GAP"));
    desk.run(&format!("mcopy {PARTITION} NOISE.WAV {song}"));
    assert_mentions(&desk.run(&format!("mshowfat {PARTITION} {song}")), &["> <"]);

    let before = desk.read("DISK.IMG");
    for device in ["ide-hd", "usb-storage"] {
        assert_plays(boot_as(&desk, device, 16), &desk);
    }
    assert!(desk.read("DISK.IMG") == before, "the disk has been written to");
}

#[test]
fn it_boots_with_no_extensions_though_reads_fail() {
    let desk = image_with_scene("--format hd --size 4 -o DISK.IMG");
    let disk = desk.read("DISK.IMG");
    assert_plays(Bios { failures_per_track: 2, ..Bios::SOUND }.boot(&desk, &disk), &desk);
    let log = Log::read(&desk, 63);
    assert!(log.failed_reads > 2 && log.resets == log.failed_reads, "{log:?}");
    assert_eq!(log.refused_reads, 1, "only the question about extensions is refused");

    let mut pc = Bios { failures_per_track: 255, ..Bios::SOUND }.boot(&desk, &disk);
    pc.wait_for_text("Disk read error").unwrap();
}

#[test]
fn what_does_not_fit_in_memory_is_named_and_the_rest_plays() {
    let desk = image_with_scene("--format hd --size 32 -o DISK.IMG");
    desk.write("A big one.wav", vec![1; 16 * MEGABYTE]);
    desk.run(&format!("mdel {PARTITION} ::NOISE.WAV"));
    desk.run(&format!("mcopy {PARTITION} 'A big one.wav' NOISE.WAV ::"));
    let mut pc = boot_as(&desk, "ide-hd", 4);
    pc.wait_for_text("No memory for A big one.wav").unwrap();
    assert_plays(pc, &desk);

    desk.run(&format!("mdel {PARTITION} ::AUTORUN.SCN"));
    let mut pc = boot_as(&desk, "ide-hd", 4);
    for (screen, key) in [("Card doctor", "4"), ("NOISE.WAV", "ret")] {
        pc.wait_for_text(screen).unwrap();
        pc.press(&[key]).unwrap();
    }
    pc.wait_for_text("A big one.wav: no memory for it").unwrap();
    drop(pc);

    // With more than 16 MB there is room for it, and all the rest is free.
    let screen = boot_as(&desk, "usb-storage", 64).wait_for_text("KB of memory free").unwrap();
    let free_kb: usize = word_after(&screen, "mixing,").unwrap().parse().unwrap();
    assert!((44 << 10..48 << 10).contains(&free_kb), "{screen}");
}

#[test]
fn a_cd_holds_more_than_a_floppy() {
    let desk = image_with_scene("-o DISK.IMG");
    desk.write("FILLER.WAV", noise(1, Format::CD, 3 * MEGABYTE / 8).to_wav().unwrap());
    let printed = desk.run("sb16 image FILLER.WAV AUTORUN.SCN -o CD.ISO");
    let megabytes = word_after(&printed, "need a PC with").unwrap();
    assert_mentions(&printed, &["SB16.EXE, for DOS"]);
    let report = desk.run("xorriso -abort_on WARNING -indev CD.ISO -report_el_torito plain");
    assert_mentions(&report, &["BIOS  y     hd"]);

    let mut pc = boot_cd(&desk, "CD.ISO", megabytes);
    let screen = pc.wait_for_text("AUTORUN.SCN").unwrap();
    assert!(!screen.contains("No memory"), "{screen}");
    assert_plays(pc, &desk);
}

#[test]
fn a_floppy_image_boots_from_a_stick() {
    let desk = image_with_scene("-o DISK.IMG");
    for device in ["usb-storage", "ide-hd,cyls=40,heads=4,secs=17"] {
        assert_plays(boot_as(&desk, device, 4), &desk);
    }
}

#[test]
fn damage_and_too_little_memory_are_named() {
    let desk = image_with_scene("--format hd --size 4 -o DISK.IMG");
    let disk = desk.read("DISK.IMG");
    // The loader, the kernel, and the partition's size of a sector.
    for (offset, message) in [
        (600, "loader is damaged"),
        (100_000, "SB16.SYS is damaged"),
        (MEGABYTE + 11, "not in FAT16 format"),
    ] {
        let mut disk = disk.clone();
        disk[offset] ^= 0x10;
        slow_pc(&disk).boot().unwrap().wait_for_text(message).unwrap();
    }
    slow_pc(&disk).memory(2).boot().unwrap().wait_for_text("sb16 needs 4 MB").unwrap();
}

#[test]
fn sizes_are_chosen_or_refused() {
    let desk = image_with_scene("--format hd -o DISK.IMG");
    assert_eq!(desk.read("DISK.IMG").len(), 60 * MEGABYTE);
    check_partition(&desk);
    desk.run("sb16 capture --disk DISK.IMG -o CARD.WAV");
    assert!(desk.read("CARD.WAV") == desk.read("NOISE.WAV"));

    desk.write("BIG.BIN", vec![1; 4 * MEGABYTE]);
    for (options, told) in [
        ("--format hd --size 3", "from 4 to 1024"),
        ("--format hd --size 1025", "from 4 to 1024"),
        ("--size 8", "needs --format hd"),
        ("--format hd --kernel K", "floppy image"),
        ("--format hd --size 4 BIG.BIN", "too big for a disk of 4 MB"),
        ("BIG.BIN", "--format hd"),
    ] {
        assert_mentions(&desk.refused(&format!("sb16 image {options} -o NEW.IMG")), &[told]);
    }
}
