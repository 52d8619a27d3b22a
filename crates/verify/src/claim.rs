//! What a request's headers claim, before any of it is believed.

use std::borrow::Cow;

use memchr::memchr_iter;

use crate::limits::{MAX_PUBLIC_KEY_SIGNATURES, MAX_SIGNATURES, MAX_TIMESTAMPS};
use crate::scheme::{Encoding, Scheme, TimePlace, Timestamp};
use crate::{Error, Headers, labels};

pub(crate) struct Claim<'h> {
    /// The ID header, if the scheme signs it.
    pub(crate) id: Option<Cow<'h, str>>,
    /// The signatures for each of the scheme's methods, in order.
    pub(crate) signatures: Vec<Vec<Vec<u8>>>,
    /// The entries of `hookward-signature`, if the scheme has that header.
    pub(crate) label_signatures: Option<Vec<Vec<u8>>>,
    /// The times that are within the tolerance. Empty if the scheme has no time in a header.
    pub(crate) times: Vec<Time>,
}

pub(crate) struct Time {
    /// As it was sent, which is what is signed.
    pub(crate) text: String,
    pub(crate) ms: i64,
}

impl<'h> Claim<'h> {
    /// Without `now_ms`, every time counts as within the tolerance.
    pub(crate) fn read(
        scheme: &Scheme,
        headers: &'h dyn Headers,
        now_ms: Option<i64>,
    ) -> Result<Self, Error> {
        let header = &scheme.signature;
        let name = header.names.preferred();
        let value = header.names.require(headers)?;
        let id = scheme.signs_id_header().then(|| signed_id(scheme, headers));
        let id = id.transpose()?;
        let time_header = match scheme.timestamp.as_ref().map(|timestamp| &timestamp.place) {
            Some(TimePlace::Header(names)) => Some((names.preferred(), names.require(headers)?)),
            _ => None,
        };

        let listed = entries(&value, header.separator.as_deref());
        let is_known = |entry: &&str| scheme.methods().any(|it| entry.starts_with(&it.prefix));
        if !listed.iter().any(is_known) {
            let problem = format!("has no entry that starts with \"{}\"", scheme.method.prefix);
            return Err(Error::malformed_header(name, &problem));
        }
        let mut by_method = Vec::with_capacity(1 + scheme.alternatives.len());
        for method in scheme.methods() {
            let is_hmac = method.algorithm.is_hmac();
            let limit = if is_hmac { MAX_SIGNATURES } else { MAX_PUBLIC_KEY_SIGNATURES };
            by_method.push(signatures(name, &listed, &method.prefix, header.encoding, limit)?);
        }
        let label_signatures = scheme.hookward_labels.then(|| labels::signatures(headers));
        let label_signatures = label_signatures.transpose()?;

        let times = match (&scheme.timestamp, &time_header) {
            (Some(timestamp), Some((name, value))) => {
                fresh_times(timestamp, name, &entries(value, None), "", now_ms)?
            }
            (Some(timestamp @ Timestamp { place: TimePlace::Entry(prefix), .. }), None) => {
                fresh_times(timestamp, name, &listed, prefix, now_ms)?
            }
            _ => Vec::new(),
        };
        Ok(Self { id, signatures: by_method, label_signatures, times })
    }
}

/// Dots alone divide `{id}.{timestamp}.{body}`, and nothing divides Twitch's parts. If a body holds
/// a time, a forger could move all that precedes it into the ID, and have the rest pass as a body.
/// Such an ID holds the end of a time and then the start of the JSON, which no real one does.
fn signed_id<'h>(scheme: &Scheme, headers: &'h dyn Headers) -> Result<Cow<'h, str>, Error> {
    let id = scheme.id.header.require(headers)?;
    let holds_body = |window: &[u8]| match window {
        [b'0'..=b'9' | b'Z', rest @ ..] => matches!(rest, b".{" | b".[" | b"{\"" | b"[{"),
        _ => false,
    };
    if id.as_bytes().windows(3).any(holds_body) {
        return Err(Error::malformed_header(
            scheme.id.header.preferred(),
            "holds the start of a body",
        ));
    }
    Ok(id)
}

/// Splits a header at its separator, and at the `", "` that joins a header sent twice.
pub(crate) fn entries<'v>(value: &'v str, separator: Option<&str>) -> Vec<&'v str> {
    // A separator such as `", "` is written with its space, and read with or without it.
    let separator =
        separator.map(|text| if text.trim_ascii().is_empty() { text } else { text.trim_ascii() });
    let mut entries = Vec::with_capacity(4);
    for sent in split(value, ", ") {
        match separator {
            Some(separator) => entries.extend(split(sent, separator).map(str::trim_ascii)),
            None => entries.push(sent.trim_ascii()),
        }
    }
    entries
}

/// As `str::split`, which takes longer to prepare its search than this takes to read a header.
fn split<'t>(text: &'t str, separator: &str) -> impl Iterator<Item = &'t str> {
    let mut unread = Some(text);
    std::iter::from_fn(move || {
        let text = unread.take()?;
        let Some((entry, rest)) = split_once(text, separator) else {
            return Some(text);
        };
        unread = Some(rest);
        Some(entry)
    })
}

fn split_once<'t>(text: &'t str, separator: &str) -> Option<(&'t str, &'t str)> {
    memchr_iter(separator.bytes().next()?, text.as_bytes()).find_map(|at| {
        let (entry, rest) = text.split_at_checked(at)?;
        Some((entry, rest.strip_prefix(separator)?))
    })
}

/// Decodes the entries that have the prefix, skipping those that are malformed.
pub(crate) fn signatures(
    header: &str,
    entries: &[&str],
    prefix: &str,
    encoding: Encoding,
    limit: usize,
) -> Result<Vec<Vec<u8>>, Error> {
    let decoded = entries.iter().filter_map(|entry| encoding.decode(entry.strip_prefix(prefix)?));
    let signatures: Vec<_> = decoded.take(limit + 1).collect();
    if signatures.len() > limit {
        let problem = format!("holds more than {limit} signatures");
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
    now_ms: Option<i64>,
) -> Result<Vec<Time>, Error> {
    let mut fresh: Vec<Time> = Vec::new();
    let mut refusal = None;
    for text in entries.iter().filter_map(|entry| entry.strip_prefix(prefix)) {
        let Some(ms) = timestamp.unit.parse(text) else {
            continue;
        };
        match timestamp.check(ms, now_ms.unwrap_or(ms)) {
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
