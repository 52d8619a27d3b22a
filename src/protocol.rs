//! Calls to and between Durable Objects.
//!
//! For minutes after a deploy, a new Worker may call an object that still runs the old code. So
//! a released call keeps its meaning, a field is added only with a default, and unknown fields
//! are ignored. An object that does not know a call fails it, and the caller answers 503.

use std::fmt;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::fault::Result;
use crate::inbox::{Acceptance, Arrival};

/// One class of Durable Object plays every role, so that a new role needs no migration.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Address {
    Hub,
    Shard(ShardId),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ShardId {
    pub source: String,
    pub index: u16,
}

/// The object's name, which is part of the stored format.
impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hub => formatter.write_str("hub"),
            Self::Shard(ShardId { source, index }) => write!(formatter, "shard/{source}/{index}"),
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Call {
    Hub(HubCall),
    Shard(ShardId, ShardCall),
}

impl Call {
    pub fn address(&self) -> Address {
        match self {
            Self::Hub(_) => Address::Hub,
            Self::Shard(shard, _) => Address::Shard(shard.clone()),
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HubCall {
    /// A shard's first use. Gives a [`Membership`].
    Join { shard: ShardId },
    /// The cron.
    Patrol {},
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ShardCall {
    /// Comes with the body, and gives a [`Placement`]. `shards` is the count that the caller chose
    /// this shard by.
    Accept { arrival: Box<Arrival>, shards: u16 },
    /// Purges, and sets the alarm again if it was lost.
    Patrol {},
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Membership {
    pub shards: u16,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Placement {
    Stored(Acceptance),
    /// Nothing was stored: the source has this many shards, and the caller must choose again.
    Reshard(u16),
}

/// A message starts with one line of JSON. What follows that line is its body.
pub fn header(message: &impl Serialize) -> Result<Vec<u8>> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    Ok(line)
}

pub fn parse<T: DeserializeOwned>(frame: &[u8]) -> Result<(T, &[u8])> {
    let mut parts = frame.splitn(2, |byte| *byte == b'\n');
    let message = serde_json::from_slice(parts.next().unwrap_or_default())?;
    Ok((message, parts.next().unwrap_or_default()))
}
