use std::fmt;
use std::rc::Rc;

use crate::claim::Claim;
use crate::host::LocalBody;
use crate::key::{self, MacKey, is_among};
use crate::message::{Message, Values};
use crate::scheme::{TimePlace, Timestamp};
use crate::{Code, Error, Host, HostedRequest, Request, Sender, Verified, envelope, labels};

/// A sender and its secrets, with the keys prepared.
pub struct Verifier {
    pub(crate) sender: Sender,
    pub(crate) keys: Vec<Key>,
    host: Option<Rc<dyn Host>>,
}

pub(crate) struct Key {
    pub(crate) secret_index: usize,
    pub(crate) mac: MacKey,
    /// The key for `hookward-signature`, if the scheme has that header.
    pub(crate) labels: Option<MacKey>,
}

/// What a matching signature establishes.
#[derive(Clone, Copy)]
pub(crate) struct Proof {
    pub(crate) secret_index: usize,
    pub(crate) signed_at_ms: Option<i64>,
}

impl Verifier {
    /// Takes several secrets while one replaces another. Every one must be usable.
    pub fn new(sender: Sender, secrets: &[&str]) -> Result<Self, Error> {
        if secrets.is_empty() {
            return Err(key::invalid("is unset; give the signing secret that the sender shows"));
        }
        let mut keys = Vec::new();
        for (secret_index, secret) in secrets.iter().enumerate() {
            let macs =
                key::keys(&sender.scheme.method, secret).map_err(|error| match secrets.len() {
                    1 => error,
                    count => Error::new(
                        error.code(),
                        format!("{error} (secret {} of {count})", secret_index + 1),
                    ),
                })?;
            for mac in macs {
                let labels = sender.scheme.hookward_labels.then(|| mac.derive(labels::KEY_PURPOSE));
                keys.push(Key { secret_index, labels: labels.transpose()?, mac });
            }
        }
        Ok(Self { sender, keys, host: None })
    }

    /// Offers the hashing of bodies to the host, in verifying and in signing.
    #[must_use]
    pub fn with_host(self, host: Rc<dyn Host>) -> Self {
        Self { host: Some(host), ..self }
    }

    /// The scheme and options.
    pub fn sender(&self) -> &Sender {
        &self.sender
    }

    /// Checks the size, headers, time and signature, and only then the envelope.
    pub fn verify<'a>(&self, request: &Request<'a>) -> Result<Verified<'a>, Error> {
        let body = self.local(request.body);
        let proof = self.prove(&request.with_body(&body))?;
        Verified::new(&self.sender, proof, request.headers, &body, request.body)
    }

    /// [`Self::verify`] without the envelope.
    pub fn verify_signature(&self, request: &Request<'_>) -> Result<(), Error> {
        self.verify_signature_hosted(&request.with_body(&self.local(request.body)))
    }

    /// [`Self::verify`] for a body in the host's memory.
    pub fn verify_hosted<'a>(&self, request: &HostedRequest<'a>) -> Result<Verified<'a>, Error> {
        let proof = self.prove(request)?;
        Verified::new(&self.sender, proof, request.headers, request.body, request.body.bytes())
    }

    /// [`Self::verify_signature`] for a body in the host's memory.
    pub fn verify_signature_hosted(&self, request: &HostedRequest<'_>) -> Result<(), Error> {
        self.prove(request).map(drop)
    }

    pub(crate) fn local<'a>(&'a self, bytes: &'a [u8]) -> LocalBody<'a> {
        LocalBody { bytes, host: self.host.as_deref() }
    }

    pub(crate) fn prove(&self, request: &HostedRequest<'_>) -> Result<Proof, Error> {
        let scheme = &*self.sender.scheme;
        if request.body.size() > scheme.max_body {
            let message = format!("the body is larger than the limit of {} bytes", scheme.max_body);
            return Err(Error::new(Code::BodyTooLarge, message));
        }
        let claim = Claim::read(scheme, request.headers, request.now_ms)?;
        let label_signatures = scheme.hookward_labels.then(|| labels::signatures(request.headers));
        let label_signatures = label_signatures.transpose()?;
        let url = self.sender.signed_url(request.url)?;

        let untimed = claim.times.is_empty().then_some(None);
        for time in claim.times.iter().map(Some).chain(untimed) {
            let values = Values {
                id: claim.id.as_deref().unwrap_or_default(),
                timestamp: time.map_or("", |time| &time.text),
                method: request.method,
                url: &url,
                endpoint_id: self.sender.endpoint_id.as_deref().unwrap_or_default(),
                headers: request.headers,
            };
            let Some(key) = self.matching_key(request, &claim, values)? else {
                continue;
            };
            if let Some(signatures) = &label_signatures {
                let message = labels::message(values.id, values.timestamp, request.headers)?;
                let keys = self.keys.iter().filter_map(|key| key.labels.as_ref());
                labels::check(keys, &message, signatures)?;
            }
            let signed_at_ms = match time {
                Some(time) => Some(time.ms),
                None => self.time_in_body(request)?,
            };
            return Ok(Proof { secret_index: key.secret_index, signed_at_ms });
        }
        Err(Error::new(
            Code::SignatureMismatch,
            "no signature matches; check the secret, and that the body is the bytes as they arrived",
        ))
    }

    fn matching_key(
        &self,
        request: &HostedRequest<'_>,
        claim: &Claim<'_>,
        values: Values<'_>,
    ) -> Result<Option<&Key>, Error> {
        let message = Message::new(&self.sender.scheme.method.signed, values)?;
        if claim.signatures.is_empty() {
            return Ok(None);
        }
        let matching = self.keys.iter().enumerate().find(|(index, key)| {
            is_among(&key.mac.sign(*index, &message, request.body), &claim.signatures)
        });
        Ok(matching.map(|(_, key)| key))
    }

    /// Reads and checks a timestamp that lives in the body, which must be proven by now.
    fn time_in_body(&self, request: &HostedRequest<'_>) -> Result<Option<i64>, Error> {
        let Some(timestamp @ Timestamp { place: TimePlace::Body(pointer), unit, .. }) =
            &self.sender.scheme.timestamp
        else {
            return Ok(None);
        };
        let text = envelope::text_at(request.body.bytes(), std::slice::from_ref(pointer));
        let ms = text.and_then(|text| unit.parse(&text)).ok_or_else(|| {
            envelope::invalid(&format!("{} must be {}", pointer.text, unit.described()))
        })?;
        timestamp.check(ms, request.now_ms)?;
        Ok(Some(ms))
    }
}

/// Leaves out the keys.
impl fmt::Debug for Verifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Verifier")
            .field("provider", &self.sender.provider())
            .finish_non_exhaustive()
    }
}
