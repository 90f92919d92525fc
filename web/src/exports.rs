//! The WebAssembly module: the calls that `page/worklet.js` makes, and the one PC that they share.
//!
//! Bytes come in through [`argument`], before the call that takes them. They go out through `answer`.
//! `page/pc.js` gives each call's arguments their names.

#![no_std]
#![no_main]
// SAFETY, of each `no_mangle`: nothing else in the module has that name.
#![allow(unsafe_code)]

extern crate alloc;

use alloc::{collections::VecDeque, format, string::String, vec, vec::Vec};
use core::cell::RefCell;
use core::panic::PanicInfo;

use embedded_hal::delay::DelayNs;
use sb16::Channels;
use sb16::driver::Ports;
use sb16::sim::{Machine, Model};
use sb16_boot::disk::Kind;
use sb16_boot::hardware::Bus;
use sb16_web::{Frame, Pc};

#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;

// SAFETY: each only reads the bytes that it is given.
#[link(wasm_import_module = "page")]
unsafe extern "C" {
    /// Adds a part to the result of the call that is under way.
    safe fn answer(start: *const u8, bytes: usize);
    /// Gives a screen's colours, one byte a cell, and then its text.
    safe fn show(start: *const u8, bytes: usize);
    /// Says why the module can do no more.
    safe fn crash(start: *const u8, bytes: usize);
}

struct Global<T>(RefCell<T>);
// SAFETY: the module has no shared memory, so no second thread can reach it.
unsafe impl<T> Sync for Global<T> {}

static ARGUMENTS: Global<VecDeque<Vec<u8>>> = Global(RefCell::new(VecDeque::new()));
static MACHINE: Global<Option<Machine>> = Global(RefCell::new(None));
static PC: Global<Option<Pc>> = Global(RefCell::new(None));
static SOUND: Global<Vec<Frame>> = Global(RefCell::new(Vec::new()));

static BUS: Bus = Bus {
    read: |port| machine().read(port),
    write: |port, value| machine().write(port, value),
    delay_ns: |ns| machine().delay_ns(ns),
};

fn machine() -> Machine {
    MACHINE.0.borrow_mut().get_or_insert_with(|| Machine::new(Model::Sb16)).clone()
}

fn with_pc<R>(work: impl FnOnce(&mut Pc) -> R) -> R {
    work(PC.0.borrow_mut().as_mut().expect("the page boots the PC first"))
}

fn take_bytes() -> Vec<u8> {
    ARGUMENTS.0.borrow_mut().pop_front().expect("the page gives every argument")
}

fn take_text() -> String {
    String::from_utf8(take_bytes()).expect("the page gives UTF-8")
}

fn give(part: impl AsRef<[u8]>) {
    answer(part.as_ref().as_ptr(), part.as_ref().len());
}

#[panic_handler]
fn panic(info: &PanicInfo) -> ! {
    // Memory may be what has run out.
    let text = sb16_boot::text::clipped::<256>(info);
    crash(text.as_ptr(), text.len());
    core::arch::wasm32::unreachable()
}

/// Where the page is to put the next argument's bytes.
#[unsafe(no_mangle)]
extern "C" fn argument(bytes: usize) -> *mut u8 {
    ARGUMENTS.0.borrow_mut().push_back_mut(vec![0; bytes]).as_mut_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn boot() {
    let pc = Pc::boot(&machine(), &BUS, take_bytes()).unwrap_or_else(|error| panic!("{error}"));
    PC.0.replace(Some(pc));
}

/// Where the next so many frames of sound are.
#[unsafe(no_mangle)]
extern "C" fn run(frames: usize, load_percent: u32) -> *const Frame {
    let mut sound = SOUND.0.borrow_mut();
    sound.resize(frames, [0; 2]);
    with_pc(|pc| pc.set_load(load_percent));
    if let Some(screen) = with_pc(|pc| pc.run(&mut sound)) {
        let colours = screen.cells().iter().map(|cell| cell.style.colour());
        let picture = Vec::from_iter(colours.chain(format!("{screen}").bytes()));
        show(picture.as_ptr(), picture.len());
    }
    sound.as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn set_key(is_down: u32) {
    with_pc(|pc| pc.set_key(&take_text(), is_down != 0));
}

/// Answers with what Files would take a name for, if anything.
#[unsafe(no_mangle)]
extern "C" fn kind_of() {
    match Kind::of(&take_text(), false) {
        Some(Kind::Scene) => give("scene"),
        Some(_) => give("sound"),
        None => {}
    }
}

#[unsafe(no_mangle)]
extern "C" fn add_scene() {
    with_pc(|pc| pc.add_scene(&take_text(), take_bytes()));
}

/// Answers with any reason why it would not play.
#[unsafe(no_mangle)]
extern "C" fn add_sound() {
    if let Err(cause) = with_pc(|pc| pc.add_sound(&take_text(), take_bytes())) {
        give(format!("{cause}"));
    }
}

#[unsafe(no_mangle)]
extern "C" fn add_decoded(channels: u32) {
    let channels = if channels == 1 { Channels::Mono } else { Channels::Stereo };
    // The allocator aligns every block to eight bytes.
    with_pc(|pc| pc.add_decoded(&take_text(), channels, bytemuck::cast_slice(&take_bytes())));
}

#[unsafe(no_mangle)]
extern "C" fn show_file() {
    with_pc(|pc| pc.show_file(&take_text()));
}

#[unsafe(no_mangle)]
extern "C" fn scenes() {
    with_pc(|pc| pc.scenes()).into_iter().for_each(give);
}

#[unsafe(no_mangle)]
extern "C" fn read_scene() {
    with_pc(|pc| give(pc.read_scene(&take_text()).unwrap_or_default()));
}

/// Answers with the errors and then with the warnings, one to a line.
#[unsafe(no_mangle)]
extern "C" fn check_scene() {
    let faults = with_pc(|pc| pc.check_scene(&take_text()));
    [faults.errors, faults.warnings].map(|lines| lines.join("\n")).into_iter().for_each(give);
}

#[unsafe(no_mangle)]
extern "C" fn start_scene() {
    with_pc(|pc| pc.start_scene(&take_text()));
}
