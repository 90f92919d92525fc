//! A buzz crosses a room, back and forth. The main loop traces it and an interrupt mixes it.

#![no_std]
#![no_main]

use core::cell::Cell;
use core::convert::Infallible;
use core::mem::MaybeUninit;
use core::panic::PanicInfo;

use cortex_m::interrupt::{self, Mutex};
use cortex_m::peripheral::syst::SystClkSource;
use cortex_m_rt::{entry, exception};
use sb16::mixer::{Controller, Director, Gain, MixerError, Play, PsdMixer, Queues, Seat};
use sb16::reverb::Buses;
use sb16::signal::BLOCK_FRAMES;
use sb16::sound::Sound;
use sb16::spatial::{Emitter, Plugins, Point, Room};
use sb16::{Bits, Channels, Format};

const CPU_HZ: u64 = 125_000_000;
const FORMAT: Format = Format::new(22_050, Bits::Sixteen, Channels::Stereo);
const BLOCK_BYTES: usize = BLOCK_FRAMES * FORMAT.frame_bytes();

const VOICES: usize = 4;
const SEATS: usize = 2 * VOICES;
/// What the plugins that ship need for each voice, and for each seat.
const PLUGIN_BYTES: usize = 256;
/// How far the main loop plans ahead of the mixer.
const LEAD_FRAMES: u64 = 4 * BLOCK_FRAMES as u64;

/// A delay line of 2,048 frames holds paths of up to 31 m at this rate.
type Mixer = PsdMixer<2048, VOICES>;

/// Passes the mixer from `main` to the interrupt.
static HANDOVER: Mutex<Cell<Option<&mut Mixer>>> = Mutex::new(Cell::new(None));

/// One period of a sawtooth, which stays in flash.
static BUZZ: Sound = Sound::from_i16(&[-9000, -3000, 3000, 9000], 1000, Channels::Mono);

#[entry]
fn main() -> ! {
    // `entry` turns each into a `&'static mut`. All start as zeros, so they take no flash.
    static mut MIXER: Mixer = Mixer::new();
    static mut QUEUES: Queues<16> = Queues::new();
    static mut BUSES: Buses = Buses::new();
    static mut VOICE_MEMORY: [MaybeUninit<u8>; VOICES * PLUGIN_BYTES] = [MaybeUninit::uninit(); _];
    static mut SEAT_MEMORY: [MaybeUninit<u8>; SEATS * PLUGIN_BYTES] = [MaybeUninit::uninit(); _];
    static mut SEATING: [Seat; SEATS] = [Seat::EMPTY; _];

    let mut control = MIXER.connect(QUEUES);
    MIXER.set_format(FORMAT).unwrap();
    MIXER.set_buses(BUSES);
    MIXER.set_plugin_memory(VOICE_MEMORY);
    let mut director = Director::new(MIXER.machine(), SEATING, SEAT_MEMORY);
    interrupt::free(|section| HANDOVER.borrow(section).set(Some(MIXER)));

    let mut timer = cortex_m::Peripherals::take().unwrap().SYST;
    timer.set_clock_source(SystClkSource::Core);
    timer.set_reload((CPU_HZ * BLOCK_FRAMES as u64 / u64::from(FORMAT.rate_hz)) as u32 - 1);
    timer.clear_current();
    timer.enable_interrupt();
    timer.enable_counter();

    let Err(error) = play(&mut director, &mut control);
    panic!("{error}");
}

fn play(director: &mut Director, control: &mut Controller) -> Result<Infallible, MixerError> {
    let size = Point::from_millimetres(8000, 6000, 3000);
    director.world_mut().room = Room::new(size, Gain::from_percent(30));
    director.move_listener(0, Point::from_millimetres(4000, 2000, 1700), 0);

    let [left, right] = [1000, 7000].map(|x| Point::from_millimetres(x, 5000, 1000));
    let emitter = Emitter::at(left);
    let buzz = director.play_at(control, 0, Play::new(BUZZ).looped(), Plugins::SPATIAL, emitter)?;

    let crossing_frames = 3 * u64::from(FORMAT.rate_hz);
    loop {
        for end in [right, left] {
            let start = director.frame();
            director.move_source(start, buzz, end, crossing_frames);
            while director.frame() < start + crossing_frames {
                while let Some(event) = control.next_event() {
                    director.notice(&event);
                }
                director.advance(control, control.now() + LEAD_FRAMES)?;
                cortex_m::asm::wfi();
            }
        }
    }
}

/// Stands for the interrupt of a DMA channel that has sent half of `RING` to a DAC.
#[exception]
fn SysTick() {
    static mut MIXER: Option<&mut Mixer> = None;
    static mut RING: [[u8; BLOCK_BYTES]; 2] = [[0; _]; _];
    static mut FREE_HALF: usize = 0;

    if MIXER.is_none() {
        *MIXER = interrupt::free(|section| HANDOVER.borrow(section).take());
    }
    if let Some(mixer) = MIXER {
        mixer.fill(&mut RING[*FREE_HALF]);
        *FREE_HALF ^= 1;
    }
}

#[panic_handler]
fn panic(_: &PanicInfo) -> ! {
    cortex_m::asm::udf()
}
