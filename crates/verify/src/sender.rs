use std::borrow::Cow;
use std::str::FromStr;
use std::sync::Arc;

use serde_json::Value;

use crate::json::Pointer;
use crate::presets::{preset, providers};
use crate::scheme::{Part, Scheme, TimePlace, Timestamp, Tolerance};
use crate::{Envelope, Error, envelope, key, labels};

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
    url: Option<String>,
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
            url: options.url.as_deref().map(public_url).transpose()?,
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
        self.scheme.method.signed.has(&Part::Url)
    }

    /// Whether a secret can be turned into a key, and if not, why.
    pub fn check_secret(&self, secret: &str) -> Result<(), Error> {
        key::keys(&self.scheme.method, secret).map(drop)
    }

    /// Whether a request can be signed afresh in this scheme, and if not, why.
    pub fn can_resign(&self) -> Result<(), Error> {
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
        names.extend(scheme.method.signed.headers());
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

    /// The report, job or other thing that a body is about.
    pub fn subject(&self, body: &[u8]) -> Option<String> {
        envelope::text_at(body, &self.scheme.subject)
    }

    /// The envelope check alone, for an item of the sender's feed, which has no headers.
    pub fn describe(&self, body: &[u8]) -> Result<Envelope, Error> {
        envelope::read(&self.scheme, body, None)
    }

    /// The URL as the sender saw it: the configured address, with the request's query if it has
    /// one, or else the request's own. Empty if the scheme does not sign it.
    pub(crate) fn signed_url<'a>(&'a self, seen: Option<&'a str>) -> Result<Cow<'a, str>, Error> {
        match (self.url.as_deref(), seen) {
            _ if !self.signs_url() => Ok("".into()),
            (Some(public), _) => Ok(match seen.and_then(|seen| seen.split_once('?')) {
                Some((_, query)) => {
                    let address = public.split_once('?').map_or(public, |(address, _)| address);
                    [address, "?", query].concat().into()
                }
                None => public.into(),
            }),
            (None, Some(seen)) if is_absolute(seen) => Ok(seen.into()),
            (None, _) => Err(Error::config(
                "url",
                "is required, since this provider signs the full address that it calls",
            )),
        }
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

/// Kept as written, since parsing would drop a default port or re-encode what the sender signs.
fn public_url(url: &str) -> Result<String, Error> {
    let url = url.trim();
    if !is_absolute(url) {
        return Err(Error::config("url", "must start with https:// or http://"));
    }
    Ok(url.split_once('#').map_or(url, |(sent, _)| sent).to_owned())
}

fn is_absolute(url: &str) -> bool {
    url.split_once("://").is_some_and(|(scheme, _)| {
        scheme.eq_ignore_ascii_case("https") || scheme.eq_ignore_ascii_case("http")
    })
}
