//! Refuses a scheme that reads well but is unsafe or can never match.

use super::{Algorithm, KeyForm, Method, Part, Scheme, TimePlace, Timestamp};
use crate::handshake::Handshake;
use crate::{Error, Hash};

impl Scheme {
    pub(super) fn check(&self) -> Result<(), Error> {
        self.check_method(&self.method, "scheme")?;
        for alternative in &self.alternatives {
            self.check_method(alternative, "scheme.alternatives")?;
        }
        self.check_extensions()
    }

    fn check_method(&self, method: &Method, path: &str) -> Result<(), Error> {
        let fault = |key: &str, problem| Err(Error::config(&[path, ".", key].concat(), problem));
        if let Some(problem) = self.coverage_problem(method) {
            return fault("signed", problem);
        }
        if !method.algorithm.is_hmac() && method.key_form == KeyForm::Text {
            return fault("key", "must be hex or base64 for a public key");
        }
        let mixes_kinds =
            |other: &Method| other.algorithm.is_hmac() && other.key_prefix == method.key_prefix;
        if !method.algorithm.is_hmac() && self.methods().any(mixes_kinds) {
            let problem = "must set public keys apart, or anyone could use one as an HMAC key";
            return fault("key_prefix", problem);
        }
        match self.separator_problem(method) {
            Some(problem) => Err(Error::config("scheme.signature.separator", problem)),
            None => Ok(()),
        }
    }

    /// What is trusted must be signed, and what is signed must be found somewhere.
    fn coverage_problem(&self, method: &Method) -> Option<&'static str> {
        let time_in_header = self.timestamp.as_ref().is_some_and(|timestamp| {
            matches!(timestamp.place, TimePlace::Header(_) | TimePlace::Entry(_))
        });
        let signs_id = method.signed.has(&Part::Id);
        Some(match (time_in_header, method.signed.has(&Part::Timestamp)) {
            (true, false) => "must hold {timestamp}, or anyone could renew an old request",
            (false, true) => "holds {timestamp}, so scheme.timestamp needs a header or a prefix",
            _ if signs_id && self.id.header.0.is_empty() => {
                "holds {id}, so scheme.id needs a header"
            }
            _ if signs_id != self.signs_id_header() => "must agree with scheme.signed on {id}",
            _ => return None,
        })
    }

    fn separator_problem(&self, method: &Method) -> Option<&'static str> {
        let time_is_entry =
            matches!(self.timestamp, Some(Timestamp { place: TimePlace::Entry(_), .. }));
        let Some(separator) = &self.signature.separator else {
            return (time_is_entry || self.signature.multiple)
                .then_some("is required, since the header holds more than one entry");
        };
        if separator.contains(|c: char| c.is_ascii_alphanumeric()) {
            return Some("must not hold a letter or a digit");
        }
        method.prefix.contains(separator.as_str()).then_some("must not occur in the prefix")
    }

    fn check_extensions(&self) -> Result<(), Error> {
        let is_hmac_sha256 = |method: &Method| method.algorithm == Algorithm::Hmac(Hash::Sha256);
        let only_hmac_sha256 = self.methods().all(is_hmac_sha256);
        if self.hookward_labels && !only_hmac_sha256 {
            return Err(Error::config("scheme.hookward_labels", "needs hmac-sha256 alone"));
        }
        if self.handshake == Some(Handshake::Zoom) && !only_hmac_sha256 {
            return Err(Error::config("scheme.handshake", "needs hmac-sha256 alone"));
        }
        if self.handshake == Some(Handshake::StandardWebhooks) && !self.signs_id_header() {
            return Err(Error::config("scheme.handshake", "needs a Standard Webhooks signature"));
        }
        Ok(())
    }
}
