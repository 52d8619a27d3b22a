//! How a shard's connections are shared among its queues.
//!
//! The queues that have something to send divide them evenly. What an idle queue does not use is
//! lent, except for one connection, so that its next event need not wait for a slow neighbour.

use hookward_config::{Destination, MINUTE, Millis};

use super::Shard;
use super::in_flight::InFlight;
use crate::delivery::signing;
use crate::model::{Flow, Ledger};
use crate::runtime::Context;

/// Cloudflare lets six requests await headers at once; a seventh would queue on its own timeout.
pub const CONNECTIONS: usize = 6;

/// For this long after a failure, a queue's backlog may be made of events that will fail too.
const TROUBLED_FOR: Millis = MINUTE;

/// How many more attempts a queue may start.
#[derive(Clone, Copy, Default)]
pub struct Room {
    pub for_backlog: usize,
    /// One more in a queue that is in trouble, so that a good event never waits behind bad ones.
    pub for_newcomer: usize,
}

impl Shard {
    /// The queue's destination, if a request to it can be signed.
    pub(super) fn usable<'a>(&self, cx: Context<'a>, queue: &str) -> Option<&'a Destination> {
        let source = cx.config.source(&self.source);
        let destination = cx.config.destination(queue);
        destination.filter(|destination| signing::has_secrets(source, destination))
    }

    pub(super) fn is_running(&self, cx: Context, ledger: &Ledger, queue: &str) -> bool {
        let is_reachable =
            |its: &Destination| !its.is_connected() || ledger.flow(queue) != Flow::Disconnected;
        self.usable(cx, queue).is_some_and(is_reachable)
            && ledger.pauses.of(cx.config, queue).since.is_none()
    }

    pub(super) fn room(
        &self,
        cx: Context,
        ledger: &Ledger,
        flights: &InFlight,
        name: &str,
    ) -> Room {
        if !self.is_running(cx, ledger, name) {
            return Room::default();
        }
        let (own, queue) = (flights.count(name), ledger.queue(name));
        let routed = cx.config.source(&self.source).map_or(&[][..], |source| &source.destinations);
        let unrouted = ledger
            .queues
            .keys()
            .filter(|other| !routed.contains(other) && ledger.has_scheduled(other));
        let others = (routed.iter().chain(unrouted)).filter(|other| {
            *other != name && ledger.flow(other) != Flow::Down && self.is_running(cx, ledger, other)
        });

        // A quick queue gives a connection back in time even for one that has never had an event.
        let is_quick = self.gates.get(name).is_some_and(|gate| gate.is_quick);
        let (mut busy, mut spare) = (0, 0);
        for other in others {
            if flights.count(other) > 0 {
                busy += 1;
            } else if !is_quick || ledger.queues.contains_key(other) {
                spare = 1;
            }
        }
        // News for those who watch takes one connection.
        let free =
            (CONNECTIONS - usize::from(ledger.is_watched)).saturating_sub(flights.iter().count());
        let first = usize::from(own == 0).min(free);
        let share = (CONNECTIONS / (1 + busy)).max(1);
        let total = own + share.saturating_sub(own).min(free.saturating_sub(spare)).max(first);

        let is_troubled = queue.last_failure.is_some_and(|(at, _)| cx.now < at + TROUBLED_FOR);
        let backlog = total.saturating_sub(is_troubled.into()).max(own + first);
        let window = queue.window.unwrap_or(CONNECTIONS);
        let left = |limit: usize| limit.saturating_sub(own).min(flights.allowance());
        Room { for_backlog: left(backlog.min(window)), for_newcomer: left(total.min(window + 1)) }
    }
}
