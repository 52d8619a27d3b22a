//! The built-in schemes: one file each in `presets/`, in the form that users write.

use serde_json::Value;

macro_rules! presets {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../presets/", $name, ".json")))),*]
    };
}

const PRESETS: &[(&str, &str)] = presets![
    "clerk",
    "discord",
    "discord-events",
    "github",
    "gitlab",
    "hookward",
    "hubspot",
    "lemonsqueezy",
    "linear",
    "meta",
    "mux",
    "openai",
    "paddle",
    "pagerduty",
    "polar",
    "probb",
    "razorpay",
    "resend",
    "sendgrid",
    "sentry",
    "shopify",
    "slack",
    "square",
    "standard-webhooks",
    "stripe",
    "svix",
    "twilio",
    "twitch",
    "typeform",
    "vercel",
    "workos",
    "xberg",
    "zoom",
];

/// The name of every preset. The provider `custom` is not one.
pub fn providers() -> impl Iterator<Item = &'static str> {
    PRESETS.iter().map(|(name, _)| *name)
}

pub(crate) fn preset(name: &str) -> Option<Value> {
    let (_, text) = PRESETS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?;
    serde_json::from_str(text).ok()
}
