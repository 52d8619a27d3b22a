//! Taking in an attempt's outcome: for its delivery, and for the destination's object.

use hookward_config::{Millis, SECOND};

use super::attempt::{Attempt, Ending, Settled, settle};
use super::share::CONNECTIONS;
use super::{Shard, rows};
use crate::calls::destination::{Failure, News, Setback};
use crate::model::{Answer, Condition, Delivery, Event, Flow, Result, State};
use crate::runtime::Context;

/// An attempt that takes less than this holds up nobody.
const QUICK: Millis = SECOND;

impl Shard {
    /// What to tell the destination's object before [`Self::complete`], if it needs to know.
    pub fn news(&mut self, cx: Context, attempt: &Attempt, answer: Answer) -> Result<Option<News>> {
        let name = &attempt.destination;
        let delivery = attempt.event.delivery(name);
        let Some((delivery, destination)) = delivery.zip(cx.config.destination(name)) else {
            return Ok(None);
        };
        let queue = self.ledger()?.queue(name);
        let (outcome, started_at) = (answer.outcome, delivery.started_at.unwrap_or(cx.now));
        let since = delivery.failing_since.unwrap_or(started_at);
        // The destination has taken other events since this one began to fail.
        let is_poison = queue.flow() != Flow::Down && Some(since) <= queue.last_success_at;

        let setback = if outcome.is_refusal() && !destination.retry.dead_on.contains(&429) {
            let since = delivery.refused_since();
            Some(Setback::Refused { retry_after: answer.retry_after, since })
        } else if outcome.blames_destination(&destination.retry) && !is_poison {
            let event_type = attempt.event.labels.event_type.clone();
            Some(Setback::Failed(Failure { event: attempt.event.hash, event_type, since }))
        } else {
            None
        };
        let ends_failures = outcome.is_delivered()
            && queue.last_failure.is_some_and(|(at, _)| Some(at) >= queue.last_success_at);
        let is_wanted = setback.is_some()
            || ends_failures
            || queue.condition.is_none_or(|condition| condition.flow != Flow::Free)
            || (attempt.permit.is_some() && destination.max_in_flight.is_some());
        let last_success_at = outcome.is_delivered().then_some(cx.now).or(queue.last_success_at);
        Ok(is_wanted.then_some(News { last_success_at, started_at, setback }))
    }

    /// After an error the delivery counts as interrupted, and is made again.
    pub fn complete(
        &mut self,
        cx: Context,
        attempt: &Attempt,
        ending: Ending,
        condition: Option<Condition>,
    ) -> Result<()> {
        let queue = &attempt.destination;
        self.in_flight.end(queue, attempt.event.seq);
        let started_at = attempt.event.delivery(queue).and_then(|delivery| delivery.started_at);
        self.gate(queue).is_quick = started_at.is_some_and(|at| cx.now - at < QUICK);

        self.settle_attempt(cx, attempt, ending)?;
        condition.map_or(Ok(()), |condition| self.learn(cx, queue, condition))
    }

    /// No connection had room for an attempt, which therefore does not count.
    pub fn withdraw(&mut self, cx: Context, attempt: &Attempt, condition: Condition) -> Result<()> {
        let queue = &attempt.destination;
        self.in_flight.end(queue, attempt.event.seq);
        if let Some(mut event) = self.still_attempted(attempt)? {
            let withdraw =
                |event: &mut Event| event.delivery_mut(queue).map(Delivery::withdraw_attempt);
            self.write(cx, |txn, _| txn.update(&mut event, withdraw))?;
        }
        self.learn(cx, queue, condition)
    }

    /// The attempt's event as it is now, unless it has been replayed or erased meanwhile.
    fn still_attempted(&self, attempt: &Attempt) -> Result<Option<Event>> {
        let is_current = |delivery: &Delivery| {
            delivery.started_at.is_some() && delivery.attempts == attempt.number
        };
        let seq = attempt.event.seq;
        let event = match self.ledger.as_ref().and_then(|ledger| ledger.fresh_copies.get(&seq)) {
            Some(copy) => Some(copy.clone()),
            None => rows::by_seq(&self.db, seq)?,
        };
        Ok(event.filter(|event| event.delivery(&attempt.destination).is_some_and(is_current)))
    }

    fn settle_attempt(&mut self, cx: Context, attempt: &Attempt, ending: Ending) -> Result<()> {
        let (queue, outcome) = (&attempt.destination, ending.answer.outcome);
        let event = self.still_attempted(attempt)?;
        let Some((mut event, destination)) = event.zip(cx.config.destination(queue)) else {
            let (hash, attempt) = (attempt.event.hash, Some((attempt.number, outcome)));
            let ignored = Settled { hash, destination: queue.clone(), attempt, verdict: None };
            self.work.settled.push(ignored);
            return Ok(());
        };
        let settled = self.write(cx, |txn, _| {
            if let Some(window) =
                txn.ledger().queue(queue).window.filter(|_| outcome.is_delivered())
            {
                txn.queue_mut(queue).window = Some(window + 1).filter(|wider| *wider < CONNECTIONS);
            }
            let clock = txn.clock(queue);
            txn.update(&mut event, |event| settle(cx, clock, destination, event, queue, ending))
        });
        // Also after an error, since the write may have been stored all the same.
        if event.state() != State::Pending {
            self.review_purge(cx.now);
        }
        self.work.settled.extend(settled?);
        Ok(())
    }
}
