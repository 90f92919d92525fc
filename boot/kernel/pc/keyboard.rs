//! The keyboard, and Ctrl-Alt-Del.

use embedded_hal::delay::DelayNs;
use heapless::Deque;
pub use pc_keyboard::KeyCode;
use pc_keyboard::layouts::Us104Key;
use pc_keyboard::{HandleControl, KeyState, PS2Keyboard, ScancodeSet1};

use super::port::Port;
use super::{Lock, interrupts, isa, pit};

pub(super) const IRQ: u8 = 1;

const DATA: Port = Port::new(0x60);
const STATUS: Port = Port::new(0x64);
const COMMAND: Port = STATUS;
const BYTE_WAITS: u8 = 0x01;
const BUSY: u8 = 0x02;

static DECODER: Lock<PS2Keyboard<Us104Key, ScancodeSet1>> =
    Lock::new(PS2Keyboard::new(ScancodeSet1::new(), Us104Key, HandleControl::Ignore));
static PRESSED: Lock<Deque<KeyCode, 16>> = Lock::new(Deque::new());

pub(super) fn start() {
    // A byte left from before the 8259 was set up would hold the line high, with no edge to come.
    for _ in (0..32).take_while(|_| STATUS.read() & BYTE_WAITS != 0) {
        DATA.read();
    }
    interrupts::attach(IRQ, on_interrupt);
}

/// The oldest key press not yet taken.
pub fn take_key() -> Option<KeyCode> {
    interrupts::without(|| PRESSED.try_with(Deque::pop_front)?)
}

/// Whether a key was down as the kernel started. The BIOS had the keyboard until then, and its
/// data area shows Shift, Ctrl and Alt, and any key that has been repeating.
pub fn was_held_at_boot() -> bool {
    const SHIFT_FLAGS: usize = 0x417;
    const SHIFT_CTRL_ALT: u8 = 0x0F;
    const QUEUE_HEAD: usize = 0x41A;
    const QUEUE_TAIL: usize = 0x41C;
    // SAFETY: the BIOS data area is plain memory, which the kernel never uses for anything else.
    let read =
        |address| unsafe { core::ptr::with_exposed_provenance::<u8>(address).read_volatile() };
    read(SHIFT_FLAGS) & SHIFT_CTRL_ALT != 0
        || read(QUEUE_HEAD) != read(QUEUE_TAIL)
        || take_key().is_some()
}

/// Sleeps until a key is pressed.
pub fn wait_for_key() -> KeyCode {
    loop {
        match take_key() {
            Some(key) => return key,
            None => interrupts::wait(),
        }
    }
}

fn on_interrupt() {
    let scancode = DATA.read();
    DECODER.try_with(|decoder| {
        let Ok(Some(event)) = decoder.add_byte(scancode) else { return };
        let (key, is_press) = (event.code, event.state == KeyState::Down);
        decoder.process_keyevent(event);
        let held = decoder.get_modifiers();
        match key {
            _ if !is_press => {}
            // Here rather than in the main loop, so that it works whatever that is doing.
            KeyCode::Delete | KeyCode::NumpadPeriod if held.is_ctrl() && held.is_alt() => restart(),
            KeyCode::LControl | KeyCode::RControl | KeyCode::LAlt | KeyCode::RAltGr => {}
            _ => _ = PRESSED.try_with(|pressed| pressed.push_back(key)),
        }
    });
}

fn restart() -> ! {
    const PULSE_RESET_LINE: u8 = 0xFE;
    // The reset line reaches only the processor: the card would play its ring for ever.
    isa::silence();
    let _ready = (0..u16::MAX).any(|_| STATUS.read() & BUSY == 0);
    COMMAND.write(PULSE_RESET_LINE);
    pit::Delay.delay_ms(100);
    interrupts::triple_fault()
}
