//! What the fuzz targets share.

use hookward_verify::{Headers, Options, Request, Sender, Signing, Verifier, providers};

pub const NOW_MS: i64 = 1_800_000_000_000;
pub const URL: &str = "https://gateway.example/hooks/source";

/// Every preset takes one of these: a shared secret, an Ed25519 key or a P-256 key.
pub const SECRETS: [&str; 3] = [
    "whsec_dGhlIGtleSBvZiB0aGUgZnV6eiB0YXJnZXRz",
    "6ed01e10d93598d7082887f035e164524180cf835256714fbd70d9b9cb7e3af8",
    "MFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEI0ZV/WJ6zev2rerm6Bn8LjVXqnMdnpXWLExWf1ZTd5m7WFYeWkygDsMD55Seeppn4r6xi7og5Gxwvza5QqDw9w==",
];

thread_local! {
    /// Each preset, with a secret that it accepts.
    pub static PRESETS: Vec<Verifier> = providers()
        .filter(|provider| *provider != "custom")
        .map(|provider| {
            let options = Options { provider: provider.into(), ..Options::default() };
            let sender = Sender::new(options).unwrap();
            SECRETS.iter().find_map(|secret| Verifier::new(sender.clone(), &[secret]).ok()).unwrap()
        })
        .collect();
}

pub fn request<'a>(headers: &'a dyn Headers, body: &'a [u8]) -> Request<'a> {
    Request { headers, body, method: "POST", url: Some(URL), now_ms: NOW_MS }
}

/// `None` where this verifier cannot sign this body.
pub fn sign(verifier: &Verifier, body: &[u8]) -> Option<Vec<(String, String)>> {
    let labels = [("hookward-source", "a"), ("hookward-attempt", "1"), ("hookward-via", "webhook")];
    let mut headers: Vec<_> = labels.map(|(name, value)| (name.into(), value.into())).into();
    let signing = Signing {
        id: Some("evt_1"),
        url: Some(URL),
        headers: &headers,
        ..Signing::new(body, NOW_MS)
    };
    let signed = verifier.sign(&signing).ok()?;
    headers.retain(|(name, _)| signed.iter().all(|(signed, _)| signed != name));
    headers.extend(signed);
    Some(headers)
}
