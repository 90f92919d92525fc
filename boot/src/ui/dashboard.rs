//! The one steady frame: the machine above, the scene in the middle, the keys below.

use core::fmt::{self, Display};
use core::ops::Range;

use sb16::Format;
use sb16::mixer::{Quality, Shed};

use super::{COLUMNS, ROWS, Screen, Style};

/// The columns inside the frame's margins.
const BODY: Range<usize> = 4..COLUMNS - 4;
const LEFT_FIELD: Range<usize> = BODY.start..45;
const RIGHT_FIELD: Range<usize> = 46..BODY.end;
const LABEL_COLUMNS: usize = 15;

const MACHINE_ROW: usize = 2;
const OUTPUT_ROW: usize = 7;
const NOTICE_ROW: usize = 13;
const BOTTOM_ROW: usize = ROWS - 3;

/// Everything on the frame. Whatever is not yet known is left empty.
#[derive(Clone, Copy, Default)]
pub struct Dashboard<'a> {
    /// The card found, with its resources.
    pub card: &'a str,
    /// The kind of processor.
    pub cpu: &'a str,
    /// The mixer's loops: `scalar`, `mmx` or `sse2`.
    pub mixing_path: &'a str,
    /// The memory left for sounds, in bytes.
    pub free_bytes: Option<usize>,
    /// The scene that is playing, or that played last.
    pub playback: Option<Playback>,
    /// The large panel.
    pub notice: Notice<'a>,
    /// The footer, ahead of Ctrl-Alt-Del.
    pub keys: Keys<'a>,
}

/// Keys, each with what it does.
pub type Keys<'a> = &'a [(&'a str, &'a str)];

/// The live figures of a scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Playback {
    /// What the card is playing.
    pub format: Format,
    /// The frames mixed so far.
    pub frames: u64,
    /// The voices sounding.
    pub voices: usize,
    /// The most voices that can sound.
    pub voice_limit: usize,
    /// The times that the card ran out of fresh sound.
    pub underruns: u32,
    /// The commands that reached the mixer after their frame.
    pub late_commands: u32,
    /// The share of the processor that mixing takes.
    pub load_percent: u32,
    /// What the mixer leaves out.
    pub shed: Shed,
    /// The blocks from one tracing of a moving sound to the next.
    pub tracer_stride: u32,
}

/// The panel that holds a scene's caption, or says what is happening or what went wrong.
#[derive(Clone, Copy, Default)]
pub struct Notice<'a> {
    /// A few words on the panel's edge.
    pub heading: &'a str,
    /// The text, which is wrapped to fit.
    pub text: &'a str,
    /// Whether it reports a failure.
    pub is_failure: bool,
}

impl Dashboard<'_> {
    /// Draws the whole frame.
    pub fn draw(&self) -> Screen {
        let mut screen = Screen::BLANK;
        draw_title(&mut screen);
        draw_frame(&mut screen);
        self.draw_machine(&mut screen);
        self.draw_output(&mut screen);
        self.draw_notice(&mut screen);
        self.draw_footer(&mut screen);
        screen
    }

    fn draw_machine(&self, screen: &mut Screen) {
        let row = MACHINE_ROW;
        heading(screen, row, Style::Accent, "Machine");
        field(screen, row + 1, BODY, "Card", &self.card);
        field(screen, row + 2, LEFT_FIELD, "Processor", &self.cpu);
        field(screen, row + 3, LEFT_FIELD, "Mixing path", &self.mixing_path);
        if let Some(bytes) = self.free_bytes {
            field(
                screen,
                row + 2,
                RIGHT_FIELD,
                "Free memory",
                &format_args!("{} KB", bytes / 1024),
            );
        }
    }

    fn draw_output(&self, screen: &mut Screen) {
        let row = OUTPUT_ROW;
        heading(screen, row, Style::Accent, "Output");
        let Some(playback) = self.playback else { return };
        let Playback { format, voices, voice_limit, .. } = playback;

        field(screen, row + 1, LEFT_FIELD, "Format", &format);
        let tenths = playback.frames * 10 / u64::from(format.rate_hz.max(1));
        let time = format_args!("{}:{:02}.{}", tenths / 600, tenths / 10 % 60, tenths % 10);
        field(screen, row + 2, LEFT_FIELD, "Time", &time);
        fault_count(screen, row + 1, "Underruns", playback.underruns);
        fault_count(screen, row + 2, "Late commands", playback.late_commands);
        field(screen, row + 3, LEFT_FIELD, "CPU load", &format_args!("{}%", playback.load_percent));
        field(screen, row + 5, BODY, "Shed", &ShedWork(playback));

        const GAUGE_COLUMNS: usize = 32;
        field(screen, row + 4, BODY, "Voices", &format_args!("{voices:2} of {voice_limit}"));
        let start = BODY.start + LABEL_COLUMNS + 10;
        let lit = (voices * GAUGE_COLUMNS).div_ceil(voice_limit.max(1)).min(GAUGE_COLUMNS);
        screen.fill(row + 4, start..start + GAUGE_COLUMNS, Style::Frame, '·');
        screen.fill(row + 4, start..start + lit, Style::Gauge, '■');
    }

    fn draw_notice(&self, screen: &mut Screen) {
        let Notice { heading: title, text, is_failure } = self.notice;
        heading(screen, NOTICE_ROW, if is_failure { Style::Alarm } else { Style::Accent }, title);
        screen.print_wrapped(NOTICE_ROW + 2..BOTTOM_ROW, BODY, Style::Value, text);
    }

    fn draw_footer(&self, screen: &mut Screen) {
        let row = ROWS - 1;
        screen.fill(row, 0..COLUMNS, Style::Bar, ' ');
        let mut column = 2;
        for (key, action) in self.keys.iter().chain(&[("Ctrl-Alt-Del", "Restart")]) {
            column = screen.print(row, column..COLUMNS, Style::Key, key) + 1;
            column = screen.print(row, column..COLUMNS, Style::Bar, action) + 4;
        }
    }
}

/// What is shed, as a list.
struct ShedWork(Playback);

impl Display for ShedWork {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Playback { shed: Shed { quality, voices, times, .. }, tracer_stride, .. } = self.0;
        f.write_str(match quality {
            Quality::Full if voices != 0 || tracer_stride > 1 => "no detail",
            Quality::Full if times != 0 => "nothing now, but some earlier",
            Quality::Full => "nothing",
            Quality::FourReflections => "2 of 6 reflections",
            Quality::TwoReflections => "4 of 6 reflections",
            Quality::NoReflections => "reflections",
            Quality::NoInterpolation => "reflections, interpolation",
            Quality::OneBus => "reflections, interp., a bus",
            _ => "reflections, interp., reverb",
        })?;
        if voices != 0 {
            write!(f, ", {voices} voices")?;
        }
        if tracer_stride > 1 {
            write!(f, ", {} of {tracer_stride} traces", tracer_stride - 1)?;
        }
        Ok(())
    }
}

fn draw_title(screen: &mut Screen) {
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    screen.fill(0, 0..COLUMNS, Style::Bar, ' ');
    screen.print(0, 2..COLUMNS, Style::Key, &"sb16");
    screen.print(0, 8..COLUMNS, Style::Bar, &"Spatial audio with no operating system");
    screen.print(0, COLUMNS - 2 - VERSION.len()..COLUMNS, Style::Bar, &VERSION);
}

fn draw_frame(screen: &mut Screen) {
    for row in MACHINE_ROW..=BOTTOM_ROW {
        let [left, middle, right] = match row {
            MACHINE_ROW => ['╔', '═', '╗'],
            OUTPUT_ROW | NOTICE_ROW => ['╟', '─', '╢'],
            BOTTOM_ROW => ['╚', '═', '╝'],
            _ => ['║', ' ', '║'],
        };
        screen.fill(row, 1..2, Style::Frame, left);
        screen.fill(row, 2..COLUMNS - 2, Style::Frame, middle);
        screen.fill(row, COLUMNS - 2..COLUMNS - 1, Style::Frame, right);
    }
}

fn heading(screen: &mut Screen, row: usize, style: Style, text: &str) {
    if !text.is_empty() {
        screen.print(row, BODY.start - 1..BODY.end, style, &format_args!(" {text} "));
    }
}

fn field(screen: &mut Screen, row: usize, columns: Range<usize>, label: &str, value: &dyn Display) {
    screen.print(row, columns.clone(), Style::Label, &label);
    screen.print(row, columns.start + LABEL_COLUMNS..columns.end, Style::Value, value);
}

/// A field that should stay at zero, and stands out when it does not.
fn fault_count(screen: &mut Screen, row: usize, label: &str, count: u32) {
    field(screen, row, RIGHT_FIELD, label, &count);
    if count > 0 {
        let columns = RIGHT_FIELD.start + LABEL_COLUMNS - 1..RIGHT_FIELD.end;
        screen.print(row, columns, Style::Alarm, &format_args!(" {count} "));
    }
}
