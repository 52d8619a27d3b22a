use std::str::FromStr;
use std::sync::Arc;

use serde_json::Value;

use crate::handshake::Handshake;
use crate::json::Pointer;
use crate::presets::{preset, providers};
use crate::scheme::{Part, Scheme, TimePlace, Timestamp, Tolerance};
use crate::{Envelope, Error, envelope, key, labels, url};

/// What two requests must share to count as one event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dedupe {
    /// The sender's event ID, together with the body's hash if the ID is unsigned.
    Id,
    /// The body's hash.
    Body,
    /// Nothing: every request is an event of its own.
    Off,
}

impl Dedupe {
    pub(crate) const NAMES: &[(&str, Self)] =
        &[("id", Self::Id), ("body", Self::Body), ("off", Self::Off)];
}

impl FromStr for Dedupe {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let named = Self::NAMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
        let unknown = || Error::config("dedupe", "must be one of id, body, off");
        named.map(|(_, dedupe)| *dedupe).ok_or_else(unknown)
    }
}

/// Describes a sender. Whatever is `None` takes the scheme's own value.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A preset's name, or `custom`.
    pub provider: String,
    /// The scheme, when the provider is `custom`.
    pub scheme: Option<Value>,
    /// How far the timestamp may be from now, in either direction.
    pub tolerance_secs: Option<u64>,
    /// The largest body, in bytes.
    pub max_body: Option<usize>,
    /// The endpoint's ID, for schemes that sign it.
    pub endpoint_id: Option<String>,
    /// The public address, for schemes that sign the URL.
    pub url: Option<String>,
    /// How copies of an event are recognised.
    pub dedupe: Option<Dedupe>,
    /// A JSON pointer to what the event is about.
    pub subject: Option<String>,
}

/// A scheme and its options, without secrets. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Sender {
    provider: String,
    pub(crate) scheme: Arc<Scheme>,
    pub(crate) dedupe: Dedupe,
    pub(crate) endpoint_id: Option<String>,
    pub(crate) url: Option<String>,
}

impl Sender {
    /// Checks the options. An error's [`Error::key`] names the one at fault.
    pub fn new(options: Options) -> Result<Self, Error> {
        let provider = options.provider.trim().to_ascii_lowercase();
        let mut scheme = Scheme::parse(written_scheme(&provider, options.scheme)?)?;

        if let (Some(timestamp), Some(secs)) = (&mut scheme.timestamp, options.tolerance_secs) {
            timestamp.tolerance = Tolerance { past_secs: secs, future_secs: secs };
        }
        scheme.max_body = options.max_body.unwrap_or(scheme.max_body);
        if scheme.max_body == 0 {
            return Err(Error::config("max_body", "must be at least one byte"));
        }
        if let Some(pointer) = &options.subject {
            scheme.subject = vec![Pointer::parse("subject", pointer)?];
        }
        let dedupe = options.dedupe.or(scheme.dedupe).unwrap_or(Dedupe::Id);
        if dedupe == Dedupe::Id && scheme.id.is_nowhere() {
            let problem = "must be \"body\" or \"off\", since the scheme names no id";
            return Err(Error::config("dedupe", problem));
        }
        Ok(Self {
            provider,
            dedupe,
            endpoint_id: endpoint_id(&scheme, options.endpoint_id.as_deref())?,
            url: options.url.as_deref().map(url::configured).transpose()?,
            scheme: Arc::new(scheme),
        })
    }

    /// The preset's name, or `custom`.
    pub fn provider(&self) -> &str {
        &self.provider
    }

    /// The largest body, in bytes.
    pub fn max_body(&self) -> usize {
        self.scheme.max_body
    }

    /// The larger of the past and future tolerances; 0 if the scheme has no time.
    pub fn tolerance_secs(&self) -> u64 {
        let tolerance = self.scheme.timestamp.as_ref().map(|timestamp| timestamp.tolerance);
        tolerance.map_or(0, |tolerance| tolerance.past_secs.max(tolerance.future_secs))
    }

    /// How copies of an event are recognised.
    pub fn dedupe(&self) -> Dedupe {
        self.dedupe
    }

    /// The status that acknowledges an event: 200, or 204 where the sender needs an empty reply.
    pub fn accepted_status(&self) -> u16 {
        self.scheme.accepted_status
    }

    /// Whether verifying needs the URL.
    pub fn signs_url(&self) -> bool {
        self.scheme.signs(&Part::Url)
    }

    /// Whether a secret can be turned into a key, and if not, why.
    pub fn check_secret(&self, secret: &str) -> Result<(), Error> {
        key::keys(&self.scheme, secret).map(drop)
    }

    /// Whether a request can be signed afresh in this scheme, and if not, why.
    pub fn can_resign(&self) -> Result<(), Error> {
        if !self.scheme.methods().any(|method| method.algorithm.is_hmac()) {
            let problem = "signs with a private key that only the sender holds";
            return Err(Error::config("provider", problem));
        }
        if let Some(Timestamp { place: TimePlace::Body(_), .. }) = self.scheme.timestamp {
            let problem = "has its timestamp in the body, where a new signature cannot renew it";
            return Err(Error::config("provider", problem));
        }
        Ok(())
    }

    /// The lower-case names of the headers that describe an event and may be forwarded.
    pub fn descriptive_headers(&self) -> impl Iterator<Item = &str> {
        self.scheme.descriptive_headers.iter()
    }

    /// The names of the headers that carry the sender's event ID.
    pub fn id_headers(&self) -> impl Iterator<Item = &str> {
        self.scheme.id.header.iter()
    }

    /// The names of every other header that verification reads, each once.
    pub fn signature_headers(&self) -> impl Iterator<Item = &str> {
        let scheme = &*self.scheme;
        let mut names: Vec<_> = scheme.signature.names.iter().collect();
        if let Some(Timestamp { place: TimePlace::Header(header), .. }) = &scheme.timestamp {
            names.extend(header.iter());
        }
        names.extend(scheme.methods().flat_map(|method| method.signed.headers()));
        names.extend(scheme.handshake.and_then(Handshake::header));
        names.extend(scheme.event_type.header.iter());
        if scheme.hookward_labels {
            names.push(labels::HEADER);
            names.extend(labels::COVERED);
        }

        let mut distinct = Vec::new();
        for name in names {
            if !distinct.contains(&name) && !self.id_headers().any(|id| id == name) {
                distinct.push(name);
            }
        }
        distinct.into_iter()
    }

    /// Whether this sender's events can have a subject at all.
    pub fn has_subject(&self) -> bool {
        !self.scheme.subject.is_empty()
    }

    /// The report, job or other thing that a body is about.
    pub fn subject(&self, body: &[u8]) -> Option<String> {
        envelope::text_at(body, &self.scheme.subject)
    }

    /// The envelope check alone, for an item of the sender's feed, which has no headers.
    pub fn describe(&self, body: &[u8]) -> Result<Envelope, Error> {
        envelope::read(&self.scheme, body, None)
    }
}

fn written_scheme(provider: &str, scheme: Option<Value>) -> Result<Value, Error> {
    match (provider, scheme) {
        ("custom", Some(scheme)) => Ok(scheme),
        ("custom", None) => Err(Error::config("scheme", "is required with provider \"custom\"")),
        (_, Some(_)) => Err(Error::config("scheme", "is read only with provider \"custom\"")),
        (_, None) => preset(provider).ok_or_else(|| {
            let known = providers().collect::<Vec<_>>().join(", ");
            Error::config("provider", &format!("must be one of {known} or custom"))
        }),
    }
}

fn endpoint_id(scheme: &Scheme, id: Option<&str>) -> Result<Option<String>, Error> {
    match id.map(str::trim) {
        None if scheme.method.signed.has(&Part::EndpointId) => {
            Err(Error::config("endpoint_id", "is required, since the scheme signs it"))
        }
        Some(id) if id.is_empty() || id.contains('.') => {
            Err(Error::config("endpoint_id", "must not be empty or hold a dot"))
        }
        id => Ok(id.map(str::to_owned)),
    }
}
