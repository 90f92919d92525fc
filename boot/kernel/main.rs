//! The sb16 kernel: finds the card and plays the disk's scene.

#![no_std]
#![no_main]
#![expect(clippy::result_large_err, reason = "a failure carries its text, and there is no heap")]

mod audio;
mod console;
mod crash;
mod pc;
mod performance;

use core::convert::Infallible;
use core::fmt::Display;

use sb16::config::{self, Config};
use sb16::driver::{Card, DriverError};
use sb16::scene::Scene;
use sb16::spatial::Registry;
use sb16_boot::arena::Arena;
use sb16_boot::fat::{self, Volume};
use sb16_boot::sounds;
use sb16_boot::ui::clipped;

use audio::Audio;
use console::{Console, Failure};
use pc::cpu::Cpu;
use pc::{interrupts, isa, keyboard, pit};

/// The first of these that is in the root directory plays at boot.
const SCENES: [&str; 2] = ["AUTORUN.SCN", "DEMO.SCN"];

fn main(memory: pc::Memory) -> ! {
    let cpu = Cpu::detect();
    let mixing_path = cpu.loops().path().name();
    defmt::info!("mixing path: {=str}", mixing_path);
    defmt::info!("half frames: {=usize}", audio::HALF_FRAMES);

    let mut console = Console { cpu: cpu.name(), mixing_path, ..Console::default() };
    let Err(failure) = run(memory, cpu, &mut console);
    pc::halt(|| console.report(&failure))
}

fn run(memory: pc::Memory, cpu: Cpu, console: &mut Console) -> Result<Infallible, Failure> {
    console.show("Loading", "Reading the disk", &[]);
    let (volume, spare) =
        Volume::mount(memory.disk).map_err(|error| Failure::new("Bad disk", &error))?;
    let mut arena = Arena::new([memory.low, spare]);

    let config = read_config(&volume)?;
    let mut audio = find_card(cpu, console)?;
    audio.player.set_plugins(&Registry::BUILT_IN, config.plugins);

    let (name, text) = find_scene(&volume)?;
    let cannot_play = |cause: &dyn Display| {
        Failure::new("Cannot play the scene", &format_args!("{name}: {cause}"))
    };
    let scene = Scene::parse(text.map_err(|error| cannot_play(&error))?)
        .map_err(|error| cannot_play(&error))?;
    let format = audio.grant(scene.format());
    let load = |path| sounds::load(&volume, &mut arena, path);
    audio.player.load(scene.with_format(format), load).map_err(|error| cannot_play(&error))?;
    console.free_bytes = Some(arena.free_bytes());

    loop {
        performance::give(name, format, &mut audio, console)?;
        // Keys pressed while the scene played out do not count.
        while keyboard::take_key().is_some() {}
        while keyboard::take_key().is_none() {
            interrupts::wait();
        }
    }
}

fn read_config(volume: &Volume) -> Result<Config, Failure> {
    let bad = |cause: &dyn Display| {
        Failure::new("Bad settings", &format_args!("{}: {cause}", config::FILE_NAME))
    };
    match volume.read(config::FILE_NAME) {
        Ok(text) => Config::parse(text, &Registry::BUILT_IN).map_err(|error| bad(&error)),
        Err(fat::Error::NotFound) => Ok(Config::default()),
        Err(error) => Err(bad(&error)),
    }
}

fn find_card(cpu: Cpu, console: &mut Console) -> Result<Audio, Failure> {
    let (ports, ring) = isa::claim().expect("the linker script places the ring");
    let announce = |base| {
        let text = format_args!(
            "Trying port {base:#x}.\nIf this stays on the screen, another device has that port."
        );
        console.show("Looking for the card", &clipped::<128>(text), &[]);
    };
    let card = Card::scan(ports, pit::Delay, announce).map_err(|error| {
        let is_absent = matches!(error, DriverError::NoCard { .. });
        Failure::new(if is_absent { "No sound card" } else { "Cannot use the card" }, &error)
    })?;

    let (version, resources) = (card.version(), card.resources());
    console.card = clipped(format_args!("Sound Blaster 16, DSP {version}, {resources}"));
    defmt::info!("card: {=str}", console.card);
    Ok(Audio::new(card, ring, cpu))
}

type SceneFile = (&'static str, Result<&'static [u8], fat::Error>);

fn find_scene(volume: &Volume<'static>) -> Result<SceneFile, Failure> {
    let mut files = SCENES.into_iter().map(|name| (name, volume.read(name)));
    files.find(|(_, text)| *text != Err(fat::Error::NotFound)).ok_or_else(|| {
        let [autorun, demo] = SCENES;
        Failure::new("Nothing to play", &format_args!("the disk has neither {autorun} nor {demo}"))
    })
}
