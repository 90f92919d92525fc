//! Three shared reverb buses.

mod times;

pub use times::ReverbTimes;
