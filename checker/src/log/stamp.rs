//! The values that order records: numbers and times.

use jiff::civil::DateTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

use super::error::{Problem, excerpt};
use super::json::{self, Decimal};

/// The digits that a stamp keeps on each side of the point.
const DIGITS: i64 = 38;
/// In nanoseconds.
const SECOND: i128 = 1_000_000_000;

/// A number or an instant, exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Stamp {
    whole: i128,
    /// In units of ten to the minus `DIGITS`, with the sign of the number.
    fraction: i128,
}

/// Reads the stamps of one trace, which are all numbers or all times.
#[derive(Default)]
pub(super) struct Stamps {
    are_times: Option<bool>,
}

impl Stamps {
    pub fn read(&mut self, json: &str) -> Result<Stamp, Problem> {
        let is_time = !json::is_number(json);
        let stamp = if is_time { time(json) } else { number(json) }.map_err(|problem| problem.at(json))?;
        if *self.are_times.get_or_insert(is_time) != is_time {
            return Err(Problem::new("numbers and times are mixed here, and have no common order").at(json));
        }
        Ok(stamp)
    }
}

fn time(json: &str) -> Result<Stamp, Problem> {
    let problem = || Problem::new(format!("{} is neither a number nor an RFC 3339 time", excerpt(json)));
    let text = json::string(json).ok_or_else(problem)?;
    instant(&text).ok_or_else(|| {
        problem().help(format!("a time has an offset and at most {DIGITS} decimals, as in \"2026-05-01T10:00:00.15Z\""))
    })
}

/// jiff's `Timestamp` has nine decimals, no leap second and no 9999-12-31, so the instant is put together here.
fn instant(text: &str) -> Option<Stamp> {
    let (start, rest) = text.split_at_checked("2026-05-01T10:00:00".len()).unwrap_or((text, ""));
    let (decimals, zone) = match rest.strip_prefix('.').filter(|_| start.get(16..17) == Some(":")) {
        Some(rest) => rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).filter(|&count| count > 0)?),
        None => ("", rest),
    };
    let whole = [start, zone].concat();
    let pieces = Pieces::parse(&whole).ok()?;
    let local = pieces.date().to_datetime(pieces.time()?).duration_since(DateTime::ZERO);
    let nanoseconds = local.as_nanos() - pieces.to_numeric_offset()?.duration_since(Offset::UTC).as_nanos();
    // A leap second is read as second 59, and comes after all of that.
    let leap = if start.ends_with(":60") { SECOND } else { 0 };
    let fraction = if decimals.is_empty() { 0 } else { number(&format!("0.{decimals}")).ok()?.fraction };
    let unit = 10_i128.pow(DIGITS as u32) / SECOND;
    let within = nanoseconds.rem_euclid(SECOND) + leap + fraction / unit;
    Some(Stamp { whole: nanoseconds.div_euclid(SECOND) * 2 * SECOND + within, fraction: fraction % unit })
}

fn number(json: &str) -> Result<Stamp, Problem> {
    if let Ok(whole) = json.parse::<i64>() {
        return Ok(Stamp { whole: whole.into(), fraction: 0 });
    }
    let Decimal { negative, digits, exponent } = Decimal::new(json);
    let before_point = digits.len() as i64 + exponent;
    if before_point > DIGITS || exponent < -DIGITS {
        return Err(Problem::new(format!("a number that orders events has at most {DIGITS} digits on each side")));
    }
    let (whole, fraction) = digits.split_at(before_point.clamp(0, digits.len() as i64) as usize);
    let scaled = |digits: &str, zeros: i64| {
        let value = digits.bytes().fold(0, |value, digit| value * 10 + i128::from(digit - b'0'));
        value * 10_i128.pow(zeros as u32) * if negative { -1 } else { 1 }
    };
    Ok(Stamp { whole: scaled(whole, exponent.max(0)), fraction: scaled(fraction, DIGITS + exponent.min(0)) })
}
