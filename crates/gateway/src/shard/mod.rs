//! One shard of a source: its events, their deliveries and their purging.
//!
//! The caller tells the shard what has happened (`accept`, `complete`, `on_alarm`, …) and after each
//! calls [`Shard::poll`], without yielding in between, to learn what to send and when to wake.

mod accept;
pub mod attempt;
mod batches;
mod complete;
mod dispatch;
mod erase;
mod fresh;
mod gate;
mod held;
mod in_flight;
mod migration;
mod news;
pub mod object;
mod purge;
mod replay;
mod routing;
mod rows;
mod scan;
mod search;
mod selection;
mod share;
mod sweep;
mod tasks;
mod turns;
mod txn;

use std::collections::BTreeMap;

use dispatch::Work;
use gate::Gate;
use hookward_config::Sharding;
use in_flight::InFlight;
use news::Outlet;
use purge::Purged;
use txn::Txn;

use crate::model::{Address, Buffer, Event, Flow, Indexed, Ledger, Membership, Result, Time};
use crate::runtime::{Alarm, Context};
use crate::store::{Db, Schema};

pub const SCHEMA: Schema =
    &[include_str!("schema.sql"), include_str!("schema-2.sql"), include_str!("schema-3.sql")];

/// What has a shard look after its alarm and its purge.
#[derive(Clone, Copy)]
pub enum Visitor {
    Alarm,
    /// With the time that it found the alarm set for.
    Cron(Option<Time>),
}

pub struct Shard {
    db: Db,
    source: String,
    /// Dropped after a failed transaction, which may or may not have been stored.
    ledger: Option<Ledger>,
    in_flight: InFlight,
    alarm: Alarm,
    /// When to look at the purge again. `None` leaves it to the cron.
    purge_at: Option<Time>,
    /// What `poll` has yet to hand out.
    work: Work,
    outlet: Outlet,
    /// By queue.
    gates: BTreeMap<String, Gate>,
    /// When an erasure order may next be sent to the hub.
    order_at: Time,
}

impl Shard {
    /// Sets up an empty database.
    pub fn create(db: &Db, address: &Address, membership: Membership) -> Result<()> {
        let Membership { sharding, pauses, is_watched } = membership;
        db.atomically(|| {
            db.migrate(address, SCHEMA)?;
            migration::drop_old_index(db)?;
            db.save(
                "ledger",
                &Ledger {
                    sharding,
                    pauses,
                    is_watched,
                    indexed: Indexed::All,
                    ..Ledger::default()
                },
            )
        })
    }

    pub fn open(db: Db, source: &str) -> Self {
        Self {
            db,
            source: source.to_owned(),
            ledger: None,
            in_flight: InFlight::default(),
            alarm: Alarm::default(),
            purge_at: None,
            work: Work::default(),
            gates: BTreeMap::new(),
            outlet: Outlet::default(),
            order_at: 0,
        }
    }

    /// As recorded at the source's first use.
    pub fn sharding(&mut self) -> Result<&Sharding> {
        Ok(&self.ledger()?.sharding)
    }

    pub fn on_alarm(&mut self, cx: Context, visitor: Visitor) -> Result<Purged> {
        self.in_flight.renew();
        match visitor {
            Visitor::Alarm => self.alarm.observe(None, cx.now),
            Visitor::Cron(alarm) => {
                self.alarm.observe(alarm, cx.now);
                for (name, queue) in self.ledger()?.queues.clone() {
                    self.gate(&name).is_looked_after |= queue.flow() == Flow::Down;
                }
            }
        }
        let purged = self.purge(cx)?;
        self.migrate(cx).map(|()| purged)
    }

    /// The body, or `None` once it has been purged or erased.
    pub fn body(&self, event: &Event) -> Result<Option<Buffer>> {
        rows::body(&self.db, event)
    }

    fn take_ledger(&mut self) -> Result<Ledger> {
        match self.ledger.take() {
            Some(ledger) => Ok(ledger),
            None => txn::load_ledger(&self.db),
        }
    }

    fn ledger(&mut self) -> Result<&Ledger> {
        let ledger = self.take_ledger()?;
        Ok(self.ledger.insert(ledger))
    }

    /// Has the alarm look at the purge soon, after a write that may have brought it forward.
    fn review_purge(&mut self, now: Time) {
        self.purge_at = Some(self.purge_at.unwrap_or(Time::MAX).min(now + dispatch::WATCHDOG));
    }

    fn write<T>(
        &mut self,
        cx: Context,
        work: impl FnOnce(&mut Txn, &Self) -> Result<T>,
    ) -> Result<T> {
        let mut ledger = self.take_ledger()?;
        let (value, news) = Txn::run(&self.db, &mut ledger, cx, |txn| {
            let retention = cx.config.source(&self.source).map(|source| source.retention);
            if let Some(retention) = retention.filter(|new| *new != txn.ledger().retention) {
                txn.ledger_mut().retention = retention;
            }
            work(txn, self)
        })?;
        self.ledger = Some(ledger);
        self.outlet.add(news);
        Ok(value)
    }
}

#[cfg(test)]
mod tests;
