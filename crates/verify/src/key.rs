//! Turns a secret into keys, once.

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use subtle::ConstantTimeEq;

use crate::message::Message;
use crate::scheme::{Algorithm, KeyForm, Method};
use crate::{Body, Code, Error, Hash, HmacKey};

/// An HMAC key with its padded blocks already hashed.
pub(crate) struct MacKey {
    hash: Hash,
    bytes: Vec<u8>,
    state: Hmac<Sha256>,
}

impl MacKey {
    pub(crate) fn new(hash: Hash, bytes: Vec<u8>) -> Result<Self, Error> {
        let state = Hmac::new_from_slice(&bytes).map_err(|_| invalid("has an unusable length"))?;
        Ok(Self { hash, bytes, state })
    }

    pub(crate) fn mac(&self, parts: &[&[u8]]) -> Vec<u8> {
        mac(self.state.clone(), parts)
    }

    /// A key for another purpose, whose MACs can never stand for this key's.
    pub(crate) fn derive(&self, purpose: &str) -> Result<Self, Error> {
        Self::new(self.hash, self.mac(&[purpose.as_bytes()]))
    }

    /// Offers the work to the host, under the `index` that the verifier knows this key by.
    pub(crate) fn sign(&self, index: usize, message: &Message, body: &dyn Body) -> Vec<u8> {
        let key = HmacKey { index, hash: self.hash, bytes: &self.bytes };
        body.hmac(key, &message.before, &message.after)
            .filter(|mac| mac.len() == self.hash.output_len())
            .unwrap_or_else(|| self.mac(&[&message.before, body.bytes(), &message.after]))
    }
}

fn mac(mut state: impl Mac, parts: &[&[u8]]) -> Vec<u8> {
    for part in parts {
        state.update(part);
    }
    state.finalize().into_bytes().to_vec()
}

/// Compares in constant time.
pub(crate) fn is_among(expected: &[u8], signatures: &[Vec<u8>]) -> bool {
    signatures.iter().any(|signature| signature.ct_eq(expected).into())
}

/// Drops the white space and byte order mark that editors and shells add.
pub(crate) fn trim_secret(secret: &str) -> &str {
    secret.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
}

/// The keys that a secret gives: one for each of the method's forms that it decodes in.
pub(crate) fn keys(method: &Method, secret: &str) -> Result<Vec<MacKey>, Error> {
    let secret = trim_secret(secret);
    if secret.is_empty() {
        return Err(invalid("is empty; set it to the signing secret that the sender shows"));
    }
    if secret == "whsec_" || secret == method.key_prefix {
        return Err(invalid("is only a prefix; copy the whole of it from the sender"));
    }
    if secret.starts_with("whpk_") {
        return Err(invalid("is a public key, but this provider signs with a shared secret"));
    }

    let encoded = secret.strip_prefix(&method.key_prefix).unwrap_or(secret);
    let decoded = method.key_forms.iter().filter_map(|form| match form {
        KeyForm::Text => Some(secret.as_bytes().to_vec()),
        KeyForm::Encoded(encoding) => encoding.decode(encoded),
    });
    let Algorithm::Hmac(hash) = method.algorithm;
    let keys: Vec<_> = decoded.map(|bytes| MacKey::new(hash, bytes)).collect::<Result<_, _>>()?;
    if keys.is_empty() {
        return Err(undecodable(method, secret));
    }
    Ok(keys)
}

fn undecodable(method: &Method, secret: &str) -> Error {
    if secret.starts_with("v1,") {
        return invalid("starts with \"v1,\", which is no part of the key; remove it");
    }
    if secret.starts_with(['"', '\'']) {
        return invalid("has quotes around it; remove them");
    }
    if secret.contains(char::is_whitespace) {
        return invalid("has white space inside it; give each secret separately, on one line");
    }
    let encoding = match method.key_forms.first() {
        Some(KeyForm::Encoded(encoding)) => encoding.name(),
        _ => "text",
    };
    invalid(&format!("is not valid {encoding}; check the provider, and copy the secret again"))
}

pub(crate) fn invalid(problem: &str) -> Error {
    Error::new(Code::InvalidSecret, format!("the secret {problem}"))
}
