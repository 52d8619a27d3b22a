//! Which destinations are paused. The hub decides, and every shard holds a copy.

use std::collections::BTreeMap;

use hookward_config::Millis;
use serde::{Deserialize, Serialize};

use crate::Time;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pauses {
    /// Copies can arrive out of order; the highest version wins.
    pub version: u64,
    destinations: BTreeMap<String, Pause>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Pause {
    since: Option<Time>,
    /// The length of all earlier pauses together.
    before: Millis,
}

impl Pauses {
    pub fn set(&mut self, destination: &str, paused: bool, now: Time) {
        self.version += 1;
        let pause = self.destinations.entry(destination.to_owned()).or_default();
        if paused {
            pause.since.get_or_insert(now);
        } else if let Some(since) = pause.since.take() {
            pause.before += now - since;
        }
    }

    pub fn paused_since(&self, destination: &str) -> Option<Time> {
        self.destinations.get(destination)?.since
    }

    /// A clock that stands still during pauses. `give_up_after` runs on it.
    pub fn clock(&self, destination: &str, now: Time) -> Time {
        let pause = self.destinations.get(destination).copied().unwrap_or_default();
        pause.since.unwrap_or(now) - pause.before
    }
}
