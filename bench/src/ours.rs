//! The workloads on `PsdMixer`, through the API that a game would use.

use sb16::Channels;
use sb16::mixer::{Controller, Director, Gain, Pan, Play, PsdMixer, Queues, Seat, VoiceId};
use sb16::scene::PSDMAX;
use sb16::sound::Sound;
use sb16::spatial::{Emitter, Plugins, Point, Track, Wall};

use crate::workload::{self, BUFFER_FRAMES, Buffer, Contender, Flight, Voice};

const PLUGIN_BYTES: usize = 512;

/// A mixer with room for `VOICES`, and its main loop.
pub struct Ours<const VOICES: usize> {
    mixer: &'static mut PsdMixer<PSDMAX, VOICES>,
    control: Controller,
    director: Director,
    flights: Vec<(VoiceId, Flight)>,
    /// The voices that never end.
    looping: usize,
}

impl<const VOICES: usize> Ours<VOICES> {
    /// Silent, and with no reverb buses.
    pub fn new() -> Self {
        let memory = || Box::leak(Box::new_uninit_slice(VOICES * PLUGIN_BYTES));
        let mixer = PsdMixer::new_in(Box::leak(Box::new_uninit()));
        let control = mixer.connect(Box::leak(Box::new(Queues::<512, 1024>::new())));
        mixer.set_plugin_memory(memory());
        let seats = Box::leak(Box::new([Seat::EMPTY; VOICES]));
        let director = Director::new(mixer.machine(), seats, memory());
        Self { mixer, control, director, flights: Vec::new(), looping: 0 }
    }

    /// Comes before any sound.
    pub fn with_buses(self) -> Self {
        self.mixer.set_buses(Box::leak(Box::default()));
        self
    }

    pub fn playing(mut self, kind: Voice, voices: usize) -> Self {
        if kind == Voice::Occluded {
            let wall = Wall::new(point(-50.0, 2.0), point(50.0, 2.0), workload::WALL_LOSS_DB << 16);
            self.director.world_mut().add_wall(wall).expect("it is the only wall");
        }
        let play = Play::new(noise(kind)).looped().gain(Gain::from_f32(workload::GAIN));
        for voice in 0..voices {
            if kind.moves() {
                let flight = Flight::of(voice);
                let send = if kind == Voice::Occluded { workload::SEND } else { 0.0 };
                let mut emitter = sending(send, workload::RT60_MS);
                emitter.track = Some(Track::new(point(flight.at(0).0, flight.ahead)));
                let id = self.direct(play, Plugins::SPATIAL, emitter);
                self.flights.push((id, flight));
            } else {
                let pan = Pan::from_f32(workload::pan(voice, voices));
                self.control.play(play.pan(pan)).expect("the queue has room");
            }
        }
        self.looping += voices;
        self
    }

    /// Plays the noise at unity through `plugins`.
    pub fn playing_through(mut self, plugins: Plugins) -> Self {
        self.direct(Play::new(noise(Voice::Panned)).looped(), plugins, Emitter::default());
        self.looping += 1;
        self
    }

    /// Uses every spare voice and every bus once, so that they fall idle rather than start so.
    pub fn after_a_burst(mut self) -> Self {
        for rt60_ms in [500, 1500, 3000].into_iter().cycle().take(VOICES - self.looping) {
            self.direct(Play::new(noise(Voice::Panned)), Plugins::SENDS, sending(0.01, rt60_ms));
        }
        self
    }

    fn direct(&mut self, play: Play, plugins: Plugins, emitter: Emitter) -> VoiceId {
        let id = self.director.play_at(&mut self.control, 0, play, plugins, emitter);
        id.expect("there is a seat for each voice")
    }
}

impl<const VOICES: usize> Contender for Ours<VOICES> {
    fn mix(&mut self, index: usize, out: &mut Buffer) {
        let (start, frames) = ((index * BUFFER_FRAMES) as u64, BUFFER_FRAMES as u64);
        for &(id, flight) in &self.flights {
            self.director.move_source(
                start,
                id,
                point(flight.at(index + 1).0, flight.ahead),
                frames,
            );
        }
        while let Some(event) = self.control.next_event() {
            self.director.notice(&event);
        }
        self.director.advance(&mut self.control, start + frames).expect("the queue has room");
        self.mixer.fill(bytemuck::cast_slice_mut(out));
    }

    fn prepare(&mut self) {
        if self.control.now() > 0 {
            let status = self.control.status();
            assert_eq!(
                (status.voices, status.late_commands),
                (self.looping, 0),
                "work was left out"
            );
        }
    }
}

fn noise(kind: Voice) -> Sound<'static> {
    let (samples, rate_hz) = kind.noise();
    Sound::from_i16(samples, rate_hz, Channels::Mono)
}

fn sending(send: f32, rt60_ms: u32) -> Emitter {
    let mut emitter = Emitter::default();
    (emitter.send, emitter.rt60_ms) = (Some(Gain::from_f32(send)), Some(rt60_ms));
    emitter
}

fn point(right: f32, ahead: f32) -> Point {
    Point::from_metres(right, ahead, 0.0)
}
