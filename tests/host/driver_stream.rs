//! What the card plays, with a good handler and with a late one.

use std::cell::RefCell;

use sb16::Bits::{Eight, Sixteen};
use sb16::Channels::{Mono, Stereo};
use sb16::Format;
use sb16::driver::{Card, DriverError, Ports, State, Stream};
use sb16::sim::{Fault, Machine, Model};

use crate::driver_rig::{FORMATS, HALF_FRAMES, Kernel, RING_BYTES};

/// One of each way of playing.
const FAMILIES: [Model; 5] = [Model::Sb1, Model::Sb15, Model::Sb2, Model::SbPro, Model::Sb16];

#[test]
fn rings_play_exactly_on_odd_and_even_pages() {
    for physical in [0x1_0000, 0x2_8004, 0x3_EFFC, 0xFF_1234] {
        for format in FORMATS {
            let mut kernel = Kernel::boot(Model::Sb16);
            let buffer = kernel.pc.dma_buffer(physical, RING_BYTES).unwrap();
            kernel.stream = Stream::new(kernel.stream.release().0, buffer);
            assert_eq!(kernel.start(format), Ok(format));
            kernel.assert_flawless();
        }
    }
}

#[test]
fn the_format_granted_is_the_best_that_the_card_has_at_its_true_rate() {
    // Before the SB16, a rate is a million over a whole number and over the channels.
    let eight = |rate_hz, channels| Format::new(rate_hz, Eight, channels);
    for (model, wanted, granted) in [
        (Model::Sb1, Format::CD, eight(22_727, Mono)),
        (Model::Sb15, eight(11_025, Stereo), eight(10_989, Mono)),
        (Model::Sb2, Format::CD, eight(43_478, Mono)),
        (Model::Sb2, eight(22_050, Mono), eight(22_222, Mono)),
        (Model::SbPro, Format::CD, eight(21_739, Stereo)),
        (Model::SbPro, eight(44_100, Mono), eight(43_478, Mono)),
        (Model::SbPro, eight(0, Stereo), eight(5_000, Stereo)),
    ] {
        let kernel = Kernel::playing(model, wanted);
        assert_eq!((kernel.stream.format(), kernel.pc.playing()), (Some(granted), Some(granted)));
    }
    for (wanted, granted) in [(0, 5_000), (48_000, 44_100), (u32::MAX, 44_100)] {
        let kernel = Kernel::playing(Model::Sb16, Format::new(wanted, Sixteen, Stereo));
        assert_eq!(kernel.stream.format(), Some(Format::new(granted, Sixteen, Stereo)));
    }
}

#[test]
fn a_granted_format_is_granted_again() {
    for model in FAMILIES {
        let kernel = Kernel::boot(model);
        for rate_hz in 4_000..46_000 {
            for channels in [Mono, Stereo] {
                let granted = kernel.stream.card().grant(Format::new(rate_hz, Sixteen, channels));
                assert_eq!(kernel.stream.card().grant(granted), granted);
            }
        }
    }
}

#[test]
fn what_is_not_filled_at_the_start_is_silent() {
    for format in FORMATS {
        let Kernel { pc, mut stream, .. } = Kernel::playing(Model::Sb16, Format::CD);
        stream.start(format, HALF_FRAMES, |_| _ = pc.take_frames()).unwrap();
        pc.run(std::time::Duration::from_secs(1));
        let heard = pc.take_frames();
        assert_eq!(heard.len(), 2 * HALF_FRAMES);
        assert!(heard.iter().all(|frame| (frame.left, frame.right) == (0, 0)));
    }
}

#[test]
fn left_and_right_can_be_swapped() {
    for model in [Model::SbPro, Model::Sb16] {
        let mut kernel = Kernel::boot(model);
        kernel.stream.set_swapped(true);
        kernel.start(Format::CD).unwrap();
        kernel.run(5.0).unwrap();
        let heard = kernel.pc.take_frames();
        assert!(heard.len() > 4 * HALF_FRAMES);
        assert!(heard.iter().all(|frame| frame.left < 0 && frame.right == -frame.left));
    }
}

#[test]
fn a_count_far_past_the_boundary_is_not_an_underrun() {
    let mut kernel = Kernel::playing(Model::Sb16, Format::CD);
    for late_halves in [0.85, 0.0, 0.4, 0.88, 0.01] {
        kernel.pc.wait_for_irq(kernel.halves(2.0)).unwrap();
        kernel.pc.run(kernel.halves(late_halves));
        assert!(kernel.handle(0.0));
    }
    kernel.assert_flawless();
}

#[test]
fn a_fill_is_an_underrun_only_if_the_card_gets_there_first() {
    for model in [Model::Sb2, Model::Sb16] {
        for (fill_halves, underruns) in [(0.95, 0), (1.05, 1)] {
            let mut kernel = Kernel::playing(model, Format::CD);
            kernel.pc.wait_for_irq(kernel.halves(2.0)).unwrap();
            assert!(kernel.handle(fill_halves));
            assert_eq!(kernel.stream.underruns(), underruns);
            kernel.assert_recovers();
        }
    }
}

#[test]
fn an_irq_that_is_not_the_cards_spoils_nothing_wherever_it_falls() {
    for model in FAMILIES {
        for step in 0..40 {
            let mut kernel = Kernel::playing(model, Format::CD);
            kernel.pc.run(kernel.halves(0.9 + f64::from(step) * 0.0025));
            kernel.pc.inject(Fault::ForeignIrq(5));
            kernel.assert_flawless();
        }
    }
}

#[test]
fn a_pause_holds_the_place() {
    for &model in Model::ALL {
        for format in FORMATS {
            let mut kernel = Kernel::playing(model, format);
            kernel.run(1.3).unwrap();
            kernel.stream.pause().unwrap();
            kernel.stream.pause().unwrap();
            assert_eq!(kernel.stream.state(), State::Paused);
            assert_eq!(kernel.run(40.0), Ok(vec![]));
            assert_eq!(kernel.stream.halves(), 1);

            kernel.stream.resume().unwrap();
            assert_eq!(kernel.stream.state(), State::Playing);
            kernel.assert_flawless();
        }
    }
}

#[test]
fn stopping_leaves_the_card_idle_at_its_volume_with_no_irq() {
    for model in FAMILIES {
        let mut kernel = Kernel::playing(model, Format::CD);
        let volume = kernel.pc.volume_db();
        kernel.pc.run(kernel.halves(1.2));
        kernel.stream.stop().unwrap();
        assert_eq!(kernel.stream.state(), State::Stopped);
        assert_eq!(kernel.stream.resume(), Err(DriverError::NotStarted));
        assert_eq!(kernel.stream.position(), None);
        assert_eq!((kernel.pc.playing(), kernel.pc.volume_db()), (None, volume));
        assert_eq!(kernel.pc.wait_for_irq(kernel.halves(3.0)), None);
    }
}

#[test]
fn the_voice_is_faded_before_the_dsp_is_reset() {
    /// Notes each port written, and the volume at that moment.
    struct Spy<'a>(Machine, &'a RefCell<Vec<(u16, i32)>>);
    impl Ports for Spy<'_> {
        fn read(&mut self, port: u16) -> u8 {
            self.0.read(port)
        }

        fn write(&mut self, port: u16, value: u8) {
            self.1.borrow_mut().push((port, self.0.volume_db()[0]));
            self.0.write(port, value);
        }
    }

    let (pc, writes) = (Machine::new(Model::Sb16), RefCell::default());
    let card = Card::open(Spy(pc.clone(), &writes), pc.clone(), 0x220).unwrap();
    let mut stream = Stream::new(card, pc.dma_buffer(0x2_0000, RING_BYTES).unwrap());
    stream.start(Format::CD, HALF_FRAMES, |bytes| bytes.fill(0x70)).unwrap();
    writes.take();
    stream.stop().unwrap();
    let writes = writes.take();
    let fade = &writes[..=writes.iter().position(|&(port, _)| port == 0x226).unwrap()];
    assert_eq!((fade[0].1, fade[fade.len() - 1].1), (-12, -12 - 62));
    assert!(fade.windows(2).all(|pair| (0..=2).contains(&(pair[0].1 - pair[1].1))));
}

#[test]
fn any_format_can_follow_any_other() {
    for model in FAMILIES {
        for from in FORMATS {
            for to in FORMATS {
                let mut kernel = Kernel::playing(model, from);
                kernel.pc.run(kernel.halves(1.2));
                kernel.start(to).unwrap();
                kernel.assert_flawless();
            }
        }
    }
}

#[test]
fn a_refused_half_length_leaves_the_stream_playing() {
    let mut kernel = Kernel::playing(Model::Sb16, Format::CD);
    let too_small = |needed| DriverError::BufferTooSmall { needed, available: 4096 };
    for (format, frames, error) in [
        (Format::CD, 0, DriverError::BadHalfLength(0)),
        (Format::CD, 63, DriverError::BadHalfLength(63)),
        (FORMATS[3], 1022, DriverError::BadHalfLength(1022)),
        (Format::CD, 513, too_small(4104)),
        (Format::CD, usize::MAX, too_small(usize::MAX)),
    ] {
        assert_eq!(kernel.stream.start(format, frames, |_| {}), Err(error));
    }
    kernel.assert_flawless();
}
