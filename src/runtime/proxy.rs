//! `mode = "proxy"`: a verified request goes straight to the origin, whose reply goes back.

use hookward_config::{Destination, Source};

use super::host::{self, Upload};
use super::outbound::Outbound;
use super::reply::Reply;
use super::settings::Settings;
use crate::delivery::hop::{self, Parcel};
use crate::fault::{Fault, Result};
use crate::inbox::{Arrival, Via};

const LARGEST_REPLY: usize = 1 << 20;

/// Anything else, cookies above all, stays between the origin and the gateway.
const RETURNED_HEADERS: [&str; 4] = ["content-type", "retry-after", "cache-control", "location"];

/// The origin's reply, or the code that says why there is none.
type Proxied = Result<Reply, String>;

pub async fn forward(
    settings: &Settings,
    source: &Source,
    arrival: &Arrival,
    upload: &Upload,
) -> Result<Proxied> {
    let destination =
        source.destinations.first().and_then(|name| settings.config.destination(name));
    let destination = destination.ok_or(Fault::Internal("the source has no destination".into()))?;
    if destination.max_in_flight.is_none() {
        return send(settings, source, destination, arrival, upload).await;
    }
    let Some(permit) = settings.enter_gate(destination, destination.timeout).await? else {
        return Ok(Err("max_in_flight".into()));
    };
    let proxied = send(settings, source, destination, arrival, upload).await;
    settings.leave_gate(permit).await;
    proxied
}

async fn send(
    settings: &Settings,
    source: &Source,
    destination: &Destination,
    arrival: &Arrival,
    upload: &Upload,
) -> Result<Proxied> {
    let sent = {
        let body = upload.bytes();
        let parcel = Parcel {
            source: &source.name,
            delivery_id: &arrival.hash().delivery_id(&source.name),
            attempt: 1,
            via: Via::Webhook,
            labels: arrival.labels(),
            provenance: arrival.provenance(),
            body: &body,
        };
        let hop = hop::sign(&parcel, Some(source), destination, host::now())?;
        let request =
            Outbound { reply_limit: Some(LARGEST_REPLY), ..Outbound::hop(&hop, destination) };
        request.send(&settings.env, &body)
    };
    let exchange = sent.await;
    let outcome = exchange.answer().outcome;
    let Some(status) = outcome.status() else { return Ok(Err(outcome.code().into())) };
    let headers =
        RETURNED_HEADERS.iter().filter_map(|&name| Some((name.to_owned(), exchange.header(name)?)));
    Ok(exchange.take_body().map(|body| Reply { status, headers: headers.collect(), body }))
}
