//! How a sender signs, as data. `parse` reads the written form.

mod encoding;
mod parse;
mod table;
mod template;

pub(crate) use encoding::Encoding;
pub(crate) use template::{Part, Template};

use crate::json::{Kind, Pointer};
use crate::request::HeaderNames;
use crate::{Dedupe, Hash};

#[derive(Debug)]
pub(crate) struct Scheme {
    pub(crate) method: Method,
    pub(crate) signature: SignatureHeader,
    pub(crate) timestamp: Option<Timestamp>,
    /// Given in both a header and the body, the two must agree.
    pub(crate) id: Place,
    /// Given in both a header and the body, the two are joined by a dot.
    pub(crate) event_type: Place,
    pub(crate) subject: Vec<Pointer>,
    pub(crate) envelope: EnvelopeRules,
    pub(crate) dedupe: Option<Dedupe>,
    pub(crate) max_body: usize,
    pub(crate) accepted_status: u16,
    pub(crate) descriptive_headers: HeaderNames,
    pub(crate) hookward_labels: bool,
}

impl Scheme {
    pub(crate) fn signs_id_header(&self) -> bool {
        self.method.signed.has(&Part::Id)
    }
}

/// One way to turn a secret and a request into a signature.
#[derive(Debug)]
pub(crate) struct Method {
    pub(crate) algorithm: Algorithm,
    /// Every form that a secret decodes in gives a key.
    pub(crate) key_forms: Vec<KeyForm>,
    /// Dropped from a secret before decoding.
    pub(crate) key_prefix: String,
    pub(crate) signed: Template,
    /// Marks this method's entries in the signature header.
    pub(crate) prefix: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Algorithm {
    Hmac(Hash),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum KeyForm {
    Text,
    Encoded(Encoding),
}

#[derive(Debug)]
pub(crate) struct SignatureHeader {
    pub(crate) names: HeaderNames,
    pub(crate) encoding: Encoding,
    pub(crate) separator: Option<String>,
    /// Whether the sender's own receivers read more than one signature.
    pub(crate) multiple: bool,
}

#[derive(Debug)]
pub(crate) struct Timestamp {
    pub(crate) place: TimePlace,
    pub(crate) unit: Unit,
    pub(crate) tolerance: Tolerance,
}

#[derive(Debug)]
pub(crate) enum TimePlace {
    Header(HeaderNames),
    /// The entry of the signature header that has this prefix.
    Entry(String),
    Body(Pointer),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unit {
    Seconds,
    Milliseconds,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Tolerance {
    pub(crate) past_secs: u64,
    pub(crate) future_secs: u64,
}

/// Where a value is found. Of several headers or pointers, the first that is present counts.
#[derive(Debug, Default)]
pub(crate) struct Place {
    pub(crate) header: HeaderNames,
    pub(crate) pointers: Vec<Pointer>,
}

impl Place {
    pub(crate) fn is_nowhere(&self) -> bool {
        self.header.0.is_empty() && self.pointers.is_empty()
    }
}

#[derive(Debug, Default)]
pub(crate) struct EnvelopeRules {
    pub(crate) fields: Vec<FieldRule>,
    /// Events of these types, such as a sender's test, pass whatever their shape.
    pub(crate) except_types: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct FieldRule {
    pub(crate) pointer: Pointer,
    pub(crate) kind: Kind,
    pub(crate) required: bool,
}
