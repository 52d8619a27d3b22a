use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use crate::scheme::{Timestamp, Unit};
use crate::{Code, Error};

/// As seconds this is the year 5138, and as milliseconds 1973.
const FIRST_MILLISECONDS: i64 = 100_000_000_000;

impl Unit {
    /// The time in Unix milliseconds.
    pub(crate) fn parse(self, text: &str) -> Option<i64> {
        match self {
            Self::Seconds => digits(text)?.checked_mul(1000),
            Self::Milliseconds => digits(text),
            Self::SecondsOrMilliseconds => {
                digits(text).map(|time| if time < FIRST_MILLISECONDS { time * 1000 } else { time })
            }
            Self::Rfc3339 => {
                let time = OffsetDateTime::parse(text, &Rfc3339).ok()?;
                Some(time.unix_timestamp() * 1000 + i64::from(time.millisecond()))
            }
        }
    }

    pub(crate) fn format(self, ms: i64) -> Option<String> {
        match self {
            _ if ms < 0 => None,
            Self::Seconds | Self::SecondsOrMilliseconds => Some((ms / 1000).to_string()),
            Self::Milliseconds => Some(ms.to_string()),
            Self::Rfc3339 => {
                let time = OffsetDateTime::from_unix_timestamp(ms / 1000).ok()?;
                let (year, month, day) = time.to_calendar_date();
                let (hour, minute, second) = time.to_hms();
                let (month, ms) = (u8::from(month), ms % 1000);
                Some(format!(
                    "{year}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{ms:03}Z"
                ))
            }
        }
    }

    pub(crate) fn described(self) -> &'static str {
        match self {
            Self::Seconds => "a Unix time in seconds",
            Self::Milliseconds => "a Unix time in milliseconds",
            Self::SecondsOrMilliseconds => "a Unix time",
            Self::Rfc3339 => "an RFC 3339 time",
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
        let whole_seconds = matches!(self.unit, Unit::Seconds | Unit::SecondsOrMilliseconds);
        let excess = if whole_seconds { now_ms.rem_euclid(1000) } else { 0 };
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
