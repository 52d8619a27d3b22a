//! Secrets: each is either refused by name, or verifies what it signs.

#![no_main]

use hookward_fuzz::{PRESETS, request, sign};
use hookward_verify::{Code, Verifier};

libfuzzer_sys::fuzz_target!(|secret: &str| {
    PRESETS.with(|presets| {
        for sender in presets.iter().map(Verifier::sender) {
            match Verifier::new(sender.clone(), &[secret]) {
                Err(error) => assert_eq!(error.code(), Code::InvalidSecret),
                Ok(verifier) => {
                    let body = br#"{"webhookTimestamp":1800000000000}"#;
                    let Some(headers) = sign(&verifier, body) else { continue };
                    verifier.verify_signature(&request(&headers, body)).unwrap();
                }
            }
        }
    });
});
