//! workerd as the gateway's platform.

use std::any::Any;
use std::rc::Rc;
use std::time::Duration;

use futures_util::FutureExt;
use hookward_config::{Environment, Millis, Place};
use hookward_gateway::model::Time;
use hookward_gateway::platform::{
    CallError, Exchange, HostResponse, Outbound, Pending, Platform, Reservation, Upload,
};
use hookward_verify::Host;
use serde_json::Value;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use worker::{Delay, Env};

use crate::hashing::NativeHashing;
use crate::host::{self, ObjectError};
use crate::http::{Passed, read_exchange};

pub struct Workerd(pub Env);

impl Environment for Workerd {
    fn value(&self, name: &str) -> Option<Value> {
        serde_json::from_str(&host::env_value(&self.0, name).ok()??).ok()
    }

    fn names(&self) -> Vec<String> {
        serde_json::from_str(&host::env_names(&self.0)).unwrap_or_default()
    }

    fn has_binding(&self, name: &str) -> bool {
        host::has_binding(&self.0, name)
    }

    fn host(&self) -> Option<Rc<dyn Host>> {
        Some(Rc::new(NativeHashing))
    }

    fn to_nfkd(&self, text: &str) -> String {
        js_sys::JsString::from(text).normalize("NFKD").into()
    }
}

impl Platform for Workerd {
    fn now(&self) -> Time {
        js_sys::Date::now() as Time
    }

    fn sleep(&self, millis: Millis) -> Pending<()> {
        // `Delay` wakes only whoever polled it first, and `Step::begin` hands work on to another.
        Box::pin(Delay::from(Duration::from_millis(millis.max(0).unsigned_abs())).shared())
    }

    fn random(&self) -> f64 {
        js_sys::Math::random()
    }

    fn random_id(&self) -> String {
        host::random_id()
    }

    fn sign_rs256(&self, private_key: &str, message: &str) -> Option<Vec<u8>> {
        host::sign_rs256(private_key, message).ok()
    }

    fn seal(&self, key: &[u8; 32], context: &str, plain: &[u8]) -> Option<Vec<u8>> {
        host::seal(key, context.as_bytes(), plain).ok()
    }

    fn unseal(&self, key: &[u8; 32], context: &str, sealed: &[u8]) -> Option<Vec<u8>> {
        host::unseal(key, context.as_bytes(), sealed).ok()
    }

    fn log(&self, line: &str) {
        host::log(line);
    }

    fn count_rejection(&self, source: &str, code: &str) -> Result<(), String> {
        host::count_rejection(&self.0, source, code).map_err(|thrown| host::message(&thrown))
    }

    fn call_object(
        &self,
        name: &str,
        place: Place,
        head: &[u8],
        upload: Option<&dyn Upload>,
    ) -> Pending<Result<Box<dyn HostResponse>, CallError>> {
        let upload = upload.and_then(|upload| (upload as &dyn Any).downcast_ref().cloned());
        response_of(host::call_object(
            &self.0,
            name,
            place.jurisdiction,
            place.location,
            head,
            upload,
        ))
    }

    fn open_socket(
        &self,
        name: &str,
        place: Place,
        head: &[u8],
    ) -> Pending<Result<Box<dyn HostResponse>, CallError>> {
        response_of(host::open_socket(&self.0, name, place.jurisdiction, place.location, head))
    }

    fn send(
        &self,
        request: &Outbound,
        body: &[u8],
        room: Option<Reservation>,
    ) -> Pending<Exchange> {
        let description = serde_json::to_string(request).unwrap_or_default();
        let claim = room.and_then(|room| room.downcast::<Claim>().ok());
        let lent = claim.as_ref().map_or(JsValue::UNDEFINED, |claim| claim.0.clone());
        let sent = JsFuture::from(host::exchange(&self.0, &description, body, &lent));
        Box::pin(async {
            let exchange = sent.await.unwrap_or_else(|_| js_sys::Object::new().into());
            drop(claim);
            read_exchange(&exchange.unchecked_into())
        })
    }

    fn reserve_memory(&self, bytes: usize, destination: &str) -> Pending<Reservation> {
        let reserved = host::reserve_memory(bytes, destination).dyn_into::<js_sys::Promise>();
        Box::pin(async {
            let claim = match reserved {
                Ok(later) => JsFuture::from(later).await.unwrap_or_else(|thrown| thrown),
                Err(at_once) => at_once,
            };
            Box::new(Claim(claim)) as _
        })
    }

    fn dashboard_asset(&self, path: &str) -> Option<Box<dyn HostResponse>> {
        Some(Box::new(Passed(host::dashboard_asset(path)?)))
    }
}

struct Claim(JsValue);

impl Drop for Claim {
    fn drop(&mut self) {
        host::release_memory(&self.0);
    }
}

fn response_of(call: js_sys::Promise) -> Pending<Result<Box<dyn HostResponse>, CallError>> {
    let sent = JsFuture::from(call);
    Box::pin(async {
        let response = sent.await.map_err(call_error)?;
        Ok(Box::new(Passed(response.unchecked_into())) as _)
    })
}

fn call_error(thrown: JsValue) -> CallError {
    let error = thrown.is_object().then(|| thrown.unchecked_ref::<ObjectError>());
    CallError {
        message: host::message(&thrown),
        is_retryable: error.is_some_and(|error| error.retryable().is_truthy()),
        is_overloaded: error.is_some_and(|error| error.overloaded().is_truthy()),
    }
}
