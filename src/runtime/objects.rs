//! The calling side of the protocol between objects.

use futures_util::{StreamExt, stream};
use hookward_config::{Destination, Millis, SECOND, Source};
use serde::de::DeserializeOwned;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use worker::web_sys::Response;

use super::host::{self, Upload};
use super::log::{self, Line};
use super::settings::Settings;
use crate::Time;
use crate::fault::{Fault, Result};
use crate::inbox::{Acceptance, Arrival, Permit};
use crate::protocol::{self, Address, Call, GateCall, HubCall, Placement, ShardCall, ShardId};

/// Calls made at once, within Cloudflare's six connections.
pub const AT_ONCE: usize = 6;

/// A lease outlasts its request's timeout by this, which covers the calls on either side.
const LEASE_MARGIN: Millis = 3 * SECOND;

/// What follows a call's header.
#[derive(Clone, Copy)]
pub enum Payload<'a> {
    Bytes(&'a [u8]),
    Upload(&'a Upload),
}

impl Settings {
    /// The object's own response, unless it reports a fault.
    pub async fn call_raw(&self, call: &Call, payload: Payload<'_>) -> Result<Response> {
        let name = call.address().to_string();
        let sent = {
            let mut head = protocol::header(call)?;
            let upload = match payload {
                Payload::Bytes(bytes) => {
                    head.extend_from_slice(bytes);
                    None
                }
                Payload::Upload(upload) => Some(upload.clone()),
            };
            host::call_object(&self.env, &name, &head, upload)
        };
        let response: Response = JsFuture::from(sent).await.map_err(unreachable)?.unchecked_into();
        if response.status() >= 500 {
            return Err(read_json(&response).await?);
        }
        Ok(response)
    }

    pub async fn call<T: DeserializeOwned>(&self, call: &Call, payload: Payload<'_>) -> Result<T> {
        read_json(&self.call_raw(call, payload).await?).await
    }

    pub async fn ask<T: DeserializeOwned>(&self, call: Call) -> Result<T> {
        self.call(&call, Payload::Bytes(&[])).await
    }

    pub async fn ask_hub<T: DeserializeOwned>(&self, call: HubCall) -> Result<T> {
        self.ask(Call::Hub(call)).await
    }

    /// Makes many calls, a few at a time. The answers come in the calls' order.
    pub async fn ask_each<T: DeserializeOwned>(
        &self,
        calls: impl IntoIterator<Item = Call>,
    ) -> Vec<(Address, Result<T>)> {
        let ask = async |call: Call| (call.address(), self.ask(call).await);
        stream::iter(calls.into_iter().map(ask)).buffered(AT_ONCE).collect().await
    }

    /// Waits up to `wait` for leave to make one request to a destination with a `max_in_flight`.
    pub async fn enter_gate(
        &self,
        destination: &Destination,
        wait: Millis,
    ) -> Result<Option<Permit>> {
        let ticket = host::random_id();
        let enter = GateCall::Enter {
            ticket: ticket.clone(),
            limit: destination.max_in_flight.unwrap_or(u16::MAX),
            lease: destination.timeout + LEASE_MARGIN,
            wait,
        };
        let expires_at: Option<Time> =
            self.ask(Call::Gate(destination.name.clone(), enter)).await?;
        let destination = destination.name.clone();
        Ok(expires_at.map(|expires_at| Permit { destination, ticket, expires_at }))
    }

    /// If this fails the lease runs out by itself.
    pub async fn leave_gate(&self, Permit { destination, ticket, .. }: Permit) {
        if let Err(fault) =
            self.ask::<()>(Call::Gate(destination, GateCall::Leave { ticket })).await
        {
            log::fault(None, &fault);
        }
    }

    /// Commits an event in the shard that its key belongs to.
    ///
    /// The configured shard count is tried first, and a shard corrects it if another was recorded.
    /// That keeps a look-up off the path of a new isolate's first event.
    pub async fn store(
        &self,
        source: &Source,
        arrival: &Arrival,
        body: Payload<'_>,
    ) -> Result<Acceptance> {
        let recorded = self.recorded_shards.borrow().get(&source.name).copied();
        let mut shards = recorded.unwrap_or(source.shards);
        for _ in 0..2 {
            let shard =
                ShardId { source: source.name.clone(), index: arrival.hash().shard(shards) };
            let accept = ShardCall::Accept { arrival: Box::new(arrival.clone()), shards };
            match self.call(&Call::Shard(shard, accept), body).await? {
                Placement::Stored(acceptance) => return Ok(acceptance),
                Placement::Reshard(recorded) => shards = recorded,
            }
            self.recorded_shards.borrow_mut().insert(source.name.clone(), shards);
            Line::misconfigured(Some(&source.name), &source.shards_ignored(shards)).write();
        }
        Err(Fault::Internal("two shards disagree on their source's shard count".into()))
    }
}

async fn read_json<T: DeserializeOwned>(response: &Response) -> Result<T> {
    let text = JsFuture::from(response.text().map_err(unreachable)?).await.map_err(unreachable)?;
    Ok(serde_json::from_str(&text.as_string().unwrap_or_default())?)
}

fn unreachable(thrown: JsValue) -> Fault {
    Fault::Unreachable(host::message(&thrown))
}
