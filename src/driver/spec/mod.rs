//! The registers of the three chips, free of policy.

pub mod ct1745;
pub mod dsp;
pub mod i8237;
