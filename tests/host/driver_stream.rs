//! What the card plays, with a good handler and with a late one.

use sb16::Bits::{Eight, Sixteen};
use sb16::Channels::{Mono, Stereo};
use sb16::Format;
use sb16::driver::{Card, DriverError, State, Stream};

use crate::driver_fake::Pc;

const HALF_FRAMES: usize = 512;
/// Of [`Format::CD`].
const HALF_SAMPLES: usize = 2 * HALF_FRAMES;
const HALF_BYTES: usize = 4 * HALF_FRAMES;

const FORMATS: [Format; 4] = [
    Format::CD,
    Format::new(22_050, Sixteen, Mono),
    Format::new(11_025, Eight, Stereo),
    Format::new(5_000, Eight, Mono),
];

/// Bytes that never repeat a half.
fn pattern() -> impl Iterator<Item = u8> {
    (0_u32..).flat_map(u32::to_le_bytes)
}

/// A kernel that plays the pattern.
struct Player {
    pc: Pc,
    stream: Stream<Pc, Pc>,
    source: Box<dyn Iterator<Item = u8>>,
}

impl Player {
    fn new(pc: Pc, physical: usize) -> Self {
        let card = Card::open(pc.clone(), pc.clone(), 0x220).unwrap();
        let stream = Stream::new(card, pc.buffer(physical, 2 * HALF_BYTES).unwrap());
        Self { pc, stream, source: Box::new(pattern()) }
    }

    fn stopped() -> Self {
        Self::new(Pc::new(), 0x2_0000)
    }

    fn playing(format: Format) -> Self {
        let mut player = Self::stopped();
        player.start(format).unwrap();
        player
    }

    fn start(&mut self, format: Format) -> Result<Format, DriverError> {
        self.source = Box::new(pattern());
        self.stream.start(format, HALF_FRAMES, |bytes| {
            self.pc.machine().played.clear();
            bytes.fill_with(|| self.source.next().unwrap());
        })
    }

    /// Runs the handler, whose fill lasts as long as `fill_samples`.
    fn handle(&mut self, fill_samples: usize) {
        let mut half = self.stream.acknowledge().expect("a half to fill");
        assert!(!self.pc.machine().irq_pending());
        assert!(half.bytes().as_ptr().addr().is_multiple_of(4));
        self.pc.run_samples(fill_samples);
        half.bytes().fill_with(|| self.source.next().unwrap());
        half.finish();
    }

    fn play(&mut self, halves: usize) {
        for _ in 0..halves {
            self.pc.run_to_irq();
            self.handle(0);
        }
    }

    #[track_caller]
    fn assert_flawless(&self, halves: usize) {
        let played = &self.pc.machine().played;
        let frames = played.len() / self.stream.format().unwrap().frame_bytes();
        assert_eq!(frames / HALF_FRAMES, halves);
        assert_eq!(played.iter().zip(pattern()).position(|(&a, b)| a != b), None);
        assert_eq!(self.stream.underruns(), 0);
    }

    /// After a fault: two halves on, the pattern runs unbroken and nothing more is counted.
    #[track_caller]
    fn assert_recovers(&mut self) {
        self.play(2);
        let (underruns, from) = (self.stream.underruns(), self.pc.machine().played.len());
        assert!(underruns > 0);
        self.play(6);
        assert_eq!(self.stream.underruns(), underruns);
        let played = &self.pc.machine().played[from.next_multiple_of(4)..];
        let counts: Vec<_> = played.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        assert!(counts.len() > 5 * HALF_FRAMES);
        assert!(counts.windows(2).all(|pair| pair[1] == pair[0] + 1));
    }
}

#[test]
fn every_format_plays_exactly_on_every_channel_and_page() {
    for dma_select in [0x21, 0x42, 0x88, 0x01, 0x0A, 0x08] {
        for physical in [0x1_0000, 0x2_8004, 0x3_EFFC, 0xFF_1234] {
            for format in FORMATS {
                let pc = Pc::new();
                pc.machine().mixer[0x81] = dma_select;
                let mut player = Player::new(pc, physical);
                assert_eq!(player.start(format), Ok(format));
                player.play(5);
                player.assert_flawless(5);
                assert_eq!(player.pc.machine().rate_hz, format.rate_hz);
                assert_eq!(player.stream.halves(), 5);
            }
        }
    }
}

#[test]
fn the_dsp_counts_samples_and_the_8237_counts_its_own_units() {
    const N: u16 = HALF_FRAMES as u16;
    for (bits, channels, dma_select, channel, command, count) in [
        (Sixteen, Stereo, 0x22, 5, (0xB6, 0x30, 2 * N - 1), 4 * N - 1),
        (Sixteen, Stereo, 0x02, 1, (0xB6, 0x30, 2 * N - 1), 8 * N - 1),
        (Sixteen, Mono, 0x22, 5, (0xB6, 0x10, N - 1), 2 * N - 1),
        (Eight, Stereo, 0x22, 1, (0xC6, 0x20, 2 * N - 1), 4 * N - 1),
        (Eight, Mono, 0x22, 1, (0xC6, 0x00, N - 1), 2 * N - 1),
    ] {
        let pc = Pc::new();
        pc.machine().mixer[0x81] = dma_select;
        Player::new(pc.clone(), 0x2_0000).start(Format::new(44_100, bits, channels)).unwrap();
        let playback = pc.machine().playback.unwrap();
        assert_eq!((playback.command, playback.mode, playback.length), command);
        assert_eq!(pc.machine().dma[channel].count, count);
    }
}

#[test]
fn sixteen_bit_sound_that_raises_the_eight_bit_irq_is_acknowledged() {
    let pc = Pc::new();
    pc.machine().mixer[0x81] = 0x02;
    pc.machine().irq_follows_channel = true;
    let mut player = Player::new(pc, 0x2_0000);
    player.start(Format::CD).unwrap();
    player.play(4);
    player.assert_flawless(4);
}

#[test]
fn what_is_not_filled_at_the_start_is_silent() {
    for (format, silence) in FORMATS.into_iter().zip([0, 0, 0x80, 0x80]) {
        let Player { pc, mut stream, .. } = Player::stopped();
        stream.start(format, HALF_FRAMES, |_| {}).unwrap();
        pc.run_samples(2 * HALF_FRAMES * format.channels.count());
        assert_eq!(pc.machine().played, vec![silence; 2 * HALF_FRAMES * format.frame_bytes()]);
    }
}

#[test]
fn the_rate_is_held_to_what_the_card_plays() {
    for (wanted, granted) in [(0, 5_000), (48_000, 44_100), (96_000, 44_100)] {
        let player = Player::playing(Format::new(wanted, Sixteen, Stereo));
        assert_eq!(player.stream.format(), Some(Format::new(granted, Sixteen, Stereo)));
        assert_eq!(player.pc.machine().rate_hz, granted);
    }
}

#[test]
fn a_count_far_past_the_boundary_is_not_an_underrun() {
    let mut player = Player::playing(Format::CD);
    for burst_frames in [441, 0, 200, 450, 1] {
        player.pc.run_to_irq();
        player.pc.run_samples(2 * burst_frames);
        player.handle(0);
    }
    player.assert_flawless(5);
}

#[test]
fn an_irq_ahead_of_the_count_spoils_no_sample() {
    for format in FORMATS {
        for lead in [1, 16, 32] {
            let mut player = Player::stopped();
            player.pc.machine().irq_lead = lead;
            player.start(format).unwrap();
            player.play(5);
            player.assert_flawless(5);
        }
    }
}

#[test]
fn a_torn_count_is_read_again() {
    // At 5 kHz the tear is all that moves the count while it is being read.
    for before in (250..260).chain(1018..1024) {
        let mut player = Player::playing(Format::new(5_000, Eight, Mono));
        player.pc.run_samples(before);
        player.pc.machine().tear = 1;
        assert_eq!(player.stream.position(), Some((before + 1) % (2 * HALF_FRAMES)));
    }
}

#[test]
fn a_lost_irq_is_counted_once() {
    for halves_before in [2, 3] {
        let mut player = Player::playing(Format::CD);
        player.play(halves_before);
        player.pc.run_to_irq();
        player.pc.machine().lose_irq();
        player.assert_recovers();
        assert_eq!(player.stream.underruns(), 1);
    }
}

#[test]
fn interrupts_held_off_for_over_a_half_are_counted() {
    for held_samples in (HALF_SAMPLES - 12..HALF_SAMPLES + 4).chain([1536, 2560]) {
        let mut player = Player::playing(Format::CD);
        player.pc.run_to_irq();
        player.pc.run_samples(held_samples);
        player.handle(20);
        player.assert_recovers();
    }
}

#[test]
fn a_block_that_ends_inside_a_late_handler_frees_its_half_only_once() {
    let mut player = Player::playing(Format::new(5_000, Eight, Mono));
    player.pc.run_to_irq();
    player.pc.run_samples(HALF_FRAMES - 1);
    player.pc.machine().tear = 1;
    player.handle(0);
    assert!(player.stream.acknowledge().is_none());
    player.play(3);
    assert_eq!(player.stream.underruns(), 1);
}

#[test]
fn a_fill_is_an_underrun_only_if_the_card_gets_there_first() {
    let mut player = Player::playing(Format::CD);
    player.pc.run_to_irq();
    player.handle(HALF_SAMPLES - 20);
    player.play(2);
    player.assert_flawless(3);

    for fill_samples in [HALF_SAMPLES + 20, 2 * HALF_SAMPLES + 20] {
        let mut player = Player::playing(Format::CD);
        player.pc.run_to_irq();
        player.handle(fill_samples);
        assert_eq!(player.stream.underruns(), 1);
        player.assert_recovers();
    }
}

#[test]
fn an_irq_that_is_not_the_dsps_gives_no_half() {
    let mut player = Player::playing(Format::CD);
    assert!(player.stream.acknowledge().is_none());
    player.pc.machine().mixer[0x82] |= 0x04;
    assert!(player.stream.acknowledge().is_none());
    player.play(3);
    player.assert_flawless(3);
}

#[test]
fn a_pause_holds_the_place() {
    for format in FORMATS {
        let mut player = Player::playing(format);
        player.pc.run_samples(100);
        player.stream.pause().unwrap();
        player.stream.pause().unwrap();
        assert_eq!(player.stream.state(), State::Paused);
        let position = player.stream.position();
        player.pc.run_samples(300);
        assert_eq!(player.stream.position(), position);

        player.stream.resume().unwrap();
        assert_eq!(player.stream.state(), State::Playing);
        player.play(3);
        player.assert_flawless(3);
    }
}

#[test]
fn stopping_leaves_the_dsp_idle_the_channel_masked_and_no_irq() {
    let mut player = Player::playing(Format::CD);
    player.pc.run_to_irq();
    player.stream.stop().unwrap();
    assert_eq!(player.stream.state(), State::Stopped);
    assert_eq!(player.stream.resume(), Err(DriverError::NotStarted));
    assert_eq!(player.stream.position(), None);
    let machine = player.pc.machine();
    assert!(machine.playback.is_none() && !machine.dma[5].unmasked && !machine.irq_pending());
}

#[test]
fn any_format_can_follow_any_other() {
    for from in FORMATS {
        for to in FORMATS {
            let mut player = Player::playing(from);
            player.pc.run_to_irq();
            player.start(to).unwrap();
            player.play(3);
            player.assert_flawless(3);
        }
    }
}

#[test]
fn a_refused_half_length_leaves_the_stream_playing() {
    let mut player = Player::playing(Format::CD);
    let too_small = |needed| DriverError::BufferTooSmall { needed, available: 4096 };
    for (format, frames, error) in [
        (Format::CD, 0, DriverError::BadHalfLength(0)),
        (Format::CD, 63, DriverError::BadHalfLength(63)),
        (FORMATS[3], 1022, DriverError::BadHalfLength(1022)),
        (Format::CD, 513, too_small(4104)),
        (Format::CD, usize::MAX, too_small(usize::MAX)),
    ] {
        assert_eq!(player.stream.start(format, frames, |_| {}), Err(error));
    }
    player.play(3);
    player.assert_flawless(3);
}

#[test]
fn a_dsp_that_sticks_at_any_byte_of_a_start_leaves_the_stream_stopped() {
    let commands = [0x41, 0x41, 0x41, 0x42, 0x42, 0x42, 0xB6, 0xB6, 0xB6, 0xB6];
    for (bytes, command) in commands.into_iter().enumerate() {
        let mut player = Player::stopped();
        player.pc.machine().stuck_after = Some(bytes);
        assert_eq!(player.start(Format::CD), Err(DriverError::DspBusy(command)));
        assert_eq!(player.stream.state(), State::Stopped);
        assert!(!player.pc.machine().dma[5].unmasked);

        player.pc.machine().stuck_after = None;
        player.start(Format::CD).unwrap();
        player.play(2);
        player.assert_flawless(2);
    }
}

#[test]
fn the_buffer_is_freed_even_from_a_dead_card() {
    let Player { pc, stream, .. } = Player::playing(Format::CD);
    pc.machine().base = None;
    pc.machine().playback = None;
    let (_, buffer) = stream.release();
    assert_eq!(buffer.physical_address(), 0x2_0000);
    assert!(!pc.machine().dma[5].unmasked);
}
