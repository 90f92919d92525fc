//! The workloads on oddio, which has neither occlusion nor reverb.

use oddio::{Cycle, Frames, Mixer, Signal, Spatial, SpatialOptions, SpatialScene};

use crate::workload::{self, BUFFER_FRAMES, Buffer, Contender, Flight, RATE_HZ, Voice};

type Stereo = [f32; 2];

pub struct Oddio {
    output: Box<dyn Signal<Frame = Stereo>>,
    flights: Vec<(Spatial, Flight)>,
}

impl Oddio {
    pub fn playing(kind: Voice, voices: usize) -> Self {
        let (samples, rate_hz) = kind.noise();
        let frames = Frames::from_iter(rate_hz, samples.iter().map(|&sample| f32::from(sample)));
        let noise = || Cycle::new(frames.clone());
        if kind.moves() {
            let (mut control, scene) = SpatialScene::new();
            let fly = |flight: Flight| {
                let position = [flight.at(0).0, 0.0, -flight.ahead].into();
                let options = SpatialOptions { position, radius: 1.0, ..Default::default() };
                (control.play(noise(), options), flight)
            };
            let flights = (0..voices).map(Flight::of).map(fly).collect();
            return Self { output: Box::new(scene), flights };
        }
        let (mut control, mixer) = Mixer::new();
        for pan in (0..voices).map(|voice| workload::pan(voice, voices)) {
            let gains = [1.0 - pan, 1.0 + pan].map(|side| side.min(1.0) * workload::GAIN);
            control.play(Panned { mono: noise(), gains });
        }
        Self { output: Box::new(mixer), flights: Vec::new() }
    }
}

impl Contender for Oddio {
    fn mix(&mut self, index: usize, out: &mut Buffer) {
        for (source, flight) in &mut self.flights {
            let (right, speed) = flight.at(index);
            source.set_motion([right, 0.0, -flight.ahead].into(), [speed, 0.0, 0.0].into(), false);
        }
        let mut mixed = [[0.0; 2]; BUFFER_FRAMES];
        oddio::run(&mut self.output, RATE_HZ, &mut mixed);
        *out = mixed.map(|frame| frame.map(|sample| sample as i16));
    }
}

/// oddio has no pan of its own.
struct Panned {
    mono: Cycle<f32>,
    gains: Stereo,
}

impl Signal for Panned {
    type Frame = Stereo;

    fn sample(&mut self, interval: f32, out: &mut [Stereo]) {
        let mut mono = [0.0; BUFFER_FRAMES];
        self.mono.sample(interval, &mut mono[..out.len()]);
        for (frame, sample) in out.iter_mut().zip(mono) {
            *frame = self.gains.map(|gain| gain * sample);
        }
    }
}
