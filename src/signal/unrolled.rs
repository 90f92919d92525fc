//! Loops that are unrolled however the crate is optimised. The kernel leaves all others rolled, to
//! be small.

/// `unrolled!(COUNT, |index| body)` repeats the body for each index below a constant of up to 32.
macro_rules! unrolled {
    ($count:expr, |$index:ident| $body:expr) => {
        const { assert!($count <= 32) };
        unrolled!(@ $count, $index, $body;
            0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31)
    };
    (@ $count:expr, $index:ident, $body:expr; $($turn:literal)*) => {
        $(if let Some($index) = const { if $turn < $count { Some($turn) } else { None::<usize> } } {
            $body;
        })*
    };
}

pub(super) use unrolled;
