//! Keeps the screen and Esc alive while a scene or a sound is loaded.

use core::fmt::Display;
use core::ops::ControlFlow;

use crate::display::{Screen, frame};
use crate::hardware::{Hardware, LogLine};

/// Work that takes less than this shows nothing, so that most screens open without a flicker.
const REDRAW_US: u32 = 200_000;

/// A load in progress. The shell does not run until it is over.
pub(super) struct Loading {
    drawn_at_us: u32,
    is_stopped: bool,
}

impl Loading {
    pub fn begin(hardware: &mut dyn Hardware) -> Self {
        Self { drawn_at_us: hardware.now_us(), is_stopped: false }
    }

    /// Whether Esc has ended it.
    pub fn is_stopped(&self) -> bool {
        self.is_stopped
    }

    /// If it is time to, obeys Esc or shows that `done` of the `total` of `what` is loaded.
    pub fn report(
        &mut self,
        hardware: &mut dyn Hardware,
        what: &dyn Display,
        done: usize,
        total: usize,
    ) -> ControlFlow<()> {
        if hardware.now_us().wrapping_sub(self.drawn_at_us) < REDRAW_US {
            return ControlFlow::Continue(());
        }
        if hardware.take_escape() {
            self.is_stopped = true;
            hardware.log(LogLine::LoadingStopped);
            return ControlFlow::Break(());
        }
        // Memory holds under 16 million bytes, so the product fits.
        show(hardware, what, (100 * done).checked_div(total));
        self.drawn_at_us = hardware.now_us();
        ControlFlow::Continue(())
    }
}

fn show(hardware: &mut dyn Hardware, what: &dyn Display, percent: Option<usize>) {
    Screen::with_blank(&mut |screen| {
        frame::loading(screen, hardware.platform(), what, percent);
        hardware.show(screen);
    });
}
