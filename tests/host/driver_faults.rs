//! Each fault ends in recovery or in its own error, and the checks tell the faults apart.

use sb16::Bits::{Eight, Sixteen};
use sb16::Format;
use sb16::driver::DriverError::{
    DmaStalled, DspBusy, IrqWithoutDma, NoAnswer, NoInterrupt, NoSixteenBit, WrongDma, WrongIrq,
};
use sb16::driver::{Check, Recovery, State};
use sb16::sim::{Fault, Model, Profile};

use crate::driver_rig::{FORMATS, Kernel, Screen};

/// At 5 kHz a half lasts 0.1 s, so the watchdog's few milliseconds of slack do not show.
const SLOW: Format = FORMATS[3];
const CHECKS: [Check; 4] = [Check::Reset, Check::Irq, Check::Dma(Eight), Check::Dma(Sixteen)];

#[test]
fn a_flickering_busy_bit_and_torn_counts_spoil_nothing() {
    for &model in Model::ALL {
        let screen = Screen::new(model);
        screen.pc.inject(Fault::BusyFlicker);
        screen.pc.inject(Fault::TornCount);
        let mut kernel = screen.find("").unwrap();
        kernel.start(Format::CD).unwrap();
        kernel.assert_flawless();
    }
}

#[test]
fn a_lost_irq_is_made_up_for_before_it_is_heard() {
    for &model in Model::ALL {
        let mut kernel = Kernel::playing(model, SLOW);
        kernel.run(1.5).unwrap();
        kernel.pc.inject(Fault::LostIrq);
        assert_eq!(kernel.run(2.0), Ok(vec![Recovery::LostIrq]), "{model:?}");
        kernel.assert_flawless();
    }
}

#[test]
fn interrupts_held_off_are_counted_and_the_sound_is_clean_within_two_halves() {
    for model in [Model::Sb1, Model::Sb15, Model::SbPro, Model::Sb16] {
        for (before, held) in [(0.9, 1.5), (1.9, 1.5), (0.9, 2.5), (1.9, 2.5)] {
            let mut kernel = Kernel::playing(model, SLOW);
            kernel.run(before).unwrap();
            kernel.pc.run(kernel.halves(held));
            kernel.assert_recovers();
            assert!(kernel.stream.underruns() > 0, "{model:?}, held for {held} from {before}");
        }
    }
}

#[test]
fn a_card_that_stops_is_restarted_each_time() {
    for &model in Model::ALL {
        let mut kernel = Kernel::playing(model, SLOW);
        for stops in 1..=5 {
            kernel.run(1.5).unwrap();
            kernel.pc.inject(Fault::CardStops);
            assert_eq!(kernel.run(7.0), Ok(vec![Recovery::Restarted]), "{model:?}");
            assert_eq!(kernel.stream.underruns(), stops);
            kernel.assert_recovers();
        }
    }
}

#[test]
fn a_dead_sixteen_bit_channel_is_given_up_with_no_sample_lost() {
    for model in [Model::Sb16, Model::Sb16Pnp] {
        let mut kernel = Kernel::boot(model);
        kernel.pc.inject(Fault::NoWordDma);
        kernel.start(Format::CD).unwrap();
        assert_eq!(kernel.run(100.0), Ok(vec![Recovery::Restarted, Recovery::ByteChannel]));
        assert_eq!(kernel.stream.card().resources().dma16, None);
        kernel.assert_flawless();
    }
}

#[test]
fn a_fault_that_lasts_stops_the_stream_with_its_own_error() {
    for &model in Model::ALL {
        for (fault, error) in [
            (Fault::NoIrq, NoInterrupt(5)),
            (Fault::NoDma, IrqWithoutDma(1)),
            (Fault::DspDead, NoAnswer(0x220)),
        ] {
            let mut kernel = Kernel::playing(model, SLOW);
            kernel.run(1.5).unwrap();
            kernel.pc.inject(fault);
            assert_eq!(kernel.run(40.0), Err(error), "{model:?}");
            assert_eq!(kernel.stream.state(), State::Stopped);

            kernel.pc.cure(fault);
            kernel.start(SLOW).unwrap();
            kernel.assert_flawless();
        }
    }
}

#[test]
fn playing_from_the_wrong_channel_is_named() {
    let mut kernel = Screen::new(Model::SbPro).find("A220 I5 D3").unwrap();
    kernel.start(Format::CD).unwrap();
    assert_eq!(kernel.run(200.0), Err(DmaStalled(3)));
}

#[test]
fn a_stuck_dsp_is_named_and_a_new_start_frees_it() {
    let mut kernel = Kernel::playing(Model::Sb16, Format::CD);
    kernel.pc.inject(Fault::DspStuck);
    assert_eq!(kernel.stream.pause(), Err(DspBusy(0xD5)));
    kernel.start(Format::CD).unwrap();
    kernel.assert_flawless();
}

#[test]
fn a_good_card_passes_its_checks_in_silence_and_then_plays() {
    for &model in Model::ALL {
        let mut kernel = Kernel::boot(model);
        let sixteen = if model.dsp_version().0 == 4 { Ok(()) } else { Err(NoSixteenBit) };
        assert_eq!(CHECKS.map(|check| kernel.check(check)), [Ok(()), Ok(()), Ok(()), sixteen]);
        assert!(kernel.pc.take_frames().iter().all(|frame| (frame.left, frame.right) == (0, 0)));
        kernel.start(Format::CD).unwrap();
        kernel.assert_flawless();
    }
}

#[test]
fn each_check_fails_for_its_own_fault_only() {
    for (fault, errors) in [
        (Fault::DspDead, [Some(NoAnswer(0x220)); 4]),
        (Fault::NoIrq, [None, Some(NoInterrupt(5)), None, None]),
        (Fault::NoDma, [None, None, Some(DmaStalled(1)), Some(DmaStalled(5))]),
        (Fault::NoWordDma, [None, None, None, Some(DmaStalled(5))]),
    ] {
        let mut kernel = Kernel::boot(Model::Sb16);
        kernel.pc.inject(fault);
        assert_eq!(CHECKS.map(|check| kernel.check(check).err()), errors);
    }
}

#[test]
fn checks_of_wrong_settings_name_the_right_ones() {
    let wrong_irq = Some(WrongIrq { expected: 7, found: 10 });
    let wrong_dma = |expected, found| Some(WrongDma { expected, found });
    for (model, sixteen) in [(Model::Sb16, wrong_dma(6, 5)), (Model::ProClone, Some(NoSixteenBit))]
    {
        let mut kernel = Screen::new(Profile::new(model).irq(10)).find("A220 I7 D3 H6").unwrap();
        let errors = CHECKS.map(|check| kernel.check(check).err());
        assert_eq!(errors, [None, wrong_irq, wrong_dma(3, 1), sixteen]);
    }
}

/// The handler comes half a half late, and each quarter takes `piece_halves` to fill.
fn fill_late(model: Model, piece_halves: f64) -> Kernel {
    let mut kernel = Kernel::playing(model, SLOW);
    kernel.run(0.9).unwrap();
    kernel.pc.run(kernel.halves(0.6));
    let (frames, time) = (crate::driver_rig::HALF_FRAMES / 4, kernel.halves(piece_halves));
    let mut piece = Vec::new();
    kernel.stream.acknowledge().unwrap().fill_in_pieces(frames, |bytes| {
        piece.resize(bytes.len(), 0);
        kernel.counter.fill(&mut piece);
        kernel.pc.run(time);
        bytes.copy_from_slice(&piece);
    });
    kernel
}

#[test]
fn a_half_filled_in_pieces_is_late_only_if_the_card_overtakes_it() {
    for model in [Model::SbPro, Model::Sb16] {
        fill_late(model, 0.22).assert_flawless();
        let mut overtaken = fill_late(model, 0.35);
        assert_eq!(overtaken.stream.underruns(), 1, "{model:?}");
        overtaken.assert_recovers();
    }
}
