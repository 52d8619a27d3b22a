//! What a shard does in the background. Each task reports back to the shard when it ends.

use std::rc::Rc;

use hookward_config::{Millis, SECOND};
use serde_json::json;

use super::attempt::{Attempt, Ending, Settled};
use super::object::ShardObject;
use super::rows;
use crate::calls;
use crate::calls::destination::{Assessment, Newcomer, Report, Request, Terms};
use crate::calls::hub::Hub;
use crate::calls::live::{Live, Publish};
use crate::delivery::permit::Permit;
use crate::delivery::retry::Verdict;
use crate::delivery::signing::Outgoing;
use crate::delivery::transport::{Carriage, Sent};
use crate::delivery::{tenant, transport};
use crate::model::{Answer, Condition, Details, Endpoint, Fault, Flow, Job, Outcome, Result};
use crate::platform::{Exchange, Reservation};
use crate::runtime::{Isolate, Line};

/// How long an attempt waits for a connection that has room, without a permit and with one.
const PATIENCE: Millis = 20 * SECOND;
const PATIENCE_UNDER_PERMIT: Millis = 2 * SECOND;

pub async fn deliver(object: Rc<ShardObject>, attempt: Attempt) {
    let isolate = &object.isolate;
    let room = isolate.platform.reserve_memory(attempt.event.record.size, &attempt.destination);
    let mut ending = match object.logging(send(&object, &attempt, room.await).await) {
        Some(Sent::Made(exchange, details)) => {
            Ending { answer: exchange.answer(isolate.now()), details, is_excused: false }
        }
        Some(Sent::NotMade(condition)) => return withdraw(&object, attempt, condition).await,
        None => Outcome::InternalError.into(),
    };
    // While the attempt still holds its place among the shard's connections.
    let assessment = object.logging(report(&object, &attempt, ending.answer).await).flatten();
    ending.is_excused = assessment.is_some_and(|assessment| assessment.is_excused);
    let condition = assessment.map(|assessment| assessment.condition);
    object.logging(object.apply(|shard, cx| shard.complete(cx, &attempt, ending, condition)));
}

async fn withdraw(object: &Rc<ShardObject>, mut attempt: Attempt, condition: Condition) {
    if let Some(permit) = attempt.permit.take() {
        permit.release(&object.isolate).await;
    }
    // Every connection is busy, and the shard will try again as soon as it hears.
    if condition.flow != Flow::Disconnected {
        object.isolate.platform.sleep(SECOND).await;
    }
    object.logging(object.apply(|shard, cx| shard.withdraw(cx, &attempt, condition)));
}

pub async fn publish(object: Rc<ShardObject>, publish: Publish) {
    let new_events =
        publish.missed + publish.items.iter().filter(|item| item.is_new).count() as u64;
    let is_watched = object.logging(object.isolate.ask(publish.to(Live)).await);
    object.logging(object.apply(|shard, cx| shard.published(cx, new_events, is_watched)));
}

/// If this fails, the attempt's lease runs out by itself.
async fn report(
    object: &ShardObject,
    attempt: &Attempt,
    answer: Answer,
) -> Result<Option<Assessment>> {
    let isolate = &object.isolate;
    let news = object.shard.borrow_mut().news(isolate.context(), attempt, answer)?;
    let Some((news, destination)) = news.zip(isolate.config.destination(&attempt.destination))
    else {
        return Ok(None);
    };
    let terms = Terms::of(destination);
    let permit = attempt.permit.as_ref().filter(|_| terms.limit.is_some());
    let ticket = permit.map(|permit| permit.ticket.clone());
    let report = Report { shard: object.id.clone(), ticket, terms, news };
    isolate.ask(report.to(destination.name.clone())).await.map(Some)
}

pub async fn fetch_permit(object: Rc<ShardObject>, queue: String, newcomer: Option<Newcomer>) {
    let isolate = &object.isolate;
    let mut answer = None;
    if let Some(destination) = isolate.config.destination(&queue) {
        let (ticket, terms) = (isolate.platform.random_id(), Terms::of(destination));
        let request = Request { shard: object.id.clone(), ticket: ticket.clone(), terms, newcomer };
        let destination = destination.name.clone();
        let decision = object.logging(isolate.ask(request.to(destination.clone())).await);
        answer = decision.map(|decision| {
            let until = decision.permitted_until;
            (decision, until.map(|expires_at| Permit { destination, ticket, expires_at }))
        });
    }
    object.logging(object.apply(|shard, cx| shard.decided(cx, &queue, answer)));
}

pub async fn return_permit(object: Rc<ShardObject>, queue: String, permit: Permit) {
    permit.release(&object.isolate).await;
    object.apply(|shard, _| shard.released(&queue));
}

pub async fn hand_over(object: Rc<ShardObject>, job: Job) {
    let id = job.id.clone();
    let start = calls::hub::Start { job, matched: 0, previewed: Vec::new(), deferred: true };
    let started = object.isolate.ask(start.to(Hub)).await;
    let taken = started.and_then(|_| object.apply(|shard, cx| shard.order_taken(cx, &id)));
    object.logging(taken);
}

async fn send(object: &ShardObject, attempt: &Attempt, room: Reservation) -> Result<Sent> {
    let (isolate, source) = (&object.isolate, &object.id.source);
    let destination = isolate.config.destination(&attempt.destination).ok_or_else(|| {
        Fault::Internal(format!("destination `{}` is not configured", attempt.destination))
    })?;
    let event = &attempt.event;
    let tenant = match tenant::secrets(isolate, source, destination, event).await {
        Ok(tenant) => tenant,
        Err(cause) => {
            let details = Details { cause: Some(cause), ..Details::default() };
            return Ok(Sent::Made(Exchange::failed(Outcome::InternalError), details));
        }
    };
    let now = isolate.now();
    let permitted = attempt.permit.as_ref().map_or(Millis::MAX, |permit| permit.expires_at - now);
    let body = object.shard.borrow_mut().body_to_send(event)?;
    // The body may have been erased, or the permit have run out, during the wait for memory.
    let Some(body) = body.filter(|_| permitted > 0) else {
        return Ok(Sent::Made(Exchange::failed(Outcome::Interrupted), Details::default()));
    };

    let outgoing = Outgoing {
        source,
        delivery_id: &attempt.id.delivery_id(source),
        attempt: attempt.number,
        via: event.record.via,
        labels: &event.labels,
        provenance: &event.record.provenance,
        body: &body,
        keyring: (isolate.config.source(source))
            .map(|its| Endpoint::of_tenant(its, tenant.as_deref()).keyring),
    };
    let carriage = Carriage {
        timeout: destination.timeout.min(permitted),
        reply_limit: None,
        room: Some(room),
        shard: Some(&object.id),
        batches: (object.shard.borrow().in_flight.count(&attempt.destination) > 1)
            .then_some(&object.batches),
        patience: if attempt.permit.is_some() { PATIENCE_UNDER_PERMIT } else { PATIENCE },
        reread: &|range| rows::body_part(&object.storage.db, event.seq, range),
    };
    let sent = transport::send(isolate, destination, &outgoing, carriage)?;
    drop(body);
    Ok(sent.await)
}

pub fn log(isolate: &Isolate, source: &str, settled: &Settled) {
    let (decision, wait) = match settled.verdict {
        Some(Verdict::Delivered) => ("delivered", None),
        Some(Verdict::RetryIn(wait)) => ("retry", Some(wait)),
        Some(Verdict::Dead) => ("dead", None),
        None => ("superseded", None),
    };
    let (number, outcome) = settled.attempt.unzip();
    let details = json!({
        "destination": settled.destination,
        "attempt": number,
        "outcome": outcome.map_or("breaker_open", Outcome::code),
        "status": outcome.and_then(Outcome::status),
        "retryInMs": wait,
    });
    let id = settled.hash.delivery_id(source);
    Line { id: Some(&id), ..Line::new(decision, Some(source)) }.with(details).write(isolate);
}
