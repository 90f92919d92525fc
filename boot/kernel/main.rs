//! The sb16 kernel: reads the disk's settings, and runs the shell on the real PC.

#![no_std]
#![no_main]

mod audio;
mod console;
mod crash;
mod hardware;
mod load;
mod pc;

use core::fmt::Display;

use sb16::config::{self, Config};
use sb16::driver::{BASE_PORTS, Blaster};
use sb16::spatial::Registry;
use sb16_boot::context::{Context, LONG_HALF_FRAMES};
use sb16_boot::disk::{self, Disk};
use sb16_boot::fat::Volume;
use sb16_boot::hardware::Key;
use sb16_boot::text::clipped;
use sb16_boot::ui::Shell;

use audio::Audio;
use hardware::RealHardware;
use pc::cpu::Cpu;
use pc::{interrupts, isa, keyboard, pit};

#[inline(always)] // so that the shell has the stack that mounting the disk used
fn main(memory: pc::Memory) -> ! {
    let cpu = Cpu::detect();
    let mixing_path = cpu.loops().path().name();
    defmt::info!("mixing path: {=str}", mixing_path);
    defmt::info!("half frames: {=usize}", LONG_HALF_FRAMES);

    let disk = match &memory.disk {
        Ok(disk) => disk,
        Err(error) => pc::halt(|| console::report("Bad disk", error, &[])),
    };
    if !disk.notice().is_empty() {
        defmt::warn!("{=str}", disk.notice());
    }
    let was_held = keyboard::was_held_at_boot();
    let config = read_config(disk);
    let given = was_held.then(ask_where_to_look).flatten().or(config.blaster);

    let (audio, engine, sequencer) = Audio::new(cpu, memory.spare);
    let (bus, ring) = isa::claim().expect("the linker script places the ring");
    let mut hardware = RealHardware { audio, bus };
    let processor = clipped::<80>(&format_args!("{}, {mixing_path} mixing", cpu.name()));
    let context = Context::new(&mut hardware, ring, engine, sequencer, disk, config);
    let mut shell = Shell::new(context, &processor);
    shell.boot(given, !was_held);
    loop {
        shell.turn();
    }
}

/// A bad file may have been meant to keep probes off a port, so nothing goes on until a key.
fn read_config(disk: &Volume) -> Config {
    let refuse = |cause: &dyn Display| {
        let text = format_args!("{}: {cause}", config::FILE_NAME);
        wait_for_release();
        console::report("Bad settings", &text, &[("Any key", "Go on without the file")]);
        keyboard::wait_for_key();
        Config::default()
    };
    match disk.read(config::FILE_NAME) {
        Ok(text) => Config::parse(text, &Registry::BUILT_IN).unwrap_or_else(|error| refuse(&error)),
        Err(disk::Error::NotFound) => Config::default(),
        Err(error) => refuse(&error),
    }
}

/// Touches nothing until the user has chosen one port, or `None` for the usual search.
fn ask_where_to_look() -> Option<Blaster> {
    let text = "A key was held, so no port has been probed and AUTORUN.SCN will not play.";
    let keys = &[("Enter", "Search"), ("1", "220"), ("2", "240"), ("3", "260"), ("4", "280")];
    console::show("Probing skipped", text, keys);
    defmt::info!("probing skipped");
    wait_for_release();
    defmt::info!("waiting for a choice of port");
    loop {
        match keyboard::wait_for_key() {
            Key::Enter => return None,
            Key::Char(digit @ '1'..='4') => {
                return Some(Blaster::new(BASE_PORTS[digit as usize - '1' as usize]));
            }
            _ => {}
        }
    }
}

/// A key that was held at boot must not count as an answer.
fn wait_for_release() {
    const LONGEST_REPEAT_TICKS: u32 = pit::TICKS_PER_SECOND / 2;
    let mut last_key_tick = pit::ticks();
    while pit::ticks().wrapping_sub(last_key_tick) < LONGEST_REPEAT_TICKS {
        if keyboard::take_key().is_some() {
            last_key_tick = pit::ticks();
        }
        interrupts::wait();
    }
}
