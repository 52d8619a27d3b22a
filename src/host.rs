//! Bindings to `js/host.ts`, and to the few JavaScript objects that cross into Rust.
//!
//! Whatever can throw is declared `catch`: an exception that passed through Rust would reset every
//! object in the isolate.

use js_sys::{Array, Promise};
use wasm_bindgen::prelude::*;
use worker::Env;
use worker::web_sys::{Request, Response};

#[wasm_bindgen(raw_module = "hookward:host")]
extern "C" {
    pub fn log(line: &str);

    #[wasm_bindgen(js_name = randomId)]
    pub fn random_id() -> String;

    #[wasm_bindgen(catch, js_name = envValue)]
    pub fn env_value(env: &Env, name: &str) -> Result<Option<String>, JsValue>;

    #[wasm_bindgen(js_name = envNames)]
    pub fn env_names(env: &Env) -> String;

    #[wasm_bindgen(js_name = hasBinding)]
    pub fn has_binding(env: &Env, name: &str) -> bool;

    #[wasm_bindgen(catch)]
    pub fn hmac(
        hash: &str,
        key: &[u8],
        before: &[u8],
        body: &[u8],
        after: &[u8],
    ) -> Result<Vec<u8>, JsValue>;

    #[wasm_bindgen(catch)]
    pub fn sha256(bytes: &[u8]) -> Result<Vec<u8>, JsValue>;

    #[wasm_bindgen(catch)]
    pub fn seal(key: &[u8], context: &[u8], plain: &[u8]) -> Result<Vec<u8>, JsValue>;

    #[wasm_bindgen(catch)]
    pub fn unseal(key: &[u8], context: &[u8], sealed: &[u8]) -> Result<Vec<u8>, JsValue>;

    #[wasm_bindgen(catch, js_name = signRs256)]
    pub fn sign_rs256(private_key: &str, message: &str) -> Result<Vec<u8>, JsValue>;

    #[wasm_bindgen(catch)]
    pub fn respond(status: u16, headers: &str, body: &[u8]) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(catch, js_name = respondJson)]
    pub fn respond_json(status: u16, json: &str) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(catch, js_name = respondEmpty)]
    pub fn respond_empty(status: u16) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(js_name = readRequest)]
    pub fn read_request(request: &Request, limit: usize) -> Promise;

    #[wasm_bindgen(js_name = dashboardAsset)]
    pub fn dashboard_asset(path: &str) -> Option<Response>;

    #[wasm_bindgen(catch, js_name = countRejection)]
    pub fn count_rejection(env: &Env, source: &str, code: &str) -> Result<(), JsValue>;

    #[wasm_bindgen(js_name = reserveMemory)]
    pub fn reserve_memory(bytes: usize, destination: &str) -> JsValue;

    #[wasm_bindgen(js_name = releaseMemory)]
    pub fn release_memory(claim: &JsValue);

    #[wasm_bindgen(catch)]
    pub fn query(
        sql: &JsValue,
        statement: &str,
        params: Vec<JsValue>,
    ) -> Result<Vec<Array>, JsValue>;

    #[wasm_bindgen(catch)]
    pub fn run(sql: &JsValue, statement: &str, params: Vec<JsValue>) -> Result<(), JsValue>;

    #[wasm_bindgen(catch)]
    pub fn transact(storage: &JsValue, work: &mut dyn FnMut() -> bool) -> Result<(), JsValue>;

    #[wasm_bindgen(catch, js_name = setAlarm)]
    pub fn set_alarm(storage: &JsValue, time: f64) -> Result<(), JsValue>;

    #[wasm_bindgen(js_name = callObject)]
    pub fn call_object(
        env: &Env,
        name: &str,
        jurisdiction: Option<&str>,
        location: Option<&str>,
        head: &[u8],
        upload: Option<Upload>,
    ) -> Promise;

    #[wasm_bindgen(js_name = openSocket)]
    pub fn open_socket(
        env: &Env,
        name: &str,
        jurisdiction: Option<&str>,
        location: Option<&str>,
        head: &[u8],
    ) -> Promise;

    #[wasm_bindgen(catch, js_name = acceptSocket)]
    pub fn accept_socket(
        state: &JsValue,
        attachment: &str,
        protocol: Option<&str>,
    ) -> Result<Response, JsValue>;

    #[wasm_bindgen(catch, js_name = openSockets)]
    pub fn open_sockets(state: &JsValue) -> Result<Vec<JsValue>, JsValue>;

    #[wasm_bindgen(catch, js_name = attachmentOf)]
    pub fn attachment_of(socket: &JsValue) -> Result<Option<String>, JsValue>;

    #[wasm_bindgen(catch)]
    pub fn attach(socket: &JsValue, text: &str) -> Result<(), JsValue>;

    #[wasm_bindgen(catch, js_name = sendText)]
    pub fn send_text(socket: &JsValue, text: &str) -> Result<(), JsValue>;

    #[wasm_bindgen(catch, js_name = closeSocket)]
    pub fn close_socket(socket: &JsValue, code: u16, reason: &str) -> Result<(), JsValue>;

    #[wasm_bindgen(catch, js_name = lastPingAt)]
    pub fn last_ping_at(state: &JsValue, socket: &JsValue) -> Result<Option<f64>, JsValue>;

    pub fn exchange(env: &Env, description: &str, body: &[u8], claim: &JsValue) -> Promise;
}

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    pub type Upload;

    #[wasm_bindgen(method, getter)]
    pub fn refusal(this: &Upload) -> Option<String>;

    #[wasm_bindgen(method, getter)]
    pub fn size(this: &Upload) -> usize;

    #[wasm_bindgen(method, js_name = copyTo)]
    pub fn copy_to(this: &Upload, target: &mut [u8], start: usize);

    #[wasm_bindgen(method)]
    pub fn release(this: &Upload);

    pub type Headers;

    #[wasm_bindgen(method, catch, js_name = get)]
    pub fn value(this: &Headers, name: &str) -> Result<Option<String>, JsValue>;

    #[wasm_bindgen(method)]
    pub fn keys(this: &Headers) -> js_sys::Iterator;
}

#[wasm_bindgen]
extern "C" {
    pub type Exchange;

    #[wasm_bindgen(method, getter)]
    pub fn failure(this: &Exchange) -> Option<String>;

    #[wasm_bindgen(method, getter)]
    pub fn cause(this: &Exchange) -> Option<String>;

    #[wasm_bindgen(method, getter)]
    pub fn status(this: &Exchange) -> Option<u16>;

    #[wasm_bindgen(method, getter)]
    pub fn headers(this: &Exchange) -> Option<Headers>;

    #[wasm_bindgen(method, getter)]
    pub fn body(this: &Exchange) -> Option<Upload>;
}

#[wasm_bindgen]
extern "C" {
    /// What a failed call to an object throws.
    pub type ObjectError;

    #[wasm_bindgen(method, getter)]
    pub fn retryable(this: &ObjectError) -> JsValue;

    #[wasm_bindgen(method, getter)]
    pub fn overloaded(this: &ObjectError) -> JsValue;
}

/// What a thrown value says of itself.
pub fn message(thrown: &JsValue) -> String {
    match thrown.dyn_ref::<js_sys::Error>() {
        Some(error) => error.message().into(),
        None => thrown.as_string().unwrap_or_else(|| "an unknown error".into()),
    }
}
