//! What to store for one item of ProBB's feed.

use std::borrow::Cow;

use hookward_config::{Feed, Source};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use crate::inbox::Arrival;
use crate::{Time, clock};

pub enum Item<'a> {
    /// Of a type that is not subscribed to, or from before the cut-off.
    Skipped,
    Event(Arrival, &'a [u8]),
    /// `deletion` is its event ID if it stands for a `report.deleted`, whose report it cannot name.
    Tombstone {
        arrival: Arrival,
        body: Vec<u8>,
        deletion: Option<String>,
    },
    Unusable(Arrival, &'a [u8]),
}

/// Read leniently, so that even an unusable item can be skipped for its type or age.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Outline<'a> {
    #[serde(rename = "type")]
    event_type: Value,
    occurred_at: Option<Cow<'a, str>>,
    data: Option<IgnoredAny>,
}

pub fn classify<'a>(source: &Source, feed: &Feed, cutoff: Time, text: &'a str) -> Item<'a> {
    let outline = serde_json::from_str::<Outline>(text).ok().filter(|_| text.starts_with('{'));
    let is_tombstone = outline.as_ref().is_some_and(|outline| outline.data.is_none());
    let Outline { event_type, occurred_at, .. } = outline.unwrap_or_default();

    let is_unwanted = event_type.as_str().is_some_and(|name| !feed.types.matches(name));
    let is_old = occurred_at.as_deref().and_then(clock::parse).is_some_and(|time| time < cutoff);
    if is_unwanted || is_old {
        return Item::Skipped;
    }

    let envelope = source.sender.describe(text.as_bytes()).ok();
    let Some((id, envelope)) = envelope.and_then(|found| Some((found.id.clone()?, found))) else {
        return Item::Unusable(Arrival::unusable(source, text), text.as_bytes());
    };
    let arrival = Arrival::from_feed(source, &id, envelope, text.as_bytes());
    if !is_tombstone {
        return Item::Event(arrival, text.as_bytes());
    }
    let body =
        json!({ "id": id, "type": event_type, "occurredAt": occurred_at, "tombstone": true });
    Item::Tombstone {
        arrival: arrival.into_tombstone(source),
        body: body.to_string().into_bytes(),
        deletion: source.is_deletion(event_type.as_str()).then_some(id),
    }
}
