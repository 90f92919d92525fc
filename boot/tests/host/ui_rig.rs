//! The shell on a software PC, whose clock never waits.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use sb16::Bits;
use sb16::config::{self, Config};
use sb16::engine::{Engine, Mixer};
use sb16::scene::{SETTINGS, Sequencer};
use sb16::sim::{Machine, Model};
use sb16::spatial::Registry;
use sb16_boot::context::Context;
use sb16_boot::display::Screen;
use sb16_boot::fat;
use sb16_boot::hardware::Key;
use sb16_boot::software_pc::SoftwarePc;
use sb16_boot::ui::Shell;

use crate::disk;
use crate::pc::{MACHINE, Pc};

pub const SPARE_BYTES: usize = 100_000;

pub struct Rig {
    shell: Shell<'static>,
    pub machine: Machine,
    pub pc: Rc<RefCell<Pc>>,
}

impl Rig {
    /// Boots a disk of `files`, whose paths may have one folder.
    pub fn new(files: &[(&str, &[u8])]) -> Self {
        Self::on(files, |_| {})
    }

    /// The same on a PC that `prepare` has changed.
    pub fn on(files: &[(&str, &[u8])], prepare: impl FnOnce(&mut Pc)) -> Self {
        Self::boot(Machine::new(Model::Sb16), files, prepare)
    }

    /// The same with any card. The rig that was booted before can no longer be used.
    pub fn boot(machine: Machine, files: &[(&str, &[u8])], prepare: impl FnOnce(&mut Pc)) -> Self {
        let image = disk::disk(512, |root| {
            for (path, bytes) in files {
                path.split_once('/').map(|(folder, _)| root.create_dir(folder).unwrap());
                disk::append(&root, path, bytes);
            }
        });
        let (disk, _) = fat::Volume::mount(image.leak()).unwrap();
        let config = disk.read(config::FILE_NAME).unwrap_or_default();
        let config = Config::parse(config, &Registry::BUILT_IN).unwrap();
        let (engine, mixer) = engine(SPARE_BYTES);

        let pc = Rc::<RefCell<Pc>>::default();
        prepare(&mut pc.borrow_mut());
        MACHINE.set(Some(machine.clone()));
        let hardware = Box::leak(Box::new(SoftwarePc::new(&machine, pc.clone(), mixer)));
        let ring = machine.dma_buffer(0x10_0000, 16 * 1024).unwrap();
        let (sequencer, disk) = (Box::leak(Box::new(Sequencer::new())), Box::leak(Box::new(disk)));
        let context = Context::new(hardware, ring, engine, sequencer, disk, config);
        let mut shell = Shell::new(context, "386, scalar mixing");
        shell.boot(config.blaster, true);
        Self { shell, machine, pc }
    }

    pub fn press(&mut self, keys: &[Key]) -> &mut Self {
        for &key in keys {
            self.pc.borrow_mut().keys.push_back(key);
            self.shell.turn();
        }
        self
    }

    pub fn type_in(&mut self, text: &str) -> &mut Self {
        self.press(&text.chars().map(Key::Char).collect::<Vec<_>>())
    }

    pub fn run_ms(&mut self, ms: u64) -> &mut Self {
        let end = self.machine.now() + Duration::from_millis(ms);
        while self.machine.now() < end {
            self.shell.turn();
        }
        self
    }

    /// Runs until the screen shows `part`, for 20 seconds at most.
    #[track_caller]
    pub fn wait_for(&mut self, part: &str) -> &mut Self {
        for _ in 0..200 {
            if !self.text().contains(part) {
                self.run_ms(100);
            }
        }
        self.shows(&[part])
    }

    /// Opens the doctor from the menu, and waits for its findings.
    #[track_caller]
    pub fn examine(&mut self) -> &mut Self {
        self.type_in("5").wait_for_log("doctor: examined")
    }

    /// Runs until a line of the log has `part`, for 20 seconds at most, and forgets the log so far.
    #[track_caller]
    pub fn wait_for_log(&mut self, part: &str) -> &mut Self {
        let end = self.machine.now() + Duration::from_secs(20);
        while !self.pc.borrow_mut().log.drain(..).any(|line| line.contains(part)) {
            assert!(self.machine.now() < end, "no {part:?} in the log of\n{}", self.screen());
            self.shell.turn();
        }
        self
    }

    pub fn screen(&self) -> Screen {
        self.pc.borrow().screen.clone().unwrap()
    }

    /// The screen's words, with one space between them and without the frame's sides.
    pub fn text(&self) -> String {
        let text = self.screen().to_string().replace('║', " ");
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    pub fn shows(&mut self, parts: &[&str]) -> &mut Self {
        for part in parts {
            assert!(self.text().contains(part), "no {part:?} in\n{}", self.screen());
        }
        self
    }

    /// The left and right samples since the card last started.
    pub fn sound(&self) -> [Vec<i16>; 2] {
        let pc = self.pc.borrow();
        let format = pc.format.expect("the card has never started");
        let samples: Vec<i16> = match format.bits {
            Bits::Eight => pc.pcm.iter().map(|&byte| (i16::from(byte) - 0x80) << 8).collect(),
            Bits::Sixteen => pc.pcm.as_chunks().0.iter().copied().map(i16::from_le_bytes).collect(),
        };
        let channels = format.channels.count();
        [0, channels - 1].map(|side| samples[side..].iter().copied().step_by(channels).collect())
    }
}

/// The full engine, with `spare_bytes` for decoded sounds.
pub fn engine(spare_bytes: usize) -> (Engine, Mixer) {
    let memory = |bytes| Box::leak(Box::new_uninit_slice(bytes));
    let (mut engine, mixer) = SETTINGS.build_in(memory(SETTINGS.bytes())).unwrap();
    engine.add_memory(memory(spare_bytes)).unwrap();
    (engine, mixer)
}

/// A mono WAV file at 44.1 kHz, whose samples have `bytes` bytes: 2, or 3 for one that is decoded.
pub fn wav(samples: &[i16], bytes: u8) -> Vec<u8> {
    let sample = |sample: &i16| {
        (i32::from(*sample) << 16).to_le_bytes().into_iter().skip(4 - bytes as usize)
    };
    let data: Vec<u8> = samples.iter().flat_map(sample).collect();
    let (size, byte_rate) = (data.len() as u32, 44_100 * u32::from(bytes));
    let header: [&[u8]; 8] = [
        b"RIFF",
        &(36 + size).to_le_bytes(),
        b"WAVEfmt \x10\0\0\0\x01\0\x01\0",
        &44_100_u32.to_le_bytes(),
        &byte_rate.to_le_bytes(),
        &[bytes, 0, 8 * bytes, 0],
        b"data",
        &size.to_le_bytes(),
    ];
    [header.concat(), data].concat()
}

/// Samples that never repeat within 20,000, and are never zero.
pub fn ramp(frames: usize) -> Vec<i16> {
    (0..frames).map(|frame| 1 + (frame % 20_000) as i16).collect()
}

/// The same in three channels, which must be decoded before they play. They fold down to `samples`.
pub fn surround_wav(samples: &[i16]) -> Vec<u8> {
    use crate::sound_files::{data, file, pcm};
    const RATE: usize = 24;
    let mut wav =
        file(&[pcm(3, 16), data(&Vec::from_iter(samples.iter().flat_map(|&it| [it; 3])))]);
    wav[RATE..][..4].copy_from_slice(&44_100_u32.to_le_bytes());
    wav
}
