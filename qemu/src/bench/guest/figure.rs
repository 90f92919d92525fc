//! The rows of the guest table: how each comes from workloads, and what it is held to.

use super::Path;
use super::count::Count;
use super::report::Profile;
use super::tally::Tally;
use crate::bench::workload::{FEW, MANY, Voice, Workload};

/// So many of the dearer voices leave the scalar path time to spare.
const FEW_DEAR: usize = 2;
const MANY_DEAR: usize = 6;

/// A cost per output frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Figure {
    /// A panned voice at the output rate
    Panned,
    /// A voice with a Phase Shift Delay
    Psd,
    /// A panned voice from 32 kHz
    Resampled,
    /// The same, with `resample=sinc`
    Sinc,
    /// A moving voice in a free field, tracer included
    Moving,
    /// What `hrtf` adds to a moving voice
    Hrtf,
    /// What panned voices cost beyond themselves
    Fixed,
    /// One reverb bus
    Reverb,
    /// What `treble` adds to a bus
    Damping,
    /// The reference room, tracer included
    Room,
    /// The same with 8 sources
    Room8,
    /// The tracer alone, for 8 sources in 4 rooms
    Doors,
    /// A module of 8 channels at 22,050 Hz, with the fixed cost
    Module,
    /// A scene with a little of everything, for the deepest stack
    Medley,
}

/// The most that a figure should be.
#[derive(Clone, Copy)]
pub enum Target {
    Instructions(f64),
    /// Instructions and multiplies.
    Both(f64, f64),
    Cycles(f64),
}

impl Target {
    pub fn is_met(self, cost: Tally) -> bool {
        match self {
            Self::Instructions(most) => cost.instructions <= most,
            Self::Both(most, multiplies) => {
                cost.instructions <= most && cost.multiplies <= multiplies
            }
            Self::Cycles(most) => cost.cycles.i486 <= most,
        }
    }

    pub fn words(self) -> String {
        match self {
            Self::Instructions(most) => most.to_string(),
            Self::Both(most, multiplies) => format!("{most} ({multiplies})"),
            Self::Cycles(most) => format!("{most} cycles"),
        }
    }
}

impl Figure {
    pub fn title(self) -> &'static str {
        match self {
            Self::Panned => "Panned voice",
            Self::Psd => "PSD voice",
            Self::Resampled => "Resampled voice",
            Self::Sinc => "Sinc voice",
            Self::Moving => "Moving voice",
            Self::Damping => "What damping adds",
            Self::Hrtf => "What hrtf adds",
            Self::Fixed => "Fixed cost",
            Self::Reverb => "Reverb bus",
            Self::Room => "Reference room",
            Self::Room8 => "Room of 8 sources",
            Self::Doors => "Tracing through doors",
            Self::Module => "Module",
            Self::Medley => "Medley",
        }
    }

    /// What its workloads play, which is more than the figure if that leaves out the mixer.
    pub fn workload_title(self) -> &'static str {
        if self == Self::Doors { "Mixing through doors" } else { self.title() }
    }

    /// The scenes of 8 sources are there to try the older processors.
    pub fn is_measured_on(self, path: Path) -> bool {
        path != Path::Sse2 || !matches!(self, Self::Room8 | Self::Doors | Self::Module)
    }

    /// The figure is the sum of these workloads, each times its weight.
    pub fn terms(self) -> Vec<(Workload, f64)> {
        let slope = |voice, few, many| {
            let step = 1.0 / (many - few) as f64;
            vec![(Workload::Voices(voice, few), -step), (Workload::Voices(voice, many), step)]
        };
        match self {
            Self::Panned => slope(Voice::Panned, FEW, MANY),
            Self::Psd => slope(Voice::Psd, FEW, MANY),
            Self::Resampled => slope(Voice::Resampled, FEW, MANY),
            Self::Sinc => slope(Voice::Sinc, FEW_DEAR, MANY_DEAR),
            Self::Moving => slope(Voice::Moving, FEW_DEAR, MANY_DEAR),
            Self::Hrtf => [(Voice::Moving, -1.0), (Voice::Hrtf, 1.0)]
                .map(|(voice, sign)| (Workload::Voices(voice, MANY_DEAR), sign / MANY_DEAR as f64))
                .into(),
            Self::Fixed => [(FEW, MANY as f64), (MANY, -(FEW as f64))]
                .map(|(voices, share)| {
                    (Workload::Voices(Voice::Panned, voices), share / (MANY - FEW) as f64)
                })
                .into(),
            Self::Reverb => vec![(Workload::Buses(1), -0.5), (Workload::Buses(3), 0.5)],
            Self::Damping => vec![(Workload::Buses(3), -1.0 / 3.0), (Workload::Damped, 1.0 / 3.0)],
            Self::Room => vec![(Workload::Room, 1.0)],
            Self::Room8 => vec![(Workload::Room8, 1.0)],
            Self::Doors => vec![(Workload::Doors, 1.0)],
            Self::Module => vec![(Workload::Module, 1.0)],
            Self::Medley => vec![(Workload::Medley, 1.0)],
        }
    }

    /// The figure, function by function.
    pub fn profile<'a>(self, count_of: impl Fn(Workload) -> &'a Count) -> Profile {
        let has_player = matches!(
            self,
            Self::Moving | Self::Hrtf | Self::Room | Self::Room8 | Self::Doors | Self::Medley
        );
        let mut profile = Profile::new();
        for (workload, weight) in self.terms() {
            let Count { mixer, player, .. } = count_of(workload);
            let mixer = mixer.iter().filter(|_| self != Self::Doors);
            for (function, &tally) in mixer.chain(player.iter().filter(|_| has_player)) {
                *profile.entry(function).or_default() += tally * weight;
            }
        }
        profile
    }

    /// The instructions that libmikmod 3.3.11 takes, with its multiplies.
    pub fn peer(self) -> &'static str {
        match self {
            Self::Panned => "14.0 (2)",
            Self::Resampled => "22.0 (3)",
            Self::Fixed => "19",
            Self::Reverb => "233 (16)",
            _ => "",
        }
    }

    pub fn target(self, path: Path) -> Option<Target> {
        let most = match (self, path) {
            (Self::Reverb, Path::Scalar) => return Some(Target::Both(120.0, 8.0)),
            (Self::Room, Path::Scalar) => return Some(Target::Cycles(1800.0)),
            (Self::Room8, Path::Scalar) => return Some(Target::Cycles(2900.0)),
            (Self::Doors, Path::Scalar) => return Some(Target::Cycles(400.0)),
            (Self::Module, Path::Scalar) => return Some(Target::Cycles(600.0)),
            (Self::Panned | Self::Psd, _) => [7.0, 3.0, 1.5][path as usize],
            (Self::Resampled, _) => [16.0, 11.0, 9.0][path as usize],
            (Self::Fixed, _) => [14.0, 4.0, 2.0][path as usize],
            (Self::Reverb, Path::Mmx) => 60.0,
            (Self::Reverb, Path::Sse2) => 40.0,
            (Self::Sinc, Path::Mmx) => 45.0,
            (Self::Sinc, Path::Sse2) => 30.0,
            (Self::Hrtf, Path::Mmx) => 48.0,
            (Self::Hrtf, Path::Sse2) => 26.0,
            (Self::Room, Path::Mmx) => 400.0,
            (Self::Room, Path::Sse2) => 280.0,
            _ => return None,
        };
        Some(Target::Instructions(most))
    }

    /// The instructions that the first release took.
    pub fn released(self, path: Path) -> Option<f64> {
        let instructions = match self {
            Self::Panned => [6.45, 2.51, 1.47],
            Self::Psd => [6.47, 2.53, 1.50],
            Self::Resampled => [15.98, 10.67, 8.22],
            Self::Fixed => [13.51, 3.70, 2.47],
            Self::Reverb => [97.37, 58.84, 34.17],
            Self::Room => [826.86, 641.71, 509.63],
            Self::Medley => [734.86, 578.00, 469.03],
            _ => return None,
        };
        Some(instructions[path as usize])
    }
}
