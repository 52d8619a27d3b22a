//! Reading the shard: searches, and the report that status is made from.

use std::collections::BTreeMap;

use hookward_config::TypeFilter;

use super::txn::LISTED;
use super::{Shard, rows};
use crate::model::{
    Base64, EVENT_OVERDUE, Event, EventHash, Filter, Indexed, Ledger, Report, Result, SEQ_PER_MS,
    Scope, State, Time,
};
use crate::store::{Param, params};

/// A page of a list carries bodies up to this size.
const SMALL_BODY: usize = 64 << 10;

/// Matches the events that have a text as their subject or as an alias. It takes the text twice.
const ABOUT: &str = "seq IN (SELECT seq FROM events WHERE subject = ? UNION ALL SELECT seq FROM aliases WHERE alias = ?)";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Oldest,
    Newest,
}

impl Shard {
    /// Reads a few rows, however many events there are.
    pub fn report(&mut self) -> Result<Report> {
        let mut ledger = self.ledger()?.clone();
        let pending = Filter { states: vec![State::Pending], ..Filter::default() };
        let oldest = self.search(&ledger, &pending, Order::Oldest, 1)?.pop();
        let mut first_due = BTreeMap::new();
        for name in ledger.queues.keys() {
            first_due.extend(self.waiting(name, 1)?.first().map(|(due, _)| (name.clone(), *due)));
        }
        rows::by_seqs(&self.db, &ledger.fresh)?.iter().for_each(|event| ledger.count(event));
        Ok(Report { ledger, first_due, oldest_pending_at: oldest.map(|seq| seq / SEQ_PER_MS) })
    }

    pub fn event(&self, hash: EventHash) -> Result<Option<Event>> {
        rows::by_any_id(&self.db, hash)
    }

    /// Those of these events that are here.
    pub fn holds(&self, hashes: &[EventHash]) -> Result<Vec<EventHash>> {
        let held = hashes.iter().map(|hash| Ok(self.event(*hash)?.map(|_| *hash)));
        held.filter_map(Result::transpose).collect()
    }

    /// Those of the sender's event IDs that some event here has.
    pub fn knows(&mut self, event_ids: Vec<String>) -> Result<Vec<String>> {
        let mut known = Vec::new();
        for event_id in event_ids {
            let filter = Filter { event_id: Some(event_id), ..Filter::default() };
            if !self.newest(&filter, 1)?.is_empty() {
                known.extend(filter.event_id);
            }
        }
        Ok(known)
    }

    /// The sequence numbers of the newest matches, newest first.
    pub fn newest(&mut self, filter: &Filter, most: u32) -> Result<Vec<i64>> {
        let ledger = self.take_ledger()?;
        let seqs = self.search(&ledger, filter, Order::Newest, most);
        self.ledger = Some(ledger);
        seqs
    }

    /// These events, each with only the last of its attempts.
    pub fn summaries(&self, seqs: &[i64]) -> Result<Vec<Event>> {
        let mut events = rows::by_seqs(&self.db, seqs)?;
        events.iter_mut().for_each(Event::summarise);
        Ok(events)
    }

    pub fn small_bodies(&self, seqs: &[i64]) -> Result<BTreeMap<i64, Base64>> {
        let mut bodies = BTreeMap::new();
        for event in rows::by_seqs(&self.db, seqs)?.iter().filter(|it| it.record.size <= SMALL_BODY)
        {
            bodies.extend(self.body(event)?.map(|body| (event.seq, Base64(body.to_vec()))));
        }
        Ok(bodies)
    }

    /// Whether the sender has sent an event of one of these types about a subject, since a time.
    pub fn has_closed(
        &self,
        scope: Scope,
        since: Time,
        closing_types: &TypeFilter,
    ) -> Result<bool> {
        let query = format!(
            "SELECT DISTINCT +type FROM events WHERE {ABOUT} AND +seq > ? AND (?4 IS NULL OR EXISTS \
             (SELECT 1 FROM tenant_events AS its WHERE tenant = ?4 AND its.seq = events.seq))"
        );
        let (subject, after) = (scope.subject(), Filter::arrived(Some(since), None).after);
        let types: Vec<Option<String>> =
            self.db.all(&query, params![subject, subject, after, scope.tenant()])?;
        let mut types = types.iter().map(|event_type| event_type.as_deref().unwrap_or_default());
        Ok(types.any(|event_type| event_type != EVENT_OVERDUE && closing_types.matches(event_type)))
    }

    /// Finds a filter's matches through its most selective index, leaving aside what needs a scan.
    /// SQLite has no statistics here to choose by, so a `+` takes each other column out of the
    /// running, and a `CROSS JOIN` fixes which table leads.
    pub(super) fn search(
        &self,
        ledger: &Ledger,
        filter: &Filter,
        order: Order,
        most: u32,
    ) -> Result<Vec<i64>> {
        let mut terms = vec!["seq > ?".to_owned(), "seq < ?".to_owned()];
        let mut params: Vec<Param> =
            vec![filter.after.unwrap_or(0).into(), filter.before.unwrap_or((1 << 53) - 1).into()];
        let mut plus = "";

        let hash =
            filter.event_id.as_ref().map(|id| EventHash::of_key(&self.source, id).to_string());
        let delivery_id = filter.event_id.as_ref().map(|id| id.to_lowercase());
        let delivery_id = delivery_id.as_deref().and_then(EventHash::parse_delivery_id);
        let delivered_as = match delivery_id.filter(|(source, _)| *source == self.source) {
            Some((_, hash)) => self.event(hash)?,
            None => None,
        };
        if let Some(event) = delivered_as {
            terms.push("seq = ?".into());
            params.push(event.seq.into());
            plus = "+";
        } else if let (Some(hash), Some(event_id)) = (&hash, &filter.event_id) {
            terms.push(
                "seq IN (SELECT seq FROM events WHERE id = ? AND keyed_by_event_id = 1 UNION ALL \
                 SELECT seq FROM events WHERE event_id = ? AND keyed_by_event_id = 0)"
                    .into(),
            );
            params.extend(params![hash, event_id]);
            plus = "+";
        }
        if let Some(subject) = &filter.subject {
            let query = "SELECT seq FROM aliases WHERE alias = ? LIMIT 1";
            if self.db.first::<i64>(query, params![subject])?.is_some() {
                terms.push(format!("{plus}{ABOUT}"));
                params.push(subject.into());
            } else {
                terms.push(format!("{plus}subject = ?"));
            }
            params.push(subject.into());
            plus = "+";
        }
        let state = filter.states.first().copied();
        let is_listed = state.is_some_and(|state| LISTED.contains(&state));
        let is_indexed = ledger.indexed == Indexed::All;
        if let (Some(event_type), None) = (&filter.event_type, filter.type_pattern()) {
            terms.push(format!("{}type = ?", if is_listed { "+" } else { plus }));
            params.push(event_type.into());
        }

        if let Some(tenant) = &filter.tenant {
            terms.push("tenant = ?".into());
            params.push(tenant.into());
        }

        let direction = if order == Order::Newest { "DESC" } else { "ASC" };
        let run = |tables: &str, term: &str, param: Param| -> Result<Vec<i64>> {
            let terms = terms.join(" AND ");
            let tables = match filter.tenant {
                None => tables.to_owned(),
                Some(_) if plus.is_empty() && !is_listed => {
                    "tenant_events CROSS JOIN events USING (seq)".into()
                }
                Some(_) => format!("{tables} CROSS JOIN tenant_events USING (seq)"),
            };
            let query = format!(
                "SELECT seq FROM {tables} WHERE {terms} AND {term} ORDER BY seq {direction} LIMIT ?"
            );
            self.db.all(&query, &[params.as_slice(), &[param, most.into()]].concat())
        };
        let Some(state) = state else { return run("events", "?", true.into()) };
        let name = Param::from(state.as_str());
        let mut seqs = match state {
            State::Filtered if ledger.events.filtered == 0 => Vec::new(),
            // The second term is the old partial index's own, without which SQLite would not use it.
            _ if is_listed && !is_indexed => {
                run("events", &format!("{plus}state = ? AND state <> 'delivered'"), name)?
            }
            _ if is_listed && plus.is_empty() => {
                run("states CROSS JOIN events USING (seq)", "name = ?", name)?
            }
            State::Dead => {
                let term =
                    "EXISTS (SELECT 1 FROM states WHERE name = ? AND states.seq = events.seq)";
                run("events", term, name)?
            }
            _ => run("events", "+state = ?", name)?,
        };
        if state == State::Pending && !ledger.fresh.is_empty() {
            let fresh = serde_json::to_string(&ledger.fresh)?;
            seqs.extend(run("events", "seq IN (SELECT value FROM json_each(?))", (&fresh).into())?);
            seqs.sort_unstable_by_key(|seq| if order == Order::Newest { -seq } else { *seq });
            seqs.dedup();
            seqs.truncate(most as usize);
        }
        Ok(seqs)
    }
}
