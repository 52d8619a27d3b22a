//! workerd's requests and responses, as the gateway's.

use std::any::Any;
use std::borrow::Cow;
use std::ops::Range;

use hookward_gateway::model::{Buffer, Fault, Outcome, Result};
use hookward_gateway::platform::{
    self, Exchange, HostResponse, IncomingRequest, Pending, RequestHeaders, Response,
};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use worker::web_sys;

use crate::host::{self, Headers, Upload};

impl hookward_verify::Headers for Headers {
    fn get(&self, name: &str) -> Option<Cow<'_, str>> {
        self.value(name).ok().flatten().map(Cow::Owned)
    }
}

impl RequestHeaders for Headers {
    fn names(&self) -> Vec<String> {
        self.keys().into_iter().filter_map(|name| name.ok()?.as_string()).collect()
    }
}

impl platform::Upload for Upload {
    fn refusal(&self) -> Option<String> {
        Upload::refusal(self)
    }

    fn bytes(&self) -> Buffer {
        self.copy_into(Buffer::with_capacity(self.size()))
    }

    fn part(&self, range: Range<usize>) -> Vec<u8> {
        let mut part = vec![0; range.end.min(self.size()).saturating_sub(range.start)];
        self.copy_to(&mut part, range.start);
        part
    }

    fn release(&self) {
        Upload::release(self);
    }
}

impl Upload {
    fn copy_into(&self, mut buffer: Buffer) -> Buffer {
        buffer.resize(self.size(), 0);
        self.copy_to(&mut buffer, 0);
        buffer
    }

    /// The whole body, to keep, or the code that it was refused with.
    fn into_bytes(self) -> Result<Buffer, String> {
        let bytes = self.refusal().map_or_else(|| Ok(self.copy_into(Buffer::default())), Err);
        self.release();
        bytes
    }
}

pub struct Incoming(pub web_sys::Request);

impl IncomingRequest for Incoming {
    fn header(&self, name: &str) -> Option<String> {
        self.0.headers().get(name).ok().flatten()
    }

    fn read_body(&self, limit: usize) -> Pending<Result<Buffer, String>> {
        let read = JsFuture::from(host::read_request(&self.0, limit));
        Box::pin(async {
            let upload = read.await.map_err(|thrown| host::message(&thrown))?;
            upload.unchecked_into::<Upload>().into_bytes()
        })
    }
}

pub struct Passed(pub web_sys::Response);

impl HostResponse for Passed {
    fn status(&self) -> u16 {
        self.0.status()
    }

    fn text(&self) -> Pending<Result<String>> {
        let unreachable = |thrown| Fault::Unreachable(host::message(&thrown));
        let text = self.0.text().map(JsFuture::from).map_err(unreachable);
        Box::pin(
            async move { Ok(text?.await.map_err(unreachable)?.as_string().unwrap_or_default()) },
        )
    }
}

/// Makes the JavaScript `Response`.
pub fn respond(response: Response) -> Result<JsValue, JsValue> {
    match response {
        Response::Made(reply) => match reply.as_plain_json() {
            Some(json) => host::respond_json(reply.status, json),
            None if reply.headers.is_empty() && reply.body.is_empty() => {
                host::respond_empty(reply.status)
            }
            None => {
                let headers = serde_json::to_string(&reply.headers).unwrap_or_default();
                host::respond(reply.status, &headers, &reply.body)
            }
        },
        Response::Passed(response) => match (response as Box<dyn Any>).downcast::<Passed>() {
            Ok(passed) => Ok(passed.0.into()),
            Err(_) => Err("a response did not come from workerd".into()),
        },
    }
}

pub fn read_exchange(exchange: &host::Exchange) -> Exchange {
    let outcome = match exchange.status() {
        Some(status) => Outcome::Status(status),
        None if exchange.failure().as_deref() == Some("timeout") => Outcome::Timeout,
        None => Outcome::NetworkError,
    };
    Exchange {
        outcome,
        headers: exchange.headers().map(|headers| Box::new(headers) as _),
        body: exchange.body().map_or(Ok(Buffer::default()), Upload::into_bytes),
        cause: exchange.cause(),
    }
}
