//! The disk's folders, scenes and sounds.

use core::ops::Range;

use super::player::{self, Name, Player};
use super::{Key, Keys, Next, PANEL_COLUMNS, PANEL_ROWS, Page, Screen, Style, clipped};
use crate::context::{Context, Failed, Path, split_path};
use crate::disk::{self, Kind, Listed};

const LIST_ROWS: Range<usize> = PANEL_ROWS.start + 1..PANEL_ROWS.end;
const SHOWN: usize = LIST_ROWS.end - LIST_ROWS.start;
const DIVIDER: usize = 43;
/// The letters of a name that the list has room for.
const NAME_WIDTH: usize = 28;

struct Row {
    kind: Kind,
    name: Name,
    dos_name: heapless::String<36>,
    bytes: usize,
}

#[derive(Default)]
pub struct Files {
    /// Empty, or ending in a slash.
    folder: Path,
    count: usize,
    chosen: usize,
    /// The page of the list that `chosen` is on. Reading long names is too slow for each redraw.
    rows: heapless::Vec<Row, SHOWN>,
    /// The sound that plays, or that played last.
    player: Option<Player>,
    /// Its folder, and its place in the list.
    played: Option<(Path, usize)>,
    /// Whether the next sound of the folder follows it.
    plays_all: bool,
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
                let (name, dos_name) = (shortened(name), clipped(&dos_name));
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
    pub fn show(&mut self, path: &str, context: &Context) {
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
        (self.player, self.played) = (None, Some((self.folder.clone(), self.chosen)));
        self.player = Some(Player::start(path, name, 0, context)?);
        Ok(())
    }

    /// Plays the sound after the last one, wherever the user has browsed to since.
    fn play_next(&mut self, context: &mut Context) -> Result<Next, Failed> {
        if let Some((folder, index)) = self.played.clone() {
            self.go_to(folder, index, context);
        }
        self.play_from(self.chosen + 1, context)
    }

    /// Plays the first sound from `index` on. While all are played, one that cannot be is passed over.
    fn play_from(&mut self, index: usize, context: &mut Context) -> Result<Next, Failed> {
        let mut refused = None;
        for index in index..self.count {
            self.choose(index, context);
            if self.rows.get(index % SHOWN).is_some_and(|row| row.kind == Kind::Sound) {
                match self.act(Key::Enter, context) {
                    Err(_)
                        if self.plays_all
                            && index + 1 < self.count
                            && context.failure.is_some() =>
                    {
                        refused = context.failure.take();
                    }
                    played => {
                        refused.inspect(|failure| context.warning = clipped(&failure.text));
                        self.plays_all &= played.is_ok();
                        return played;
                    }
                }
            }
        }
        self.plays_all = false;
        Ok(Next::Redraw)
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
            // Of a long name, what tells it from its neighbours is shown.
            let shared = |other: &Row| {
                name.chars().zip(other.name.chars()).take_while(|(a, b)| a == b).count()
            };
            let neighbours = [index.wrapping_sub(1), index + 1]
                .map(|index| self.rows.get(index).map_or(0, shared));
            let (shared, length) = (neighbours[0].max(neighbours[1]), name.chars().count());
            let name: Name = if length > NAME_WIDTH && shared + 4 > NAME_WIDTH {
                let start =
                    name.char_indices().nth((shared - 6).min(length - 19)).map_or(0, |it| it.0);
                clipped(&format_args!("{name:.8}~{}", &name[start..]))
            } else {
                name.clone()
            };
            let line = format_args!(" {mark} {name:NAME_WIDTH$.NAME_WIDTH$} {size:>7} ");
            screen.print(LIST_ROWS.start + index, columns.clone(), style, &line);
        }
    }

    fn draw_help(screen: &mut Screen, context: &Context) {
        let (rows, text) = (
            PANEL_ROWS.start + 1..PANEL_ROWS.end,
            "Enter plays a sound, a module or a scene, or opens a folder. R puts a sound in the room, \
             and a module's channels round it.",
        );
        let row = screen.print_wrapped(rows.clone(), player::COLUMNS, Style::Label, text) + 1;
        screen.print_wrapped(
            row..rows.end,
            player::COLUMNS,
            Style::Label,
            context.platform().add_sounds,
        );
    }
}

/// A name that is too long loses its middle, as its end may be all that sets it apart.
fn shortened(name: &str) -> Name {
    Name::try_from(name).unwrap_or_else(|_| {
        let (start, end) = (name.floor_char_boundary(28), name.ceil_char_boundary(name.len() - 35));
        clipped(&format_args!("{}~{}", &name[..start], &name[end..]))
    })
}

impl Page for Files {
    fn title(&self) -> &str {
        "Files"
    }

    fn keys(&self, _: &Context) -> Keys {
        &[
            ("↑↓", "Choose"),
            ("Enter", "Play, open"),
            ("A", "All"),
            ("N", "Next"),
            ("Space", "Pause"),
            (", .", "Seek"),
            ("S", "Stop"),
            ("←", "Folder above"),
            ("R", "To the room"),
        ]
    }

    fn open(&mut self, context: &mut Context) -> Result<(), Failed> {
        (self.player, self.plays_all) = (None, false);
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
            Key::Char('n') => return self.play_next(context),
            Key::Char('a') => {
                self.plays_all = true;
                return self.play_from(self.chosen, context);
            }
            Key::Char('s') => {
                self.plays_all = false;
                context.stop();
            }
            Key::Char(letter @ (' ' | ',' | '.')) => {
                match self.player.as_mut().filter(|_| context.is_playing()) {
                    Some(player) if letter == ' ' => player.toggle_pause(context),
                    Some(player) => player.seek(letter == '.'),
                    None => {}
                }
            }
            _ => {
                self.plays_all &= key != Key::Enter;
                return self.act(key, context);
            }
        }
        Ok(Next::Stay)
    }

    fn tick(&mut self, context: &mut Context) -> Result<Next, Failed> {
        self.player.iter_mut().try_for_each(|player| player.tick(context))?;
        if context.finish_if_ended()? && self.plays_all {
            return self.play_next(context);
        }
        Ok(Next::Stay)
    }

    fn draw(&self, screen: &mut Screen, context: &Context) {
        for row in PANEL_ROWS {
            screen.fill(row, DIVIDER..DIVIDER + 1, Style::Frame, '│');
        }
        screen.fill(PANEL_ROWS.start - 1, DIVIDER..DIVIDER + 1, Style::Frame, '╤');
        screen.fill(PANEL_ROWS.end, DIVIDER..DIVIDER + 1, Style::Frame, '╧');
        self.draw_list(screen, context.platform().root);
        match &self.player {
            Some(player) => player.draw(screen, context),
            None => Self::draw_help(screen, context),
        }
    }
}
