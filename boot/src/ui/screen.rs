//! An 80x25 page of text.

use core::fmt::{self, Display, Write};
use core::ops::Range;

use yore::code_pages::CP437;

/// The width of the screen.
pub const COLUMNS: usize = 80;
/// The height of the screen.
pub const ROWS: usize = 25;

/// What a piece of text is for, which decides its colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Lines and empty gauges.
    Frame,
    /// Names of fields, and running text.
    Label,
    /// Values of fields.
    Value,
    /// Headings and captions.
    Accent,
    /// Filled gauges.
    Gauge,
    /// Something went wrong.
    Alarm,
    /// The title and the footer.
    Bar,
    /// The name of a key in the footer.
    Key,
}

impl Style {
    /// The attribute byte for a colour adapter: background, then foreground.
    pub const fn colour(self) -> u8 {
        match self {
            Self::Frame => 0x13,
            Self::Label => 0x17,
            Self::Value => 0x1F,
            Self::Accent => 0x1E,
            Self::Gauge => 0x1A,
            Self::Alarm => 0x4F,
            Self::Bar => 0x70,
            Self::Key => 0x74,
        }
    }

    /// The attribute byte for a monochrome adapter: normal, bright or inverse.
    pub const fn monochrome(self) -> u8 {
        match self {
            Self::Frame | Self::Label => 0x07,
            Self::Value | Self::Accent | Self::Gauge => 0x0F,
            Self::Alarm | Self::Bar | Self::Key => 0x70,
        }
    }
}

/// One character on the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    /// The character, in code page 437.
    pub glyph: u8,
    /// Its look.
    pub style: Style,
}

impl Cell {
    fn new(character: char, style: Style) -> Self {
        let glyph = if character.is_control() { Some(b' ') } else { CP437.encode_char(character) };
        Self { glyph: glyph.unwrap_or(b'?'), style }
    }
}

/// A page of cells. Drawing outside it is clipped; displaying it gives its text, line by line.
#[derive(Clone)]
pub struct Screen {
    rows: [[Cell; COLUMNS]; ROWS],
}

impl Screen {
    /// An empty page.
    pub const BLANK: Self =
        Self { rows: [[Cell { glyph: b' ', style: Style::Label }; COLUMNS]; ROWS] };

    /// Every cell, row by row.
    pub fn cells(&self) -> &[Cell] {
        self.rows.as_flattened()
    }

    /// Repeats a character along part of a row.
    pub fn fill(&mut self, row: usize, columns: Range<usize>, style: Style, character: char) {
        self.span(row, columns).fill(Cell::new(character, style));
    }

    /// Writes as much of `text` as fits in `columns`, and returns the column after it.
    pub fn print(
        &mut self,
        row: usize,
        columns: Range<usize>,
        style: Style,
        text: &dyn Display,
    ) -> usize {
        let mut pen = Pen { cells: self.span(row, columns.clone()), written: 0, style };
        let _ = write!(pen, "{text}");
        columns.start + pen.written
    }

    /// Writes `text` over several rows, breaking at line ends and, where it can, between words.
    pub fn print_wrapped(
        &mut self,
        rows: Range<usize>,
        columns: Range<usize>,
        style: Style,
        text: &str,
    ) {
        let mut rest = text;
        for row in rows {
            let line;
            (line, rest) = split_line(rest, columns.len());
            self.print(row, columns.clone(), style, &line);
        }
    }

    fn span(&mut self, row: usize, columns: Range<usize>) -> &mut [Cell] {
        let columns = columns.start..columns.end.min(COLUMNS);
        self.rows.get_mut(row).and_then(|row| row.get_mut(columns)).unwrap_or_default()
    }
}

impl Display for Screen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for row in &self.rows {
            row.iter().try_for_each(|cell| f.write_char(CP437.decode_byte(cell.glyph)))?;
            f.write_char('\n')?;
        }
        Ok(())
    }
}

/// The first line of at most `width` characters, and the text after it.
fn split_line(text: &str, width: usize) -> (&str, &str) {
    let mut last_space = None;
    for (column, (offset, character)) in text.char_indices().enumerate() {
        match character {
            '\n' => return (&text[..offset], &text[offset + 1..]),
            ' ' => last_space = Some(offset),
            _ => {}
        }
        if column == width {
            return match last_space {
                Some(space) => (&text[..space], &text[space + 1..]),
                None => text.split_at(offset),
            };
        }
    }
    (text, "")
}

struct Pen<'a> {
    cells: &'a mut [Cell],
    written: usize,
    style: Style,
}

impl Write for Pen<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for character in text.chars() {
            *self.cells.get_mut(self.written).ok_or(fmt::Error)? = Cell::new(character, self.style);
            self.written += 1;
        }
        Ok(())
    }
}
