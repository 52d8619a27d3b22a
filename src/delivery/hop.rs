//! The signed request from the gateway to the origin.

use std::collections::BTreeMap;

use hookward_config::Destination;
use hookward_verify::{Signing, encode_header_value};

use crate::Time;
use crate::fault::{Fault, Result};
use crate::inbox::{Labels, Provenance, Via};

/// What is sent.
pub struct Parcel<'a> {
    pub source: &'a str,
    pub delivery_id: &'a str,
    pub attempt: u32,
    pub via: Via,
    pub labels: &'a Labels,
    pub provenance: &'a Provenance,
    pub body: &'a [u8],
}

pub struct Hop {
    pub url: String,
    pub headers: BTreeMap<String, String>,
}

pub fn sign(parcel: &Parcel, destination: &Destination, now: Time) -> Result<Hop> {
    let unusable = || Fault::Internal(format!("destination `{}` lacks a secret", destination.name));
    let credentials = destination.credentials.as_ref().ok_or_else(unusable)?;
    let verifier = credentials.keyring.verifier().ok_or_else(unusable)?;

    let mut headers = BTreeMap::from([("user-agent".to_owned(), "hookward".to_owned())]);
    headers.extend(parcel.provenance.headers.iter().cloned());
    headers.extend(credentials.headers.iter().cloned());
    headers.extend(describe(parcel));

    let signing = Signing {
        body: parcel.body,
        id: Some(parcel.delivery_id),
        now_ms: now,
        method: "POST",
        url: None,
        headers: &headers,
        first_secret: 0,
    };
    let signed = verifier.sign(&signing).map_err(|error| Fault::Internal(error.to_string()))?;
    headers.extend(signed);
    Ok(Hop { url: destination.url_for(parcel.source), headers })
}

fn describe(parcel: &Parcel) -> Vec<(String, String)> {
    let attempt = parcel.attempt.to_string();
    let headers = [
        ("hookward-source", Some(parcel.source)),
        ("hookward-event-id", parcel.labels.event_id.as_deref()),
        ("hookward-event-type", parcel.labels.event_type.as_deref()),
        ("hookward-attempt", Some(&attempt)),
        ("hookward-via", Some(parcel.via.as_str())),
    ];
    // Proxies drop empty headers, which would break the signature over them.
    let present = |(name, value): (&str, Option<&str>)| {
        let value = value.filter(|value| !value.is_empty())?;
        Some((name.to_owned(), encode_header_value(value).into_owned()))
    };
    headers.into_iter().filter_map(present).collect()
}
