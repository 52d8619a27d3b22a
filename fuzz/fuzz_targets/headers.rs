//! Header grammars: without the secret, no headers make an event.

#![no_main]

use hookward_fuzz::{PRESETS, request};
use hookward_verify::Received;

// The first byte picks the preset. Each line after it is a header's value, and the last the body.
libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((preset, text)) = input.split_first() else { return };
    let mut lines = text.split(|byte| *byte == b'\n');
    let body = lines.next_back().unwrap_or_default();
    PRESETS.with(|presets| {
        let verifier = &presets[usize::from(*preset) % presets.len()];
        let names = verifier.sender().signature_headers().chain(verifier.sender().id_headers());
        let headers: Vec<(String, String)> = (names.zip(lines))
            .filter(|(_, value)| !value.is_empty())
            .map(|(name, value)| (name.into(), String::from_utf8_lossy(value).into()))
            .collect();
        let request = request(&headers, body);
        assert!(!matches!(verifier.receive(&request, None), Ok(Received::Event(_))));
        assert!(verifier.explain(&request).code.is_some());
    });
});
