//! The dashboard on the display, and failures in the log as well.

use core::fmt::Display;

use sb16_boot::ui::{COLUMNS, Dashboard, Keys, Notice, Playback, clipped};

use crate::pc::display;

/// Why the kernel cannot go on.
pub struct Failure {
    heading: &'static str,
    text: heapless::String<512>,
}

impl Failure {
    pub fn new(heading: &'static str, text: &dyn Display) -> Self {
        Self { heading, text: clipped(text) }
    }
}

/// The parts of the dashboard that stay from one notice to the next.
#[derive(Default)]
pub struct Console {
    pub card: heapless::String<COLUMNS>,
    pub cpu: &'static str,
    pub mixing_path: &'static str,
    pub free_bytes: Option<usize>,
    pub playback: Option<Playback>,
}

impl Console {
    pub fn show(&self, heading: &str, text: &str, keys: Keys) {
        self.draw(Notice { heading, text, is_failure: false }, keys);
    }

    /// The screen comes first: whoever follows the log may look at it as soon as the line arrives.
    pub fn report(&self, Failure { heading, text }: &Failure) {
        self.draw(Notice { heading, text, is_failure: true }, &[]);
        defmt::error!("{=str}", text);
    }

    fn draw(&self, notice: Notice, keys: Keys) {
        let &Self { ref card, cpu, mixing_path, free_bytes, playback } = self;
        display::show(
            &Dashboard { card, cpu, mixing_path, free_bytes, playback, notice, keys }.draw(),
        );
    }
}
