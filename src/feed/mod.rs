//! Recovering events from a sender's feed. `paging` knows cursors and statuses, and `item` knows
//! what to store for each entry; neither knows the other.

pub mod item;
pub mod paging;

use serde::{Deserialize, Serialize};

/// What a poll has found.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    pub pages: u64,
    pub accepted: u64,
    pub duplicates: u64,
    pub skipped: u64,
    pub unusable: u64,
    /// Whether it reached the end of the feed.
    pub done: bool,
}
