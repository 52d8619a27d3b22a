//! Fresh events, which are in no outbox: how long they may stay so, and what memory holds of them.
//!
//! In a burst, an event may find all of its shard's connections busy. It then waits in memory for
//! a moment, because a place in the outbox would double the rows that it writes.

use hookward_config::{Millis, SECOND};

use super::Shard;
use crate::model::{Buffer, Delivery, Event, Ledger, Result};
use crate::runtime::Context;

/// How long a fresh event may wait for its first attempt, and among how many fresh events.
const LONGEST_WAIT: Millis = SECOND;
const MOST_FRESH: usize = 48;

impl Shard {
    /// Moves to the outbox the fresh events that were cut off, or are held up.
    pub(super) fn track_held_up(&mut self, cx: Context) -> Result<()> {
        let ledger = self.take_ledger()?;
        let is_held_up = |event: &&Event| {
            let mut pending = event.record.deliveries.iter().filter(|its| its.is_pending());
            pending.any(|delivery| !self.is_under_way(cx, &ledger, event, delivery))
        };
        let held_up: Vec<_> = ledger.fresh_copies.values().filter(is_held_up).cloned().collect();
        self.ledger = Some(ledger);
        if held_up.is_empty() {
            return Ok(());
        }
        self.write(cx, |txn, _| held_up.iter().try_for_each(|event| txn.track(event)))
    }

    /// Whether a fresh delivery is in flight, or waits only for a connection.
    fn is_under_way(&self, cx: Context, ledger: &Ledger, event: &Event, its: &Delivery) -> bool {
        let queue = &its.destination;
        if its.started_at.is_some() {
            return self.in_flight.contains(queue, event.seq);
        }
        ledger.fresh.len() <= MOST_FRESH
            && cx.now < event.received_at() + LONGEST_WAIT
            && self.is_running(cx, ledger, queue)
            && ledger.is_unhindered(cx.config, queue)
    }

    /// As [`Self::body`], for an attempt.
    pub(super) fn body_to_send(&mut self, event: &Event) -> Result<Option<Buffer>> {
        match self.ledger.as_mut().and_then(|ledger| ledger.fresh_bodies.remove(&event.seq)) {
            Some(body) => Ok(Some(body.into())),
            None => self.body(event),
        }
    }
}
