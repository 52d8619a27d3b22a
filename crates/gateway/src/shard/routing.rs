//! Which queues a new event joins.

use hookward_config::{Destination, Source};

use super::txn::Txn;
use crate::calls::shard::Wanted;
use crate::model::{Candidate, Delivery, Event, Kind, State};

/// Gives a new event a delivery for each destination that wants it, by this shard's configuration
/// or by its caller's. One that the shard does not know yet waits until the deploy has reached it.
pub fn route(
    txn: &Txn,
    source: Option<&Source>,
    event: &mut Event,
    body: &[u8],
    wanted: &[Wanted],
) {
    let (mut queues, mut exclusions) = (Vec::new(), Vec::new());
    let candidate = Candidate::new(source, event, body);
    let names = source.iter().flat_map(|source| &source.destinations);
    for destination in names.filter_map(|name| txn.config.destination(name)) {
        match candidate.exclusion(destination) {
            Some(exclusion) => exclusions.push(exclusion),
            None => queues.push(queue_for(txn, destination)),
        }
    }
    for wanted in wanted {
        let known = wanted.names().find_map(|name| txn.config.destination(name));
        exclusions.retain(|its| known.is_none_or(|known| known.name != its.destination));
        let queue = known.map_or(wanted.name.as_str(), |known| queue_for(txn, known));
        if !queues.contains(&queue) {
            queues.push(queue);
        }
    }
    let deliveries = queues.into_iter().map(|queue| {
        let mut delivery = Delivery::new(queue, txn.now, txn.clock(queue));
        if event.record.kind == Kind::Unusable {
            delivery.close(State::Dead);
        }
        delivery
    });
    (event.record.deliveries, event.record.exclusions) = (deliveries.collect(), exclusions);
}

/// Where order matters, an event must not pass those that wait under a destination's former name.
fn queue_for<'a>(txn: &Txn, destination: &'a Destination) -> &'a str {
    let ledger = txn.ledger();
    let is_waiting = |name: &&str| {
        ledger.queue(name).deliveries.pending > 0 || ledger.fresh_in(name).next().is_some()
    };
    let former = destination.names().skip(1).find(is_waiting);
    former.filter(|_| ledger.sharding.ordered_by.is_some()).unwrap_or(&destination.name)
}
