//! An event on its way into the inbox.

use hookward_config::Source;
use hookward_verify::{Envelope, Headers, Request, Verified};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::event::{Kind, Labels, Provenance, Via};
use crate::id::EventHash;

/// A longer header is not forwarded.
const LONGEST_HEADER: usize = 1024;

/// Its fields are private to the inbox, so ingress can make one only from a [`Verified`] event.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Arrival {
    pub(super) hash: EventHash,
    pub(super) kind: Kind,
    pub(super) labels: Labels,
    pub(super) via: Via,
    pub(super) provenance: Provenance,
}

impl Arrival {
    /// `nonce` names an event that has no dedupe key.
    pub fn verified(source: &Source, event: &Verified, request: &Request, nonce: &str) -> Self {
        let sender = &source.sender;
        let forwarded =
            ["content-type", "traceparent"].into_iter().chain(sender.descriptive_headers());
        let query = request.url.filter(|_| sender.signs_url()).and_then(|url| url.split_once('?'));
        Self {
            hash: match event.dedupe_key() {
                Some(key) => EventHash::of_key(&source.name, key),
                None => EventHash::of_nonce(&source.name, nonce),
            },
            kind: kind_of(source, event.event_type(), event.body()),
            labels: Labels {
                event_id: event.id().map(str::to_owned),
                event_type: event.event_type().map(str::to_owned),
                subject: event.subject().map(str::to_owned),
            },
            via: Via::Webhook,
            provenance: Provenance {
                headers: pick(request.headers, forwarded),
                id_headers: pick(request.headers, sender.id_headers()),
                query: query.map(|(_, query)| query.to_owned()),
                secret: source.keyring.names().get(event.secret_index()).cloned(),
            },
        }
    }

    /// An event from the source's feed, under the key that its webhook has.
    pub fn from_feed(source: &Source, id: &str, envelope: Envelope, body: &[u8]) -> Self {
        let kind = kind_of(source, envelope.event_type.as_deref(), body);
        let Envelope { id: event_id, event_type, subject, .. } = envelope;
        let labels = Labels { event_id, event_type, subject };
        Self::json(EventHash::of_key(&source.name, id), kind, Via::Feed, labels)
    }

    pub fn into_tombstone(self, source: &Source) -> Self {
        Self { hash: self.hash.tombstone(&source.name), kind: Kind::Tombstone(self.hash), ..self }
    }

    /// A feed item that is no event. Its text names it, so that a reread finds it known.
    pub fn unusable(source: &Source, item: &str) -> Self {
        let hash = EventHash::of_own(&source.name, &format!("unusable/{item}"));
        let labels =
            Labels { subject: source.sender.subject(item.as_bytes()), ..Labels::default() };
        Self::json(hash, Kind::Unusable, Via::Feed, labels)
    }

    pub fn notice(hash: EventHash, labels: Labels) -> Self {
        Self::json(hash, Kind::Notice, Via::Gateway, labels)
    }

    fn json(hash: EventHash, kind: Kind, via: Via, labels: Labels) -> Self {
        let headers = vec![("content-type".to_owned(), "application/json".to_owned())];
        Self {
            hash,
            kind,
            labels,
            via,
            provenance: Provenance { headers, ..Provenance::default() },
        }
    }

    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    pub fn hash(&self) -> EventHash {
        self.hash
    }

    pub fn provenance(&self) -> &Provenance {
        &self.provenance
    }
}

fn kind_of(source: &Source, event_type: Option<&str>, body: &[u8]) -> Kind {
    // Without a report's ID the subject is an interview or a batch, which was not deleted.
    let names_report = || {
        let body: Value = serde_json::from_slice(body).unwrap_or_default();
        body.pointer("/data/reportId").is_some_and(|id| !id.is_null() && id != "")
    };
    if source.is_deletion(event_type) && names_report() { Kind::Deletion } else { Kind::Ordinary }
}

fn pick<'a>(headers: &dyn Headers, names: impl Iterator<Item = &'a str>) -> Vec<(String, String)> {
    names
        .filter_map(|name| Some((name.to_owned(), headers.get(name)?.into_owned())))
        .filter(|(_, value)| value.len() <= LONGEST_HEADER)
        .collect()
}
