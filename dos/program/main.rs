//! `SB16.EXE`: the boot disk's screens, as a DOS program.

#![no_std]
#![no_main]

#[path = "../../boot/kernel/audio.rs"]
mod audio;
mod command;
mod crash;
mod drives;
#[path = "../../boot/kernel/hardware.rs"]
mod hardware;
#[path = "../../boot/kernel/load.rs"]
mod load;
mod pc;

use core::fmt::Display;

use sb16::config::{self, Config};
use sb16::spatial::Registry;
use sb16_boot::context::Context;
use sb16_boot::disk::{self, Disk};
use sb16_boot::doctor::Exam;
use sb16_boot::text::clipped;
use sb16_boot::ui::Shell;

use audio::Audio;
use command::{Command, HELP};
use drives::Drives;
use hardware::RealHardware;
use pc::cpu::Cpu;
use pc::dos::print;
use pc::{Level, Process, isa};

fn main(process: Process) -> Level {
    let line = process.command_line();
    match Command::parse(&line) {
        Ok(Command::Help) => report(&HELP, Level::Success),
        Ok(command) => run(command, process).unwrap_or_else(|level| level),
        Err(word) => {
            report(&format_args!("SB16 does not understand {word}\n\n{HELP}"), Level::Misuse)
        }
    }
}

fn run(command: Command, process: Process) -> Result<Level, Level> {
    let drives = Drives::new(&process.program_path());
    let mut config = read_config(&drives)?;
    // The variable belongs to this PC, and the file may have come with a disk.
    if let Some(line) = process.variable("BLASTER").filter(|line| !line.trim().is_empty()) {
        let refuse = |error| report(&format_args!("BLASTER={line}: {error}"), Level::Failure);
        config.blaster = Some(line.parse().map_err(refuse)?);
    }

    let cpu = Cpu::detect();
    let (audio, mut engine, sequencer) = Audio::new(cpu, process.memory);
    let _is_the_first_region = engine.add_memory(process.low_memory);
    let (bus, ring) = isa::claim().map_err(|error| report(&error, Level::Misuse))?;
    let mut hardware = RealHardware { audio, bus };
    let mut context = Context::new(&mut hardware, ring, engine, sequencer, &drives, config);
    let processor =
        clipped::<80>(&format_args!("{}, {} mixing", cpu.name(), cpu.loops().path().name()));
    let refuse = |error| report(&format_args!("{error}.\nSB16 /REPORT says more."), Level::Failure);
    Ok(match command {
        Command::Init => {
            context
                .find_card(config.blaster)
                .and_then(|()| context.mend_wiring())
                .map_err(refuse)?;
            context.blaster().inspect(|line| print(&format_args!("SET BLASTER={line:#}\n")));
            Level::Success
        }
        Command::Play(file) => {
            context.find_card(config.blaster).map_err(refuse)?;
            play(&drives::absolute(file), Shell::new(context, &processor))
        }
        Command::Report => examine(context, &config),
        Command::Menu | Command::Help => {
            let mut shell = Shell::new(context, &processor);
            pc::with_console(|| {
                shell.boot(config.blaster, false);
                shell.run_until_dismissed();
            });
            Level::Success
        }
    })
}

/// A bad file may have been meant to keep probes off a port, so nothing goes on without it.
fn read_config(drives: &Drives) -> Result<Config, Level> {
    let refuse = |cause: &dyn Display| {
        report(&format_args!("{}: {cause}", drives.in_home(config::FILE_NAME)), Level::Failure)
    };
    match drives.read_text(config::FILE_NAME) {
        Ok(text) => Config::parse(text, &Registry::BUILT_IN).map_err(|error| refuse(&error)),
        Err(disk::Error::NotFound) => Ok(Config::default()),
        Err(error) => Err(refuse(&error)),
    }
}

fn play(path: &str, mut shell: Shell) -> Level {
    let played = pc::with_console(|| shell.play(path));
    print(&pc::log::warnings());
    match played {
        Ok(0) => Level::Success,
        Ok(underruns) => report(&format_args!("Underruns: {underruns}"), Level::Success),
        Err(failure) => report(&failure, Level::Failure),
    }
}

fn examine(mut context: Context, config: &Config) -> Level {
    let mut exam = Exam::begin(config.blaster, &mut context);
    while !exam.is_over() {
        exam.step(&mut context);
    }
    context.close_card();
    print(exam.findings());
    if exam.findings().is_healthy() { Level::Success } else { Level::Failure }
}

/// Prints a line, and gives `level` back.
fn report(text: &dyn Display, level: Level) -> Level {
    print(&format_args!("{text}\n"));
    level
}
