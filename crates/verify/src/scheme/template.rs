use super::table::header_name;

/// The bytes that a sender signs, such as `{id}.{timestamp}.{body}`.
#[derive(Debug)]
pub(crate) struct Template(pub(crate) Vec<Part>);

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Text(String),
    Body,
    /// Covers the body in Twilio's way, and so stands for [`Part::Body`].
    TwilioForm,
    Id,
    Timestamp,
    Method,
    Url,
    EndpointId,
    Header(String),
}

const PLACEHOLDERS: &str =
    "{body}, {id}, {timestamp}, {method}, {url}, {endpoint_id} or {header:<name>}";

impl Template {
    /// The error continues a sentence that starts with the template's key.
    pub(crate) fn parse(mut text: &str) -> Result<Self, String> {
        let mut parts = Vec::new();
        while let Some((literal, rest)) = text.split_once('{') {
            parts.push(Part::Text(literal.to_owned()));
            let (name, rest) = rest.split_once('}').ok_or("has a { with no }")?;
            parts.push(placeholder(name).ok_or_else(|| {
                format!("has the unknown placeholder {{{name}}}; use {PLACEHOLDERS}")
            })?);
            text = rest;
        }
        parts.push(Part::Text(text.to_owned()));

        if parts.iter().filter(|part| matches!(part, Part::Body | Part::TwilioForm)).count() != 1 {
            return Err("must hold {body} exactly once, or anyone could change the body".into());
        }
        if parts.contains(&Part::TwilioForm) && !parts.contains(&Part::Url) {
            return Err(
                "must hold {url} beside {twilio_form}, since the body's hash is in it".into()
            );
        }
        Ok(Self(parts))
    }

    pub(crate) fn has(&self, part: &Part) -> bool {
        self.0.contains(part)
    }

    /// Whether the body follows the URL with nothing in between.
    pub(crate) fn joins_url_to_body(&self) -> bool {
        self.0.windows(3).any(
            |parts| matches!(parts, [Part::Url, Part::Text(gap), Part::Body] if gap.is_empty()),
        )
    }

    pub(crate) fn headers(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|part| match part {
            Part::Header(name) => Some(name.as_str()),
            _ => None,
        })
    }
}

fn placeholder(name: &str) -> Option<Part> {
    Some(match name {
        "body" => Part::Body,
        "twilio_form" => Part::TwilioForm,
        "id" => Part::Id,
        "timestamp" => Part::Timestamp,
        "method" => Part::Method,
        "url" => Part::Url,
        "endpoint_id" => Part::EndpointId,
        _ => Part::Header(header_name(name.strip_prefix("header:")?)?),
    })
}
