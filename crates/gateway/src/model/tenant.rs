//! One customer of a source, and what is kept of it.

use std::collections::BTreeMap;

use hookward_config::{DAY, Keyring, Millis, Source};
use serde::{Deserialize, Serialize};

use super::bytes::Base64;
use super::requests::{Plausible, keep_latest};
use super::time::Time;

const REFUSALS_KEPT: Millis = DAY;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tenant {
    pub name: String,
    /// Tells it from an earlier or later tenant of the same name.
    pub created_at: Time,
}

/// The address that a request came to, with the secrets that are good there.
#[derive(Clone, Copy)]
pub struct Endpoint<'a> {
    pub source: &'a Source,
    pub tenant: Option<&'a Tenant>,
    pub keyring: &'a Keyring,
}

impl<'a> Endpoint<'a> {
    pub fn of(source: &'a Source) -> Self {
        Self { source, tenant: None, keyring: &source.keyring }
    }

    pub fn of_tenant(source: &'a Source, keys: Option<&'a Unsealed>) -> Self {
        match keys {
            Some(Unsealed { tenant, keyring }) => Self { source, tenant: Some(tenant), keyring },
            None => Self::of(source),
        }
    }
}

/// A tenant with its secrets encrypted.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sealed {
    pub tenant: Tenant,
    /// Every change to any of a source's tenants gets the next one.
    pub version: i64,
    /// `None` once it has been deleted.
    pub secrets: Option<Ciphertext>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ciphertext {
    pub key_id: String,
    pub bytes: Base64,
}

pub struct Unsealed {
    pub tenant: Tenant,
    pub keyring: Keyring,
}

/// What an operator may see of a tenant.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Profile {
    pub tenant: Tenant,
    pub updated_at: Time,
    pub key_id: String,
    /// Each secret's ID, and when it was added.
    pub secrets: Vec<(String, Time)>,
    pub activity: Activity,
}

/// What a tenant's requests have met with.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Activity {
    /// When each secret, by ID, last verified a request.
    pub matched: BTreeMap<String, Time>,
    pub refusals: Refusals,
}

impl Activity {
    pub fn add(&mut self, other: Self) {
        keep_latest(&mut self.matched, other.matched);
        self.refusals.add(other.refusals);
    }

    pub fn last_matched_at(&self) -> Option<Time> {
        self.matched.values().max().copied()
    }

    pub fn is_rejecting(&self) -> bool {
        self.refusals.plausible.is_rejecting(self.last_matched_at())
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Refusals {
    /// By code, how often and when last.
    pub codes: BTreeMap<String, (u64, Time)>,
    pub plausible: Plausible,
    /// When the latest diagnosis was made, and what it said.
    pub cause: Option<(Time, String)>,
}

impl Refusals {
    pub fn refuse(&mut self, code: &str, is_plausible: bool, now: Time) {
        self.count(code.to_owned(), 1, now);
        self.plausible.extend(is_plausible.then_some(now));
    }

    pub fn add(&mut self, other: Self) {
        other.codes.into_iter().for_each(|(code, (count, at))| self.count(code, count, at));
        self.plausible.extend(other.plausible.0);
        self.cause = self.cause.take().max(other.cause);
    }

    pub fn forget_old(&mut self, now: Time) {
        self.codes.retain(|_, (_, at)| *at > now - REFUSALS_KEPT);
    }

    /// When the latest was, and its code.
    pub fn latest(&self) -> Option<(Time, &str)> {
        self.codes.iter().map(|(code, (_, at))| (*at, code.as_str())).max()
    }

    fn count(&mut self, code: String, count: u64, at: Time) {
        let known = self.codes.entry(code).or_default();
        *known = (known.0 + count, known.1.max(at));
    }
}

/// A source's tenants in all.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Census {
    /// How many are stored under each key, by its ID.
    pub keys: BTreeMap<String, u64>,
    /// The first few of those whose requests are being refused.
    pub rejecting: Vec<String>,
}
