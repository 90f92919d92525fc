//! A Sound Blaster 16 driver and an integer spatial mixer, with no OS, heap or FPU.
//!
//! A game talks to the [`engine`], whose mixer fills any buffer. The [`driver`] hands out half of a
//! DMA ring at each interrupt. Neither knows the other, so each can be used alone.
//!
//! ```
//! use sb16::engine::{Engine, Pan, Play};
//! use sb16::{Channels, Format, sound::Sound};
//!
//! static BLIP: Sound = Sound::from_i16(&[100, 200], 44_100, Channels::Mono);
//!
//! // With no heap: `Settings::build_in`.
//! let (mut engine, mut mixer) = Engine::new(Format::CD)?;
//!
//! // In the main loop:
//! engine.play(Play::new(BLIP).pan(Pan::RIGHT))?;
//! engine.update();
//!
//! // In the interrupt handler or audio callback:
//! let mut out = [0; 6];
//! mixer.fill_i16(&mut out);
//! assert_eq!(out, [0, 100, 0, 200, 0, 0]);
//! # Ok::<(), sb16::engine::EngineError>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | play, group, fade and place sounds | [`engine::Engine`], [`engine::Play`] |
//! | do that with no heap | [`engine::Settings`] |
//! | load WAV and VOC, or stream music | [`engine::Engine::load_file`], [`engine::Engine::load_stream`] |
//! | play a scene file | [`scene::Sequencer`] |
//! | find a card and play PCM | [`driver::Card`], [`driver::Stream`] |
//! | write a plugin or an effect | [`spatial`], [`engine::Effect`] |
//!
//! | Feature | Adds |
//! |---|---|
//! | `x86`, on by default | port I/O, and the MMX, SSE2 and AVX2 loops. It has no effect on other processors |
//! | `alloc` | `Engine::new` and `Settings::build`: an engine, and its sounds, on the heap |
//! | `defmt` | `defmt::Format` for errors and reports |
//! | `music` | a player for MOD and S3M modules |
//! | `sim` | a strict software card to test drivers on. It needs a heap |

#![no_std]

#[cfg(any(feature = "alloc", feature = "sim"))]
extern crate alloc;
#[cfg(test)]
extern crate std;

mod choices;
mod format;
mod search;
mod slot;
mod sync;
mod text;

pub mod acoustics;
pub mod config;
pub mod driver;
pub mod engine;
pub mod mixer;
#[cfg(feature = "music")]
pub mod music;
pub mod reverb;
pub mod scene;
pub mod signal;
#[cfg(feature = "sim")]
pub mod sim;
pub mod sound;
pub mod spatial;

pub use format::{Bits, Channels, Format};
pub use text::LineError;

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;

#[cfg(all(doctest, feature = "sim"))]
#[doc = include_str!("../docs/recording.md")]
struct Recording;
