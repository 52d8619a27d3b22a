//! The stored format's version, which every object records along with its own address.

use super::{Db, params};
use crate::fault::{Fault, Result};
use crate::protocol::Address;

/// Raise this, and migrate in `identify`, when older code could no longer read what is written.
const FORMAT: u32 = 1;

impl Db {
    /// Which object this database belongs to, or `None` if it is empty. Writes nothing.
    pub fn identify(&self) -> Result<Option<Address>> {
        let meta: Option<String> =
            self.first("SELECT name FROM sqlite_master WHERE name = 'meta'", params![])?;
        if meta.is_none() {
            return Ok(None);
        }
        match self.load("format")? {
            Some(FORMAT) => self.load("address"),
            Some(format) if format > FORMAT => Err(Fault::NewerFormat(format)),
            _ => Err(Fault::Storage("the database records no known format".into())),
        }
    }

    /// Creates the tables. Call it inside a transaction.
    pub fn create(&self, address: &Address, schema: &str) -> Result<()> {
        self.run(
            "CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID",
            params![],
        )?;
        for statement in schema.split_terminator(";\n") {
            self.run(statement, params![])?;
        }
        self.save("format", &FORMAT)?;
        self.save("address", address)
    }
}
