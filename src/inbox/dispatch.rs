//! Choosing which deliveries to attempt now, and when to wake for the rest.

use hookward_config::{Destination, Millis, SECOND};

use super::event::{Delivery, Event, State};
use super::flights::CONNECTIONS;
use super::ledger::Ledger;
use super::rows::{self, Txn};
use super::{Context, Inbox};
use crate::Time;
use crate::delivery::{Outcome, retry};
use crate::fault::{Fault, Result};
use crate::store::params;

/// While attempts are in flight the alarm stays this near, so that if the object is reset they
/// are made again soon.
pub const WATCHDOG: Millis = 5 * SECOND;

/// How often to look again at deliveries whose destination cannot be used.
const RECHECK: Millis = 60 * SECOND;

/// A recorded attempt that the caller is to send, and then pass to [`Inbox::complete`].
#[derive(Clone, Debug)]
pub struct Attempt {
    pub event: Event,
    pub destination: String,
    pub number: u32,
}

impl Attempt {
    pub(super) fn new(event: &Event, delivery: &Delivery) -> Self {
        let destination = delivery.destination.clone();
        Self { event: event.clone(), destination, number: delivery.attempts }
    }
}

#[derive(Debug, Default)]
pub struct Work {
    pub attempts: Vec<Attempt>,
    /// The time to set the alarm to, if it has to change.
    pub alarm: Option<Time>,
    /// Why some deliveries could not be looked at. The alarm will try them again.
    pub fault: Option<Fault>,
}

impl Inbox {
    /// Starts what is due. It cannot fail, so that the alarm is set whatever else goes wrong.
    pub fn poll(&mut self, cx: Context) -> Work {
        let (next_due, fault) = match self.dispatch(cx) {
            Ok(next_due) => (next_due, None),
            Err(fault) => (None, Some(fault)),
        };
        let watchdog = (fault.is_some() || !self.flights.is_empty()).then_some(cx.now + WATCHDOG);
        let deadline = [next_due, watchdog, self.purge_at].into_iter().flatten().min();
        Work {
            attempts: std::mem::take(&mut self.started),
            alarm: deadline.and_then(|deadline| self.alarm.ring_by(deadline, cx.now)),
            fault,
        }
    }

    pub(super) fn launch(&mut self, attempts: Vec<Attempt>) {
        for attempt in attempts {
            self.flights.start(&attempt.destination, attempt.event.seq);
            self.started.push(attempt);
        }
    }

    /// How many attempts a destination may have in flight. The connections are divided rather
    /// than lent, so that a slow destination cannot hold another's.
    pub(super) fn share(&self, cx: Context, ledger: &Ledger, name: &str) -> usize {
        if usable(cx, name).is_none() {
            return 0;
        }
        let routed = cx.config.source(&self.source).map_or(&[][..], |source| &source.destinations);
        let others = ledger.lanes.iter().filter(|(name, lane)| {
            lane.deliveries.pending > 0 && !routed.contains(name) && usable(cx, name).is_some()
        });
        (CONNECTIONS / (routed.len() + others.count()).max(1)).max(1)
    }

    /// Gives the time at which something more will be due.
    fn dispatch(&mut self, cx: Context) -> Result<Option<Time>> {
        let lanes = self.ledger()?.lanes.iter();
        let mut lanes: Vec<_> =
            lanes.map(|(name, lane)| (name.clone(), lane.deliveries.pending)).collect();
        lanes.retain(|(name, pending)| *pending > self.flights.count(name) as u64);
        lanes.sort_by_key(|(name, _)| self.flights.turn(name));

        let mut wakes = Vec::new();
        for (name, _) in lanes {
            wakes.extend(match usable(cx, &name) {
                Some(destination) => self.dispatch_lane(cx, &name, destination)?,
                None => Some(cx.now + RECHECK),
            });
        }
        Ok(wakes.into_iter().min())
    }

    fn dispatch_lane(
        &mut self,
        cx: Context,
        lane: &str,
        destination: &Destination,
    ) -> Result<Option<Time>> {
        let ledger = self.take_ledger()?;
        let room = self.flights.room(lane, self.share(cx, &ledger, lane));
        self.ledger = Some(ledger);
        if room == 0 {
            // The end of an attempt makes room, but only a new event renews the allowance.
            return Ok(self.flights.is_spent().then_some(cx.now));
        }

        let queue = self.queue(lane, room + 1)?;
        let due: Vec<_> = queue.iter().take(room).take_while(|(due, _)| *due <= cx.now).collect();
        let next_due = queue.get(due.len()).map(|(due, _)| *due);
        if due.is_empty() {
            return Ok(next_due);
        }
        let attempts = self.write(cx, |txn, _| {
            let claims = due.iter().map(|(_, seq)| claim(cx, txn, lane, destination, *seq));
            claims.filter_map(Result::transpose).collect::<Result<Vec<_>>>()
        })?;
        let is_any_put_off = attempts.len() < due.len();
        let is_full = attempts.len() == room;
        self.launch(attempts);
        Ok(if is_any_put_off { Some(cx.now) } else { next_due.filter(|_| !is_full) })
    }

    /// The first of a lane's deliveries that are not in flight, as due time and event.
    fn queue(&self, lane: &str, most: usize) -> Result<Vec<(Time, i64)>> {
        let limit = u32::try_from(most + self.flights.count(lane)).unwrap_or(u32::MAX);
        let mut queue: Vec<(Time, i64)> = self.db.all(
            "SELECT due, seq FROM outbox WHERE destination = ? ORDER BY due, seq LIMIT ?",
            params![lane, limit],
        )?;
        queue.retain(|(_, seq)| !self.flights.contains(lane, *seq));
        Ok(queue)
    }
}

fn usable<'a>(cx: Context<'a>, name: &str) -> Option<&'a Destination> {
    cx.config.destination(name).filter(|destination| destination.credentials.is_some())
}

/// Records an attempt before it is sent. `None` if the delivery has been put off instead.
fn claim(
    cx: Context,
    txn: &mut Txn,
    lane: &str,
    destination: &Destination,
    seq: i64,
) -> Result<Option<Attempt>> {
    let mut event = rows::by_seq(txn.db, seq)?
        .ok_or_else(|| Fault::Storage("an outbox row has no event".into()))?;
    let claimed = txn.update(&mut event, |event| {
        let delivery =
            event.delivery_mut(lane).filter(|delivery| delivery.state == State::Pending)?;
        if delivery.started_at.is_some() {
            let previous = delivery.history.last().map(|attempt| attempt.outcome);
            delivery.end_attempt(Outcome::Interrupted, cx.now);
            // Twice running, it may be this very delivery that brings the object down.
            if previous == Some(Outcome::Interrupted) {
                delivery.due =
                    cx.now + retry::wait(&destination.retry, delivery.failures, cx.random);
                return None;
            }
        }
        delivery.start_attempt(cx.now);
        Some(delivery.clone())
    })?;
    Ok(claimed.map(|delivery| Attempt::new(&event, &delivery)))
}
