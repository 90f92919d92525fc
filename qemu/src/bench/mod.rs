//! The speed tables. `docs/performance.md` gives the method.

mod guest;
mod tally;
mod trace;
mod workload;

pub use guest::{GuestCosts, PATHS, print_guest_table};
pub use tally::Tally;
pub use workload::Workload;
