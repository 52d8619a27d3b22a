//! The `until` that a dry run gives.
//!
//! It has to say two things: the latest arrival to take, and when the preview was made. A plain
//! `until` says only the first, and must go on doing so. So the second rides in further digits of
//! the fraction of a second. Clients pass it back as text, since V8's `Date` can misread so many.

use crate::model::{Time, Timestamp};

const MARK: &str = "000";
const DIGITS: usize = 13;

pub fn until(arrived_before: Time, as_of: Time) -> String {
    let time = serde_json::json!(Timestamp(arrived_before));
    format!("{}{MARK}{as_of:0DIGITS$}Z", time.as_str().unwrap_or_default().trim_end_matches('Z'))
}

/// When the preview was made, if this `until` is from one.
pub fn as_of(until: &str) -> Option<Time> {
    let (_, fraction) = until.trim().strip_suffix(['Z', 'z'])?.split_once('.')?;
    let digits = fraction.get(3..)?.strip_prefix(MARK)?;
    digits.parse().ok().filter(|_| digits.len() == DIGITS)
}
