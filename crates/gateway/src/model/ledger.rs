//! A shard's running totals and settings, kept in one row so that a transaction pays for one write.
//!
//! An event that is delivered promptly does not even pay for that. Until it fails, is held up or
//! ends, it is *fresh*: it has no row but its own, and the totals leave it out. When it ends it is
//! counted in memory, and the row is saved only now and then. So the truth is always the saved row,
//! plus the events that it lists as fresh, plus those after its `last_seq`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use hookward_config::{Config, DAY, Destination, MINUTE, Millis, Retention, Sharding};
use serde::{Deserialize, Serialize};

use super::condition::{Condition, Flow};
use super::delivery::{Delivery, PastAttempt};
use super::event::{Event, Kind, Provenance, SEQ_PER_MS, State, Via};
use super::outcome::Outcome;
use super::pauses::Pauses;
use super::time::Time;

pub const TRAFFIC_STEP: Millis = 15 * MINUTE;
pub const TRAFFIC_SPAN: Millis = DAY;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    /// As recorded at the source's first use.
    #[serde(flatten)]
    pub sharding: Sharding,
    pub last_seq: i64,
    pub fresh: BTreeSet<i64>,
    /// Fresh events as they were last written, and some of their bodies, to save reading them back.
    #[serde(skip)]
    pub fresh_copies: BTreeMap<i64, Event>,
    #[serde(skip)]
    pub fresh_bodies: BTreeMap<i64, Vec<u8>>,
    /// Events that have been counted since the row was saved.
    #[serde(skip)]
    pub unsaved: Vec<i64>,
    pub indexed: Indexed,
    pub accepted: u64,
    pub duplicates: u64,
    /// Events ever accepted, by their present state or the state in which they were purged.
    pub events: Counts,
    /// Those of the dead events that have been purged.
    pub dead_purged: u64,
    /// By the name that the destination had when the deliveries were queued.
    #[serde(rename = "lanes")]
    pub queues: BTreeMap<String, Queue>,
    pub pauses: Pauses,
    /// Whether to send news of each event to those who watch.
    pub is_watched: bool,
    /// When a webhook was last accepted, or found to be a duplicate.
    pub last_request_at: Option<Time>,
    /// When each secret, by name, last verified an event.
    pub secrets: BTreeMap<String, Time>,
    /// By type.
    pub notices: BTreeMap<String, Notices>,
    /// Oldest first.
    pub traffic: Vec<Traffic>,
    /// The source's last known setting, for when it has been removed or broken.
    pub retention: Retention,
    /// The sequence numbers up to which the purge has passed over bodies and over keys.
    pub bodies_swept_to: i64,
    pub keys_swept_to: i64,
    /// Rows in `orders`.
    pub orders: u64,
    /// When to clear `suppressions` and `progress` of expired rows. `None` while both are empty.
    pub tidy_at: Option<Time>,
}

/// Which events the table `states` and the counts of dead letters cover.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Indexed {
    /// A shard from an earlier format works its way through its events.
    UpTo(i64),
    All,
}

impl Default for Indexed {
    fn default() -> Self {
        Self::UpTo(0)
    }
}

impl Indexed {
    pub fn covers(self, seq: i64) -> bool {
        !matches!(self, Self::UpTo(last) if last < seq)
    }
}

/// A shard's deliveries to one destination.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Queue {
    pub deliveries: Counts,
    /// Those of the pending deliveries that no listed secret may sign.
    pub awaiting_secret: u64,
    /// The source's secrets as of when those were last looked at.
    pub secrets: Vec<String>,
    /// Those of the pending deliveries that wait behind an earlier one about their subject.
    pub awaiting_turn: u64,
    /// Those of the dead deliveries that are still stored, and have not been dismissed.
    pub dead_letters: u64,
    /// Those of the pending deliveries that have failed.
    pub retrying: u64,
    /// No delivery in the outbox was queued before this, on the destination's clock.
    pub queued_since: Time,
    /// `None` until the destination's object has heard of this shard.
    pub condition: Option<Condition>,
    /// After an outage, how many attempts may be in flight. Each success widens it.
    pub window: Option<usize>,
    pub sweep: Option<Sweep>,
    pub last_success_at: Option<Time>,
    pub last_failure: Option<(Time, Outcome)>,
}

/// A pass over a queue's outbox, and the due time and event that it has reached.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Sweep {
    pub purpose: Purpose,
    pub cursor: (Time, i64),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    /// Brings forward what has failed since an outage began.
    CatchUp { since: Time },
    /// Gives up what is out of time, and finds the oldest of the rest.
    Expire,
}

impl Queue {
    pub fn flow(&self) -> Flow {
        self.condition.unwrap_or_default().flow
    }

    /// The deliveries in the outbox that wait only for their time, or are in flight.
    pub fn scheduled(&self) -> u64 {
        self.deliveries.pending.saturating_sub(self.awaiting_secret + self.awaiting_turn)
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Notices {
    pub count: u64,
    pub last_at: Time,
}

/// The start of a quarter hour, and its events accepted, deliveries made and attempts failed.
/// A tuple, because a day of them is written with the ledger.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Traffic(pub Time, pub u64, pub u64, pub u64);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Counts {
    pub pending: u64,
    pub delivered: u64,
    pub dead: u64,
    pub filtered: u64,
    pub erased: u64,
}

impl Counts {
    /// Moves one item between states. `None` is outside the counts.
    pub fn shift(&mut self, from: Option<State>, to: Option<State>) {
        if let Some(count) = from.map(|from| self.of(from)) {
            *count = count.saturating_sub(1);
        }
        if let Some(to) = to {
            *self.of(to) += 1;
        }
    }

    pub fn get(mut self, state: State) -> u64 {
        *self.of(state)
    }

    pub fn add(&mut self, other: Self) {
        for state in State::ALL {
            *self.of(state) += other.get(state);
        }
    }

    fn of(&mut self, state: State) -> &mut u64 {
        match state {
            State::Pending => &mut self.pending,
            State::Delivered => &mut self.delivered,
            State::Dead => &mut self.dead,
            State::Filtered => &mut self.filtered,
            State::Erased => &mut self.erased,
        }
    }
}

impl Ledger {
    pub fn queue(&self, destination: &str) -> &Queue {
        static UNUSED: LazyLock<Queue> = LazyLock::new(Queue::default);
        self.queues.get(destination).unwrap_or(&UNUSED)
    }

    pub fn queue_mut(&mut self, destination: &str) -> &mut Queue {
        self.queues.entry(destination.to_owned()).or_default()
    }

    pub fn flow(&self, queue: &str) -> Flow {
        self.queue(queue).flow()
    }

    pub fn needs_permit(&self, destination: &Destination, queue: &str) -> bool {
        destination.is_limited() || self.flow(queue) != Flow::Free
    }

    /// Whether a queue is neither paused nor in need of permits.
    pub fn is_unhindered(&self, config: &Config, queue: &str) -> bool {
        config.destination(queue).is_some_and(|destination| !self.needs_permit(destination, queue))
            && self.pauses.of(config, queue).since.is_none()
    }

    pub fn last_accepted_at(&self) -> Option<Time> {
        (self.accepted > 0).then_some(self.last_seq / SEQ_PER_MS)
    }

    pub fn dead_letters(&self) -> u64 {
        match self.indexed {
            Indexed::All => self.queues.values().map(|queue| queue.dead_letters).sum(),
            Indexed::UpTo(_) => self.events.dead.saturating_sub(self.dead_purged),
        }
    }

    /// Adds an event that the totals have so far left out, as it stands.
    pub fn count(&mut self, event: &Event) {
        let at = event.received_at();
        self.fresh.remove(&event.seq);
        self.fresh_copies.remove(&event.seq);
        self.fresh_bodies.remove(&event.seq);
        self.unsaved.push(event.seq);
        self.accepted += 1;
        self.count_state(None, event);
        self.traffic_at(at).into_iter().for_each(|step| step.1 += 1);
        if event.record.via == Via::Webhook {
            self.note_request(&event.record.provenance, at);
        }
        if let (Kind::Notice, Some(notice_type)) = (event.record.kind, &event.labels.event_type) {
            let notices = self.notices.entry(notice_type.clone()).or_default();
            *notices = Notices { count: notices.count + 1, last_at: at };
        }
        for delivery in &event.record.deliveries {
            self.queue_mut(&delivery.destination).deliveries.shift(None, delivery.counted_as());
            delivery.history.iter().for_each(|past| self.count_attempt(delivery, past));
        }
    }

    /// Takes in a fresh event, or a change to one. None of this needs to be saved.
    pub fn note_fresh(&mut self, event: &Event) {
        if event.state() != State::Pending {
            return self.count(event);
        }
        self.fresh.insert(event.seq);
        self.fresh_copies.insert(event.seq, event.clone());
        for delivery in &event.record.deliveries {
            let queue = self.queue_mut(&delivery.destination);
            let success_at = delivery.history.last().map(PastAttempt::ended_at);
            queue.last_success_at = queue.last_success_at.max(success_at);
        }
    }

    /// A queue's pending deliveries that the counts leave out, each with its event's number.
    pub fn fresh_in(&self, queue: &str) -> impl Iterator<Item = (i64, &Delivery)> {
        let deliveries = self.fresh_copies.values().map(|it| Some((it.seq, it.delivery(queue)?)));
        deliveries.flatten().filter(|(_, delivery)| delivery.is_pending())
    }

    /// Whether a queue has deliveries that wait only for their time, or are in flight.
    pub fn has_scheduled(&self, queue: &str) -> bool {
        self.queue(queue).scheduled() > 0 || self.fresh_in(queue).next().is_some()
    }

    /// Counts an event's move to its present state.
    pub fn count_state(&mut self, before: Option<State>, event: &Event) {
        self.events.shift(before, Some(event.state()));
        if let (State::Delivered, Some(at)) = (event.state(), event.record.settled_at) {
            self.traffic_at(at).into_iter().for_each(|step| step.2 += 1);
        }
    }

    pub fn count_attempt(&mut self, delivery: &Delivery, past: &PastAttempt) {
        let (at, outcome) = (past.ended_at(), past.outcome);
        let queue = self.queue_mut(&delivery.destination);
        if outcome.is_delivered() {
            queue.last_success_at = queue.last_success_at.max(Some(at));
        } else if outcome != Outcome::Interrupted {
            queue.last_failure = Some((at, outcome));
            self.traffic_at(at).into_iter().for_each(|step| step.3 += 1);
        }
    }

    pub fn note_request(&mut self, provenance: &Provenance, at: Time) {
        self.last_request_at = self.last_request_at.max(Some(at));
        for name in provenance.source_secrets() {
            let last = self.secrets.entry(name.to_owned()).or_default();
            *last = at.max(*last);
        }
    }

    fn traffic_at(&mut self, time: Time) -> Option<&mut Traffic> {
        let start = time - time % TRAFFIC_STEP;
        if self.traffic.iter().rev().all(|step| step.0 != start) {
            self.traffic.retain(|step| step.0 > start - TRAFFIC_SPAN);
            self.traffic.push(Traffic(start, 0, 0, 0));
            self.traffic.sort_by_key(|step| step.0);
        }
        self.traffic.iter_mut().rfind(|step| step.0 == start)
    }

    pub fn tidy_by(&mut self, time: Time) {
        self.tidy_at = Some(self.tidy_at.unwrap_or(time).min(time));
    }
}

/// What a shard tells the status and the cron.
#[derive(Debug, Serialize, Deserialize)]
pub struct Report {
    pub ledger: Ledger,
    pub oldest_pending_at: Option<Time>,
    /// By queue, when the first delivery that is not in flight is or was due.
    #[serde(default)]
    pub first_due: BTreeMap<String, Time>,
}
