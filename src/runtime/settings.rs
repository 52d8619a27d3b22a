//! A deployment's bindings, and the configuration read from them once per isolate.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use hookward_config::{Config, Environment, Source};
use hookward_verify::Host;
use serde_json::Value;
use worker::Env;

use super::hashing::NativeHashing;
use super::host;
use super::log::Line;
use crate::fault::{Fault, Result};
use crate::inbox::Context;
use crate::quarantine::Rate;

pub struct Settings {
    pub env: Env,
    pub config: Config,
    /// The recorded shard counts of sources whose configuration says otherwise, as learned so far.
    pub recorded_shards: RefCell<BTreeMap<String, u16>>,
    /// This isolate's own limit on what it sends to each source's quarantine.
    pub quarantine_rates: RefCell<BTreeMap<String, Rate>>,
}

impl Settings {
    pub fn load(env: Env) -> Rc<Self> {
        let config = Config::load(&Bindings(&env));
        for problem in config.problems() {
            Line::misconfigured(None, problem).write();
        }
        Rc::new(Self {
            env,
            config,
            recorded_shards: RefCell::default(),
            quarantine_rates: RefCell::default(),
        })
    }

    /// A source that an object has been called about, and so expects to be configured.
    pub fn source(&self, name: &str) -> Result<&Source> {
        self.config.source(name).ok_or_else(|| Fault::no_source(name))
    }

    pub fn context(&self) -> Context<'_> {
        Context { config: &self.config, now: host::now(), random: js_sys::Math::random() }
    }
}

struct Bindings<'a>(&'a Env);

impl Environment for Bindings<'_> {
    fn value(&self, name: &str) -> Option<Value> {
        serde_json::from_str(&host::env_value(self.0, name).ok()??).ok()
    }

    fn has_binding(&self, name: &str) -> bool {
        host::has_binding(self.0, name)
    }

    fn host(&self) -> Option<Rc<dyn Host>> {
        Some(Rc::new(NativeHashing))
    }
}
