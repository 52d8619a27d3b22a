//! `[vars.SOURCES.<name>]`

use std::collections::BTreeMap;

use hookward_verify::{Dedupe, Options, Sender};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use crate::secret::SecretName;
use crate::table::{Field, Table, is_name};
use crate::{DAY, Destination, Environment, Keyring, Millis, Problem, SECOND};

const KEYS: &[&str] = &[
    "provider",
    "secrets",
    "destinations",
    "tolerance",
    "max_body",
    "dedupe",
    "dedupe_window",
    "retention",
    "path",
    "shards",
];

/// The largest body that any sender documents, and what an isolate's memory is budgeted for.
pub(crate) const LARGEST_BODY: usize = 25 << 20;
const MOST_DESTINATIONS: usize = 16;
const MOST_SHARDS: u16 = 256;
const LONGEST_KEPT: Millis = 3650 * DAY;

pub struct Source {
    pub name: String,
    pub sender: Sender,
    pub keyring: Keyring,
    pub destinations: Vec<String>,
    pub retention: Retention,
    pub shards: u16,
    pub(crate) path: Option<String>,
}

/// How long an inbox keeps things.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Retention {
    /// From delivery.
    pub bodies: Millis,
    /// From arrival.
    pub keys: Millis,
}

impl Default for Retention {
    fn default() -> Self {
        Self { bodies: 7 * DAY, keys: 35 * DAY }
    }
}

type Destinations = BTreeMap<String, Result<Destination, Problem>>;

impl Source {
    pub(crate) fn read(
        name: &str,
        value: &Value,
        destinations: &Destinations,
        env: &dyn Environment,
    ) -> Result<Self, Problem> {
        let table = Table::named("SOURCES", name, value, KEYS)?;
        let sender = read_sender(&table)?;
        let secrets = table.required("secrets", "[\"SENDER_SECRET\"]", SecretName::read_list)?;
        let targets = table
            .required("destinations", "[\"app\"]", |field| read_targets(field, destinations))?;
        Ok(Self {
            name: name.to_owned(),
            keyring: Keyring::open(&sender, &secrets, env),
            destinations: targets.iter().map(|target| target.name.clone()).collect(),
            retention: read_retention(&table, &sender)?,
            shards: table.optional("shards", |field| field.integer(1..=MOST_SHARDS))?.unwrap_or(8),
            path: table.optional("path", read_path)?,
            sender,
        })
    }

    /// What to report when `shards` differs from the count recorded at first use.
    pub fn shards_ignored(&self, recorded: u16) -> Problem {
        Problem::config(
            format!("SOURCES.{}.shards", self.name),
            format!(
                "is {} but was {recorded} at first use, and stays so because moving keys would \
                 let duplicates through; set shards = {recorded}",
                self.shards
            ),
        )
    }

    /// Faults that leave the source working in part.
    pub(crate) fn problems(&self) -> impl Iterator<Item = &Problem> {
        self.keyring.problems().iter()
    }
}

fn read_sender(table: &Table) -> Result<Sender, Problem> {
    let dedupe = [("id", Dedupe::Id), ("body", Dedupe::Body), ("off", Dedupe::Off)];
    let tolerance = table.optional("tolerance", |field| field.duration(SECOND..=30 * DAY))?;
    let options = Options {
        provider: table.required("provider", "\"standard-webhooks\"", Field::text)?.to_lowercase(),
        tolerance_secs: tolerance.map(|millis| (millis / SECOND).unsigned_abs()),
        max_body: table.optional("max_body", |field| field.size(LARGEST_BODY))?,
        dedupe: table.optional("dedupe", |field| field.choice(&dedupe))?,
        ..Options::default()
    };
    Sender::new(options)
        .map_err(|error| table.problem(error.key().unwrap_or("provider"), error.to_string()))
}

fn read_targets<'a>(
    field: &Field,
    destinations: &'a Destinations,
) -> Result<Vec<&'a Destination>, Problem> {
    let mut targets = field.filled_list(MOST_DESTINATIONS, |item| {
        let name = item.text()?.to_lowercase();
        match destinations.get(&name) {
            // Without its table, which events it takes is unknown.
            Some(destination) => destination.as_ref().map_err(Problem::clone),
            None if is_name(&name) => {
                Err(item.problem(format!("names no destination; add [vars.DESTINATIONS.{name}]")))
            }
            None => Err(item.problem("must be the name of a table under [vars.DESTINATIONS]")),
        }
    })?;
    targets.sort_by_key(|target| &target.name);
    targets.dedup_by_key(|target| &target.name);
    Ok(targets)
}

fn read_retention(table: &Table, sender: &Sender) -> Result<Retention, Problem> {
    let read = |key, least| table.optional(key, |field| field.duration(least..=LONGEST_KEPT));
    let retention = Retention {
        bodies: read("retention", 0)?.unwrap_or(Retention::default().bodies),
        keys: read("dedupe_window", SECOND)?.unwrap_or(Retention::default().keys),
    };
    let replayable_secs = 2 * sender.tolerance_secs();
    if (retention.keys / SECOND).unsigned_abs() < replayable_secs {
        return Err(table.problem(
            "dedupe_window",
            format!(
                "must be at least twice the tolerance ({replayable_secs}s), \
                 or a captured request could be accepted again"
            ),
        ));
    }
    Ok(retention)
}

fn read_path(field: &Field) -> Result<String, Problem> {
    let text = field.text()?;
    let path = request_path(&text).filter(|_| !text.contains(['?', '#']) && !text.contains("://"));
    let path = path.ok_or_else(|| field.problem("must be a path alone, such as \"/api/probb\""))?;
    if is_reserved(&path) {
        return Err(field.problem("is one of the Worker's own routes; choose another path"));
    }
    Ok(path)
}

/// A path in the form in which requests carry it, percent-encoding included.
fn request_path(text: &str) -> Option<String> {
    let url = Url::parse("https://gateway.invalid").ok()?.join(text.trim()).ok()?;
    Some(without_trailing_slash(url.path()).to_owned())
}

/// The paths that a broken source may have meant, whichever key they stand under, so that they
/// answer 503 and not a final 404.
pub(crate) fn likely_paths(table: &Value) -> Vec<String> {
    let mut paths: Vec<_> = (table.as_object().into_iter().flatten())
        .filter(|(key, _)| *key == "path" || !KEYS.contains(&key.as_str()))
        .filter_map(|(_, value)| request_path(value.as_str().filter(|text| text.contains('/'))?))
        .filter(|path| !is_reserved(path))
        .collect();
    paths.dedup();
    paths
}

pub(crate) fn is_reserved(path: &str) -> bool {
    path == "/healthz" || path == "/admin" || path.starts_with("/admin/")
}

pub(crate) fn without_trailing_slash(path: &str) -> &str {
    path.strip_suffix('/').unwrap_or(path)
}
