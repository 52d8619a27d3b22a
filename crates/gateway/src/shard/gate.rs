//! A shard's side of its dealings with a destination's object: what it has been told, and asking
//! for permits.

use std::collections::{BTreeSet, VecDeque};

use hookward_config::{Millis, SECOND};

use super::Shard;
use super::in_flight::ASKING;
use crate::calls::destination::{Decision, Newcomer};
use crate::calls::shard::{Wake, Woken};
use crate::delivery::permit::Permit;
use crate::model::{Condition, Event, Flow, Purpose, Result, Sweep, Time};
use crate::runtime::Context;

/// Long enough for an object that still runs older code to fall asleep, and wake with the new.
const LONGEST_BACK_OFF: Millis = 30 * SECOND;

const MOST_ANNOUNCED: usize = 64;

/// What this instance knows of a queue. Forgetting it costs at most one more call.
#[derive(Default)]
pub struct Gate {
    /// The next `poll` uses it or gives it back.
    pub permit: Option<Permit>,
    /// Whether the destination's object will say when to ask again.
    pub is_parked: bool,
    /// Whether it has said so since this shard last asked.
    is_invited: bool,
    /// The event that it would have the next permit used for.
    pub probe: Option<i64>,
    /// Whether, during an outage, something will come back to this queue even after a restart.
    /// It then needs no watchdog, whose alarms would be most of what an outage costs.
    pub is_looked_after: bool,
    /// Calls that have failed in a row, and when to make the next.
    failures: u32,
    pub ask_at: Time,
    /// The latest delivery that could not start at once, and when it came.
    pub newcomer: Option<(Newcomer, Time)>,
    /// During an outage, newcomers to offer as probes, and the types that have been offered.
    pub offers: VecDeque<Newcomer>,
    offered: BTreeSet<Option<String>>,
    /// Whether its last attempt ended quickly.
    pub is_quick: bool,
}

impl Gate {
    fn offer(&mut self, newcomer: Newcomer) {
        if newcomer.is_requested {
            self.offers.retain(|offer| !offer.is_requested);
        } else if self.offered.len() >= MOST_ANNOUNCED
            || !self.offered.insert(newcomer.event_type.clone())
        {
            return;
        }
        self.offers.push_back(newcomer);
    }

    pub fn has_reason_to_ask(&self) -> bool {
        !self.is_parked || self.is_invited || !self.offers.is_empty()
    }
}

impl Shard {
    pub(super) fn gate(&mut self, queue: &str) -> &mut Gate {
        self.gates.entry(queue.to_owned()).or_default()
    }

    /// Notes an event whose deliveries have just been queued.
    pub(super) fn note_newcomer(&mut self, cx: Context, event: &Event, is_requested: bool) {
        let deliveries = event.record.deliveries.iter();
        let waiting = deliveries.filter(|its| its.is_pending() && its.started_at.is_none());
        for delivery in waiting.filter(|delivery| delivery.due == cx.now) {
            let event_type = event.labels.event_type.clone();
            let newcomer = Newcomer { seq: event.seq, event_type, is_requested };
            self.offer(cx, &delivery.destination, newcomer);
        }
    }

    pub(super) fn offer(&mut self, cx: Context, queue: &str, newcomer: Newcomer) {
        match self.ledger.as_ref().is_some_and(|ledger| ledger.flow(queue) == Flow::Down) {
            true => self.gate(queue).offer(newcomer),
            false if newcomer.is_requested => {}
            false => self.gate(queue).newcomer = Some((newcomer, cx.now)),
        }
    }

    /// Takes in a destination's condition, unless a later one is known.
    pub(super) fn learn(&mut self, cx: Context, name: &str, condition: Condition) -> Result<()> {
        let known = self.ledger()?.queue(name).condition;
        if known.is_some_and(|known| known.version >= condition.version) {
            return Ok(());
        }
        self.write(cx, |txn, _| {
            let queue = txn.queue_mut(name);
            queue.condition = Some(condition);
            let is_news = |outage: &_| known.is_some_and(|it| it.last_outage != Some(*outage));
            if let Some(outage) = condition.last_outage.filter(is_news) {
                let purpose = Purpose::CatchUp { since: outage.began_at };
                // A sweep that was looking for the oldest delivery will not finish.
                queue.queued_since = queue.sweep.map_or(queue.queued_since, |_| 0);
                queue.sweep = Some(Sweep { purpose, cursor: (cx.now + 1, 0) });
                queue.window = Some(1);
            }
            Ok(())
        })?;
        let gate = self.gate(name);
        let (permit, newcomer) = (gate.permit.take(), gate.newcomer.take());
        *gate = Gate { permit, is_quick: gate.is_quick, ..Gate::default() };
        newcomer.into_iter().for_each(|(newcomer, _)| self.offer(cx, name, newcomer));
        Ok(())
    }

    pub fn wake(&mut self, cx: Context, wake: &Wake) -> Result<()> {
        self.in_flight.renew();
        let mut invitation = wake.invitation;
        for queue in self.queues_to(cx, &wake.destination)? {
            self.learn(cx, &queue, wake.condition)?;
            if self.ledger()?.has_scheduled(&queue) && invitation.is_some() {
                let gate = self.gate(&queue);
                gate.probe = invitation.take().and_then(|invitation| invitation.seq);
                (gate.is_invited, gate.ask_at) = (true, 0);
                (gate.is_parked, gate.is_looked_after) = (false, true);
                gate.offered.clear();
            } else if wake.invitation.is_some() {
                self.gate(&queue).is_parked = false;
            }
        }
        Ok(())
    }

    /// The reply to a wake, once `poll` has acted on it.
    pub fn woken(&mut self, cx: Context, destination: &str) -> Result<Woken> {
        let queues = self.queues_to(cx, destination)?;
        let is_asking = queues.iter().any(|queue| self.in_flight.contains(queue, ASKING));
        let ledger = self.ledger()?;
        let successes = queues.iter().filter_map(|queue| ledger.queue(queue).last_success_at);
        Ok(Woken { last_success_at: successes.max(), is_asking })
    }

    /// A destination has one queue for each name that it has had.
    pub(super) fn queues_to(&mut self, cx: Context, destination: &str) -> Result<Vec<String>> {
        let queues = self.ledger()?.queues.keys();
        Ok(queues.filter(|name| cx.config.current_name(name) == destination).cloned().collect())
    }

    pub(super) fn ask_for_permit(&mut self, queue: &str) {
        self.in_flight.start(queue, ASKING);
        let gate = self.gate(queue);
        gate.is_invited = false;
        let newcomer = gate.offers.pop_front();
        self.work.permits_wanted.push((queue.to_owned(), newcomer));
    }

    /// The destination's object has answered a request for a permit. `None` if the call failed.
    pub fn decided(
        &mut self,
        cx: Context,
        queue: &str,
        answer: Option<(Decision, Option<Permit>)>,
    ) -> Result<()> {
        self.in_flight.end(queue, ASKING);
        let gate = self.gate(queue);
        let Some((Decision { condition, .. }, permit)) = answer else {
            gate.ask_at = cx.now + (SECOND << gate.failures.min(5)).min(LONGEST_BACK_OFF);
            gate.failures += 1;
            gate.is_parked = false;
            gate.offered.clear();
            return Ok(());
        };
        // A probe does not cost a shard its place among the parked.
        let is_parked = permit.is_none() || condition.flow == Flow::Down;
        (gate.permit, gate.failures) = (permit, 0);
        self.learn(cx, queue, condition)?;
        if self.ledger()?.queue(queue).condition == Some(condition) {
            let gate = self.gate(queue);
            (gate.is_parked, gate.is_looked_after) = (is_parked, is_parked);
        }
        Ok(())
    }

    /// A permit that was not needed has been given back.
    pub fn released(&mut self, queue: &str) {
        self.in_flight.end(queue, ASKING);
    }

    /// Lets go of the permits and invitations that `poll` had no use for.
    pub(super) fn close_gates(&mut self) {
        for (queue, gate) in &mut self.gates {
            if let Some(permit) = gate.permit.take() {
                // Giving it back takes the connection that asking for it had.
                self.in_flight.start(queue, ASKING);
                self.work.permits_unused.push((queue.clone(), permit));
            }
            if !self.in_flight.contains(queue, ASKING) && std::mem::take(&mut gate.is_invited) {
                (gate.is_parked, gate.is_looked_after) = (false, false);
            }
        }
    }
}
