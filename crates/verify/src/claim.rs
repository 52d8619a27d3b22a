//! What a request's headers claim, before any of it is believed.

use std::borrow::Cow;

use crate::limits::{MAX_SIGNATURES, MAX_TIMESTAMPS};
use crate::scheme::{Encoding, Scheme, TimePlace, Timestamp};
use crate::{Error, Headers};

pub(crate) struct Claim<'h> {
    /// The ID header, if the scheme signs it.
    pub(crate) id: Option<Cow<'h, str>>,
    pub(crate) signatures: Vec<Vec<u8>>,
    /// The times that are within the tolerance. Empty if the scheme has no time in a header.
    pub(crate) times: Vec<Time>,
}

pub(crate) struct Time {
    /// As it was sent, which is what is signed.
    pub(crate) text: String,
    pub(crate) ms: i64,
}

impl<'h> Claim<'h> {
    pub(crate) fn read(
        scheme: &Scheme,
        headers: &'h dyn Headers,
        now_ms: i64,
    ) -> Result<Self, Error> {
        let header = &scheme.signature;
        let name = header.names.preferred();
        let value = header.names.require(headers)?;
        let id = scheme.signs_id_header().then(|| scheme.id.header.require(headers));
        let id = id.transpose()?;
        let time_header = match scheme.timestamp.as_ref().map(|timestamp| &timestamp.place) {
            Some(TimePlace::Header(names)) => Some((names.preferred(), names.require(headers)?)),
            _ => None,
        };

        let listed = entries(&value, header.separator.as_deref());
        let prefix = &scheme.method.prefix;
        if !listed.iter().any(|entry| entry.starts_with(prefix)) {
            let problem = format!("has no entry that starts with \"{prefix}\"");
            return Err(Error::malformed_header(name, &problem));
        }
        let signatures = signatures(name, &listed, prefix, header.encoding)?;

        let times = match (&scheme.timestamp, &time_header) {
            (Some(timestamp), Some((name, value))) => {
                fresh_times(timestamp, name, &entries(value, None), "", now_ms)?
            }
            (Some(timestamp @ Timestamp { place: TimePlace::Entry(prefix), .. }), None) => {
                fresh_times(timestamp, name, &listed, prefix, now_ms)?
            }
            _ => Vec::new(),
        };
        Ok(Self { id, signatures, times })
    }
}

/// Splits a header at its separator, and at the `", "` that joins a header sent twice.
pub(crate) fn entries<'v>(value: &'v str, separator: Option<&str>) -> Vec<&'v str> {
    let mut entries = Vec::new();
    for sent in value.split(", ") {
        match separator {
            Some(separator) => entries.extend(sent.split(separator).map(str::trim_ascii)),
            None => entries.push(sent.trim_ascii()),
        }
    }
    entries
}

/// Decodes the entries that have the prefix, skipping those that are malformed.
pub(crate) fn signatures(
    header: &str,
    entries: &[&str],
    prefix: &str,
    encoding: Encoding,
) -> Result<Vec<Vec<u8>>, Error> {
    let decoded = entries.iter().filter_map(|entry| encoding.decode(entry.strip_prefix(prefix)?));
    let signatures: Vec<_> = decoded.take(MAX_SIGNATURES + 1).collect();
    if signatures.len() > MAX_SIGNATURES {
        let problem = format!("holds more than {MAX_SIGNATURES} signatures");
        return Err(Error::malformed_header(header, &problem));
    }
    Ok(signatures)
}

/// The distinct times that are within the tolerance, or why there is none.
fn fresh_times(
    timestamp: &Timestamp,
    header: &str,
    entries: &[&str],
    prefix: &str,
    now_ms: i64,
) -> Result<Vec<Time>, Error> {
    let mut fresh: Vec<Time> = Vec::new();
    let mut refusal = None;
    for text in entries.iter().filter_map(|entry| entry.strip_prefix(prefix)) {
        let Some(ms) = timestamp.unit.parse(text) else {
            continue;
        };
        match timestamp.check(ms, now_ms) {
            Ok(()) if fresh.iter().any(|time| time.text == text) => {}
            Ok(()) if fresh.len() == MAX_TIMESTAMPS => {
                let problem = format!("holds more than {MAX_TIMESTAMPS} timestamps");
                return Err(Error::malformed_header(header, &problem));
            }
            Ok(()) => fresh.push(Time { text: text.to_owned(), ms }),
            Err(error) => refusal = Some(error),
        }
    }
    if fresh.is_empty() {
        return Err(refusal.unwrap_or_else(|| {
            Error::malformed_header(header, &format!("must hold {}", timestamp.unit.described()))
        }));
    }
    Ok(fresh)
}
