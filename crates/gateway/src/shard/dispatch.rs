//! Choosing which deliveries to attempt now, and when to wake for the rest.

use hookward_config::{Destination, Millis, SECOND};

use super::attempt::{Attempt, Settled, Timing};
use super::in_flight::ASKING;
use super::share::Room;
use super::{Shard, rows};
use crate::calls::destination::Newcomer;
use crate::calls::live::Publish;
use crate::delivery::permit::Permit;
use crate::model::{AWAITING_SECRET, Event, Fault, Flow, Indexed, Job, Result, Time};
use crate::runtime::Context;
use crate::store::params;

/// While attempts are in flight the alarm stays this near, so that if the object is reset they
/// are made again soon.
pub const WATCHDOG: Millis = 5 * SECOND;

/// How often to look again at deliveries whose destination cannot be used.
const RECHECK: Millis = 60 * SECOND;

/// After this, a delivery that could not start at once is part of the backlog.
const NEWCOMER_FOR: Millis = 5 * SECOND;

const PROBE_CANDIDATES: usize = 8;

#[derive(Debug, Default)]
pub struct Work {
    pub attempts: Vec<Attempt>,
    /// Queues for which to ask for a permit, and pass the answer to [`Shard::decided`].
    pub permits_wanted: Vec<(String, Option<Newcomer>)>,
    /// Permits to give back, after which their queues are passed to [`Shard::released`].
    pub permits_unused: Vec<(String, Permit)>,
    /// What has become of deliveries, for the log.
    pub settled: Vec<Settled>,
    /// News for those who watch, after which [`Shard::published`] is to be called.
    pub publication: Option<Publish>,
    /// An erasure to hand to the hub, and then to [`Shard::order_taken`].
    pub order: Option<Job>,
    /// The time to set the alarm to, if it has to change.
    pub alarm: Option<Time>,
    /// Why some deliveries could not be looked at. The alarm will try them again.
    pub fault: Option<Fault>,
}

/// The delivery that a permit would be used for.
enum Next {
    Now(i64, Timing),
    /// There is none before this time.
    Later(Option<Time>),
}

impl Shard {
    /// Starts what is due. It cannot fail, so that the alarm is set whatever else goes wrong.
    pub fn poll(&mut self, cx: Context) -> Work {
        let (next_due, fault) = match self.dispatch(cx) {
            Ok(next_due) => (next_due, None),
            Err(fault) => (None, Some(fault)),
        };
        self.close_gates();
        let is_looked_after = |queue: &str| {
            self.ledger.as_ref().is_some_and(|ledger| ledger.flow(queue) == Flow::Down)
                && self.gates.get(queue).is_some_and(|gate| gate.is_looked_after)
        };
        let is_at_risk =
            fault.is_some() || self.in_flight.iter().any(|(queue, _)| !is_looked_after(queue));
        let watchdog = is_at_risk.then_some(cx.now + WATCHDOG);
        let deadline = [next_due, watchdog, self.purge_at].into_iter().flatten().min();
        Work {
            alarm: deadline.and_then(|deadline| self.alarm.wake_by(deadline, cx.now)),
            publication: self.next_publication(),
            fault,
            ..std::mem::take(&mut self.work)
        }
    }

    pub(super) fn launch(&mut self, attempts: Vec<Attempt>) {
        for attempt in attempts {
            self.in_flight.start(&attempt.destination, attempt.event.seq);
            self.work.attempts.push(attempt);
        }
    }

    /// Gives the time at which something more will be due.
    fn dispatch(&mut self, cx: Context) -> Result<Option<Time>> {
        self.track_held_up(cx)?;
        let mut wakes = vec![self.dispatch_order(cx.now)?, self.review_held(cx)?];
        let ledger = self.ledger()?;
        wakes.push((ledger.indexed != Indexed::All).then_some(cx.now));
        let queues = ledger
            .queues
            .iter()
            .filter(|(name, it)| ledger.has_scheduled(name) || it.window.is_some());
        let mut queues: Vec<_> = queues.map(|(name, _)| name.clone()).collect();
        // A permit's holder goes first, or another could take the connection that it asked with.
        let has_permit =
            |name: &str| self.gates.get(name).is_some_and(|gate| gate.permit.is_some());
        queues.sort_by_key(|name| (!has_permit(name), self.in_flight.turn(name)));

        for queue in queues {
            let Some(destination) = self.usable(cx, &queue) else {
                // A deploy that repairs the destination wakes no object.
                wakes.extend(
                    (self.ledger()?.queue(&queue).scheduled() > 0)
                        .then_some(Some(cx.now + RECHECK)),
                );
                continue;
            };
            wakes.push(self.sweep(cx, &queue, destination)?);
            self.end_recovery(cx, &queue)?;
            wakes.push(match self.ledger()?.needs_permit(destination, &queue) {
                true => self.fill_by_permit(cx, &queue, destination)?,
                false => self.fill(cx, &queue, destination)?,
            });
        }
        Ok(wakes.into_iter().flatten().min())
    }

    /// A recovery is over once the backlog has gone.
    fn end_recovery(&mut self, cx: Context, name: &str) -> Result<()> {
        let queue = self.ledger()?.queue(name);
        if queue.window.is_none() || queue.sweep.is_some() || self.in_flight.count(name) > 0 {
            return Ok(());
        }
        if self.waiting(name, 1)?.first().is_some_and(|(due, _)| *due <= cx.now) {
            return Ok(());
        }
        self.write(cx, |txn, _| {
            txn.queue_mut(name).window = None;
            Ok(())
        })
    }

    /// Starts as many of a queue's deliveries as there is room for, and gives the time to come back.
    fn fill(
        &mut self,
        cx: Context,
        queue: &str,
        destination: &Destination,
    ) -> Result<Option<Time>> {
        // No lease was taken for a permit that has turned out not to be needed.
        self.gate(queue).permit = None;
        let mut room = self.room_now(cx, queue)?;
        if room.for_newcomer > room.for_backlog
            && let Some((Newcomer { seq, .. }, came_at)) = self.gate(queue).newcomer.take()
            && cx.now < came_at + NEWCOMER_FOR
            && self.is_waiting(cx, queue, seq)?
        {
            let attempts = self.claim_all(cx, destination, queue, &[seq], Timing::WhenDue)?;
            self.launch(attempts);
            room = self.room_now(cx, queue)?;
        }
        let room = room.for_backlog;
        if room == 0 {
            return Ok(self.without_room(cx));
        }
        let waiting = self.waiting(queue, room + 1)?;
        let due = waiting.iter().take(room).filter(|(due, _)| *due <= cx.now);
        let due: Vec<_> = due.map(|(_, seq)| *seq).collect();
        if due.is_empty() {
            return Ok(waiting.first().map(|(due, _)| *due));
        }
        let attempts = self.claim_all(cx, destination, queue, &due, Timing::WhenDue)?;
        let started = attempts.len();
        self.launch(attempts);
        Ok(match waiting.get(due.len()) {
            _ if started < due.len() => Some(cx.now),
            // The end of an attempt will bring us back.
            _ if started == room => None,
            next => next.map(|(due, _)| *due),
        })
    }

    /// The same for a queue whose every attempt needs a permit.
    fn fill_by_permit(
        &mut self,
        cx: Context,
        queue: &str,
        destination: &Destination,
    ) -> Result<Option<Time>> {
        let ledger = self.take_ledger()?;
        let is_running = self.is_running(cx, &ledger, queue);
        self.ledger = Some(ledger);
        if self.gate(queue).permit.is_some() {
            if is_running && let Next::Now(seq, timing) = self.next(cx, queue)? {
                let mut attempts = self.claim_all(cx, destination, queue, &[seq], timing)?;
                let Some(attempt) = attempts.first_mut() else { return Ok(Some(cx.now)) };
                let gate = self.gate(queue);
                (attempt.permit, gate.probe) = (gate.permit.take(), None);
                self.launch(attempts);
            } else {
                return Ok(None);
            }
        }
        if self.in_flight.contains(queue, ASKING) || !self.gate(queue).has_reason_to_ask() {
            return Ok(None);
        }
        if self.room_now(cx, queue)?.for_backlog == 0 {
            return Ok(self.without_room(cx));
        }
        let ask_at = self.gate(queue).ask_at;
        Ok(match self.next(cx, queue)? {
            Next::Later(due) => due,
            Next::Now(..) if ask_at > cx.now => Some(ask_at),
            Next::Now(..) => {
                self.ask_for_permit(queue);
                None
            }
        })
    }

    fn next(&mut self, cx: Context, queue: &str) -> Result<Next> {
        let is_down = self.ledger()?.flow(queue) == Flow::Down;
        let waiting = self.waiting(queue, if is_down { PROBE_CANDIDATES } else { 1 })?;
        let first = waiting.first().copied();
        if is_down {
            let invited = self.gate(queue).probe;
            for seq in invited.into_iter().chain(waiting.iter().map(|(_, seq)| *seq)) {
                if self.is_waiting(cx, queue, seq)? {
                    return Ok(Next::Now(seq, Timing::Early));
                }
            }
        }
        Ok(match first {
            Some((due, seq)) if due <= cx.now => Next::Now(seq, Timing::WhenDue),
            _ => Next::Later(first.map(|(due, _)| due)),
        })
    }

    fn is_waiting(&self, cx: Context, queue: &str, seq: i64) -> Result<bool> {
        let may_go = |event: Event| event.delivery(queue).is_some_and(|it| it.may_go_early(cx.now));
        Ok(!self.in_flight.contains(queue, seq) && rows::by_seq(&self.db, seq)?.is_some_and(may_go))
    }

    fn room_now(&mut self, cx: Context, queue: &str) -> Result<Room> {
        let ledger = self.take_ledger()?;
        let room = self.room(cx, &ledger, &self.in_flight, queue);
        self.ledger = Some(ledger);
        Ok(room)
    }

    /// The end of an attempt makes room, and a pause ends with a call. But only a new event renews
    /// the allowance of requests.
    fn without_room(&self, cx: Context) -> Option<Time> {
        (self.in_flight.allowance() == 0).then_some(cx.now)
    }

    /// The first of a queue's deliveries that are not in flight, as due time and event.
    pub(super) fn waiting(&mut self, queue: &str, most: usize) -> Result<Vec<(Time, i64)>> {
        let ledger = self.ledger()?;
        let mut waiting: Vec<_> = ledger.fresh_in(queue).map(|(seq, its)| (its.due, seq)).collect();
        if ledger.queue(queue).scheduled() > 0 {
            let limit = u32::try_from(most + self.in_flight.count(queue)).unwrap_or(u32::MAX);
            waiting.extend(self.db.all::<(Time, i64)>(
                "SELECT due, seq FROM outbox WHERE destination = ? AND due < ? \
                 ORDER BY due, seq LIMIT ?",
                params![queue, AWAITING_SECRET, limit],
            )?);
        }
        waiting.retain(|(_, seq)| !self.in_flight.contains(queue, *seq));
        waiting.sort_unstable();
        waiting.truncate(most);
        Ok(waiting)
    }
}
