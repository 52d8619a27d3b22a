//! A shard's running totals and settings, kept in one row so that a transaction pays for one write.

use std::collections::BTreeMap;

use hookward_config::Retention;
use serde::{Deserialize, Serialize};

use super::event::State;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    /// The source's shard count, as recorded at its first use.
    pub shards: u16,
    pub last_seq: i64,
    pub accepted: u64,
    pub duplicates: u64,
    /// Events ever accepted, by their present state or the state in which they were purged.
    pub events: Counts,
    pub lanes: BTreeMap<String, Lane>,
    /// The source's last known setting, for when it has been removed or broken.
    pub retention: Retention,
    /// The sequence numbers up to which the purge has passed over bodies and over keys.
    pub bodies_swept_to: i64,
    pub keys_swept_to: i64,
}

/// One destination's share of a shard.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Lane {
    pub deliveries: Counts,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Counts {
    pub pending: u64,
    pub delivered: u64,
    pub dead: u64,
    pub filtered: u64,
    pub erased: u64,
}

impl Counts {
    /// Moves one item between states; from `None`, it is new.
    pub fn shift(&mut self, from: Option<State>, to: State) {
        if let Some(from) = from {
            let count = self.of(from);
            *count = count.saturating_sub(1);
        }
        *self.of(to) += 1;
    }

    fn of(&mut self, state: State) -> &mut u64 {
        match state {
            State::Pending => &mut self.pending,
            State::Delivered => &mut self.delivered,
            State::Dead => &mut self.dead,
            State::Filtered => &mut self.filtered,
            State::Erased => &mut self.erased,
        }
    }
}

impl Ledger {
    pub fn lane_mut(&mut self, destination: &str) -> &mut Lane {
        self.lanes.entry(destination.to_owned()).or_default()
    }
}
