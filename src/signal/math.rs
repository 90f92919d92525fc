//! Powers and logarithms without an FPU.

/// 1 in Q31.
pub(crate) const ONE_Q31: u32 = 1 << 31;

/// The natural logarithm of 10, in Q32.
pub(crate) const LN_10_Q32: u64 = 9_889_527_671;

const LN_2_Q32: u64 = 2_977_044_472;

/// e to the power of minus `x_q32`, in Q31, right to a few units.
pub(crate) const fn decay_q31(x_q32: u64) -> u32 {
    /// 1/n!. Below ln 2, the next term is under one unit.
    const SERIES_Q31: [u32; 11] = {
        let mut terms = [ONE_Q31; 11];
        let mut n = 1;
        while n < terms.len() {
            terms[n] = terms[n - 1] / n as u32;
            n += 1;
        }
        terms
    };

    if x_q32 >= 32 * LN_2_Q32 {
        return 0;
    }
    // The divisor is rounded up, so that the rest is never negative.
    let halvings = (x_q32 >> 8) as u32 / ((LN_2_Q32 >> 8) as u32 + 1);
    let rest_q32 = (x_q32 - halvings as u64 * LN_2_Q32) as u32;
    let (mut sum, mut n) = (0, SERIES_Q31.len());
    while n > 0 {
        n -= 1;
        sum = SERIES_Q31[n] - ((sum as u64 * rest_q32 as u64) >> 32) as u32;
    }
    sum >> halvings
}
