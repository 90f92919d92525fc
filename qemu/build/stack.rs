//! Checks that the large stack frames fit. The stack has no guard page, so an overflow would go unseen.

use anyhow::{Context, Result, ensure};
use iced_x86::{Code, Decoder, DecoderOptions, Register};
use object::{Object, ObjectSection, ObjectSymbol};

const LARGE_FRAME_BYTES: u64 = 4 * 1024;
/// For the small frames, an interrupt's among them, and the BIOS's data at the bottom of memory.
const RESERVE_BYTES: u64 = 16 * 1024;

/// Fails unless every large frame could be on the stack at once.
pub fn check(elf: &object::File) -> Result<()> {
    let text = elf.section_by_name(".text").context("the kernel has no code")?;
    let frames: Vec<_> = Decoder::with_ip(32, text.data()?, text.address(), DecoderOptions::NONE)
        .into_iter()
        .filter(|sub| sub.code() == Code::Sub_rm32_imm32 && sub.op0_register() == Register::ESP)
        .map(|sub| (sub.ip(), u64::from(sub.immediate32())))
        .filter(|&(_, bytes)| bytes >= LARGE_FRAME_BYTES)
        .collect();

    let room =
        elf.symbol_by_name("__stack_top").context("no __stack_top")?.address() - RESERVE_BYTES;
    let total: u64 = frames.iter().map(|(_, bytes)| bytes).sum();
    let list = frames.iter().map(|(address, bytes)| format!("\n  {address:#x}: {bytes} bytes"));
    ensure!(
        total <= room,
        "the kernel's large stack frames take {total} bytes, and there is room for {room}; \
         move a value to a static, or __stack_top up in boot/kernel.ld:{}",
        list.collect::<String>()
    );
    Ok(())
}
