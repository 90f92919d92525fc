//! The kernel's hardware-free parts, run on the host.

mod disk;
mod fat;
mod fat_load;
mod pc;
mod pitch;
mod profile;
mod reading;
mod room;
#[expect(dead_code, reason = "the library's tests use the rest")]
#[path = "../../../tests/host/sound_files.rs"]
mod sound_files;
mod sounds;
mod spectrum;
mod ui;
mod ui_doctor;
mod ui_doctor_advice;
mod ui_doctor_pages;
mod ui_files;
mod ui_lab;
mod ui_loading;
mod ui_map;
mod ui_rig;
