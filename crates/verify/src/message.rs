//! The bytes that are signed.

use std::borrow::Cow;

use crate::host::LocalBody;
use crate::request::optional_header;
use crate::scheme::{Part, Template};
use crate::{Body, Error, Headers};

/// What is signed on either side of the body, which is never copied.
pub(crate) struct Message {
    pub(crate) before: Vec<u8>,
    pub(crate) after: Vec<u8>,
    /// False if the template covers the body by other means.
    holds_body: bool,
}

/// The values of a template's placeholders, exactly as they travel.
#[derive(Clone, Copy)]
pub(crate) struct Values<'a> {
    pub(crate) id: &'a str,
    pub(crate) timestamp: &'a str,
    pub(crate) method: &'a str,
    pub(crate) url: &'a str,
    pub(crate) endpoint_id: &'a str,
    pub(crate) twilio_form: &'a str,
    pub(crate) headers: &'a dyn Headers,
}

impl Message {
    pub(crate) fn new(template: &Template, values: Values<'_>) -> Result<Self, Error> {
        let mut message = Self {
            before: Vec::with_capacity(96),
            after: Vec::new(),
            holds_body: template.has(&Part::Body),
        };
        let mut side = &mut message.before;
        for part in &template.parts {
            let text: Cow<str> = match part {
                Part::Body => {
                    side = &mut message.after;
                    continue;
                }
                Part::Text(text) => text.into(),
                Part::TwilioForm => values.twilio_form.into(),
                Part::Id => values.id.into(),
                Part::Timestamp => values.timestamp.into(),
                Part::Method => values.method.to_ascii_uppercase().into(),
                Part::Url => values.url.into(),
                Part::EndpointId => values.endpoint_id.into(),
                Part::Header(name) => optional_header(values.headers, name)?
                    .ok_or_else(|| Error::missing_header(name))?,
            };
            side.extend_from_slice(text.as_bytes());
        }
        Ok(message)
    }

    /// What lies between `before` and `after`.
    pub(crate) fn middle<'b>(&self, body: &'b dyn Body) -> &'b dyn Body {
        if self.holds_body { body } else { &LocalBody { bytes: &[], host: None } }
    }
}
