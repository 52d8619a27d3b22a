//! Recording how an attempt ended.

use super::event::State;
use super::{Attempt, Context, Inbox, rows};
use crate::delivery::Answer;
use crate::delivery::retry::{self, Progress, Verdict};
use crate::fault::Result;

impl Inbox {
    /// `None` if the outcome no longer matters, because the event was replayed or erased meanwhile.
    ///
    /// After an error the delivery counts as interrupted, and is made again.
    pub fn complete(
        &mut self,
        cx: Context,
        attempt: &Attempt,
        answer: Answer,
    ) -> Result<Option<Verdict>> {
        let lane = &attempt.destination;
        self.flights.end(lane, attempt.event.seq);
        let Some(destination) = cx.config.destination(lane) else { return Ok(None) };
        self.write(cx, |txn, _| {
            let Some(mut event) = rows::by_seq(txn.db, attempt.event.seq)? else { return Ok(None) };
            txn.update(&mut event, |event| {
                let delivery = event.delivery_mut(lane).filter(|delivery| {
                    delivery.started_at.is_some() && delivery.attempts == attempt.number
                })?;
                delivery.end_attempt(answer.outcome, cx.now);
                let progress =
                    Progress { failures: delivery.failures, elapsed: cx.now - delivery.queued_at };
                let verdict = retry::judge(&destination.retry, answer, progress, cx.random);
                match verdict {
                    Verdict::Delivered => delivery.state = State::Delivered,
                    Verdict::Dead => delivery.state = State::Dead,
                    Verdict::RetryIn(wait) => delivery.due = cx.now + wait,
                }
                Some(verdict)
            })
        })
    }
}
