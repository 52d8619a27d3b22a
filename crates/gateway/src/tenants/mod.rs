//! The object that holds a source's tenants: their encrypted secrets, and how their requests fare.

mod table;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

use table::Table;

use crate::calls;
use crate::calls::tenants::TenantsCall;
use crate::model::{Activity, Address, Census, Profile, Refusals, Result, Sealed, Time};
use crate::platform::Reply;
use crate::runtime::{Isolate, Line, Storage, tenant_keys};
use crate::store::{ByName, Gathered};

/// All refusals share a row, so that a flood on many tenants writes no more than one on one.
const MOST_REFUSED: usize = 500;

const MOST_NAMED: usize = 20;
const RESEALED_AT_ONCE: u32 = 1000;

pub struct TenantsObject {
    isolate: Rc<Isolate>,
    storage: Storage,
    source: String,
    table: Table,
    refusals: Gathered<Refusals>,
}

impl TenantsObject {
    pub fn open(isolate: Rc<Isolate>, storage: Storage, source: &str) -> Result<Self> {
        storage.set_up(&Address::Tenants(source.to_owned()), table::SCHEMA)?;
        let table = Table(storage.db.clone());
        let refusals = Gathered::open(storage.db.clone(), "refusals", keep_latest);
        Ok(Self { isolate, storage, source: source.to_owned(), table, refusals })
    }

    pub async fn answer(&self, call: TenantsCall) -> Result<Reply> {
        let (table, now) = (&self.table, self.isolate.now());
        use calls::tenants::*;
        Ok(match call {
            TenantsCall::LookUp(LookUp { names, after, most }) => {
                LookUp::reply(table.look_up(&names, after, most)?)
            }
            TenantsCall::Put(Put { name, secrets, sealed }) => {
                let is_stored = table.put(&name, &secrets, &sealed, now)?;
                let profile = table.profile(&name)?.filter(|_| is_stored);
                Put::reply(self.with_refusals(profile.into_iter().collect())?.pop())
            }
            TenantsCall::Delete(Delete { name }) => {
                table.delete(&name, now)?;
                self.refusals.change(&name, now, |its| *its = Refusals::default())?;
                Delete::reply(table.named(&[name])?.pop().map(|sealed| sealed.tenant))
            }
            TenantsCall::List(List { from, prefix, most }) => {
                List::reply(self.with_refusals(table.page(&from, &prefix, most)?)?)
            }
            TenantsCall::Note(Note { id, activity }) => {
                self.note(id, activity).await.map(Note::reply)?
            }
            TenantsCall::Count(_) => Count::reply(self.census()?),
            TenantsCall::Cron(_) => {
                self.reseal()?;
                Cron::reply(self.census()?)
            }
        })
    }

    pub async fn on_alarm(&self) -> Result<()> {
        self.storage.wake_by(self.refusals.save_due_at(self.isolate.now())?).await
    }

    async fn note(&self, id: String, activity: BTreeMap<String, Activity>) -> Result<()> {
        let matched = activity.iter().map(|(name, its)| (name, &its.matched));
        self.table.note_matches(&Vec::from_iter(matched.filter(|(_, its)| !its.is_empty())))?;
        let refused = activity.into_iter().map(|(name, its)| (name, its.refusals));
        let refused = refused.filter(|(_, its)| its.latest().is_some()).collect();
        self.refusals.add(id, refused, Refusals::add, self.isolate.now())?;
        self.on_alarm().await
    }

    fn with_refusals(&self, mut profiles: Vec<Profile>) -> Result<Vec<Profile>> {
        self.refusals.read(self.isolate.now(), |refusals| {
            for Profile { tenant, activity, .. } in &mut profiles {
                activity.refusals = refusals.get(&tenant.name).cloned().unwrap_or_default();
            }
        })?;
        Ok(profiles)
    }

    fn census(&self) -> Result<Census> {
        let doubted: Vec<_> = self.refusals.read(self.isolate.now(), |refusals| {
            let doubted = refusals.iter().filter(|(_, its)| its.plausible.is_rejecting(None));
            doubted.map(|(name, _)| name.clone()).collect()
        })?;
        let profiles = doubted.iter().filter_map(|name| self.table.profile(name).transpose());
        let profiles = self.with_refusals(profiles.collect::<Result<_>>()?)?;
        let rejecting = profiles.into_iter().filter(|its| its.activity.is_rejecting());
        let rejecting = rejecting.map(|its| its.tenant.name).take(MOST_NAMED).collect();
        Ok(Census { keys: self.table.keys()?, rejecting })
    }

    /// Moves some tenants from `TENANT_KEY_OLD` to `TENANT_KEY`.
    fn reseal(&self) -> Result<()> {
        let Some(source) = self.isolate.config.source(&self.source) else { return Ok(()) };
        let Ok(keys) = tenant_keys(source) else { return Ok(()) };
        let stored = self.table.keys()?;
        let old =
            keys.old.as_ref().filter(|it| it.id != keys.current.id && stored.contains_key(&it.id));
        let Some(old) = old else { return Ok(()) };
        let reseal = |Sealed { tenant, secrets, .. }| {
            let plain = self.isolate.unseal(source, &tenant.name, &secrets?);
            let sealed = plain.and_then(|plain| self.isolate.seal(source, &tenant.name, &plain));
            let log = |it: &_| Line::misconfigured(Some(&self.source), it).write(&self.isolate);
            Some((tenant.name, sealed.inspect_err(log).ok()?))
        };
        let tenants = self.table.under_key(&old.id, RESEALED_AT_ONCE)?;
        self.table.reseal(&old.id, &Vec::from_iter(tenants.into_iter().filter_map(reseal)))
    }
}

fn keep_latest(tenants: &mut ByName<Refusals>, now: Time) {
    tenants.retain(|_, refusals| {
        refusals.forget_old(now);
        refusals.latest().is_some()
    });
    if tenants.len() > MOST_REFUSED {
        let mut latest_first = Vec::from_iter(std::mem::take(tenants));
        latest_first.sort_by_key(|(_, its)| Reverse(its.latest().map(|(at, _)| at)));
        tenants.extend(latest_first.into_iter().take(MOST_REFUSED));
    }
}
