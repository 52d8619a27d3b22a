//! Custom schemes: each is either refused as configuration, or binds the body.

#![no_main]

use hookward_fuzz::{SECRETS, request, sign};
use hookward_verify::{Code, Options, Sender, Verifier};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(scheme) = serde_json::from_str(text) else { return };
    let options = Options { provider: "custom".into(), scheme: Some(scheme), ..Options::default() };
    let sender = match Sender::new(options) {
        Ok(sender) => sender,
        Err(error) => return assert_eq!(error.code(), Code::InvalidConfig),
    };
    for verifier in SECRETS.iter().flat_map(|secret| Verifier::new(sender.clone(), &[secret])) {
        let Some(headers) = sign(&verifier, br#"{"id":"evt_1"}"#) else { continue };
        let _ = verifier.receive(&request(&headers, br#"{"id":"evt_1"}"#), None);
        assert!(verifier.verify_signature(&request(&headers, br#"{"id":"evt_2"}"#)).is_err());
    }
});
