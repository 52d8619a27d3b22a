//! Taking an event in, once.

use hookward_config::Source;
use serde::{Deserialize, Serialize};

use super::dispatch::WATCHDOG;
use super::event::{Delivery, Event, Record, SEQ_PER_MS, State};
use super::purge::window_end;
use super::rows::{self, Txn};
use super::{Arrival, Attempt, Context, Inbox};
use crate::fault::{Fault, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Acceptance {
    Accepted,
    Duplicate,
    /// A duplicate of a dead letter, which is queued again.
    Revived,
}

impl Inbox {
    /// Commits the event together with its outbox rows, unless it is already here.
    pub fn accept(&mut self, cx: Context, arrival: Arrival, body: &[u8]) -> Result<Acceptance> {
        self.flights.renew();
        // Set before the write, which may be stored even if it reports a failure.
        self.purge_at = Some(self.purge_at.unwrap_or(i64::MAX).min(cx.now + WATCHDOG));
        // During a deploy an object can run older configuration than the Worker that calls it.
        let source = cx.config.source(&self.source).ok_or_else(|| {
            Fault::Internal(format!("source `{}` is not configured in its object", self.source))
        })?;

        let (acceptance, started) = self.write(cx, |txn, inbox| {
            if let Some(mut known) = rows::by_hash(txn.db, arrival.hash)? {
                let is_open = matches!(known.state(), State::Pending | State::Dead);
                if is_open || txn.now < window_end(&known, txn.ledger().retention) {
                    return Ok((repeat(txn, &mut known, arrival, body)?, Vec::new()));
                }
                txn.delete(&known)?;
            }
            Ok((Acceptance::Accepted, inbox.admit(cx, txn, source, arrival, body)?))
        })?;
        self.launch(started);
        Ok(acceptance)
    }

    fn admit(
        &self,
        cx: Context,
        txn: &mut Txn,
        source: &Source,
        arrival: Arrival,
        body: &[u8],
    ) -> Result<Vec<Attempt>> {
        let ledger = txn.ledger_mut();
        ledger.accepted += 1;
        ledger.last_seq = (ledger.last_seq + 1).max(cx.now * SEQ_PER_MS);
        let seq = ledger.last_seq;

        let mut deliveries: Vec<_> =
            source.destinations.iter().map(|name| Delivery::new(name, cx.now)).collect();
        // Recording the first attempts with the event saves writing its row again to start them.
        let mut flights = self.flights.clone();
        for delivery in &mut deliveries {
            let share = self.share(cx, txn.ledger(), &delivery.destination);
            if flights.room(&delivery.destination, share) > 0 {
                flights.start(&delivery.destination, seq);
                delivery.start_attempt(cx.now);
            }
        }

        let Arrival { hash, labels, via, provenance } = arrival;
        let record = Record {
            via,
            provenance,
            size: body.len(),
            has_body: true,
            erased: false,
            settled_at: None,
            deliveries,
        };
        let mut event = Event { seq, hash, labels, review_at: None, record };
        txn.insert(&self.source, &mut event, body)?;
        let started = event.record.deliveries.iter().filter(|delivery| delivery.attempts > 0);
        Ok(started.map(|delivery| Attempt::new(&event, delivery)).collect())
    }
}

/// A second copy does nothing, except to a dead letter: there the sender's Replay button works.
fn repeat(txn: &mut Txn, known: &mut Event, arrival: Arrival, body: &[u8]) -> Result<Acceptance> {
    txn.ledger_mut().duplicates += 1;
    if known.state() != State::Dead {
        return Ok(Acceptance::Duplicate);
    }
    if !known.record.has_body {
        txn.restore_body(known.seq, body)?;
    }
    let now = txn.now;
    txn.update(known, |event| {
        let record = &mut event.record;
        if !record.has_body {
            record.has_body = true;
            record.size = body.len();
            record.provenance = arrival.provenance;
        }
        for delivery in
            record.deliveries.iter_mut().filter(|delivery| delivery.state == State::Dead)
        {
            delivery.requeue(now);
        }
    })?;
    Ok(Acceptance::Revived)
}
