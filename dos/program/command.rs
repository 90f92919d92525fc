//! The command line.

pub const HELP: &str = concat!(
    "sb16 ",
    env!("CARGO_PKG_VERSION"),
    ": spatial audio for a Sound Blaster

SB16            Opens the menu.
SB16 FILE       Plays a WAV, VOC, MOD or S3M file, or a scene, and exits.
SB16 /REPORT    Tests the card and prints the findings, which > FILE can keep.
SB16 /INIT      Wakes the card, sets its mixer and prints its BLASTER line.
SB16 /?         Prints this.

The card is taken from BLASTER, or else from SB16.CFG, or else searched for.
Error level: 1 for a fault of the card or a file, 2 if SB16 cannot run."
);

#[derive(Clone, Copy)]
pub enum Command<'a> {
    Menu,
    Play(&'a str),
    Report,
    Init,
    Help,
}

impl<'a> Command<'a> {
    /// The error is the word that makes no sense.
    pub fn parse(line: &'a str) -> Result<Self, &'a str> {
        line.split_ascii_whitespace().try_fold(Self::Menu, |so_far, word| {
            match (so_far, Self::of(word).ok_or(word)?) {
                (Self::Help, _) | (_, Self::Help) => Ok(Self::Help),
                (Self::Menu, command) => Ok(command),
                _ => Err(word),
            }
        })
    }

    fn of(word: &'a str) -> Option<Self> {
        let Some(name) = word.strip_prefix("--").or(word.strip_prefix(['/', '-'])) else {
            return Some(Self::Play(word.trim_matches('"')));
        };
        let switches = [
            ("REPORT", Self::Report),
            ("INIT", Self::Init),
            ("?", Self::Help),
            ("H", Self::Help),
            ("HELP", Self::Help),
        ];
        switches
            .into_iter()
            .find(|switch| switch.0.eq_ignore_ascii_case(name))
            .map(|switch| switch.1)
    }
}
