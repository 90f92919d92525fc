//! End-to-end tests: the `sb16` program, and the floppy that it writes, in QEMU and DOSBox.

mod default_disk;
mod faults;
mod keys;
mod one_sound_everywhere;
mod phase_shift_delay;
mod program;
mod room;
mod support;
