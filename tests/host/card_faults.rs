//! The driver on cards that misbehave. Each fault ends in clean sound or in a named error.

use std::time::Duration;

use fastrand::Rng;
use sb16::Format;
use sb16::driver::{DriverError, Recovery, State};
use sb16::sim::{Fault, Machine, Model, Profile};

use crate::sim_player::{Player, RING_ADDRESS, formats};

/// The longest that the keys may wait for the watchdog.
const KEY_DELAY: Duration = Duration::from_millis(500);
/// The longest from a fault to clean sound or an error.
const VERDICT_DELAY: Duration = Duration::from_secs(5);

/// A DSP 1.xx waits for the handler after each block, and tearing a count stalls the handler.
const SB1_GAP_WHEN_TORN: Duration = Duration::from_millis(2);

/// Each card, at moments spread over a lap of its ring and on each side of an interrupt.
fn at_every_phase(test: impl Fn(Player, (Model, f64))) {
    for &model in Model::ALL.iter().rev() {
        for phase in [0.01, 0.3, 0.495, 0.505, 0.7, 0.99, 1.01, 1.3, 1.495, 1.505, 1.7, 1.99] {
            let mut player = Player::playing(model);
            player.play(phase).unwrap();
            test(player, (model, phase));
        }
    }
}

/// Plays until eight halves in a row are clean.
fn recover(player: &mut Player) -> Result<(), DriverError> {
    let start = player.pc.now();
    while player.pc.now() - player.last_glitch().unwrap_or(start).max(start) < 8 * player.half {
        assert!(player.pc.now() - start < VERDICT_DELAY, "neither clean sound nor an error");
        player.heard.drain(..player.heard.len().saturating_sub(1));
        player.play(9.0)?;
    }
    Ok(())
}

fn failure(player: &mut Player) -> DriverError {
    let error = player.play(VERDICT_DELAY.div_duration_f64(player.half)).expect_err("no error");
    assert_eq!(player.stream.state(), State::Stopped);
    error
}

#[track_caller]
fn assert_well_behaved(player: &Player, case: &dyn std::fmt::Debug) {
    assert_eq!(player.pc.broken_rules(), [], "{case:?}");
    assert!(player.longest_watch < KEY_DELAY, "{:?}: {case:?}", player.longest_watch);
}

#[test]
fn held_interrupts_are_counted_and_the_sound_is_clean_within_two_halves() {
    for halves in [1.5, 2.5] {
        at_every_phase(|mut player, (model, phase)| {
            let case = (model, phase, halves);
            player.hold_interrupts(halves);
            let released = player.pc.now();
            player.play(8.0).unwrap();
            let glitch = player.last_glitch();
            assert!(glitch.is_none_or(|at| at <= released + 2 * player.half), "{case:?}");
            // An interrupt that is under a half late does no harm, unless the card waits for it.
            let is_lapped = phase.fract() + halves > 2.0;
            assert!(glitch.is_some() || !is_lapped, "{case:?}");
            // Only the watchdog's coarse clock can see a DSP 1.xx wait.
            let is_too_short_to_see = model == Model::Sb1 && phase.fract() + halves < 1.55;
            let is_counted = player.stream.underruns() > 0;
            assert!(is_counted == glitch.is_some() || is_too_short_to_see, "{case:?}");
            assert_eq!(player.recoveries, [], "{case:?}");
            assert_well_behaved(&player, &case);
        });
    }
}

#[test]
fn a_lost_irq_is_reported_and_the_sound_is_clean_within_two_halves() {
    at_every_phase(|mut player, case| {
        player.pc.inject(Fault::LostIrq);
        let lost = player.pc.now() + player.half.mul_f64(1.0 - case.1.fract());
        player.play(10.0).unwrap();
        assert_eq!(player.recoveries, [Recovery::LostIrq], "{case:?}");
        assert!(player.last_glitch().is_none_or(|at| at <= lost + 2 * player.half), "{case:?}");
        assert_well_behaved(&player, &case);
    });
}

#[test]
fn flicker_torn_counts_and_early_or_stray_irqs_cost_no_frame() {
    for &model in Model::ALL {
        for irq in [5, 7] {
            let pc = Machine::new(Profile::new(model).irq(irq));
            for fault in [Fault::BusyFlicker, Fault::TornCount, Fault::EarlyIrq] {
                pc.inject(fault);
            }
            for fault in [Fault::SpuriousIrq(7), Fault::SpuriousIrq(15)].repeat(200) {
                pc.inject_within(Duration::from_millis(1500), fault);
            }
            let mut player = Player::open(&pc, RING_ADDRESS, 4096).unwrap();
            assert_eq!(player.stream.card().resources().irq, irq, "{model:?}");
            if model == Model::Sb1 {
                player.tolerated_gap = SB1_GAP_WHEN_TORN;
            }
            player.start(Format::CD, 512).unwrap();
            player.play(100.0).unwrap();
            player.assert_exact(&(model, irq));
            assert_eq!((player.last_glitch(), player.stream.underruns()), (None, 0), "{model:?}");
        }
    }
}

#[test]
fn early_irqs_do_not_keep_a_late_handler_on_the_wrong_half() {
    for halves in [1.5, 2.2, 2.5, 3.5] {
        let mut player = Player::playing(Model::Sb16);
        player.pc.inject(Fault::EarlyIrq);
        player.start(Format::CD, 1024).unwrap();
        player.fill_time = player.half / 2;
        player.play(3.7).unwrap();
        player.hold_interrupts(halves);
        let released = player.pc.now();
        player.play(8.0).unwrap();
        assert!(player.last_glitch().unwrap() <= released + 2 * player.half, "{halves}");
    }
}

#[test]
fn a_card_that_stops_is_restarted() {
    at_every_phase(|mut player, case| {
        player.pc.inject(Fault::CardStops);
        recover(&mut player).unwrap();
        assert_eq!(player.recoveries, [Recovery::Restarted], "{case:?}");
        assert_well_behaved(&player, &case);
    });
}

#[test]
fn a_stuck_dsp_is_named_and_then_freed_by_a_restart() {
    let mut player = Player::playing(Model::Sb16);
    player.pc.inject(Fault::DspStuck);
    assert_eq!(player.stream.pause(), Err(DriverError::DspBusy(0xD5)));
    player.start(Format::CD, 1024).unwrap();
    player.play(4.0).unwrap();
    player.assert_exact(&"restarted");
}

#[test]
fn lasting_faults_are_each_named() {
    for &model in Model::ALL {
        for fault in [Fault::DspDead, Fault::NoIrq, Fault::NoDma] {
            let mut player = Player::playing(model);
            player.pc.inject(fault);
            let error = failure(&mut player);
            let channel = player.stream.card().resources().dma_for(player.format.bits);
            let expected = match fault {
                Fault::DspDead => DriverError::NoAnswer(0x220),
                Fault::NoIrq => DriverError::NoInterrupt(5),
                _ => DriverError::IrqWithoutDma(channel),
            };
            assert_eq!(error, expected, "{model:?}");
            assert_well_behaved(&player, &(model, fault));

            player.pc.cure(fault);
            player.start(Format::CD, 1024).unwrap();
            player.play(4.0).unwrap();
            player.assert_exact(&(model, fault));
        }
    }
}

#[test]
fn dead_16_bit_dma_falls_back_to_the_8_bit_channel_with_no_frame_lost() {
    let unconfigured = Profile::new(Model::Awe64).unconfigured();
    for profile in [Model::Sb16.into(), Model::Sb16Pnp.into(), unconfigured] {
        let pc = Machine::new(profile);
        pc.inject(Fault::NoWordDma);
        let mut player = Player::open(&pc, RING_ADDRESS, 8192).unwrap();
        player.start(Format::CD, 1024).unwrap();
        player.play(60.0).unwrap();
        player.assert_exact(&profile);
        assert_eq!((pc.wiring().dma16, player.stream.format()), (None, Some(Format::CD)));
        assert_eq!(player.recoveries.last(), Some(&Recovery::ByteChannel));
    }
}

fn random_fault(random: &mut Rng) -> Fault {
    let faults = [
        Fault::DspStuck,
        Fault::DspDead,
        Fault::BusyFlicker,
        Fault::LostIrq,
        Fault::InterruptsHeld(Duration::from_micros(random.u64(..60_000))),
        Fault::CardStops,
        Fault::NoIrq,
        Fault::NoDma,
        Fault::NoWordDma,
        Fault::WordDmaWrapsAt64K,
        Fault::SpuriousIrq(7),
        Fault::SpuriousIrq(15),
        Fault::ForeignIrq(7),
        Fault::TornCount,
    ];
    random.choice(faults).unwrap()
}

/// Describes a run if it fails.
struct Case(String);

impl Drop for Case {
    fn drop(&mut self) {
        if std::thread::panicking() {
            println!("in the run with {}", self.0);
        }
    }
}

/// One to three faults strike a random card, in one run out of four while it is being found.
/// Returns whether the sound came back.
fn faulty_run(seed: u64) -> bool {
    let random = &mut Rng::with_seed(seed);
    let model = *random.choice(Model::ALL).unwrap();
    let mut profile = random.choice(model.profiles()).unwrap().seed(seed);
    if model.dsp_version().0 == 4 && random.u8(..4) == 0 {
        profile = profile.unconfigured();
    }
    let wanted = random.choice(formats().collect::<Vec<_>>()).unwrap();
    let half_frames = 4 * random.usize(16..=128);
    let ring_address = random.usize(1..=3) << 16 | random.usize(..0xE000) & !3;
    let faults: Vec<Fault> = (0..random.u8(1..=3)).map(|_| random_fault(random)).collect();
    let is_early = random.u8(..4) == 0;
    let _case = Case(format!("{profile:?}, {wanted}, {half_frames} frames, {faults:?}"));

    let pc = Machine::new(profile);
    if random.u8(..4) == 0 {
        pc.inject(Fault::EarlyIrq);
    }
    let strike = |window| faults.iter().map(|&fault| pc.inject_within(window, fault)).max();
    let early = is_early.then(|| strike(Duration::from_millis(random.u64(..200)))).flatten();
    let is_lasting =
        faults.iter().any(|f| matches!(f, Fault::DspDead | Fault::NoIrq | Fault::NoDma));
    let started = Player::open(&pc, ring_address, 8 * half_frames)
        .and_then(|mut player| player.start(wanted, half_frames).map(|()| player));
    assert!(pc.now() < VERDICT_DELAY);
    let mut player = match started {
        Ok(player) => player,
        Err(error) => {
            let stalls = |f: &Fault| {
                matches!(f, Fault::DspStuck | Fault::CardStops | Fault::InterruptsHeld(_))
            };
            assert!(is_early && (is_lasting || faults.iter().any(stalls)), "{error}");
            assert_eq!(pc.broken_rules(), []);
            return false;
        }
    };

    player.fill_time = player.half.mul_f64(0.7 * random.f64());
    if model == Model::Sb1 && faults.contains(&Fault::TornCount) {
        player.tolerated_gap = SB1_GAP_WHEN_TORN;
    }
    let last_strike = early.or_else(|| strike(4 * player.half)).unwrap();
    let until_struck = last_strike.saturating_sub(pc.now()).div_duration_f64(player.half);
    let result = player
        .play(until_struck)
        .and_then(|()| if is_lasting { Err(failure(&mut player)) } else { recover(&mut player) });
    assert_eq!(result.is_err(), is_lasting, "{result:?}");
    assert_well_behaved(&player, &result);
    result.is_ok()
}

#[test]
fn ten_thousand_seeded_runs_end_in_recovery_or_a_named_error() {
    let recovered = (0..10_000).filter(|&seed| faulty_run(seed)).count();
    println!("{recovered} runs recovered, and the rest ended in an error");
    assert!((5_000..9_000).contains(&recovered), "both endings must be well tried: {recovered}");
}
