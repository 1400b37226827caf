//! JSON numbers, exactly.

use crate::log::error::Problem;

/// The longest number.
pub const MAX_DIGITS: usize = 100_000;

/// A number as `digits` times ten to the `exponent`.
pub struct Decimal {
    pub negative: bool,
    /// No zero at either end, so empty for zero.
    pub digits: String,
    pub exponent: i64,
}

impl Decimal {
    /// Takes apart a valid JSON number. An exponent beyond 32 bits saturates, far outside every limit.
    pub fn new(text: &str) -> Decimal {
        let unsigned = text.trim_start_matches('-');
        let (mantissa, power) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let power = power.parse().unwrap_or(if power.starts_with('-') { i32::MIN } else { i32::MAX });
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let mut digits = [whole, fraction].concat();
        let significant = digits.trim_end_matches('0').len();
        let exponent = i64::from(power) + whole.len() as i64 - significant as i64;
        digits.truncate(significant);
        digits.drain(..significant - digits.trim_start_matches('0').len());
        Decimal { negative: text.starts_with('-'), exponent: if digits.is_empty() { 0 } else { exponent }, digits }
    }
}

/// Refuses a number too long to convert quickly.
pub fn check_digits(count: usize) -> Result<(), Problem> {
    if count > MAX_DIGITS { Err(Problem::new(format!("a number has at most {MAX_DIGITS} digits"))) } else { Ok(()) }
}
