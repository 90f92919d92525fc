//! End-to-end tests: the `sb16` program, and the floppy that it writes, in QEMU and DOSBox.

mod boot_bios;
mod boot_hard_disk;
mod boot_media;
mod boot_old_cpu;
mod boot_room;
mod browser;
mod c_library;
mod cards;
mod checking;
mod compressed;
mod converting;
mod debugger;
mod default_disk;
mod djgpp;
mod dos;
mod dos_program;
mod endurance;
mod examples;
mod faults;
mod interrupts;
mod keys;
mod loading;
mod loops;
#[expect(dead_code, reason = "the host tests use the rest")]
#[path = "../host/measure.rs"]
mod measure;
mod one_sound_everywhere;
mod outputs;
mod page;
mod phase_shift_delay;
mod pictures;
mod program;
mod room;
mod screens;
mod screens_doctor;
mod shim;
mod slow_machines;
#[expect(dead_code, reason = "the music tests use the rest")]
#[path = "../music/song.rs"]
mod song;
#[path = "../host/sound_files.rs"]
mod sound_files;
mod sounds;
mod support;
mod tour;
mod user;
mod walk;
mod whole_card;
