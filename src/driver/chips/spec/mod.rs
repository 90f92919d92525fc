//! The registers of the chips, free of policy.

pub mod ct1345;
pub mod ct1745;
pub mod dsp;
pub mod i8237;
pub mod isapnp;
