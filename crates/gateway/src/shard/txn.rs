//! Every write to an event goes through [`Txn`], which keeps the ledger and the tables that are
//! derived from events in step with it.

use hookward_config::Config;

use super::purge::review_time;
use super::rows;
use crate::calls::live::Item;
use crate::model::{
    AWAITING_SECRET, AWAITING_TURN, Delivery, Event, Fault, Indexed, Ledger, Queue, Result,
    SEQ_PER_MS, State, Time,
};
use crate::runtime::Context;
use crate::store::{Db, params};

/// Each unsaved event is a row that is read whenever the object wakes.
const MOST_UNSAVED: usize = 16;

/// A larger body may have to wait for memory, and must not hold any meanwhile.
const LARGEST_HELD: usize = 8 << 10;

/// The states that `states` lists. Events in the others are the many, and are scanned for.
pub const LISTED: [State; 3] = [State::Pending, State::Dead, State::Erased];

/// The saved ledger, with the events that it does not count yet.
pub fn load_ledger(db: &Db) -> Result<Ledger> {
    let mut ledger: Ledger =
        db.load("ledger")?.ok_or(Fault::Storage("the ledger is missing".into()))?;
    let later = rows::select(db, "WHERE seq > ? ORDER BY seq", params![ledger.last_seq])?;
    for event in rows::by_seqs(db, &ledger.fresh)?.into_iter().chain(later) {
        ledger.last_seq = ledger.last_seq.max(event.seq);
        ledger.note_fresh(&event);
    }
    Ok(ledger)
}

pub struct Txn<'a> {
    pub db: &'a Db,
    pub config: &'a Config,
    pub now: Time,
    ledger: &'a mut Ledger,
    must_save: bool,
    /// For those who watch events.
    pub(super) news: Vec<Item>,
    /// The queues and subjects whose first delivery may have ended.
    pub(super) vacated: Vec<(String, String)>,
}

impl<'a> Txn<'a> {
    /// Runs `work` in one transaction. After a failure, `ledger` may differ from what is stored.
    pub fn run<T>(
        db: &'a Db,
        ledger: &'a mut Ledger,
        cx: Context<'a>,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, Vec<Item>)> {
        db.atomically(|| {
            let Context { config, now, .. } = cx;
            let mut txn = Self {
                db,
                config,
                now,
                ledger,
                must_save: false,
                news: Vec::new(),
                vacated: Vec::new(),
            };
            let value = work(&mut txn)?;
            txn.pass_turns()?;
            if txn.must_save || txn.ledger.unsaved.len() >= MOST_UNSAVED {
                db.save("ledger", txn.ledger)?;
                txn.ledger.unsaved.clear();
            }
            Ok((value, txn.news))
        })
    }

    pub fn ledger(&self) -> &Ledger {
        self.ledger
    }

    pub fn ledger_mut(&mut self) -> &mut Ledger {
        self.must_save = true;
        self.ledger
    }

    pub fn queue_mut(&mut self, name: &str) -> &mut Queue {
        self.ledger_mut().queue_mut(name)
    }

    /// The time by a queue's own clock, which stands still while its destination is paused.
    pub fn clock(&self, queue: &str) -> Time {
        self.ledger.pauses.of(self.config, queue).clock(self.now)
    }

    /// The number for an event that this transaction inserts.
    pub fn next_seq(&mut self) -> i64 {
        self.ledger.last_seq = (self.ledger.last_seq + 1).max(self.now * SEQ_PER_MS);
        self.ledger.last_seq
    }

    /// An event that a queue holds.
    pub fn event(&self, seq: i64) -> Result<Event> {
        let copy = self.ledger.fresh_copies.get(&seq).cloned();
        copy.map_or_else(|| rows::referred_to(self.db, seq), Ok)
    }

    pub fn insert(&mut self, source: &str, event: &mut Event, body: &[u8]) -> Result<()> {
        self.derive(event, None)?;
        rows::insert(self.db, source, event, body)?;
        let is_leaving = event.record.deliveries.iter().any(|its| its.started_at.is_some());
        if is_leaving && body.len() <= LARGEST_HELD {
            self.ledger.fresh_bodies.insert(event.seq, body.to_vec());
        }
        self.note_arrival(event, body);
        self.admit(event)
    }

    /// Applies `change` to a stored event. Clearing `has_body` deletes the body.
    pub fn update<T>(
        &mut self,
        event: &mut Event,
        change: impl FnOnce(&mut Event) -> T,
    ) -> Result<T> {
        let before = event.clone();
        let value = change(event);
        for delivery in &mut event.record.deliveries {
            if before.delivery(&delivery.destination).is_none_or(|old| old.state != delivery.state)
            {
                delivery.changed_at = Some(self.now);
            }
        }
        self.derive(event, Some(before.state()))?;
        rows::update(self.db, &before, event)?;
        self.note_change(&before, event);
        if self.ledger.fresh.contains(&event.seq) {
            self.admit(event)?;
        } else {
            self.recount(&before, event);
            self.sync_states(Some(&before), Some(event))?;
            self.sync_outbox(&before.record.deliveries, event)?;
        }
        Ok(value)
    }

    /// Forgets an event that is not pending. The lifetime counts keep it.
    pub fn delete(&mut self, event: &Event) -> Result<()> {
        self.must_save |= self.ledger.unsaved.contains(&event.seq);
        if event.state() == State::Dead {
            self.ledger_mut().dead_purged += 1;
        }
        self.sync_states(Some(event), None)?;
        rows::delete(self.db, event)
    }

    /// Gives a fresh event its place in the ledger, the outbox and `states`.
    pub fn track(&mut self, event: &Event) -> Result<()> {
        self.ledger_mut().count(event);
        self.sync_states(None, Some(event))?;
        self.sync_outbox(&[], event)
    }

    /// Deals with an event that the ledger does not count yet.
    fn admit(&mut self, event: &Event) -> Result<()> {
        let goes_well = |delivery: &Delivery| match delivery.attempts {
            0 => {
                delivery.is_pending()
                    && delivery.due <= self.now
                    && self.ledger.is_unhindered(self.config, &delivery.destination)
            }
            1 => delivery.started_at.is_some() || delivery.state == State::Delivered,
            _ => false,
        };
        let is_fresh = self.ledger.indexed == Indexed::All
            && !event.record.erased
            && event.record.deliveries.iter().all(goes_well);
        if is_fresh {
            self.ledger.note_fresh(event);
            return Ok(());
        }
        self.track(event)
    }

    /// Sets the fields that follow from the event's state.
    fn derive(&mut self, event: &mut Event, before: Option<State>) -> Result<()> {
        self.take_turns(event)?;
        let state = event.state();
        if Some(state) != before {
            event.record.settled_at = (state != State::Pending).then_some(self.now);
        }
        let is_done = state != State::Pending && !event.has_dead_letter();
        if is_done && self.ledger.retention.bodies == 0 {
            event.record.has_body = false;
        }
        if !event.record.has_body {
            event.forget_contents();
        }
        event.review_at = review_time(event, self.ledger);
        Ok(())
    }

    fn recount(&mut self, before: &Event, event: &Event) {
        // Loading would otherwise count an unsaved event as it is now, on top of this change.
        self.must_save |= self.ledger.unsaved.contains(&event.seq);
        if event.state() != before.state() {
            self.ledger_mut().count_state(Some(before.state()), event);
        }
        for delivery in &event.record.deliveries {
            let old = before.delivery(&delivery.destination);
            let (was, is) = (old.and_then(Delivery::counted_as), delivery.counted_as());
            if was != is {
                self.queue_mut(&delivery.destination).deliveries.shift(was, is);
            }
            let known = old.and_then(|old| old.history.last()).map(|past| past.number);
            if let Some(past) = delivery.history.last().filter(|past| Some(past.number) != known) {
                self.ledger_mut().count_attempt(delivery, past);
            }
        }
    }

    /// Brings `states` and the counts of dead letters and retries in line. `None` is an event that is absent.
    pub fn sync_states(&mut self, before: Option<&Event>, after: Option<&Event>) -> Result<()> {
        let seq = before.or(after).map(|event| event.seq);
        let Some(seq) = seq.filter(|seq| self.ledger.indexed.covers(*seq)) else { return Ok(()) };
        for state in LISTED {
            let is_listed = |event: Option<&Event>| event.is_some_and(|it| it.is_listed_as(state));
            let statement = match (is_listed(before), is_listed(after)) {
                (false, true) => "INSERT INTO states VALUES (?, ?)",
                (true, false) => "DELETE FROM states WHERE name = ? AND seq = ?",
                _ => continue,
            };
            self.db.run(statement, params![state.as_str(), seq])?;
        }
        for delivery in after.or(before).iter().flat_map(|event| &event.record.deliveries) {
            let name = &delivery.destination;
            let counts = |event: Option<&Event>| {
                let its = event.and_then(|event| event.delivery(name));
                [Delivery::is_dead_letter, Delivery::is_retrying]
                    .map(|is| i64::from(its.is_some_and(is)))
            };
            let ([was_dead, was_retrying], [is_dead, is_retrying]) =
                (counts(before), counts(after));
            if (was_dead, was_retrying) != (is_dead, is_retrying) {
                let queue = self.queue_mut(name);
                queue.dead_letters = queue.dead_letters.saturating_add_signed(is_dead - was_dead);
                queue.retrying = queue.retrying.saturating_add_signed(is_retrying - was_retrying);
            }
        }
        Ok(())
    }

    fn sync_outbox(&mut self, before: &[Delivery], event: &Event) -> Result<()> {
        let due = |delivery: &Delivery| delivery.is_pending().then_some(delivery.due);
        for delivery in &event.record.deliveries {
            let name = &delivery.destination;
            let old = before.iter().find(|old| old.destination == *name).and_then(due);
            if old == due(delivery) {
                continue;
            }
            let remove = "DELETE FROM outbox WHERE destination = ? AND due = ? AND seq = ?";
            let add = "INSERT INTO outbox VALUES (?, ?, ?)";
            for (due, change, statement) in [(old, -1, remove), (due(delivery), 1, add)] {
                let Some(due) = due else { continue };
                let queue = self.queue_mut(name);
                if change > 0 {
                    queue.queued_since = queue.queued_since.min(delivery.queued_at);
                }
                let Queue { awaiting_secret, awaiting_turn, .. } = queue;
                match due {
                    AWAITING_SECRET => {
                        *awaiting_secret = awaiting_secret.saturating_add_signed(change)
                    }
                    AWAITING_TURN => {
                        *awaiting_turn = awaiting_turn.saturating_add_signed(change);
                        continue;
                    }
                    _ => {}
                }
                self.db.run(statement, params![name, due, event.seq])?;
            }
        }
        Ok(())
    }
}
