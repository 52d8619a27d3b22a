//! The calling side of the protocol between objects.

use futures_util::{StreamExt, stream};
use hookward_config::Source;
use serde::de::DeserializeOwned;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use worker::web_sys::Response;

use super::host::{self, Upload};
use super::log::Line;
use super::settings::Settings;
use crate::fault::{Fault, Result};
use crate::inbox::{Acceptance, Arrival};
use crate::protocol::{self, Call, HubCall, Placement, ShardCall, ShardId};

/// Calls made at once, within Cloudflare's six connections.
const AT_ONCE: usize = 6;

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

    /// Makes one call to many shards. The answers come in the shards' order.
    pub async fn ask_each<T: DeserializeOwned>(
        &self,
        shards: &[ShardId],
        call: &ShardCall,
    ) -> Vec<Result<T>> {
        let calls = shards.iter().map(|shard| self.ask(Call::Shard(shard.clone(), call.clone())));
        stream::iter(calls).buffered(AT_ONCE).collect().await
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
