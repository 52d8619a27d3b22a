//! Counts of the requests that leave no event behind: those refused, and those proxied.
//!
//! Each isolate gathers its own for a few seconds, and the hub adds them up.

use std::collections::BTreeMap;

use hookward_config::{DAY, Millis};
use serde::{Deserialize, Serialize};

use super::ledger::{TRAFFIC_SPAN, TRAFFIC_STEP};
use super::outcome::Outcome;
use super::time::Time;

/// A source is rejecting once this many plausible requests in a row have been refused.
const REJECTING_AFTER: usize = 5;

/// As long as the quarantine would have kept them.
const DROPPED_KEPT: Millis = 7 * DAY;

/// One source's.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Requests {
    /// By the start of each quarter hour.
    pub steps: BTreeMap<Time, Step>,
    /// By code, when it was last given.
    pub refused_at: BTreeMap<String, Time>,
    pub plausible: Plausible,
    /// When and how one of those was last refused for its size, or through our fault.
    pub lost: Option<(Time, String)>,
    /// When the latest diagnosis was made, and what it said.
    pub cause: Option<(Time, String)>,
    /// How many the quarantine had no room for, and when last.
    pub dropped: (u64, Time),
    pub proxied: Proxied,
}

/// When the latest refusals were of requests that looked like the sender's own.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Plausible(pub Vec<Time>);

impl Plausible {
    pub fn extend(&mut self, times: impl IntoIterator<Item = Time>) {
        self.0.extend(times);
        self.0.sort_unstable();
        self.0.drain(..self.0.len().saturating_sub(REJECTING_AFTER));
    }

    pub fn is_rejecting(&self, last_accepted_at: Option<Time>) -> bool {
        self.0.iter().filter(|at| Some(**at) > last_accepted_at).count() >= REJECTING_AFTER
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Step {
    /// By code.
    pub refused: BTreeMap<String, u64>,
    /// Proxied requests that the origin took, and those that it did not.
    pub taken: u64,
    pub failed: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Proxied {
    /// When each secret, by name, last verified a request.
    pub secrets: BTreeMap<String, Time>,
    pub last_success_at: Option<Time>,
    pub last_failure: Option<(Time, Outcome)>,
}

impl Proxied {
    pub fn last_at(&self) -> Option<Time> {
        self.last_success_at.max(self.last_failure.map(|(at, _)| at))
    }
}

impl Requests {
    /// `is_plausible` if the request carried its sender's own headers, as a scanner's does not.
    pub fn refuse(&mut self, status: u16, code: &str, is_plausible: bool, now: Time) {
        *self.step(now).refused.entry(code.to_owned()).or_default() += 1;
        self.refused_at.insert(code.to_owned(), now);
        self.plausible.extend(is_plausible.then_some(now));
        if is_plausible && matches!(status, 413 | 503) {
            self.lost = Some((now, code.to_owned()));
        }
    }

    /// A redirect is the origin's own answer here, since the sender gets it.
    pub fn proxy(&mut self, outcome: Outcome, secrets: &[&str], now: Time) {
        self.proxied.secrets.extend(secrets.iter().map(|name| ((*name).to_owned(), now)));
        if outcome.status().is_some_and(|status| status < 400) {
            self.step(now).taken += 1;
            self.proxied.last_success_at = Some(now);
        } else {
            self.step(now).failed += 1;
            self.proxied.last_failure = Some((now, outcome));
        }
    }

    pub fn add(&mut self, other: Self) {
        for (start, added) in other.steps {
            let step = self.step(start);
            step.taken += added.taken;
            step.failed += added.failed;
            for (code, count) in added.refused {
                *step.refused.entry(code).or_default() += count;
            }
        }
        keep_latest(&mut self.refused_at, other.refused_at);
        self.plausible.extend(other.plausible.0);
        self.lost = self.lost.take().max(other.lost);
        self.cause = self.cause.take().max(other.cause);
        self.dropped = (self.dropped.0 + other.dropped.0, self.dropped.1.max(other.dropped.1));

        let (own, added) = (&mut self.proxied, other.proxied);
        keep_latest(&mut own.secrets, added.secrets);
        own.last_success_at = own.last_success_at.max(added.last_success_at);
        let failures = own.last_failure.into_iter().chain(added.last_failure);
        own.last_failure = failures.max_by_key(|(at, _)| *at);
    }

    pub fn forget_old(&mut self, now: Time) {
        self.steps.retain(|start, _| *start > now - TRAFFIC_SPAN);
        if self.dropped.1 <= now - DROPPED_KEPT {
            self.dropped = (0, 0);
        }
    }

    fn step(&mut self, time: Time) -> &mut Step {
        self.steps.entry(time - time % TRAFFIC_STEP).or_default()
    }
}

pub(super) fn keep_latest(own: &mut BTreeMap<String, Time>, added: BTreeMap<String, Time>) {
    for (name, at) in added {
        let latest = own.entry(name).or_default();
        *latest = at.max(*latest);
    }
}
