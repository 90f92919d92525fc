//! The sb16 kernel: finds the card and plays the disk's scene.

#![no_std]
#![no_main]
#![expect(clippy::result_large_err, reason = "a failure carries its text, and there is no heap")]

mod audio;
mod card;
mod console;
mod crash;
mod load;
mod pc;
mod performance;

use core::convert::Infallible;
use core::fmt::Display;

use sb16::config::{self, Config};
use sb16::driver::{BASE_PORTS, Blaster, DriverError};
use sb16::mixer::Quality;
use sb16::scene::Scene;
use sb16::spatial::Registry;
use sb16_boot::arena::Arena;
use sb16_boot::fat::{self, Volume};
use sb16_boot::pace::Pace;
use sb16_boot::sounds;
use sb16_boot::ui::clipped;

use audio::Audio;
use console::{Console, Failure};
use pc::cpu::Cpu;
use pc::keyboard::{self, KeyCode};
use pc::{interrupts, isa, pit};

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

    let mut config = read_config(&volume)?;
    let mut scenes = &SCENES[..];
    if keyboard::was_held_at_boot() {
        config.blaster = ask_where_to_look(console).or(config.blaster);
        scenes = &SCENES[1..];
    }
    let mut audio = find_card(cpu, &config, console)?;
    audio.player.set_plugins(&Registry::BUILT_IN, config.plugins);

    let (name, text) = find_scene(&volume, scenes)?;
    let cannot_play = |cause: &dyn Display| {
        Failure::new("Cannot play the scene", &format_args!("{name}: {cause}"))
    };
    let scene = Scene::parse(text.map_err(|error| cannot_play(&error))?)
        .map_err(|error| cannot_play(&error))?;
    let load = |path| {
        let loaded = sounds::load(&volume, &mut arena, path)?;
        if let Some(warning) = loaded.warning {
            defmt::warn!("{=str}: {=str}", path, warning);
        }
        Ok::<_, sounds::LoadError>(loaded.sound)
    };
    // A user's scene starts at its own format and full quality.
    let (mut format, mut quality) = (scene.format(), Quality::Full);
    if name != SCENES[0] {
        Pace { rate_hz: format.rate_hz, quality } = audio.pace(&config);
    }
    let format = audio.grant(format);
    audio.player.load(scene.with_format(format), load).map_err(|error| cannot_play(&error))?;
    console.free_bytes = Some(arena.free_bytes());

    loop {
        performance::give(name, format, quality, &mut audio, console)?;
        // Keys pressed while the scene played out do not count.
        while keyboard::take_key().is_some() {}
        keyboard::wait_for_key();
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

/// Touches nothing until the user has chosen one port, or `None` for the usual search.
fn ask_where_to_look(console: &Console) -> Option<Blaster> {
    const PORT_KEYS: [KeyCode; 4] = [KeyCode::Key1, KeyCode::Key2, KeyCode::Key3, KeyCode::Key4];
    const LONGEST_REPEAT_TICKS: u32 = pit::TICKS_PER_SECOND / 2;

    let text = "A key was held, so no port has been probed and AUTORUN.SCN will not play.";
    let keys = [("Enter", "Search"), ("1", "220"), ("2", "240"), ("3", "260"), ("4", "280")];
    console.show("Probing skipped", text, &keys);
    defmt::info!("probing skipped");

    // The held key must not count as the answer.
    let mut last_key_tick = pit::ticks();
    while pit::ticks().wrapping_sub(last_key_tick) < LONGEST_REPEAT_TICKS {
        if keyboard::take_key().is_some() {
            last_key_tick = pit::ticks();
        }
        interrupts::wait();
    }
    defmt::info!("waiting for a choice of port");
    loop {
        let key = keyboard::wait_for_key();
        let chosen = PORT_KEYS.into_iter().zip(BASE_PORTS).find(|&(port_key, _)| port_key == key);
        if chosen.is_some() || matches!(key, KeyCode::Return | KeyCode::NumpadEnter) {
            return chosen.map(|(_, base)| Blaster::new(base));
        }
    }
}

fn find_card(cpu: Cpu, config: &Config, console: &mut Console) -> Result<Audio, Failure> {
    let (ports, mut ring) = isa::claim().expect("the linker script places the ring");
    let mut announce = |probe| {
        let text = clipped::<256>(format_args!(
            "Trying {probe}.\nIf this stays on the screen, another device is in the way. Hold Shift \
             while the PC starts, or put a BLASTER line in SB16.CFG."
        ));
        console.show("Looking for the card", &text, &[]);
        defmt::info!("probing: {=str}", clipped::<32>(probe));
    };
    let card = card::find(ports, &mut ring, config.blaster, &mut announce).map_err(|error| {
        let is_absent = matches!(error, DriverError::NoCard { .. } | DriverError::NoAnswer(_));
        Failure::new(if is_absent { "No sound card" } else { "Cannot use the card" }, &error)
    })?;

    let (model, version, blaster) = (card.model(), card.version(), card.blaster());
    console.card = clipped(format_args!("{model}, DSP {version}, {blaster}"));
    defmt::info!("card: {=str}", console.card);
    if let Some(pnp) = card.pnp() {
        let by = if pnp.configured_by_driver { "sb16" } else { "the BIOS" };
        defmt::info!("plug and play: {=str}, configured by {=str}", clipped::<8>(pnp.card), by);
    }
    Ok(Audio::new(card, ring, cpu, config))
}

type SceneFile = (&'static str, Result<&'static [u8], fat::Error>);

fn find_scene(volume: &Volume<'static>, names: &[&'static str]) -> Result<SceneFile, Failure> {
    let mut files = names.iter().map(|&name| (name, volume.read(name)));
    files.find(|(_, text)| *text != Err(fat::Error::NotFound)).ok_or_else(|| {
        let text: &dyn Display = match names {
            [autorun, demo] => &format_args!("the disk has neither {} nor {}", *autorun, *demo),
            _ => &format_args!("the disk has no {}", SCENES[1]),
        };
        Failure::new("Nothing to play", text)
    })
}
