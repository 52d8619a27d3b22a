//! Calls to a shard.

use std::collections::BTreeMap;

use hookward_config::Sharding;
use serde::{Deserialize, Serialize};

use super::{Batch, Message};
use crate::model::{
    Arrival, Base64, Condition, Event, EventHash, Filter, Progress, Report, ShardId, Time,
};
use crate::platform::Reply;

calls! {
    ShardCall to ShardId, sent as Message::Shard;

    /// Comes with the body. `shards` and `ordered` are what the caller chose this shard by.
    /// The usual answer, `Routed(Accepted)`, is sent as a bare 204, which is read as `None`.
    Accept {
        arrival: Box<Arrival>,
        /// 0 where there is order or a tenant, so that a shard which knows of neither objects.
        shards: u16,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        ordered: Option<Sharding>,
        /// A hash of the source's destinations and their filters, as the caller has them.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        routing: Option<u64>,
        /// Where the caller would send the event, once the shard has said that it routes otherwise.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        wanted: Option<Vec<Wanted>>,
    } -> Option<Placement>;

    /// From a destination's object.
    Wake { destination: String, condition: Condition, invitation: Option<Invitation> } -> Woken;

    /// Gives those of the events that it holds.
    Holds { hashes: Vec<EventHash> } -> Vec<EventHash>;

    /// Purges, and sets the alarm again if it was lost.
    Cron as "patrol" {} -> Report;

    GetReport as "report" {} -> Report;

    /// Gives the newest matches' sequence numbers.
    Newest { filter: Filter, most: u32 } -> Vec<i64>;

    /// The same for a filter that needs a scan, which looks at a bounded number of events.
    Scan { filter: Filter, most: u32 } -> Scanned;

    /// Gives these events' bodies, except large ones and those that are gone.
    Bodies { seqs: Vec<i64> } -> BTreeMap<i64, Base64>;

    /// Someone has begun to watch events.
    Watch {} -> ();

    /// Commits one row, so that the caller can time that.
    Touch {} -> ();

    Summaries { seqs: Vec<i64> } -> Vec<Event>;

    GetEvent as "event" { hash: EventHash } -> Option<Event>;

    /// Gives the bytes, or the status 404 or 410.
    GetBody as "body" { hash: EventHash } -> Reply;

    /// A call with the `key` of an earlier one is a repeat, and queues nothing.
    Replay {
        hash: EventHash,
        destination: Option<String>,
        new_id: Option<EventHash>,
        /// A Worker of format 1 gives none, and `new_id` then serves as the key.
        key: Option<EventHash>,
    } -> Replayed;

    /// Gives the destinations whose dead letters it gave up, or `None` if there is no such event.
    Discard { hash: EventHash, destination: Option<String> } -> Option<Vec<String>>;

    /// Gives those of the sender's event IDs that it holds an event for.
    Knows { event_ids: Vec<String> } -> Vec<String>;

    /// Gives those of the subjects, by their scopes' keys, that have had a closing event.
    Closed {
        subjects: Vec<String>,
        /// For some of them, the time from which one counts.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        since: BTreeMap<String, Time>,
    } -> Vec<String>;

    #[serde(transparent)]
    RunBatch as "job" { batch: Batch } -> Progress;
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Placement {
    /// From a shard that has not compared its routing with the caller's.
    Stored(Acceptance),
    /// Stored for every destination that the caller has for it, too.
    Routed(Acceptance),
    /// Nothing was stored: the caller must say which destinations want the event.
    OtherRouting,
    /// Nothing was stored: the source has this many shards, and the caller must choose again.
    #[serde(rename = "reshard")]
    WrongShardCount(u16),
    /// The same, for a source that is ordered.
    WrongOrder(Sharding),
}

/// A destination that wants an event.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Wanted {
    pub name: String,
    pub renamed_from: Vec<String>,
}

impl Wanted {
    pub fn names(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.name).chain(&self.renamed_from)
    }
}

impl Accept {
    pub fn new(arrival: &Arrival, sharding: &Sharding) -> Self {
        let is_plain = sharding.ordered_by.is_none() && arrival.provenance.tenant.is_none();
        let ordered = (!is_plain).then(|| sharding.clone());
        let shards = if ordered.is_some() { 0 } else { sharding.shards };
        Self { arrival: Box::new(arrival.clone()), shards, ordered, routing: None, wanted: None }
    }

    /// What to answer unless the caller chose by the `recorded` sharding, and has this `routing`.
    pub fn objection(&self, recorded: &Sharding, routing: Option<u64>) -> Option<Placement> {
        let differs = self.routing.is_some() && self.routing != routing && self.wanted.is_none();
        self.wrong_shard(recorded).or(differs.then_some(Placement::OtherRouting))
    }

    fn wrong_shard(&self, recorded: &Sharding) -> Option<Placement> {
        match recorded.ordered_by {
            _ if self.ordered.as_ref() == Some(recorded) => None,
            Some(_) => Some(Placement::WrongOrder(recorded.clone())),
            None if self.shards == recorded.shards => None,
            None => Some(Placement::WrongShardCount(recorded.shards)),
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Scanned {
    pub seqs: Vec<i64>,
    /// The last event that was looked at, if older ones remain.
    pub stopped_at: Option<i64>,
}

/// It is a shard's turn to ask for a permit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Invitation {
    /// The event to use it for, if that still waits.
    pub seq: Option<i64>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Woken {
    pub last_success_at: Option<Time>,
    /// Whether it is asking for a permit.
    pub is_asking: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Acceptance {
    Accepted,
    Duplicate,
    /// A duplicate of a dead letter, which is queued again.
    Revived,
    /// A tombstone whose full event is already here.
    Superseded,
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Replayed {
    To(Vec<String>),
    NotFound,
    BodyGone,
    NoDestination,
}
