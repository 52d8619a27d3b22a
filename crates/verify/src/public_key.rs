use p256::ecdsa::signature::hazmat::PrehashVerifier;
use sha2::{Digest, Sha256};

use crate::message::Message;
use crate::{Body, Error, key};

/// What precedes the point in the SubjectPublicKeyInfo of an uncompressed P-256 key (RFC 5480).
const P256_KEY_INFO: &[u8] = b"\x30\x59\x30\x13\x06\x07\x2a\x86\x48\xce\x3d\x02\x01\
    \x06\x08\x2a\x86\x48\xce\x3d\x03\x01\x07\x03\x42\x00";

pub(crate) enum PublicKey {
    Ed25519 { key: ed25519_dalek::VerifyingKey, prehashed: bool },
    P256(p256::ecdsa::VerifyingKey),
}

impl PublicKey {
    pub(crate) fn ed25519(bytes: &[u8], prehashed: bool) -> Result<Self, Error> {
        match ed25519_dalek::VerifyingKey::try_from(bytes) {
            // Anyone can forge for a weak key, such as a placeholder of all zeros.
            Ok(key) if !key.is_weak() => Ok(Self::Ed25519 { key, prehashed }),
            _ => Err(key::invalid("is not an Ed25519 public key; copy the sender's public key")),
        }
    }

    pub(crate) fn p256(bytes: &[u8]) -> Result<Self, Error> {
        let point = bytes.strip_prefix(P256_KEY_INFO).unwrap_or(bytes);
        p256::ecdsa::VerifyingKey::from_sec1_bytes(point)
            .map(Self::P256)
            .map_err(|_| key::invalid("is not a P-256 public key; copy the sender's public key"))
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        match self {
            Self::Ed25519 { key, .. } => key.as_bytes().to_vec(),
            Self::P256(key) => key.to_sec1_point(false).as_bytes().to_vec(),
        }
    }

    pub(crate) fn verifies(
        &self,
        message: &Message,
        body: &dyn Body,
        signatures: &[Vec<u8>],
    ) -> bool {
        let parts = [&message.before, message.middle(body).bytes(), &message.after];
        let digest = || parts.iter().fold(Sha256::new(), Digest::chain_update).finalize();
        match self {
            Self::Ed25519 { key, prehashed } => {
                let signed = if *prehashed { digest().to_vec() } else { parts.concat() };
                signatures
                    .iter()
                    .filter_map(|bytes| ed25519_dalek::Signature::from_slice(bytes).ok())
                    .any(|signature| key.verify_strict(&signed, &signature).is_ok())
            }
            // High-S signatures pass, as they must: SendGrid sends them.
            Self::P256(key) => {
                let digest = digest();
                signatures
                    .iter()
                    .filter_map(|bytes| p256::ecdsa::Signature::from_der(bytes).ok())
                    .any(|signature| key.verify_prehash(&digest, &signature).is_ok())
            }
        }
    }
}
