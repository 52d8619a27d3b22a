//! The one object that knows all the others. It is off the path of an event, except the first
//! that a shard receives.

use hookward_config::Config;

use crate::fault::{Fault, Result};
use crate::protocol::{Membership, ShardId};
use crate::store::{Db, params};

pub const SCHEMA: &str = include_str!("schema.sql");

pub struct Hub {
    db: Db,
}

impl Hub {
    pub fn open(db: Db) -> Self {
        Self { db }
    }

    /// Records a shard as in use, unless its index lies beyond the source's recorded count.
    pub fn join(&self, config: &Config, shard: &ShardId) -> Result<Membership> {
        self.db.atomically(|| {
            let shards = self.record_source(config, &shard.source)?;
            if shard.index < shards {
                let statement = "INSERT OR IGNORE INTO shards (source, shard) VALUES (?, ?)";
                self.db.run(statement, params![&shard.source, shard.index])?;
            }
            Ok(Membership { shards })
        })
    }

    pub fn shards_in_use(&self) -> Result<Vec<ShardId>> {
        let rows = self.db.all("SELECT source, shard FROM shards", params![])?;
        Ok(rows.into_iter().map(|(source, index)| ShardId { source, index }).collect())
    }

    /// The source's shard count, which the first call fixes.
    fn record_source(&self, config: &Config, name: &str) -> Result<u16> {
        if let Some(shards) =
            self.db.first("SELECT shards FROM sources WHERE name = ?", params![name])?
        {
            return Ok(shards);
        }
        let source = config.source(name).ok_or_else(|| {
            Fault::Internal(format!("source `{name}` is not configured in the hub"))
        })?;
        self.db.run(
            "INSERT INTO sources (name, shards) VALUES (?, ?)",
            params![name, source.shards],
        )?;
        Ok(source.shards)
    }
}
