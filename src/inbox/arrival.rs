//! An event on its way into the inbox.

use hookward_config::Source;
use hookward_verify::{Headers, Verified};
use serde::{Deserialize, Serialize};

use super::event::{Labels, Provenance, Via};
use crate::id::EventHash;

/// Longer IDs, types and subjects are cut, so that rows and headers stay small. Dedupe uses the
/// whole key.
const LONGEST_LABEL: usize = 512;

/// A longer header is not forwarded.
const LONGEST_HEADER: usize = 1024;

/// Its fields are private to the inbox, so ingress can make one only from a [`Verified`] event.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Arrival {
    pub(super) hash: EventHash,
    pub(super) labels: Labels,
    pub(super) via: Via,
    pub(super) provenance: Provenance,
}

impl Arrival {
    /// `nonce` names an event that has no dedupe key.
    pub fn verified(source: &Source, event: &Verified, headers: &dyn Headers, nonce: &str) -> Self {
        let forwarded =
            ["content-type", "traceparent"].into_iter().chain(source.sender.descriptive_headers());
        Self {
            hash: match event.dedupe_key() {
                Some(key) => EventHash::of_key(&source.name, key),
                None => EventHash::of_nonce(&source.name, nonce),
            },
            labels: Labels {
                event_id: event.id().map(label),
                event_type: event.event_type().map(label),
                subject: event.subject().map(label),
            },
            via: Via::Webhook,
            provenance: Provenance {
                headers: pick(headers, forwarded),
                secret: source.keyring.names().get(event.secret_index()).cloned(),
            },
        }
    }

    pub fn hash(&self) -> EventHash {
        self.hash
    }

    pub fn provenance(&self) -> &Provenance {
        &self.provenance
    }
}

/// An ID, type or subject as it is stored.
pub fn label(text: &str) -> String {
    text.get(..text.floor_char_boundary(LONGEST_LABEL)).unwrap_or_default().to_owned()
}

fn pick<'a>(headers: &dyn Headers, names: impl Iterator<Item = &'a str>) -> Vec<(String, String)> {
    names
        .filter_map(|name| Some((name.to_owned(), headers.get(name)?.into_owned())))
        .filter(|(_, value)| value.len() <= LONGEST_HEADER)
        .collect()
}
