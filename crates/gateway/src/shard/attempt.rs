//! The one way in which an attempt is claimed, and the one way in which it is settled.

use hookward_config::{Destination, Source};

use super::Shard;
use crate::delivery::permit::Permit;
use crate::delivery::retry::{Spent, Verdict};
use crate::delivery::{retry, signing};
use crate::model::{
    AWAITING_SECRET, Answer, Delivery, Details, Event, EventHash, Outcome, Result, State, Time,
};
use crate::runtime::Context;

/// Of the origins' replies that one event keeps. Even escaped, they fit in its row.
const MOST_RESPONSE_BYTES: usize = 64 << 10;

/// A recorded attempt that the caller is to send, and then pass to [`Shard::complete`].
#[derive(Clone, Debug)]
pub struct Attempt {
    pub event: Event,
    /// The name that the delivery is stored under.
    pub destination: String,
    pub number: u32,
    /// The hash in the delivery ID.
    pub id: EventHash,
    /// To be given back when the attempt ends.
    pub permit: Option<Permit>,
}

/// How an attempt ended.
pub struct Ending {
    pub answer: Answer,
    pub details: Details,
    /// Whether the destination's object takes a failure upon itself.
    pub is_excused: bool,
}

impl From<Outcome> for Ending {
    fn from(outcome: Outcome) -> Self {
        Self { answer: outcome.into(), details: Details::default(), is_excused: false }
    }
}

/// What has become of a delivery.
#[derive(Debug)]
pub struct Settled {
    pub hash: EventHash,
    pub destination: String,
    /// The attempt's number and outcome. `None` if time ran out while the breaker held it back.
    pub attempt: Option<(u32, Outcome)>,
    /// `None` if the outcome no longer matters, because the event was replayed or erased meanwhile.
    pub verdict: Option<Verdict>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Timing {
    WhenDue,
    /// A probe does not wait for the retry schedule.
    Early,
}

impl Attempt {
    pub(super) fn new(event: &Event, delivery: &Delivery) -> Self {
        Self {
            event: event.clone(),
            destination: delivery.destination.clone(),
            number: delivery.attempts,
            id: delivery.new_id.unwrap_or(event.hash),
            permit: None,
        }
    }
}

impl Shard {
    /// Records attempts at these events' deliveries, except those that turn out not to be due.
    pub(super) fn claim_all(
        &mut self,
        cx: Context,
        destination: &Destination,
        queue: &str,
        seqs: &[i64],
        timing: Timing,
    ) -> Result<Vec<Attempt>> {
        let source = cx.config.source(&self.source);
        let (attempts, interrupted) = self.write(cx, |txn, _| {
            let clock = txn.clock(queue);
            let (mut attempts, mut interrupted) = (Vec::new(), Vec::new());
            for seq in seqs {
                let mut event = txn.event(*seq)?;
                txn.update(&mut event, |event| {
                    // It is not in flight in this instance, so the one that started it has gone.
                    if event.delivery(queue).is_some_and(|its| its.started_at.is_some()) {
                        let ending = Outcome::Interrupted.into();
                        interrupted.extend(settle(cx, clock, destination, event, queue, ending));
                    }
                    attempts.extend(claim(cx, source, destination, event, queue, timing));
                })?;
            }
            Ok((attempts, interrupted))
        })?;
        self.work.settled.extend(interrupted);
        Ok(attempts)
    }
}

/// Marks a delivery as in flight, if it is due and may be signed. Store that before sending it.
pub fn claim(
    cx: Context,
    source: Option<&Source>,
    destination: &Destination,
    event: &mut Event,
    queue: &str,
    timing: Timing,
) -> Option<Attempt> {
    let (keyring, provenance) = (source.map(|source| &source.keyring), &event.record.provenance);
    // A tenant's secrets are looked up for each attempt.
    let can_sign = provenance.tenant.is_some()
        || signing::signing_secrets(keyring, destination, provenance).is_ok();
    let is_due = |delivery: &&mut Delivery| match timing {
        Timing::WhenDue => delivery.is_pending() && delivery.due <= cx.now,
        Timing::Early => delivery.may_go_early(cx.now),
    };
    let delivery = event.delivery_mut(queue).filter(is_due)?;
    if !can_sign {
        delivery.due = AWAITING_SECRET;
        return None;
    }
    delivery.start_attempt(cx.now);
    event.delivery(queue).map(|delivery| Attempt::new(event, delivery))
}

/// Records how the attempt in flight ended, and what follows. `clock` is the destination's.
pub fn settle(
    cx: Context,
    clock: Time,
    destination: &Destination,
    event: &mut Event,
    queue: &str,
    Ending { answer, details, is_excused }: Ending,
) -> Option<Settled> {
    let hash = event.hash;
    let delivery = event.delivery_mut(queue)?;
    let previous = delivery.history.last().map(|past| past.outcome);
    delivery.end_attempt(answer.outcome, details, cx.now);
    delivery.not_before = answer.retry_after.map(|wait| cx.now + wait);
    let is_step = !is_excused && !answer.outcome.is_delivered();
    delivery.failures = delivery.failures.saturating_add(is_step.into());
    let failures = is_step.then_some(delivery.failures);
    let spent = Spent { failures, elapsed: clock - delivery.queued_at, previous };
    let verdict = retry::judge(&destination.retry, answer, spent, cx.random);
    match verdict {
        Verdict::Delivered => delivery.state = State::Delivered,
        Verdict::Dead => delivery.state = State::Dead,
        Verdict::RetryIn(wait) => delivery.due = cx.now + wait,
    }
    let attempt = Some((delivery.attempts, answer.outcome));
    event.keep_responses(MOST_RESPONSE_BYTES);
    Some(Settled { hash, destination: queue.to_owned(), attempt, verdict: Some(verdict) })
}
