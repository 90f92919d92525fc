//! Finding a card, and the memory that it may play from.

use embedded_hal::delay::DelayNs;
use sb16::driver::{
    BufferError, Capabilities, Card, DriverError, PortDelay, StaticDmaBuffer, Version, Volume,
};

use crate::driver_fake::Pc;

fn scan(pc: &Pc) -> Result<Card<Pc, Pc>, DriverError> {
    Card::scan(pc.clone(), pc.clone(), |_| {})
}

#[test]
fn each_port_is_named_before_it_is_probed_and_the_scan_ends_at_the_card() {
    let bases = [0x220, 0x240, 0x260, 0x280];
    for (index, base) in bases.into_iter().enumerate() {
        let pc = Pc::new();
        pc.machine().base = Some(base);
        let mut named = Vec::new();
        let card = Card::scan(pc.clone(), pc.clone(), |next| {
            assert!(pc.machine().touched.iter().all(|&port| port < next));
            named.push(next);
        });
        assert_eq!(card.unwrap().resources().base, base);
        assert_eq!(named, bases[..=index]);
    }
}

#[test]
fn an_empty_bus_quickly_lists_the_ports_tried() {
    let pc = Pc::new();
    pc.machine().base = None;
    let message = scan(&pc).err().unwrap().to_string();
    assert_eq!(message, "no Sound Blaster found; tried ports 0x220, 0x240, 0x260, 0x280");
    assert!(pc.machine().now_ns < 10_000_000);
}

#[test]
fn opening_touches_only_a_port_where_a_card_can_be() {
    let pc = Pc::new();
    let open = |base| Card::open(pc.clone(), pc.clone(), base).map(|card| card.version());
    for base in [0x20, 0x1F0, 0x225, 0x3F0, 0xFFFF] {
        assert_eq!(open(base), Err(DriverError::BadBasePort(base)));
    }
    assert_eq!(pc.machine().touched, []);
    assert_eq!(open(0x240), Err(DriverError::NoAnswer(0x240)));
    assert_eq!(open(0x220).unwrap().to_string(), "4.13");
}

#[test]
fn the_wiring_is_read_from_the_card() {
    for (irq_select, dma_select, blaster, word_dma) in [
        (0x02, 0x22, "A220 I5 D1 H5", true),
        (0xF1, 0x55, "A220 I9 D0 H6", true),
        (0xF4, 0x9C, "A220 I7 D3 H7", true),
        (0x08, 0x0A, "A220 I10 D1 H1", false),
    ] {
        let pc = Pc::new();
        pc.machine().mixer[0x80..0x82].copy_from_slice(&[irq_select, dma_select]);
        let card = scan(&pc).unwrap();
        assert_eq!(card.resources().to_string(), blaster);
        assert_eq!(card.capabilities().contains(Capabilities::WORD_DMA), word_dma);
    }
}

#[test]
fn missing_or_meaningless_wiring_is_named() {
    for (register, value, error) in [
        (0x80, 0xF0, DriverError::NoIrq(0xF0)),
        (0x80, 0xFF, DriverError::NoIrq(0xFF)),
        (0x81, 0x34, DriverError::NoDma(0x34)),
    ] {
        let pc = Pc::new();
        pc.machine().mixer[register] = value;
        assert_eq!(scan(&pc).err(), Some(error));
    }
}

#[test]
fn an_older_card_is_named_and_its_mixer_left_alone() {
    let pc = Pc::new();
    pc.machine().version = [3, 2];
    let version = Version { major: 3, minor: 2 };
    assert_eq!(scan(&pc).err(), Some(DriverError::OldDsp { base: 0x220, version }));
    assert_eq!(version.to_string(), "3.02");
    assert!(!pc.machine().touched.contains(&0x224));
}

#[test]
fn a_stale_byte_before_the_reset_answer_is_forgiven() {
    let pc = Pc::new();
    pc.machine().stale_byte_on_reset = true;
    assert_eq!(scan(&pc).unwrap().version(), Version { major: 4, minor: 13 });
}

#[test]
fn a_stuck_dsp_is_named_within_a_second() {
    let pc = Pc::new();
    pc.machine().stuck_after = Some(0);
    assert_eq!(scan(&pc).err(), Some(DriverError::DspBusy(0xE1)));
    assert!(pc.machine().now_ns < 1_000_000_000);
}

#[test]
fn volumes_are_always_set() {
    let pc = Pc::new();
    let mut card = scan(&pc).unwrap();
    // Level 31 is 0 dB, each step is 2 dB, and the level sits in the top five bits.
    assert_eq!(pc.machine().mixer[0x30..0x34], [25 << 3, 25 << 3, 31 << 3, 31 << 3]);
    for (db, level) in [(127, 31), (0, 31), (-1, 30), (-14, 24), (-62, 0), (-128, 0)] {
        card.set_volume(Volume::from_db(db));
        assert_eq!(pc.machine().mixer[0x30..0x32], [level << 3; 2]);
        assert_eq!(card.volume().db(), 2 * level as i8 - 62);
    }
}

#[test]
fn the_port_delay_waits_at_least_as_long_as_asked() {
    let pc = Pc::new();
    PortDelay::new(pc.clone()).delay_us(100);
    assert!((100_000..200_000).contains(&pc.machine().now_ns));
    assert_eq!(pc.machine().touched, [0x80]);
}

#[test]
fn buffers_that_break_the_isa_rules_are_refused() {
    for (physical, bytes, refusal) in [
        (0x2_0001, 4096, Some(BufferError::Misaligned)),
        (0x2_0002, 4096, Some(BufferError::Misaligned)),
        (0x2_F800, 4096, Some(BufferError::ReachesPageEnd(0x2_F800))),
        (0x2_F000, 4096, Some(BufferError::ReachesPageEnd(0x2_F000))),
        (0x2_0000, 65_536, Some(BufferError::ReachesPageEnd(0x2_0000))),
        (0x100_0000, 4096, Some(BufferError::Above16Mb(0x100_0000))),
        (usize::MAX - 3, 4096, Some(BufferError::Above16Mb(usize::MAX - 3))),
        (0x2_EFFC, 4096, None),
        (0xFF_0000, 65_532, None),
    ] {
        assert_eq!(Pc::new().buffer(physical, bytes).err(), refusal, "at {physical:#x}");
    }
}

#[test]
#[allow(unsafe_code)]
fn a_static_buffer_avoids_the_64_kb_line_wherever_it_lies() {
    static ROOM: StaticDmaBuffer<8192> = StaticDmaBuffer::new();
    for start in (0x10_0000..0x12_0000).step_by(4) {
        // SAFETY: each buffer is dropped before the next is claimed, and none is played.
        let buffer = unsafe { ROOM.claim(|_| start) }.unwrap();
        assert_eq!(buffer.capacity(), 8192);
        assert!(buffer.physical_address() >= start);
        assert!(buffer.physical_address() + 8192 <= start + size_of_val(&ROOM));
    }
}
