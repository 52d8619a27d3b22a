//! Runs `hookward-gateway` on workerd. This crate is I/O alone, and decides nothing.
//!
//! `js/entry.ts` calls in through [`Gateway`] and [`Actor`]. The other modules implement the
//! gateway's platform traits on top of `js/host.ts`.

#![cfg(target_arch = "wasm32")]

mod hashing;
mod host;
mod http;
mod platform;
mod socket;
mod storage;

use std::rc::Rc;

use hookward_gateway::model::{Fault, LARGEST_CALL};
use hookward_gateway::platform::{LARGEST_MESSAGE, Step};
use hookward_gateway::{Object, Worker};
use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;
use worker::{Context, Env, web_sys, worker_sys};

use host::{Headers, Upload};
use http::{Incoming, respond};
use platform::Workerd;
use socket::WebSocket;
use storage::Storage;

#[wasm_bindgen]
pub struct Gateway(Worker);

#[wasm_bindgen]
impl Gateway {
    #[wasm_bindgen(constructor)]
    pub fn new(env: Env) -> Self {
        Self(Worker::new(Rc::new(Workerd(env))))
    }

    /// How much of a webhook's body to read for `receive`. Any other request goes to `serve`.
    #[wasm_bindgen(js_name = bodyLimit)]
    pub fn body_limit(&self, method: &str, url: &str) -> Option<usize> {
        self.0.body_limit(method, url)
    }

    /// Gives a `Response`, or the promise of one if the webhook is genuine.
    pub fn receive(
        &self,
        method: &str,
        headers: &Headers,
        url: &str,
        upload: Upload,
        invocation: worker_sys::Context,
    ) -> Result<JsValue, JsValue> {
        let invocation = Context::new(invocation);
        let spawn = |task| invocation.wait_until(task);
        finish(self.0.receive(method, headers, url, Box::new(upload), &spawn))
    }

    /// Gives a `Response`, or the promise of one.
    pub fn serve(
        &self,
        request: web_sys::Request,
        method: &str,
        url: &str,
    ) -> Result<JsValue, JsValue> {
        finish(self.0.serve(Box::new(Incoming(request)), method, url))
    }

    /// Gives the promise of work for after a request's reply, if there is any.
    pub fn afterwards(&self) -> Option<Promise> {
        self.0.afterwards().map(|task| {
            promise(async {
                task.await;
                Ok(())
            })
        })
    }

    /// Rejecting marks the run as failed in Cloudflare's list of cron events.
    pub fn cron(&self) -> Promise {
        promise(self.0.cron())
    }

    pub fn actor(&self, state: worker_sys::DurableObjectState) -> Actor {
        let raw: JsValue = state.clone().into();
        Actor(Rc::new(self.0.object(Rc::new(Storage::new(state.into(), raw.clone())))), raw)
    }
}

#[wasm_bindgen]
pub struct Actor(Rc<Object>, JsValue);

#[wasm_bindgen]
impl Actor {
    /// Gives a `Response`, or the promise of one.
    pub fn call(&self, upload: Upload) -> Result<JsValue, JsValue> {
        let object = self.0.clone();
        finish(Step::begin(Box::pin(async move { object.call(&upload).await })))
    }

    /// `text` is `undefined` once the socket has closed.
    #[wasm_bindgen(js_name = socketEvent)]
    pub fn socket_event(&self, socket: JsValue, text: Option<String>) -> Promise {
        let (object, socket) = (self.0.clone(), Box::new(WebSocket::new(&self.1, socket)));
        promise(async move {
            object.socket_event(socket, text.as_deref()).await;
            Ok(())
        })
    }

    /// Rejecting makes workerd fire the alarm again.
    pub fn alarm(&self) -> Promise {
        let object = self.0.clone();
        promise(async move { object.alarm().await })
    }
}

/// How much of a call to an object to read.
#[wasm_bindgen(js_name = largestCall)]
pub fn largest_call() -> usize {
    LARGEST_CALL
}

#[wasm_bindgen(js_name = largestMessage)]
pub fn largest_message() -> usize {
    LARGEST_MESSAGE
}

/// A future that ends at once, by which `js/instance.ts` tells that futures still run.
#[wasm_bindgen]
pub fn pulse() -> Promise {
    future_to_promise(async { Ok(JsValue::UNDEFINED) })
}

fn finish(step: Step) -> Result<JsValue, JsValue> {
    match step {
        Step::Done(response) => respond(response),
        Step::Later(response) => Ok(future_to_promise(async { respond(response.await) }).into()),
    }
}

fn promise(work: impl Future<Output = Result<(), Fault>> + 'static) -> Promise {
    future_to_promise(async {
        work.await.map_err(|fault| JsError::new(&fault.to_string()))?;
        Ok(JsValue::UNDEFINED)
    })
}
