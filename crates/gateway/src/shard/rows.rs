//! An event's own rows: the one that describes it, and those of its body, aliases and tenant.

use std::ops::Range;

use crate::model::{Buffer, Event, EventHash, Fault, Labels, Record, Result};
use crate::store::{Db, FromRow, Json, Param, Value, params};

/// Up to this size a body shares its event's row, which saves a billed row. SQLite rewrites a row
/// whole, so larger ones stand apart.
const INLINE_BODY: usize = 32 << 10;

/// Half of Cloudflare's 2 MB limit on a row.
const CHUNK: usize = 1_000_000;

impl FromRow for Event {
    fn from_row(row: Vec<Value>) -> Result<Self> {
        let (seq, id, event_id, event_type, subject, review_at, Json(record)): (
            _,
            String,
            _,
            _,
            _,
            _,
            _,
        ) = FromRow::from_row(row)?;
        let hash =
            EventHash::parse(&id).ok_or(Fault::Storage("an event's ID is damaged".into()))?;
        Ok(Self { seq, hash, labels: Labels { event_id, event_type, subject }, review_at, record })
    }
}

/// `clauses` is what follows `FROM events`.
pub fn select(db: &Db, clauses: &str, params: &[Param]) -> Result<Vec<Event>> {
    let columns = "seq, id, event_id, type, subject, review_at, record";
    db.all(&format!("SELECT {columns} FROM events {clauses}"), params)
}

pub fn by_hash(db: &Db, hash: EventHash) -> Result<Option<Event>> {
    Ok(select(db, "WHERE id = ?", params![&hash.to_string()])?.pop())
}

/// By its own ID, or by one that a replay gave it.
pub fn by_any_id(db: &Db, hash: EventHash) -> Result<Option<Event>> {
    let clauses = "WHERE seq IN (SELECT seq FROM events WHERE id = ?1 UNION ALL \
                   SELECT seq FROM new_ids WHERE id = ?1)";
    Ok(select(db, clauses, params![&hash.to_string()])?.pop())
}

pub fn by_seq(db: &Db, seq: i64) -> Result<Option<Event>> {
    Ok(select(db, "WHERE seq = ?", params![seq])?.pop())
}

/// Oldest first.
pub fn by_seqs<'a>(db: &Db, seqs: impl IntoIterator<Item = &'a i64>) -> Result<Vec<Event>> {
    let seqs: Vec<_> = seqs.into_iter().collect();
    if seqs.is_empty() {
        return Ok(Vec::new());
    }
    let clauses = "WHERE seq IN (SELECT value FROM json_each(?)) ORDER BY seq";
    select(db, clauses, params![&serde_json::to_string(&seqs)?])
}

/// An event that another table refers to.
pub fn referred_to(db: &Db, seq: i64) -> Result<Event> {
    by_seq(db, seq)?.ok_or_else(|| Fault::Storage("a queued delivery has no event".into()))
}

/// The body, or `None` once it has been purged or erased.
pub fn body(db: &Db, event: &Event) -> Result<Option<Buffer>> {
    let size = event.record.size;
    if size <= INLINE_BODY {
        let query = "SELECT body FROM events WHERE seq = ?";
        let body: Option<Vec<u8>> = db.first(query, params![event.seq])?.flatten();
        return Ok(body.map(Buffer::from));
    }
    let mut body = Buffer::with_capacity(size);
    // A query for each part, so that no more than one is held twice.
    for part in (0_u32..).take(size.div_ceil(CHUNK)) {
        let query = "SELECT bytes FROM chunks WHERE seq = ? AND part = ?";
        let Some(bytes) = db.first::<Vec<u8>>(query, params![event.seq, part])? else {
            return Ok(None);
        };
        body.extend(bytes);
    }
    Ok(Some(body))
}

/// A part of a large body that lies within one of its rows, or `None` if the body is gone.
pub fn body_part(db: &Db, seq: i64, range: Range<usize>) -> Result<Option<Vec<u8>>> {
    let [part, from, length] =
        [range.start / CHUNK, range.start % CHUNK + 1, range.len()].map(|it| it as i64);
    let query = "SELECT substr(bytes, ?, ?) FROM chunks WHERE seq = ? AND part = ?";
    db.first(query, params![from, length, seq, part])
}

pub fn insert(db: &Db, source: &str, event: &Event, body: &[u8]) -> Result<()> {
    let Event { seq, hash, labels, record, .. } = event;
    let is_keyed_by_event_id =
        labels.event_id.as_ref().is_some_and(|id| EventHash::of_key(source, id) == *hash);
    db.run(
        "INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        params![
            *seq,
            &hash.to_string(),
            labels.event_id.as_ref(),
            is_keyed_by_event_id,
            labels.event_type.as_ref(),
            labels.subject.as_ref(),
            event.state().as_str(),
            event.review_at,
            &serde_json::to_string(record)?,
            Some(body).filter(|_| record.has_body && is_inline(record)),
        ],
    )?;
    if record.has_body && !is_inline(record) {
        insert_chunks(db, *seq, body)?;
    }
    if let Some(tenant) = record.provenance.tenant_name() {
        db.run("INSERT INTO tenant_events VALUES (?, ?)", params![tenant, *seq])?;
    }
    let mut aliases = record.aliases.iter();
    aliases.try_for_each(|alias| db.run("INSERT INTO aliases VALUES (?, ?)", params![alias, *seq]))
}

/// Clearing `has_body` deletes the body.
pub fn update(db: &Db, before: &Event, event: &Event) -> Result<()> {
    // Assigning to an indexed column is billed even if its value stays, so only changes are named.
    let record = serde_json::to_string(&event.record)?;
    let mut statement = String::from("UPDATE events SET record = ?");
    let mut params = vec![Param::from(&record)];
    if event.state() != before.state() {
        statement += ", state = ?";
        params.push(event.state().as_str().into());
    }
    if event.review_at != before.review_at {
        statement += ", review_at = ?";
        params.push(event.review_at.into());
    }
    if before.record.has_body && !event.record.has_body {
        statement += ", body = NULL";
        delete_chunks(db, before)?;
    }
    sync_new_ids(db, &before.record.new_ids, event)?;
    params.push(event.seq.into());
    db.run(&(statement + " WHERE seq = ?"), &params)
}

/// Stores a body for an event that has none. The caller sets `size` and `has_body`.
pub fn restore_body(db: &Db, seq: i64, body: &[u8]) -> Result<()> {
    match body.len() <= INLINE_BODY {
        true => db.run("UPDATE events SET body = ? WHERE seq = ?", params![body, seq]),
        false => insert_chunks(db, seq, body),
    }
}

pub fn delete(db: &Db, event: &Event) -> Result<()> {
    for alias in &event.record.aliases {
        db.run("DELETE FROM aliases WHERE alias = ? AND seq = ?", params![alias, event.seq])?;
    }
    if let Some(tenant) = event.record.provenance.tenant_name() {
        db.run(
            "DELETE FROM tenant_events WHERE tenant = ? AND seq = ?",
            params![tenant, event.seq],
        )?;
    }
    event.record.new_ids.iter().try_for_each(|id| forget_new_id(db, id))?;
    delete_chunks(db, event)?;
    db.run("DELETE FROM events WHERE seq = ?", params![event.seq])
}

fn sync_new_ids(db: &Db, before: &[EventHash], Event { seq, record, .. }: &Event) -> Result<()> {
    for id in record.new_ids.iter().filter(|id| !before.contains(id)) {
        db.run("INSERT OR REPLACE INTO new_ids VALUES (?, ?)", params![&id.to_string(), *seq])?;
    }
    before.iter().filter(|id| !record.new_ids.contains(id)).try_for_each(|id| forget_new_id(db, id))
}

fn forget_new_id(db: &Db, id: &EventHash) -> Result<()> {
    db.run("DELETE FROM new_ids WHERE id = ?", params![&id.to_string()])
}

fn insert_chunks(db: &Db, seq: i64, body: &[u8]) -> Result<()> {
    (0_u32..).zip(body.chunks(CHUNK)).try_for_each(|(part, bytes)| {
        db.run("INSERT INTO chunks VALUES (?, ?, ?)", params![seq, part, bytes])
    })
}

fn delete_chunks(db: &Db, event: &Event) -> Result<()> {
    if !event.record.has_body || is_inline(&event.record) {
        return Ok(());
    }
    db.run("DELETE FROM chunks WHERE seq = ?", params![event.seq])
}

fn is_inline(record: &Record) -> bool {
    record.size <= INLINE_BODY
}
