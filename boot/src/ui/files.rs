//! The disk's folders, scenes and sounds.

use core::ops::Range;

use super::trace::Trace;
use super::{
    Clock, Key, Keys, Next, PANEL_COLUMNS, PANEL_ROWS, Page, Screen, Style, clipped, milliseconds,
    mono_or_stereo,
};
use crate::context::{Context, Failed, Path, split_path};
use crate::disk::{self, Kind, Listed};
use crate::sounds::SoundInfo;

const LIST_ROWS: Range<usize> = PANEL_ROWS.start + 1..PANEL_ROWS.end;
const SHOWN: usize = LIST_ROWS.end - LIST_ROWS.start;
const DIVIDER: usize = 43;
const DETAILS: Range<usize> = DIVIDER + 3..PANEL_COLUMNS.end;

type Name = heapless::String<64>;

struct Row {
    kind: Kind,
    name: Name,
    dos_name: heapless::String<36>,
    bytes: usize,
}

/// The sound that plays, or that played last.
struct Playing {
    name: Name,
    layout: Name,
    length_ms: u32,
}

#[derive(Default)]
pub struct Files {
    /// Empty, or ending in a slash.
    folder: Path,
    count: usize,
    chosen: usize,
    /// The page of the list that `chosen` is on. Reading long names is too slow for each redraw.
    rows: heapless::Vec<Row, SHOWN>,
    playing: Option<Playing>,
    trace: Trace,
}

impl Files {
    pub fn new(folder: &str) -> Self {
        Self { folder: clipped(&folder), ..Self::default() }
    }

    /// Goes to the sound at `path`, and plays it.
    pub fn show_and_play(&mut self, path: &str, context: &mut Context) -> Result<(), Failed> {
        self.show(path, context);
        self.play(path, clipped(&split_path(path).1), context)
    }

    fn read_folder(&mut self, context: &Context) -> Result<(), disk::Error> {
        self.rows.clear();
        self.count = 0;
        context.disk.browse(&self.folder, &mut |Listed { kind, name, dos_name, bytes }| {
            if self.count / SHOWN == self.chosen / SHOWN {
                let (name, dos_name) = (clipped(&name), clipped(&dos_name));
                let _has_room = self.rows.push(Row { kind, name, dos_name, bytes });
            }
            self.count += 1;
        })
    }

    /// A folder whose disk has been taken out is shown empty.
    fn go_to(&mut self, folder: Path, chosen: usize, context: &Context) {
        (self.folder, self.chosen) = (folder, chosen);
        let _is_shown_empty = self.read_folder(context);
    }

    fn choose(&mut self, index: usize, context: &Context) {
        let page = self.chosen / SHOWN;
        self.chosen = index.min(self.count.saturating_sub(1));
        if self.chosen / SHOWN != page {
            self.go_to(self.folder.clone(), self.chosen, context);
        }
    }

    /// Goes to the folder that holds `path`, and chooses that.
    fn show(&mut self, path: &str, context: &Context) {
        let (folder, name) = split_path(path);
        let (mut index, mut chosen) = (0, 0);
        let _is_shown_empty = context.disk.browse(folder, &mut |entry| {
            if entry.name == name || entry.dos_name == name {
                chosen = index;
            }
            index += 1;
        });
        self.go_to(clipped(&folder), chosen, context);
    }

    fn leave_folder(&mut self, context: &Context) {
        if let Some(path) = self.folder.clone().strip_suffix('/') {
            self.show(path, context);
        }
    }

    /// Does what `key` means for the chosen entry.
    fn act(&mut self, key: Key, context: &mut Context) -> Result<Next, Failed> {
        let Some(row) = self.rows.get(self.chosen % SHOWN) else { return Ok(Next::Stay) };
        // The long name reads better in messages, unless it was clipped or would fill the path.
        let name: &str =
            if self.folder.len() + row.name.len() < 60 { &row.name } else { &row.dos_name };
        let mut path: Path = clipped(&format_args!("{}{name}", self.folder));
        if path.len() + 4 > path.capacity() {
            return Err(context
                .fail("Cannot open it", &"The folders are too deep: move it nearer the top."));
        }
        match (row.kind, key) {
            (Kind::Folder, Key::Enter | Key::Right) => {
                let _has_room = path.push('/');
                (self.folder, self.chosen) = (path, 0);
                if let Err(error) = self.read_folder(context) {
                    let failed =
                        context.fail("Cannot open it", &format_args!("{}: {error}", self.folder));
                    self.leave_folder(context);
                    return Err(failed);
                }
            }
            (Kind::Scene, Key::Enter) => return Ok(Next::PlayScene(path)),
            (Kind::Sound, Key::Enter) => self.play(&path, row.name.clone(), context)?,
            (Kind::Sound, Key::Char('r')) => return Ok(Next::PutInRoom(path, clipped(&row.name))),
            _ => {}
        }
        Ok(Next::Stay)
    }

    fn play(&mut self, path: &str, name: Name, context: &mut Context) -> Result<(), Failed> {
        (self.playing, self.trace) = (None, Trace::default());
        let (sound, SoundInfo { rate_hz, channels, frames, encoding, .. }) =
            context.prepare_sound(path, &name)?;
        context.engine.play(sound).map_err(|error| context.bad_sound(&name, &error))?;

        let channels = mono_or_stereo(channels);
        self.playing = Some(Playing {
            name,
            layout: clipped(&format_args!("{rate_hz} Hz {encoding} {channels}")),
            // The clock shows tenths, and a clap is shorter than one.
            length_ms: milliseconds(frames as u64, rate_hz).max(100),
        });
        context.start()
    }

    fn draw_list(&self, screen: &mut Screen, root: &str) {
        let columns = PANEL_COLUMNS.start - 1..DIVIDER - 1;
        let heading = PANEL_COLUMNS.start..DIVIDER - 12;
        // Of a long path, the end says most.
        let (start, end) = match self.folder.char_indices().nth_back(heading.len() - 3) {
            Some((offset, first)) => ("...", &self.folder[offset + first.len_utf8()..]),
            None if root.is_empty() && self.folder.is_empty() => ("Drives", ""),
            None => (root, &self.folder[..]),
        };
        screen.print(
            PANEL_ROWS.start,
            heading.clone(),
            Style::Accent,
            &format_args!("{start}{end}"),
        );
        let place = format_args!("{:3} of {}", self.count.min(self.chosen + 1), self.count);
        screen.print(PANEL_ROWS.start, heading.end + 1..DIVIDER, Style::Frame, &place);
        if self.rows.is_empty() {
            screen.print(
                LIST_ROWS.start + 1,
                PANEL_COLUMNS,
                Style::Label,
                &"No sounds or scenes here.",
            );
        }
        for (index, Row { kind, name, bytes, .. }) in self.rows.iter().enumerate() {
            let (mark, colour) = match kind {
                Kind::Folder => ('►', Style::Value),
                Kind::Scene => ('≡', Style::Gauge),
                Kind::Sound => ('♪', Style::Label),
            };
            let style = if index == self.chosen % SHOWN { Style::Selected } else { colour };
            let size: Name = match kind {
                Kind::Folder => clipped(&if name.ends_with(':') { "drive" } else { "folder" }),
                _ => clipped(&format_args!("{} KB", bytes.div_ceil(1024))),
            };
            let line = format_args!(" {mark} {name:28.28} {size:>7} ");
            screen.print(LIST_ROWS.start + index, columns.clone(), style, &line);
        }
    }

    fn draw_details(&self, screen: &mut Screen, context: &Context) {
        let top = PANEL_ROWS.start + 1;
        let Some(Playing { name, layout, length_ms }) = &self.playing else {
            let text =
                "Enter plays a sound or a scene, or opens a folder. R puts a sound in the room.";
            let row = screen.print_wrapped(top..PANEL_ROWS.end, DETAILS, Style::Label, text) + 1;
            screen.print_wrapped(
                row..PANEL_ROWS.end,
                DETAILS,
                Style::Label,
                context.platform().add_sounds,
            );
            return;
        };
        let row = screen.print_wrapped(top..top + 2, DETAILS, Style::Accent, name);
        screen.print(row, DETAILS, Style::Label, layout);
        let state = if context.is_playing() { "Playing" } else { "Stopped" };
        let time = format_args!(
            "{state} {} of {}",
            Clock(context.now_ms().min(*length_ms)),
            Clock(*length_ms)
        );
        screen.print(row + 1, DETAILS, Style::Value, &time);
        self.trace.draw(screen, top + 4..PANEL_ROWS.end, DETAILS);
    }
}

impl Page for Files {
    fn title(&self) -> &str {
        "Files"
    }

    fn keys(&self, _: &Context) -> Keys {
        &[
            ("↑↓", "Choose"),
            ("Enter", "Play, open"),
            ("Space", "Stop"),
            ("←", "Folder above"),
            ("R", "Put in the room"),
        ]
    }

    fn open(&mut self, context: &mut Context) -> Result<(), Failed> {
        self.playing = None;
        self.go_to(self.folder.clone(), self.chosen, context);
        Ok(())
    }

    fn press(&mut self, key: Key, context: &mut Context) -> Result<Next, Failed> {
        match key {
            Key::Up => self.choose(self.chosen.saturating_sub(1), context),
            Key::Down => self.choose(self.chosen + 1, context),
            Key::PageUp => self.choose(self.chosen.saturating_sub(SHOWN), context),
            Key::PageDown => self.choose(self.chosen + SHOWN, context),
            Key::Home => self.choose(0, context),
            Key::End => self.choose(self.count, context),
            Key::Left | Key::Backspace => self.leave_folder(context),
            Key::Char(' ') => context.stop(),
            _ => return self.act(key, context),
        }
        Ok(Next::Stay)
    }

    fn tick(&mut self, context: &mut Context) -> Result<Next, Failed> {
        self.trace.follow(context);
        context.finish_if_ended()?;
        Ok(Next::Stay)
    }

    fn draw(&self, screen: &mut Screen, context: &Context) {
        for row in PANEL_ROWS {
            screen.fill(row, DIVIDER..DIVIDER + 1, Style::Frame, '│');
        }
        screen.fill(PANEL_ROWS.start - 1, DIVIDER..DIVIDER + 1, Style::Frame, '╤');
        screen.fill(PANEL_ROWS.end, DIVIDER..DIVIDER + 1, Style::Frame, '╧');
        self.draw_list(screen, context.platform().root);
        self.draw_details(screen, context);
    }
}
