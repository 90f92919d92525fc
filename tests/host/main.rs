//! Tests of the library through its public API. They need no emulator.

mod config;
mod driver_card;
mod driver_faults;
mod driver_rig;
mod driver_stream;
mod measure;
mod mixer_control;
mod mixer_model;
mod mixer_paths;
mod mixer_sound;
mod plugins;
mod rig;
mod scene;
mod sim_bench;
mod sim_dma;
mod sim_dsp;
mod sim_faults;
mod sim_pnp;
mod spatial;
mod spatial_paths;
mod spatial_reverb;
mod tracer;
mod tracer_walls;
mod wav;
