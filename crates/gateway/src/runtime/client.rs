//! Making calls to objects.

use futures_util::{StreamExt, stream};
use hookward_config::{Millis, SECOND};
use serde::de::DeserializeOwned;

use super::isolate::Isolate;
use crate::calls;
use crate::calls::{Call, Message};
use crate::model::{Address, Fault, Result};
use crate::platform::{CallError, HostResponse, Pending, Reply, Response, Upload};

/// Calls made at once, within Cloudflare's six connections.
pub const AT_ONCE: usize = 6;

/// An object that restarts or moves is away for a moment, so a failed call is repeated after these.
const REPEAT_WAITS: [Millis; 3] = [100, 400, 1000];

/// No repeat starts later than this, because many senders wait only a few seconds.
const REPEAT_FOR: Millis = 3 * SECOND;

/// What follows a call's header.
#[derive(Clone, Copy)]
pub enum Payload<'a> {
    Bytes(&'a [u8]),
    Upload(&'a dyn Upload),
}

impl Isolate {
    pub async fn ask<R: DeserializeOwned>(&self, call: Call<R>) -> Result<R> {
        self.ask_with(call, Payload::Bytes(&[])).await
    }

    pub async fn ask_with<R: DeserializeOwned>(
        &self,
        call: Call<R>,
        body: Payload<'_>,
    ) -> Result<R> {
        let response = self.exchange(&call.message, body).await?;
        let json = if response.status() == 204 { "null" } else { &response.text().await? };
        Ok(serde_json::from_str(json)?)
    }

    /// For a reply that is not JSON.
    pub async fn ask_raw(&self, call: Call<Reply>) -> Result<Box<dyn HostResponse>> {
        self.exchange(&call.message, Payload::Bytes(&[])).await
    }

    /// For a call that is answered with a WebSocket. Its client makes any second try.
    pub async fn open_socket(&self, call: Call<Response>) -> Result<Response> {
        let (name, head) = (call.message.address().to_string(), calls::header(&call.message)?);
        let sent = self.platform.open_socket(&name, self.place()?, &head).await;
        self.check(sent).await.map(Response::Passed)
    }

    /// Makes many calls, a few at a time. The answers come in the calls' order.
    pub async fn ask_each<R: DeserializeOwned>(
        &self,
        calls: impl IntoIterator<Item = Call<R>>,
    ) -> Vec<(Address, Result<R>)> {
        let ask = async |call: Call<R>| (call.message.address(), self.ask(call).await);
        stream::iter(calls.into_iter().map(ask)).buffered(AT_ONCE).collect().await
    }

    /// The object's own response, unless it reports a fault.
    async fn exchange(
        &self,
        message: &Message,
        body: Payload<'_>,
    ) -> Result<Box<dyn HostResponse>> {
        let give_up_at = self.now() + REPEAT_FOR;
        let mut sent = self.send_once(message, body)?.await;
        for wait in REPEAT_WAITS {
            // Repeating a call to an overloaded object would make it worse.
            let may_pass = |error: &CallError| error.is_retryable && !error.is_overloaded;
            if !sent.as_ref().is_err_and(may_pass) || self.now() > give_up_at {
                break;
            }
            self.platform.sleep(wait).await;
            sent = self.send_once(message, body)?.await;
        }
        self.check(sent).await
    }

    fn send_once(
        &self,
        message: &Message,
        body: Payload,
    ) -> Result<Pending<Result<Box<dyn HostResponse>, CallError>>> {
        let mut head = calls::header(message)?;
        let upload = match body {
            Payload::Bytes(bytes) => {
                head.extend_from_slice(bytes);
                None
            }
            Payload::Upload(upload) => Some(upload),
        };
        let (name, place) = (message.address().to_string(), self.place_for(message)?);
        Ok(self.platform.call_object(&name, place, &head, upload))
    }

    async fn check(
        &self,
        sent: Result<Box<dyn HostResponse>, CallError>,
    ) -> Result<Box<dyn HostResponse>> {
        let response = sent.map_err(|error| Fault::Unreachable(error.message))?;
        if response.status() < 500 {
            return Ok(response);
        }
        let fault = serde_json::from_str(&response.text().await?)?;
        if let Fault::Misplaced(_) = fault {
            self.misplaced_at.set(Some(self.now()));
        }
        Err(fault)
    }
}
