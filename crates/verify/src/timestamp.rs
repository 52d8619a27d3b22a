use crate::scheme::{Timestamp, Unit};
use crate::{Code, Error};

impl Unit {
    /// The time in Unix milliseconds.
    pub(crate) fn parse(self, text: &str) -> Option<i64> {
        match self {
            Self::Seconds => digits(text)?.checked_mul(1000),
            Self::Milliseconds => digits(text),
        }
    }

    pub(crate) fn format(self, ms: i64) -> Option<String> {
        match self {
            _ if ms < 0 => None,
            Self::Seconds => Some((ms / 1000).to_string()),
            Self::Milliseconds => Some(ms.to_string()),
        }
    }

    pub(crate) fn described(self) -> &'static str {
        match self {
            Self::Seconds => "a Unix time in seconds",
            Self::Milliseconds => "a Unix time in milliseconds",
        }
    }
}

/// Refuses a sign or a leading zero. Where a scheme signs the time right after the body, a forger
/// could otherwise move the body's last byte into it.
fn digits(text: &str) -> Option<i64> {
    let canonical = text == "0" || matches!(text.bytes().next(), Some(b'1'..=b'9'));
    text.parse().ok().filter(|_| canonical)
}

impl Timestamp {
    /// How long ago the request was signed, to the precision of the sender's unit.
    pub(crate) fn age_ms(&self, signed_at_ms: i64, now_ms: i64) -> i64 {
        let excess = if self.unit == Unit::Seconds { now_ms.rem_euclid(1000) } else { 0 };
        now_ms.saturating_sub(excess).saturating_sub(signed_at_ms)
    }

    pub(crate) fn check(&self, signed_at_ms: i64, now_ms: i64) -> Result<(), Error> {
        let age_ms = self.age_ms(signed_at_ms, now_ms);
        let (code, direction, allowed) = if age_ms >= 0 {
            (Code::TimestampTooOld, "old", self.tolerance.past_secs)
        } else {
            (Code::TimestampInFuture, "in the future", self.tolerance.future_secs)
        };
        let secs = age_ms.unsigned_abs().div_ceil(1000);
        if secs <= allowed {
            return Ok(());
        }
        Err(Error::new(
            code,
            format!(
                "the timestamp is {secs} s {direction} and the tolerance is {allowed} s; unless the request is a replay, check the clock"
            ),
        ))
    }
}
