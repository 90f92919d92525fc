//! The floppies, the CD of a floppy, and Multiboot.

use sb16::Format;
use sb16_tool::emulator::RunningQemu;
use sb16_tool::{capture, kernel};

use crate::shim::{option_value, slow_pc};
use crate::support::{Desk, assert_close, assert_mentions, noise};

/// A desk with a scene, and `sb16 image` run on it with `options`.
pub fn image_with_scene(options: &str) -> Desk {
    let desk = Desk::new();
    desk.write_wav("NOISE.WAV", &noise(4, Format::CD, 10_000));
    desk.write("AUTORUN.SCN", "at 0 play NOISE.WAV\n");
    desk.run(&format!("sb16 image --no-demo AUTORUN.SCN {options}"));
    desk
}

/// Asserts that the card plays that scene's sound, sample for sample.
#[track_caller]
pub fn assert_plays(mut pc: RunningQemu, desk: &Desk) {
    let playback = (pc.guest.wait_for_scene())
        .unwrap_or_else(|error| panic!("{error}:\n{}", pc.screen_text().unwrap()));
    let played = capture::cut(&pc.finish().unwrap(), 0, &playback).unwrap();
    assert_close(&played, &desk.read_wav("NOISE.WAV"), 0);
}

/// Fills DISK.IMG to its last cluster, with the scene's sound at the very end.
pub fn fill_disk(desk: &Desk) {
    desk.run("mdel -i DISK.IMG ::NOISE.WAV");
    let listing = desk.run("mdir -i DISK.IMG");
    let free = listing.lines().find(|line| line.ends_with("bytes free")).unwrap();
    let free: usize = free.replace(|c: char| !c.is_ascii_digit(), "").parse().unwrap();
    desk.write("FILLER", vec![0xF1; free - desk.read("NOISE.WAV").len().next_multiple_of(512)]);
    desk.run("mcopy -i DISK.IMG FILLER NOISE.WAV ::");
}

/// A PC with an empty floppy drive.
fn boot_without_floppy(args: &[&str]) -> RunningQemu {
    slow_pc(&[]).args(args).boot().unwrap()
}

pub fn boot_cd(desk: &Desk, name: &str, megabytes: &str) -> RunningQemu {
    let drive = format!("media=cdrom,format=raw,file.filename={}", option_value(desk, name));
    boot_without_floppy(&["-drive", &drive, "-boot", "d", "-m", megabytes])
}

fn multiboot(desk: &Desk, args: &[&str]) -> RunningQemu {
    let kernel = desk.path("SB16.SYS");
    boot_without_floppy(&[&["-kernel", kernel.to_str().unwrap()], args].concat())
}

/// QEMU ends a module's path at a space, and every desk's has one.
fn multiboot_with_module(desk: &Desk, megabytes: &str) -> RunningQemu {
    let module = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&module, desk.read("DISK.IMG")).unwrap();
    multiboot(desk, &["-initrd", module.path().to_str().unwrap(), "-m", megabytes])
}

#[test]
fn smaller_floppies_are_clean_and_play() {
    for kilobytes in [1200, 720] {
        let desk = image_with_scene(&format!("--format {kilobytes} -o DISK.IMG"));
        let disk = desk.read("DISK.IMG");
        assert_eq!(disk.len(), kilobytes * 1024);
        desk.run("fsck.fat -n DISK.IMG");
        assert_plays(slow_pc(&disk).boot().unwrap(), &desk);
    }
}

#[test]
fn the_cd_holds_the_floppy_and_plays() {
    let desk = image_with_scene("-o CD.iso");
    desk.run("sb16 image --no-demo AUTORUN.SCN --format ISO -o AGAIN");
    assert!(desk.read("CD.iso") == desk.read("AGAIN"));

    desk.run("sb16 image --no-demo AUTORUN.SCN -o DISK.IMG");
    let report = desk.run(
        "xorriso -abort_on WARNING -indev CD.iso -report_el_torito plain \
         -osirrox on -extract /DISK.IMG EXTRACTED",
    );
    assert_mentions(&report, &["'SB16'", "BIOS  y  fd1.4"]);
    assert!(desk.read("EXTRACTED") == desk.read("DISK.IMG"));
    assert_plays(boot_cd(&desk, "CD.iso", "4"), &desk);
}

#[test]
fn multiboot_plays_a_full_disk_in_4_mb() {
    let desk = image_with_scene("--kernel SB16.SYS -o DISK.IMG");
    fill_disk(&desk);
    assert_plays(multiboot_with_module(&desk, "4"), &desk);
}

#[test]
fn multiboot_says_what_is_wrong() {
    let desk = image_with_scene("--kernel SB16.SYS -o DISK.IMG");
    multiboot(&desk, &[]).wait_for_text("needs its disk image as a Multiboot module").unwrap();
    multiboot_with_module(&desk, "2").wait_for_text("Not enough memory").unwrap();

    desk.write("DISK.IMG", "not a disk");
    multiboot_with_module(&desk, "4").wait_for_text("not in FAT12 format").unwrap();

    let mut damaged = kernel::SYSTEM_FILE.to_vec();
    damaged[50_000] ^= 1;
    desk.write("SB16.SYS", damaged);
    multiboot_with_module(&desk, "4").wait_for_text("SB16.SYS is damaged").unwrap();
}

#[test]
fn a_kernel_without_a_floppy_image_is_refused() {
    let desk = Desk::new();
    assert_mentions(&desk.refused("sb16 image --kernel K -o CD.ISO"), &["floppy image"]);
    assert_mentions(&desk.refused("sb16 image --kernel K -o K"), &["same file"]);
}

#[test]
#[ignore = "needs grub-mkrescue and GRUB's PC modules: grub-common and grub-pc-bin in Debian"]
fn grub_boots_it() {
    let desk = image_with_scene("--kernel SB16.SYS -o DISK.IMG");
    desk.write("cd/boot/grub/grub.cfg", "multiboot /SB16.SYS\nmodule /DISK.IMG\nboot\n");
    desk.run("cp SB16.SYS DISK.IMG cd");
    desk.run("grub-mkrescue -o GRUB.ISO --fonts= --locales= --themes= cd");
    assert_plays(boot_cd(&desk, "GRUB.ISO", "8"), &desk);
}
