//! The sb16 kernel: finds the card and plays the disk's scene.

#![no_std]
#![no_main]

mod crash;
mod pc;

use sb16_boot::arena::Arena;
use sb16_boot::fat::Volume;
use sb16_boot::ui::Dashboard;

use pc::cpu::Cpu;

fn main(memory: pc::Memory) -> ! {
    let cpu = Cpu::detect();
    defmt::info!("mixing path: {=str}", cpu.mixing_path());
    let (_volume, spare) = Volume::mount(memory.disk).expect("the loader has read this disk");
    let free_bytes = Some(Arena::new([memory.low, spare]).free_bytes());
    let mixing_path = cpu.mixing_path();
    pc::display::show(
        &Dashboard { cpu: cpu.name(), mixing_path, free_bytes, ..Dashboard::default() }.draw(),
    );
    loop {
        pc::interrupts::wait();
    }
}
