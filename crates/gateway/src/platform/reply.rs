//! What the gateway answers.

use futures_util::FutureExt;
use serde::Serialize;

use super::Pending;
use super::http::HostResponse;
use crate::model::Buffer;

/// Seconds. Short, because some senders stop retrying within minutes.
const RETRY_AFTER: &str = "5";

const JSON: &str = "application/json";

pub enum Response {
    Made(Reply),
    /// One that the platform already holds, such as an object's, passed on as a stream.
    Passed(Box<dyn HostResponse>),
}

impl From<Reply> for Response {
    fn from(reply: Reply) -> Self {
        Self::Made(reply.finish())
    }
}

/// A response that is ready at once spares the platform a promise and a timer.
pub enum Step {
    Done(Response),
    Later(Pending<Response>),
}

impl Step {
    /// Takes `work` as far as it goes without waiting.
    pub fn begin(mut work: Pending<Response>) -> Self {
        (&mut work).now_or_never().map_or(Self::Later(work), Self::Done)
    }
}

impl From<Reply> for Step {
    fn from(reply: Reply) -> Self {
        Self::Done(reply.into())
    }
}

pub struct Reply {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub body: Buffer,
}

impl From<hookward_verify::Reply> for Reply {
    fn from(hookward_verify::Reply { status, headers, body }: hookward_verify::Reply) -> Self {
        Self { status, headers, body: body.into() }
    }
}

impl Reply {
    pub fn empty(status: u16) -> Self {
        Self { status, headers: Vec::new(), body: Buffer::default() }
    }

    pub fn new(status: u16, content_type: &str, body: impl Into<Buffer>) -> Self {
        Self { body: body.into(), ..Self::empty(status) }.with("content-type", content_type)
    }

    pub fn json(status: u16, body: &impl Serialize) -> Self {
        match serde_json::to_vec(body) {
            Ok(body) => Self::new(status, JSON, body),
            Err(_) => Self::empty(503),
        }
    }

    /// Bytes that a sender chose, in a form that no browser will show as a page.
    pub fn download(body: Buffer) -> Self {
        Self::new(200, "application/octet-stream", body)
            .with("content-disposition", "attachment")
            .with("content-security-policy", "default-src 'none'; sandbox")
            .private()
    }

    pub fn private(self) -> Self {
        self.with("cache-control", "no-store").with("x-content-type-options", "nosniff")
    }

    pub fn error(status: u16, code: &str, request_id: &str) -> Self {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Body<'a> {
            error: &'a str,
            request_id: &'a str,
        }
        Self::json(status, &Body { error: code, request_id })
    }

    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    /// A 503 always says when to try again.
    fn finish(self) -> Self {
        let has_retry_after = self.headers.iter().any(|(name, _)| name == "retry-after");
        match self.status {
            503 if !has_retry_after => self.with("retry-after", RETRY_AFTER),
            _ => self,
        }
    }

    /// The body, if it is JSON and there is no other header to send.
    pub fn as_plain_json(&self) -> Option<&str> {
        let [(name, value)] = self.headers.as_slice() else { return None };
        let is_json = name == "content-type" && value == JSON && !self.body.is_empty();
        is_json.then(|| str::from_utf8(&self.body).ok())?
    }
}
