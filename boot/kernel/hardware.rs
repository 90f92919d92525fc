//! The real PC, as the screens see it. `SB16.EXE` shares this file.

use sb16::driver::{DriverError, IRQS};
use sb16::engine::{Gain, Mixer};
use sb16_boot::display::{Platform, Screen};
use sb16_boot::hardware::{Bus, Hardware, Key, LogLine, Stream, StreamStatus};
use sb16_boot::spectrum::Snapshot;

use crate::audio::Audio;
use crate::load;
use crate::pc::{self, display, interrupts, keyboard, log, pci, pit};

pub struct RealHardware {
    pub audio: Audio,
    pub bus: &'static Bus,
}

impl Hardware for RealHardware {
    fn platform(&self) -> &'static Platform {
        &pc::PLATFORM
    }

    fn bus(&self) -> &'static Bus {
        self.bus
    }

    fn read_pci(&mut self, address: u32) -> u32 {
        pci::read(address)
    }

    fn take_irqs(&mut self) -> u16 {
        let fired = interrupts::take_fired();
        // A line with no handler is masked each time that it fires.
        IRQS.iter().copied().for_each(interrupts::listen);
        fired
    }

    fn stop_listening(&mut self) {
        IRQS.iter().copied().for_each(interrupts::detach);
    }

    fn replace_stream(&mut self, stream: Option<Stream>) -> Option<Stream> {
        self.audio.replace_stream(stream)
    }

    fn lend_stream(&mut self, work: &mut dyn FnMut(&mut Stream)) {
        self.audio.with_stream(work);
    }

    fn set_gain(&mut self, gain: Gain) {
        load::set_gain(gain);
    }

    fn with_mixer(&mut self, work: &mut dyn FnMut(&mut Mixer)) {
        self.audio.with_mixer(work);
    }

    fn start(&mut self, half_frames: usize, update: &mut dyn FnMut()) -> Result<(), DriverError> {
        load::forget_pause();
        self.audio.start(half_frames, update)
    }

    fn set_paused(&mut self, is_paused: bool) {
        load::set_paused(is_paused);
    }

    fn watch(&mut self, update: &mut dyn FnMut()) -> Result<StreamStatus, DriverError> {
        self.audio.watch(update)
    }

    fn take_snapshot(&mut self, snapshot: &mut Snapshot) {
        load::take_snapshot(snapshot);
    }

    fn stop(&mut self) -> Result<(), DriverError> {
        self.audio.stop()
    }

    fn now_us(&mut self) -> u32 {
        pit::now_us()
    }

    fn wait(&mut self) {
        interrupts::wait();
    }

    fn take_key(&mut self) -> Option<Key> {
        keyboard::take_key()
    }

    fn take_escape(&mut self) -> bool {
        keyboard::take_escape()
    }

    fn is_down(&self, key: Key) -> bool {
        keyboard::is_down(key)
    }

    fn show(&mut self, screen: &Screen) {
        display::show(screen);
    }

    fn log(&mut self, line: LogLine) {
        log::write(line);
    }

    fn send(&mut self, text: &str) -> bool {
        log::send_text(text)
    }
}
