//! The whole PC, and what the page can ask of it.

use alloc::{boxed::Box, rc::Rc, string::String, vec::Vec};
use core::cell::RefCell;

use sb16::config::{self, Config};
use sb16::driver::Volume;
use sb16::scene::{self, SETTINGS};
use sb16::sim::Machine;
use sb16::sound::{SoundError, SoundFile};
use sb16::spatial::{Plugins, Registry};
use sb16::{Bits, Channels, Format};
use sb16_boot::context::Context;
use sb16_boot::disk::{Error, saving};
use sb16_boot::display::Screen;
use sb16_boot::hardware::Bus;
use sb16_boot::software_pc::SoftwarePc;
use sb16_boot::ui::Shell;

use crate::check::{Checker, Faults};
use crate::console::Console;
use crate::disk::PageDisk;
use crate::speaker::{Frame, RATE_HZ};

/// For the engine, and the sounds that cannot play where they lie.
const MEMORY_BYTES: usize = 64 << 20;
const RING_ADDRESS: usize = 0x10_0000;
const RING_BYTES: usize = 16 * 1024;

/// A PC that has booted a disk image.
pub struct Pc {
    shell: Shell<'static>,
    console: Rc<RefCell<Console>>,
    disk: &'static PageDisk,
    plugins: Plugins,
    checker: Checker,
}

impl Pc {
    /// Boots a floppy or hard disk image. `machine` has an SB16, and `bus` leads to it.
    pub fn boot(machine: &Machine, bus: &'static Bus, image: Vec<u8>) -> Result<Self, Error> {
        let disk = &*Box::leak(Box::new(PageDisk::mount(image)?));
        // The rest of SB16.CFG is about its owner's PC and card.
        let settings = disk.read(config::FILE_NAME).unwrap_or_default();
        let plugins = Config::parse(settings, &Registry::BUILT_IN).unwrap_or_default().plugins;
        let mut config = Config::default();
        // The listener has a volume control of their own.
        (config.plugins, config.volume) = (plugins, Volume::from_db(0));

        let memory = Box::leak(Box::new_uninit_slice(MEMORY_BYTES));
        let (engine, mixer) = SETTINGS.build_in(memory).expect("the engine fits");
        let ring = machine.dma_buffer(RING_ADDRESS, RING_BYTES).expect("the 8237 reaches it");
        let console = Rc::new(RefCell::new(Console::new(bus)));
        let hardware = Box::leak(Box::new(SoftwarePc::new(machine, console.clone(), mixer)));
        let context = Context::new(hardware, ring, engine, Box::leak(Box::default()), disk, config);
        let mut shell = Shell::new(context, "WebAssembly, scalar mixing");
        shell.boot(None, true);
        Ok(Self { shell, console, disk, plugins, checker: Checker::default() })
    }

    /// Runs until it has sounded enough to fill `output`. Gives the screen, if that has been redrawn.
    pub fn run(&mut self, output: &mut [Frame]) -> Option<Screen> {
        while self.console.borrow().speaker.queued() < output.len() {
            self.shell.turn();
        }
        let mut console = self.console.borrow_mut();
        console.speaker.take(output);
        console.take_screen()
    }

    /// Sets what the status band gives as the processor's load.
    pub fn set_load(&mut self, percent: u32) {
        self.console.borrow_mut().load_percent = percent;
    }

    /// Presses, repeats or releases the key that a browser knows by this name.
    pub fn set_key(&mut self, name: &str, is_down: bool) {
        self.console.borrow_mut().set_key(name, is_down);
    }

    /// Puts a scene on the disk, in place of any file at `path`.
    pub fn add_scene(&mut self, path: &str, text: Vec<u8>) {
        self.disk.add(path, text);
    }

    /// Likewise a sound or a module, unless it would not play.
    pub fn add_sound(&mut self, path: &str, bytes: Vec<u8>) -> Result<(), SoundError> {
        SoundFile::parse(&bytes)?;
        self.disk.add(path, bytes);
        Ok(())
    }

    /// Puts a sound that the browser has decoded, at [`RATE_HZ`], on the disk as a WAV.
    pub fn add_decoded(&mut self, path: &str, channels: Channels, samples: &[i16]) {
        let (format, mut wav) = (Format::new(RATE_HZ, Bits::Sixteen, channels), Vec::new());
        let _memory_never_refuses = saving::write_wav(format, samples, &mut |bytes| {
            wav.extend_from_slice(bytes);
            Ok(())
        });
        self.disk.add(path, wav);
    }

    /// Opens Files, with the one at `path` chosen.
    pub fn show_file(&mut self, path: &str) {
        self.shell.show_file(&self.disk.short_path(path));
    }

    /// The paths of all the scenes.
    pub fn scenes(&self) -> Vec<String> {
        let mut paths = Vec::new();
        self.disk.list_scenes("", &mut paths);
        paths
    }

    /// A scene's text. Of one that is too long, it is just enough for a check to say so.
    pub fn read_scene(&self, path: &str) -> Result<&[u8], Error> {
        self.disk.read(path).map(|text| &text[..text.len().min(scene::MAX_BYTES + 16)])
    }

    /// All that is wrong with the scene at `path`.
    pub fn check_scene(&mut self, path: &str) -> Faults {
        self.checker.check(self.disk, path, self.plugins)
    }

    /// Plays the scene at `path`, in place of whatever is open.
    pub fn start_scene(&mut self, path: &str) {
        self.shell.start_scene(&self.disk.short_path(path));
    }
}
