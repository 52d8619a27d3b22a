//! Times as people and other programs write them.

use chrono::{DateTime, NaiveDate, NaiveTime, SecondsFormat};
use serde::{Serialize, Serializer};

use crate::Time;

/// Serialises as RFC 3339.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Timestamp(pub Time);

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let time = DateTime::from_timestamp_millis(self.0).unwrap_or_default();
        serializer.serialize_str(&time.to_rfc3339_opts(SecondsFormat::Millis, true))
    }
}

/// Reads an RFC 3339 time, or a date, which stands for its midnight in UTC.
pub fn parse(text: &str) -> Option<Time> {
    let text = text.trim();
    let time = DateTime::parse_from_rfc3339(text).map(|time| time.to_utc());
    let midnight = || Some(text.parse::<NaiveDate>().ok()?.and_time(NaiveTime::MIN).and_utc());
    time.ok().or_else(midnight).map(|time| time.timestamp_millis())
}
