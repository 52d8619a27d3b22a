//! `[vars.DESTINATIONS.<name>]`

use hookward_verify::{Options, Sender};
use http::{HeaderName, HeaderValue};
use serde_json::Value;

use crate::secret::SecretName;
use crate::table::{Field, Table};
use crate::{DAY, Environment, HOUR, Keyring, MINUTE, Millis, Problem, SECOND};

const KEYS: &[&str] = &[
    "url",
    "secrets",
    "timeout",
    "give_up_after",
    "dead_on",
    "retry",
    "binding",
    "headers",
    "secret_headers",
];

const DEFAULT_WAITS: [Millis; 6] =
    [5 * SECOND, 30 * SECOND, 2 * MINUTE, 10 * MINUTE, 30 * MINUTE, HOUR];

pub struct Destination {
    pub name: String,
    url: String,
    pub timeout: Millis,
    pub retry: RetryPolicy,
    /// The Workers VPC or service binding that requests go through.
    pub binding: Option<String>,
    /// `None` while a secret or the binding is missing. Events then wait, and spend no attempts.
    pub credentials: Option<Credentials>,
}

pub struct Credentials {
    pub keyring: Keyring,
    /// `headers` and `secret_headers` together, with lower-case names.
    pub headers: Vec<(String, String)>,
}

#[derive(Clone, Debug)]
pub struct RetryPolicy {
    /// Never empty. The last wait repeats.
    pub waits: Vec<Millis>,
    pub give_up_after: Millis,
    pub dead_on: Vec<u16>,
}

impl Destination {
    /// Faults that only hold deliveries back go to `problems`; the error is for a table that
    /// cannot be understood.
    pub(crate) fn read(
        name: &str,
        value: &Value,
        env: &dyn Environment,
        problems: &mut Vec<Problem>,
    ) -> Result<Self, Problem> {
        let table = Table::named("DESTINATIONS", name, value, KEYS)?;
        let timeout = table.optional("timeout", |field| field.duration(1..=5 * MINUTE))?;
        let mut destination = Self {
            name: name.to_owned(),
            url: table.required("url", "\"https://app.example.com/webhooks\"", Field::url)?,
            timeout: timeout.unwrap_or(15 * SECOND),
            retry: read_retry(&table)?,
            binding: table.optional("binding", Field::text)?,
            credentials: read_credentials(&table, env, problems)?,
        };
        if destination.binding.as_ref().is_some_and(|binding| !env.has_binding(binding)) {
            problems.push(table.problem(
                "binding",
                "names no binding; add one of that name under [[vpc_services]] or [[services]]",
            ));
            destination.credentials = None;
        }
        Ok(destination)
    }

    pub fn url_for(&self, source: &str) -> String {
        self.url.replace("{source}", source)
    }
}

fn read_retry(table: &Table) -> Result<RetryPolicy, Problem> {
    let read_waits = |field: &Field| field.filled_list(32, |wait| wait.duration(1..=7 * DAY));
    let read_statuses = |field: &Field| field.list(|status| status.integer(300..=599));
    let give_up_after = table.optional("give_up_after", |field| field.duration(0..=365 * DAY))?;
    Ok(RetryPolicy {
        waits: table.optional("retry", read_waits)?.unwrap_or_else(|| DEFAULT_WAITS.to_vec()),
        give_up_after: give_up_after.unwrap_or(4 * DAY),
        dead_on: table.optional("dead_on", read_statuses)?.unwrap_or_default(),
    })
}

fn read_credentials(
    table: &Table,
    env: &dyn Environment,
    problems: &mut Vec<Problem>,
) -> Result<Option<Credentials>, Problem> {
    let secrets = table.required("secrets", "[\"ORIGIN_SECRET\"]", SecretName::read_list)?;
    let mut headers =
        table.optional("headers", |field| field.entries(read_header))?.unwrap_or_default();
    let secret_headers = table.optional("secret_headers", |field| {
        field.entries(|name, field| Ok((header_name(name, field)?, SecretName::read(field)?)))
    })?;

    let mut is_complete = true;
    for (header, secret) in secret_headers.unwrap_or_default() {
        let value = secret.resolve(env).and_then(|value| match is_header_value(&value) {
            true => Ok(value),
            false => Err(secret.problem("holds a character that a header cannot carry")),
        });
        match value {
            Ok(value) => headers.push((header, value)),
            Err(problem) => {
                problems.push(problem);
                is_complete = false;
            }
        }
    }

    let hop = Sender::new(Options { provider: "hookward".into(), ..Options::default() })
        .map_err(|error| table.problem("secrets", error.to_string()))?;
    let keyring = Keyring::open(&hop, &secrets, env);
    problems.extend_from_slice(keyring.problems());
    match keyring.verifier().map(|verifier| verifier.can_resign()) {
        Some(Ok(())) => {}
        Some(Err(error)) => {
            problems.push(Problem::secret(table.key("secrets"), error.to_string()));
            is_complete = false;
        }
        None => is_complete = false,
    }
    Ok(is_complete.then_some(Credentials { keyring, headers }))
}

fn read_header(name: &str, field: &Field) -> Result<(String, String), Problem> {
    let value = field.text()?;
    if !is_header_value(&value) {
        return Err(field.problem("holds a character that a header cannot carry"));
    }
    Ok((header_name(name, field)?, value))
}

pub(crate) fn header_name(name: &str, field: &Field) -> Result<String, Problem> {
    let name = HeaderName::try_from(name.trim())
        .map_err(|_| field.problem("is not a valid header name"))?
        .as_str()
        .to_owned();
    let is_ours = name.starts_with("webhook-") || name.starts_with("hookward-");
    if is_ours || ["host", "content-length", "transfer-encoding"].contains(&name.as_str()) {
        return Err(field.problem("is a header that the gateway sets itself; remove it"));
    }
    Ok(name)
}

pub(crate) fn is_header_value(text: &str) -> bool {
    text.is_ascii() && HeaderValue::from_str(text).is_ok()
}
