//! The Worker's configuration: a source that does not work is always reported.

#![no_main]

use hookward_config::{Config, Environment};
use serde_json::Value;

struct Vars(Value);

impl Environment for Vars {
    fn value(&self, name: &str) -> Option<Value> {
        self.0.get(name).cloned()
    }

    fn has_binding(&self, name: &str) -> bool {
        name == "NET"
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(vars) = serde_json::from_str(text) else { return };
    let config = Config::load(&Vars(vars));
    config.warnings();
    for name in config.source_names() {
        config.route(&format!("/hooks/{name}"));
        let works = config.source(name).is_some_and(|source| source.keyring.verifier().is_some());
        assert!(works || !config.problems().is_empty());
    }
});
