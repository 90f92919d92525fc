//! A QEMU plugin that writes down every block of code that runs. The build script compiles it.
//!
//! Its one argument is `trace=FILE`. The file is a series of native `u32`s. A block that QEMU
//! translates is `u32::MAX`, its address and its number of instructions. A block that runs is its
//! place in the order of translation.

#![allow(unsafe_code, reason = "QEMU's interface is C")]

use std::cell::UnsafeCell;
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::fs::File;
use std::io::{BufWriter, Write};
use std::ptr;

const TRANSLATED: u32 = u32::MAX;
const NO_REGISTERS: c_int = 0;

type Id = u64;
type Block = *mut c_void;

unsafe extern "C" {
    safe fn qemu_plugin_register_vcpu_tb_trans_cb(id: Id, call: extern "C" fn(Id, Block));
    safe fn qemu_plugin_register_atexit_cb(id: Id, call: extern "C" fn(Id, usize), data: usize);
    fn qemu_plugin_register_vcpu_tb_exec_cb(
        block: Block,
        call: extern "C" fn(c_uint, usize),
        flags: c_int,
        data: usize,
    );
    fn qemu_plugin_tb_vaddr(block: Block) -> u64;
    fn qemu_plugin_tb_n_insns(block: Block) -> usize;
}

/// QEMU takes 1 before its version 9, and 2 from then on. The calls above are the same in both.
#[unsafe(no_mangle)]
static qemu_plugin_version: c_int = match option_env!("QEMU_PLUGIN_VERSION") {
    Some(digit) => (digit.as_bytes()[0] - b'0') as c_int,
    None => 1,
};

struct Trace {
    file: BufWriter<File>,
    blocks: usize,
}

struct Shared(UnsafeCell<Option<Trace>>);

// SAFETY: the PC has one processor, which starts after the install and stops before the exit.
unsafe impl Sync for Shared {}

static TRACE: Shared = Shared(UnsafeCell::new(None));

fn with_trace(work: impl FnOnce(&mut Trace) -> std::io::Result<()>) {
    // SAFETY: QEMU makes one call at a time.
    let trace = unsafe { &mut *TRACE.0.get() };
    trace.as_mut().map_or(Ok(()), work).expect("cannot write the trace");
}

/// # Safety
///
/// `argv` holds `argc` C strings.
#[unsafe(no_mangle)]
unsafe extern "C" fn qemu_plugin_install(
    id: Id,
    _info: *const c_void,
    argc: c_int,
    argv: *const *const c_char,
) -> c_int {
    // SAFETY: as the caller promises.
    let argument = (argc == 1).then(|| unsafe { CStr::from_ptr(*argv) });
    let path = argument.and_then(|text| text.to_str().ok()?.strip_prefix("trace="));
    let Some(Ok(file)) = path.map(File::create) else { return -1 };
    let trace = Trace { file: BufWriter::with_capacity(1 << 20, file), blocks: 0 };
    // SAFETY: no callback is registered yet.
    unsafe { ptr::write(TRACE.0.get(), Some(trace)) };
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translate);
    qemu_plugin_register_atexit_cb(id, on_exit, 0);
    0
}

extern "C" fn on_translate(_: Id, block: Block) {
    with_trace(|trace| {
        // SAFETY: QEMU has just handed over the block.
        let (address, instructions) = unsafe {
            qemu_plugin_register_vcpu_tb_exec_cb(block, on_run, NO_REGISTERS, trace.blocks);
            (qemu_plugin_tb_vaddr(block), qemu_plugin_tb_n_insns(block))
        };
        trace.blocks += 1;
        let words = [TRANSLATED, address as u32, instructions as u32];
        trace.file.write_all(words.map(u32::to_ne_bytes).as_flattened())
    });
}

extern "C" fn on_run(_cpu: c_uint, block: usize) {
    with_trace(|trace| trace.file.write_all(&(block as u32).to_ne_bytes()));
}

extern "C" fn on_exit(_: Id, _: usize) {
    with_trace(|trace| trace.file.flush());
}
