//! Page 3: a chord from the FM chip, on the left and then on the right.

use sb16::driver::opl::{Model, Side};

use super::{explain, headline, piano};
use crate::context::{Context, Failed, Fm};
use crate::ui::{COLUMNS, Key, Keys, Next, Page, Screen, Style};

/// C, E and G.
const CHORD_MILLIHERTZ: [u32; 3] = [261_600, 329_600, 392_000];
const CHORD_KEYS: u8 = 0b1_0101;
/// When each step begins, and the side that sounds in it.
const STEPS: [(u32, Option<Side>); 4] =
    [(0, Some(Side::Left)), (1000, None), (1250, Some(Side::Right)), (2250, None)];

#[derive(Default)]
pub struct FmPage {
    chip: Option<Fm>,
    began_us: u32,
    next_step: usize,
    side: Option<Side>,
}

/// Plays the chord on `side`, or lets it go.
pub fn set_chord(chip: &mut Fm, side: Option<Side>) {
    for (voice, millihertz) in (0..).zip(CHORD_MILLIHERTZ) {
        match side {
            Some(side) => chip.note_on(voice, millihertz, side),
            None => chip.note_off(voice),
        }
    }
}

impl Page for FmPage {
    fn keys(&self, _: &Context) -> Keys {
        &[("Enter", "Play again"), ("1-6", "Page")]
    }

    fn open(&mut self, context: &mut Context) -> Result<(), Failed> {
        let chip = context.find_fm();
        *self = Self { chip, began_us: context.hardware.now_us(), ..Self::default() };
        if self.chip.is_none() {
            context.note(&"fm: none");
        }
        Ok(())
    }

    fn close(&mut self, _: &mut Context) {
        self.chip.take().iter_mut().for_each(Fm::silence);
    }

    fn press(&mut self, key: Key, context: &mut Context) -> Result<Next, Failed> {
        if key == Key::Enter {
            self.open(context)?;
        }
        Ok(Next::Stay)
    }

    fn tick(&mut self, context: &mut Context) -> Result<Next, Failed> {
        let passed_ms = context.hardware.now_us().wrapping_sub(self.began_us) / 1000;
        let step = STEPS.get(self.next_step).filter(|step| step.0 <= passed_ms);
        let (Some(chip), Some(&(_, side))) = (&mut self.chip, step) else { return Ok(Next::Stay) };
        set_chord(chip, side);
        (self.side, self.next_step) = (side, self.next_step + 1);
        if self.next_step == STEPS.len() {
            context.note(&"fm: chord ended");
        }
        Ok(Next::Redraw)
    }

    fn draw(&self, screen: &mut Screen, _: &Context) {
        let Some(chip) = &self.chip else {
            headline(screen, &"No FM chip answers.");
            return explain(
                screen,
                "Games play their music on it, at port 0x388. Nearly every card has one, but an \
                 emulator may need to be told to.",
            );
        };
        let mono = if chip.model() == Model::Opl2 { ", which is mono" } else { "" };
        headline(screen, &format_args!("{} at port {:#x}{mono}", chip.model().name(), chip.port()));
        piano::draw(screen, 0, Style::Value);
        for (side, name, column, colour) in [
            (Side::Left, " ◄ Left ", 15, Style::Left),
            (Side::Right, " Right ► ", 55, Style::Right),
        ] {
            let mut style = colour;
            if self.side == Some(side) {
                piano::draw(screen, CHORD_KEYS, colour);
                style = Style::Selected;
            }
            screen.print(piano::BELOW, column..COLUMNS, style, &name);
        }
        explain(
            screen,
            "A chord of three pure tones plays for a second on the left, and then on the right. \
             It does not pass the meters below. If you hear nothing, raise fm on page 2.",
        );
    }
}
