//! The settings for operators: tokens and alerts.

use serde_json::Value;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use crate::table::{Field, check_url};
use crate::{DAY, Environment, MINUTE, Millis, Problem};

const SHORTEST_TOKEN: usize = 32;

pub struct Operations {
    /// `None` while unset, and an error if it is too short to use.
    pub admin_token: Option<Result<Token, Problem>>,
    /// Good for registering expectations and nothing else.
    pub expect_token: Option<Result<Token, Problem>>,
    pub alert_url: Option<String>,
    /// How long an event may wait before an alert.
    pub alert_after: Millis,
    pub has_analytics: bool,
}

/// Holds only a digest, so that a comparison reveals not even the token's length.
pub struct Token([u8; 32]);

impl Token {
    pub fn matches(&self, presented: &str) -> bool {
        self.0.ct_eq(&Sha256::digest(presented)).into()
    }
}

impl Operations {
    pub(crate) fn read(env: &dyn Environment, problems: &mut Vec<Problem>) -> Self {
        let [admin_token, expect_token] = ["ADMIN_TOKEN", "EXPECT_TOKEN"].map(|name| {
            let token = read_token(name, &secret(env, name)?);
            problems.extend(token.as_ref().err().cloned());
            Some(token)
        });
        let alert_url = secret(env, "ALERT_URL").filter(|url| {
            check_url(url).map_err(|fix| problems.push(Problem::config("ALERT_URL", fix))).is_ok()
        });
        let alert_after = env.value("ALERT_AFTER").and_then(|value| {
            let field = Field { key: "ALERT_AFTER".into(), value: &value };
            field.duration(0..=365 * DAY).map_err(|problem| problems.push(problem)).ok()
        });
        Self {
            admin_token,
            expect_token,
            alert_url,
            alert_after: alert_after.unwrap_or(15 * MINUTE),
            has_analytics: env.has_binding("ANALYTICS"),
        }
    }
}

/// An optional secret. A blank one counts as unset.
fn secret(env: &dyn Environment, name: &str) -> Option<String> {
    let text = match env.value(name)? {
        Value::String(text) => text.trim().to_owned(),
        other => other.to_string(),
    };
    Some(text).filter(|text| !text.is_empty())
}

fn read_token(name: &str, text: &str) -> Result<Token, Problem> {
    if text.chars().count() < SHORTEST_TOKEN {
        let fix =
            format!("must be at least {SHORTEST_TOKEN} characters; `hookward secret` makes one");
        return Err(Problem::config(name, fix));
    }
    Ok(Token(Sha256::digest(text).into()))
}
