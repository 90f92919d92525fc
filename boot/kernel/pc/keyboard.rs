//! The keyboard. `SB16.EXE` shares this file.

use core::iter;

use heapless::{Deque, Vec};
use pc_keyboard::layouts::Us104Key;
use pc_keyboard::{
    DecodedKey, HandleControl, KeyCode, KeyState, KeyboardLayout, Modifiers, ScancodeSet,
    ScancodeSet1,
};
use sb16_boot::hardware::Key;

use super::port::Port;
use super::{Lock, interrupts, near};

pub(super) const IRQ: u8 = 1;

const DATA: Port = Port::new(0x60);
/// Writing to it gives a command.
pub(super) const STATUS: Port = Port::new(0x64);
const BYTE_WAITS: u8 = 0x01;
/// The scancode of both Del keys.
pub(super) const DELETE: u8 = 0x53;

static KEYBOARD: Lock<Keyboard> =
    Lock::new(Keyboard { decoder: ScancodeSet1::new(), held: Vec::new(), pressed: Deque::new() });

struct Keyboard {
    decoder: ScancodeSet1,
    held: Vec<KeyCode, 16>,
    pressed: Deque<KeyCode, 16>,
}

pub(super) fn start() {
    // A byte left from before the 8259 was set up would hold the line high, with no edge to come.
    for _ in (0..32).take_while(|_| STATUS.read() & BYTE_WAITS != 0) {
        DATA.read();
    }
    interrupts::attach(IRQ, on_interrupt);
}

/// The oldest key press not yet taken.
pub fn take_key() -> Option<Key> {
    iter::from_fn(|| with_keyboard(|keyboard| keyboard.pressed.pop_front())).find_map(meaning)
}

/// If Esc is among the key presses not yet taken, takes it and those before it.
pub fn take_escape() -> bool {
    let taken = with_keyboard(|Keyboard { pressed, .. }| {
        let before = pressed.iter().position(|&code| code == KeyCode::Escape)?;
        (0..=before).try_for_each(|_| pressed.pop_front().map(drop))
    });
    taken.is_some()
}

/// Whether `key` is being held.
pub fn is_down(key: Key) -> bool {
    let held = with_keyboard(|keyboard| Some(keyboard.held.clone())).unwrap_or_default();
    held.into_iter().any(|code| meaning(code) == Some(key))
}

/// Whether a key was down as the kernel started. The BIOS had the keyboard until then, and its
/// data area shows Shift, Ctrl and Alt, and any key that has been repeating.
pub fn was_held_at_boot() -> bool {
    const SHIFT_FLAGS: usize = 0x417;
    const SHIFT_CTRL_ALT: u8 = 0x0F;
    const QUEUE_HEAD: usize = 0x41A;
    const QUEUE_TAIL: usize = 0x41C;
    // SAFETY: the BIOS data area is plain memory, which the kernel never uses for anything else.
    let read = |address| unsafe { near::<u8>(address).read_volatile() };
    read(SHIFT_FLAGS) & SHIFT_CTRL_ALT != 0
        || read(QUEUE_HEAD) != read(QUEUE_TAIL)
        || with_keyboard(|keyboard| keyboard.pressed.pop_front()).is_some()
}

/// Sleeps until a key is pressed.
pub fn wait_for_key() -> Key {
    loop {
        match take_key() {
            Some(key) => return key,
            None => interrupts::wait(),
        }
    }
}

fn on_interrupt() {
    let scancode = DATA.read();
    KEYBOARD.try_with(|Keyboard { decoder, held, pressed }| {
        let holds = |either: [KeyCode; 2]| held.iter().any(|code| either.contains(code));
        // Here rather than in the main loop, so that it works whatever that is doing.
        if holds([KeyCode::LControl, KeyCode::RControl]) {
            super::on_control_key(scancode, holds([KeyCode::LAlt, KeyCode::RAltGr]));
        }
        let Ok(Some(event)) = decoder.advance_state(scancode) else { return };
        let code = event.code;
        held.retain(|&other| other != code);
        if event.state != KeyState::Down {
            return;
        }
        let _ = held.push(code);
        // Keys pile up during a long load, and must not keep out the one that stops it.
        if code == KeyCode::Escape && pressed.is_full() {
            pressed.clear();
        }
        let _ = pressed.push_back(code);
    });
}

/// With Shift and Num Lock ignored, so that the keypad is always arrows.
fn meaning(code: KeyCode) -> Option<Key> {
    Some(match Us104Key.map_keycode(code, &Modifiers::default(), HandleControl::Ignore) {
        DecodedKey::RawKey(KeyCode::ArrowUp) => Key::Up,
        DecodedKey::RawKey(KeyCode::ArrowDown) => Key::Down,
        DecodedKey::RawKey(KeyCode::ArrowLeft) => Key::Left,
        DecodedKey::RawKey(KeyCode::ArrowRight) => Key::Right,
        DecodedKey::RawKey(KeyCode::PageUp) => Key::PageUp,
        DecodedKey::RawKey(KeyCode::PageDown) => Key::PageDown,
        DecodedKey::RawKey(KeyCode::Home) => Key::Home,
        DecodedKey::RawKey(KeyCode::End) => Key::End,
        DecodedKey::RawKey(_) => return None,
        DecodedKey::Unicode('\n') => Key::Enter,
        DecodedKey::Unicode('\t') => Key::Tab,
        DecodedKey::Unicode('\x08') => Key::Backspace,
        DecodedKey::Unicode('\x1B') => Key::Escape,
        DecodedKey::Unicode(character) => Key::Char(character),
    })
}

fn with_keyboard<R>(work: impl FnOnce(&mut Keyboard) -> Option<R>) -> Option<R> {
    interrupts::without(|| KEYBOARD.try_with(work)?)
}
