//! Names the cause of a failure by undoing each usual mistake until the signature matches.
//!
//! It makes dozens of passes over the body, and tells which near misses are signed, so it is for
//! the receiver's developer and never for an anonymous caller. It cannot produce a `Verified`.

mod guesses;
mod reformat;

use serde::{Serialize, Serializer};

use crate::claim::Claim;
use crate::host::LocalBody;
use crate::key::{self, Key};
use crate::proof::{Proof, prove};
use crate::{Code, Error, Options, Request, Sender, Verifier, providers};

const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b];

/// Why a request fails. It holds no secret, no signature and no text from the request.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Explanation {
    /// What [`Verifier::verify`] gives; `None` if the request passes.
    #[serde(serialize_with = "serialize_code")]
    pub code: Option<Code>,
    /// The cause, under a stable name.
    pub cause: Cause,
    /// The cause and the fix, for a person.
    pub message: String,
}

fn serialize_code<S: Serializer>(code: &Option<Code>, serializer: S) -> Result<S::Ok, S::Error> {
    code.map(Code::as_str).serialize(serializer)
}

/// The cause of a failure. It is serialised in snake case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cause {
    /// The request passes.
    None,
    /// The code says it all, as `body_too_large` does.
    AsCoded,
    /// The sender uses the secret's text as the key.
    KeyIsText,
    /// The sender decodes the secret as base64.
    KeyIsBase64,
    /// The sender decodes the secret as hex.
    KeyIsHex,
    /// The receiver's copy of the secret has quotes around it.
    SecretQuoted,
    /// The sender's copy of the secret ends in a newline.
    SecretNewline,
    /// The body gained a final newline after it was signed.
    NewlineAdded,
    /// The body lost its final newline after it was signed.
    NewlineLost,
    /// The body was parsed and written again.
    JsonReserialized,
    /// The body was compressed or decompressed on the way.
    GzipBody,
    /// The signature is good, and only the time is wrong.
    ClockSkew,
    /// The headers are another provider's.
    OtherProvider,
    /// The sender signed another spelling of the URL.
    DifferentUrl,
    /// No usual mistake accounts for it: the secret is another one, or the request was changed.
    Unknown,
}

type Finding = (Cause, String);

impl Verifier {
    /// Says why [`Self::verify`] refuses a request. Never run it for an anonymous caller.
    pub fn explain(&self, request: &Request<'_>) -> Explanation {
        let Err(error) = self.verify(request) else {
            return Explanation {
                code: None,
                cause: Cause::None,
                message: "the request passes".into(),
            };
        };
        let (cause, message) = match error.code() {
            Code::MissingHeader | Code::MalformedHeader => {
                self.other_provider(request).unwrap_or((Cause::AsCoded, error.to_string()))
            }
            Code::TimestampTooOld | Code::TimestampInFuture => self.wrong_time(request, &error),
            Code::SignatureMismatch => self.mismatch(request, &error),
            _ => (Cause::AsCoded, error.to_string()),
        };
        Explanation { code: Some(error.code()), cause, message }
    }

    fn wrong_time(&self, request: &Request<'_>, error: &Error) -> Finding {
        match at_any_time(&self.sender, &self.keys, request) {
            Ok(_) => (Cause::ClockSkew, format!("the signature is good, but {error}")),
            Err(other) => {
                let (cause, message) = self.mismatch(request, &other);
                (cause, format!("{message}. Besides, {error}"))
            }
        }
    }

    fn mismatch(&self, request: &Request<'_>, error: &Error) -> Finding {
        self.misread_secret(request)
            .or_else(|| self.changed_body(request))
            .or_else(|| self.different_url(request))
            .or_else(|| gzip(request))
            .unwrap_or_else(|| {
                let url = if self.sender.signs_url() { ", the URL is not the signed one" } else { "" };
                let message = format!(
                    "{error}. No usual mistake accounts for it: the secret is another endpoint's{url}, or the request was changed"
                );
                (Cause::Unknown, message)
            })
    }

    fn misread_secret(&self, request: &Request<'_>) -> Option<Finding> {
        let scheme = &*self.sender.scheme;
        let mut guesses = self.secrets.iter().flat_map(|secret| guesses::keys(scheme, secret));
        let guess =
            guesses.find(|guess| at_any_time(&self.sender, &guess.value, request).is_ok())?;
        Some(guess.finding())
    }

    fn changed_body(&self, request: &Request<'_>) -> Option<Finding> {
        let guess = guesses::bodies(request.body).find(|guess| {
            at_any_time(&self.sender, &self.keys, &Request { body: &guess.value, ..*request })
                .is_ok()
        })?;
        Some(guess.finding())
    }

    fn different_url(&self, request: &Request<'_>) -> Option<Finding> {
        let tried = self.sender.signed_url(request.url).ok().filter(|_| self.sender.signs_url())?;
        let mut sender = self.sender.clone();
        sender.url = None;
        let guess = guesses::urls(&tried, request).into_iter().find(|guess| {
            at_any_time(&sender, &self.keys, &Request { url: Some(&guess.value), ..*request })
                .is_ok()
        })?;
        let message = format!("{}; set url to the address that the sender has", guess.message);
        Some((guess.cause, message))
    }

    /// The presets whose headers the request has; of those, the ones that it is signed for, if any.
    fn other_provider(&self, request: &Request<'_>) -> Option<Finding> {
        let (mut shaped, mut signed) = (Vec::new(), Vec::new());
        for name in providers().filter(|name| *name != self.sender.provider()) {
            let sender =
                Sender::new(Options { provider: name.into(), ..Options::default() }).ok()?;
            if Claim::read(&sender.scheme, request.headers, None).is_err() {
                continue;
            }
            shaped.push(name);
            let mut keys = self.secrets.iter().filter_map(|it| key::keys(&sender.scheme, it).ok());
            if keys.any(|keys| at_any_time(&sender, &keys, request).is_ok()) {
                signed.push(name);
            }
        }
        let (verdict, names) = match (signed.is_empty(), shaped.is_empty()) {
            (false, _) => ("the signature matches", signed),
            (true, false) => ("the headers are those of a request", shaped),
            (true, true) => return None,
        };
        let message = format!("{verdict} under another provider; use {}", names.join(" or "));
        Some((Cause::OtherProvider, message))
    }
}

fn at_any_time(sender: &Sender, keys: &[Key], request: &Request<'_>) -> Result<Proof, Error> {
    // The host is left out, since it knows keys by their place in the real verifier.
    let body = LocalBody { bytes: request.body, host: None };
    prove(sender, keys, &request.with_body(&body), None)
}

fn gzip(request: &Request<'_>) -> Option<Finding> {
    let declared = request.headers.get("content-encoding");
    let message = if request.body.starts_with(GZIP_MAGIC) {
        "the body is gzip, and the sender may have signed it uncompressed; decompress it first"
    } else if declared.is_some_and(|encoding| encoding.to_ascii_lowercase().contains("gzip")) {
        "the body arrived as gzip and was decompressed; verify the bytes as they arrived"
    } else {
        return None;
    };
    Some((Cause::GzipBody, message.into()))
}
