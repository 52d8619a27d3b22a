//! `[vars.SOURCES.<name>.feed]`

use std::collections::BTreeMap;

use url::Url;

use crate::destination::{header_name, secret_header_value};
use crate::secret::SecretName;
use crate::table::Field;
use crate::{DAY, Environment, MINUTE, Millis, Problem, SECOND, TypeFilter};

const KEYS: &[&str] = &[
    "url",
    "api_key",
    "types",
    "every",
    "filters",
    "backfill",
    "cursor_param",
    "list_field",
    "auth_header",
    "auth_prefix",
];

/// The filters that ProBB documents.
const FILTERS: &[&str] = &["type", "reportId", "interviewId"];

/// ProBB keeps events for 30 days, and a reread of them all must find every key still known.
pub(crate) const LEAST_DEDUPE_WINDOW: Millis = 31 * DAY;

pub struct Feed {
    /// The first page's address, filters and page size included.
    pub url: Url,
    pub types: TypeFilter,
    pub every: Millis,
    pub backfill: Millis,
    pub cursor_param: String,
    pub list_field: String,
    /// The header that carries the API key.
    pub authorization: Result<(String, String), Problem>,
}

impl Feed {
    pub const PAGE_SIZE: usize = 100;

    pub(crate) fn read(
        field: &Field,
        dedupe_window: Millis,
        env: &dyn Environment,
    ) -> Result<Self, Problem> {
        let table = field.table(KEYS)?;
        let mut url = table.required("url", "\"https://…/api/v1/events\"", |field| {
            Url::parse(&field.url()?).map_err(|error| field.problem(error.to_string()))
        })?;
        let mut query: BTreeMap<_, _> = url.query_pairs().into_owned().collect();
        query.extend(table.optional("filters", read_filters)?.unwrap_or_default());
        query.insert("limit".into(), Self::PAGE_SIZE.to_string());
        url.query_pairs_mut().clear().extend_pairs(query);

        let api_key = table.required("api_key", "\"PROBB_API_KEY\"", SecretName::read)?;
        let header = table.optional("auth_header", |field| header_name(&field.text()?, field))?;
        let header = header.unwrap_or_else(|| "authorization".into());
        let prefix = table.optional("auth_prefix", read_prefix)?;
        let prefix = prefix.unwrap_or(if header == "authorization" { "Bearer" } else { "" });
        let authorization = secret_header_value(&api_key, env)
            .map(|key| (header, format!("{prefix} {key}").trim_start().to_owned()));

        let duration = |key, range| table.optional(key, |field| field.duration(range));
        Ok(Self {
            url,
            types: table.required(
                "types",
                "[\"report.*\"], or [\"*\"] for all",
                TypeFilter::read,
            )?,
            every: duration("every", SECOND / 10..=7 * DAY)?.unwrap_or(5 * MINUTE),
            backfill: duration("backfill", 0..=dedupe_window)?.unwrap_or(0),
            cursor_param: table.optional("cursor_param", Field::text)?.unwrap_or("cursor".into()),
            list_field: table.optional("list_field", Field::text)?.unwrap_or("data".into()),
            authorization,
        })
    }
}

fn read_filters(field: &Field) -> Result<Vec<(String, String)>, Problem> {
    field.table(FILTERS)?;
    field.entries(|name, value| Ok((name.to_owned(), value.text()?)))
}

fn read_prefix<'a>(field: &Field<'a>) -> Result<&'a str, Problem> {
    let prefix = field.value.as_str().map(str::trim);
    prefix
        .filter(|prefix| prefix.bytes().all(|byte| byte.is_ascii_graphic()))
        .ok_or_else(|| field.problem("must be one word such as \"Bearer\", or \"\" for none"))
}
