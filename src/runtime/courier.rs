//! Carries one attempt to the origin and reports back to the inbox.

use std::rc::Rc;
use std::time::Duration;

use serde_json::json;
use worker::Delay;

use super::host::{self, Reservation};
use super::log::{self, Line};
use super::outbound::{Exchange, Outbound};
use super::shard::ShardRole;
use crate::delivery::hop::{self, Parcel};
use crate::delivery::retry::Verdict;
use crate::delivery::{Answer, Outcome};
use crate::fault::{Fault, Result};
use crate::inbox::Attempt;

/// Another object may be the one that frees memory, and objects cannot wake each other.
const MEMORY_RECHECK: Duration = Duration::from_millis(50);

pub async fn deliver(shard: Rc<ShardRole>, attempt: Attempt) {
    let source = Some(shard.id.source.as_str());
    let id = attempt.event.hash.delivery_id(&shard.id.source);

    let reservation = reserve(attempt.event.record.size).await;
    let answer: Answer = match send(&shard, &attempt, &id) {
        Ok(Some(exchange)) => exchange.await.answer(),
        Ok(None) => Outcome::Interrupted.into(),
        Err(fault) => {
            log::fault(source, &fault);
            Outcome::InternalError.into()
        }
    };
    drop(reservation);

    let (decision, wait) = match shard.tell(|inbox, cx| inbox.complete(cx, &attempt, answer)) {
        Ok(Some(Verdict::Delivered)) => ("delivered", None),
        Ok(Some(Verdict::RetryIn(wait))) => ("retry", Some(wait)),
        Ok(Some(Verdict::Dead)) => ("dead", None),
        Ok(None) => ("superseded", None),
        Err(fault) => return log::fault(source, &fault),
    };
    let mut details = json!({
        "destination": attempt.destination,
        "attempt": attempt.number,
        "outcome": answer.outcome.code(),
        "status": answer.outcome.status(),
        "retryInMs": wait,
    });
    if let Some(fields) = details.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    Line { id: Some(&id), details: Some(details), ..Line::new(decision, source) }.write();
}

async fn reserve(bytes: usize) -> Reservation {
    loop {
        match Reservation::take(bytes) {
            Some(reservation) => return reservation,
            None => Delay::from(MEMORY_RECHECK).await,
        }
    }
}

/// `None` if the body has been erased since the attempt was recorded.
fn send(
    shard: &ShardRole,
    attempt: &Attempt,
    delivery_id: &str,
) -> Result<Option<impl Future<Output = Exchange> + use<>>> {
    let settings = &shard.place.settings;
    let destination = settings.config.destination(&attempt.destination).ok_or_else(|| {
        Fault::Internal(format!("destination `{}` is not configured", attempt.destination))
    })?;
    let event = &attempt.event;
    let Some(body) = shard.inbox.borrow().body(event)? else { return Ok(None) };
    let parcel = Parcel {
        source: &shard.id.source,
        delivery_id,
        attempt: attempt.number,
        via: event.record.via,
        labels: &event.labels,
        provenance: &event.record.provenance,
        body: &body,
    };
    let hop = hop::sign(&parcel, destination, host::now())?;
    Ok(Some(Outbound::hop(&hop, destination).send(&settings.env, &body)))
}
