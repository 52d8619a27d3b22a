//! Secrets, which configuration refers to by name.

use hookward_verify::{Error, Request, Sender, Verifier};
use serde_json::Value;

use crate::table::{Field, Table};
use crate::{Environment, Problem};

/// More than a rotation needs, and few enough that a forgery stays cheap to refuse.
const MOST_SECRETS: usize = 16;

pub(crate) struct SecretName {
    key: String,
    name: String,
}

impl SecretName {
    pub fn read(field: &Field) -> Result<Self, Problem> {
        let name = field.text()?;
        let is_identifier = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if !is_identifier || name.starts_with("whsec_") {
            return Err(field.problem(
                "must be the name of a Worker secret, such as \"SENDER_SECRET\", not its value; \
                 store the value with `wrangler secret put`",
            ));
        }
        Ok(Self { key: field.key.clone(), name })
    }

    pub fn read_list(field: &Field) -> Result<Vec<Self>, Problem> {
        field.filled_list(MOST_SECRETS, Self::read)
    }

    /// The value, without the white space that pasting leaves around it.
    pub fn resolve(&self, env: &dyn Environment) -> Result<String, Problem> {
        match env.value(&self.name) {
            Some(Value::String(text)) if text.trim().is_empty() => Err(self.problem("is empty")),
            Some(Value::String(text)) => Ok(text.trim().to_owned()),
            Some(_) => Err(self.problem("is not text")),
            None => Err(self.problem("is not set")),
        }
    }

    pub fn is_among(&self, names: &[Self]) -> bool {
        names.iter().any(|other| other.name == self.name)
    }

    /// The name, if it is in the usual style. Any other may be a secret's value pasted by mistake.
    fn shown(&self) -> Option<&str> {
        let is_conventional = self.name.contains('_') && self.name == self.name.to_uppercase();
        is_conventional.then_some(&self.name)
    }

    pub fn problem(&self, cause: &str) -> Problem {
        let name = self.shown().unwrap_or("<name>");
        Problem::secret(
            &self.key,
            format!("the secret {name} {cause}; set it with `wrangler secret put {name}`"),
        )
    }
}

/// Those of a list of secrets that can be used, and what is wrong with the rest.
#[derive(Default)]
pub struct Keyring {
    verifier: Option<Verifier>,
    /// The usable secrets' names, in the verifier's order.
    names: Vec<String>,
    /// Every listed secret that is set, usable or not, by name.
    values: Vec<(String, String)>,
    unusable: Vec<String>,
    problems: Vec<Problem>,
}

/// A secret's text in the form that its sender signs with.
fn as_key(sender: &Sender, text: &str, env: &dyn Environment) -> String {
    if sender.wants_nfkd() { env.to_nfkd(text) } else { text.to_owned() }
}

fn verifier(sender: Sender, keys: &[String], env: &dyn Environment) -> Result<Verifier, Error> {
    let verifier = Verifier::new(sender, &Vec::from_iter(keys.iter().map(String::as_str)))?;
    Ok(match env.host() {
        Some(host) => verifier.with_host(host),
        None => verifier,
    })
}

impl Keyring {
    pub(crate) fn open(sender: &Sender, names: &[SecretName], env: &dyn Environment) -> Self {
        let mut keyring = Self::default();
        let mut values = Vec::new();
        for name in names {
            let value = name.resolve(env);
            keyring.values.extend(value.iter().map(|value| (name.name.clone(), value.clone())));
            let value = value.map(|text| as_key(sender, &text, env));
            let value = value.and_then(|value| match sender.check_secret(&value) {
                Ok(()) => Ok(value),
                Err(error) => Err(name.problem(&format!("cannot be used ({error})"))),
            });
            match value {
                Ok(value) => {
                    values.push(value);
                    keyring.names.push(name.name.clone());
                }
                Err(problem) => {
                    keyring.unusable.push(name.shown().unwrap_or(&name.key).to_owned());
                    keyring.problems.push(problem);
                }
            }
        }
        if let (Some(first), false) = (names.first(), values.is_empty()) {
            match verifier(sender.clone(), &values, env) {
                Ok(verifier) => keyring.verifier = Some(verifier),
                Err(error) => {
                    keyring.problems.push(first.problem(&format!("cannot be used ({error})")));
                }
            }
        }
        keyring
    }

    /// For secrets that are not in the environment, each under a name. All must be usable.
    pub(crate) fn of_values(
        sender: Sender,
        values: Vec<(String, String)>,
        env: &dyn Environment,
    ) -> Result<Self, Error> {
        let keys: Vec<_> = values.iter().map(|(_, text)| as_key(&sender, text, env)).collect();
        Ok(Self {
            verifier: Some(verifier(sender, &keys, env)?),
            names: values.iter().map(|(name, _)| name.clone()).collect(),
            values,
            ..Self::default()
        })
    }

    /// For a sender whose keys are downloaded, or come with its requests.
    pub(crate) fn without_secrets(sender: &Sender, source: &Table) -> Result<Self, Problem> {
        let verifier = Verifier::new(sender.clone(), &[])
            .map_err(|error| source.problem(error.key().unwrap_or("secrets"), error.to_string()))?;
        Ok(Self { verifier: Some(verifier), ..Self::default() })
    }

    /// `None` while no secret is usable.
    pub fn verifier(&self) -> Option<&Verifier> {
        self.verifier.as_ref()
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The text of every listed secret that is set.
    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.values.iter().map(|(_, value)| value.as_str())
    }

    /// The secrets that may sign a delivery as its sender, by their places among `names`.
    ///
    /// Only those that the sender's own request `matched` will do, or an event sent under a test
    /// secret would reach the origin under the live one. Failing those, a lone secret is the only
    /// one that the origin can hold; of several, none is chosen.
    pub fn signers(&self, matched: &[&str]) -> Vec<usize> {
        let is_alone = self.names.len() + self.unusable.len() == 1;
        let names = self.names.iter().enumerate();
        let signers = names.filter(|(_, name)| is_alone || matched.contains(&name.as_str()));
        signers.map(|(index, _)| index).collect()
    }

    /// The name of the secret, if any, that signs this request in another sender's scheme.
    pub(crate) fn find_match(&self, sender: &Sender, request: &Request) -> Option<&str> {
        let signs = |value: &str| {
            Verifier::new(sender.clone(), &[value])
                .is_ok_and(|it| it.verify_signature(request).is_ok())
        };
        self.values.iter().find(|(_, value)| signs(value)).map(|(name, _)| name.as_str())
    }

    /// The names of the other secrets, as far as they are safe to show.
    pub fn unusable(&self) -> &[String] {
        &self.unusable
    }

    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }
}
