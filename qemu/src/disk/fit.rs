//! The options that make files fit the disk, and which of them to suggest.

use crate::audio::convert::Shrink;

/// The rates that are offered, from the top.
const RATES_HZ: [u32; 6] = [44_100, 32_000, 22_050, 16_000, 11_025, 8_000];

/// All the options that bear on a disk's size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::Args)]
#[command(next_help_heading = "To make room")]
pub struct Choices {
    /// Leave out the demo, and on a disk SB16.EXE too
    #[arg(long)]
    pub no_demo: bool,
    /// What to do to the sounds.
    #[command(flatten)]
    pub shrink: Shrink,
}

impl Choices {
    /// What could be added to these, as typed: each way that is enough and has nothing to spare,
    /// with the highest rates first.
    pub(crate) fn remedies(self, fits: impl Fn(Self) -> bool) -> Vec<String> {
        let own_rate = self.shrink.rate;
        let lower = RATES_HZ.into_iter().filter(|&rate| own_rate.is_none_or(|own| rate < own));
        let mut ways = Vec::new();
        // The sets of switches that have sufficed. One that holds another of them is wasteful.
        let mut sufficient = Vec::new();
        for rate in [own_rate].into_iter().chain(lower.map(Some)) {
            for switches in 0..0b1000_u8 {
                let choices = self.with(switches, rate);
                if !sufficient.iter().any(|fewer| fewer & switches == *fewer) && fits(choices) {
                    sufficient.push(switches);
                    ways.push(choices.beyond(self));
                }
            }
        }
        ways
    }

    fn with(mut self, switches: u8, rate: Option<u32>) -> Self {
        self.no_demo |= switches & 0b001 != 0;
        self.shrink.mono |= switches & 0b010 != 0;
        self.shrink.adpcm |= switches & 0b100 != 0;
        self.shrink.rate = rate;
        self
    }

    fn beyond(self, given: Self) -> String {
        let (new, old) = (self.shrink, given.shrink);
        let options = [
            (self.no_demo != given.no_demo).then(|| "--no-demo".into()),
            (new.mono != old.mono).then(|| "--mono".into()),
            (new.adpcm != old.adpcm).then(|| "--adpcm".into()),
            new.rate.filter(|_| new.rate != old.rate).map(|rate| format!("--rate {rate}")),
        ];
        options.into_iter().flatten().collect::<Vec<String>>().join(" ")
    }
}
