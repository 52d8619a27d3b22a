use std::cell::OnceCell;

use hookward_verify::{Body, HmacKey};
use sha2::Sha256;
use wasm_bindgen::prelude::*;

use crate::host_hash;

/// Up to this size, wasm computes a body's HMAC faster than two calls out to the host do.
const MAX_HASHED_IN_WASM: usize = 320;

#[wasm_bindgen]
extern "C" {
    /// `HeldBody` in `pkg/src/core/held-body.ts`.
    pub type HeldBody;

    #[wasm_bindgen(method, getter)]
    fn size(this: &HeldBody) -> f64;

    #[wasm_bindgen(method, js_name = copyTo)]
    fn copy_to(this: &HeldBody, target: &mut [u8]);

    #[wasm_bindgen(method)]
    fn hmac(
        this: &HeldBody,
        key_index: usize,
        key: &[u8],
        before: &[u8],
        after: &[u8],
        digest: &mut [u8],
    ) -> bool;

    #[wasm_bindgen(method)]
    fn sha256(this: &HeldBody, digest: &mut [u8]) -> bool;
}

/// A small body arrives with the call. A larger one stays in JavaScript until its bytes are needed.
pub(crate) struct JsBody<'a> {
    small: &'a [u8],
    held: Option<HeldBody>,
    copy: OnceCell<Vec<u8>>,
}

impl<'a> JsBody<'a> {
    pub(crate) fn new(small: &'a [u8], held: Option<HeldBody>) -> Self {
        Self { small, held, copy: OnceCell::new() }
    }
}

impl Body for JsBody<'_> {
    fn size(&self) -> usize {
        self.held.as_ref().map_or(self.small.len(), |held| held.size() as usize)
    }

    fn bytes(&self) -> &[u8] {
        let Some(held) = &self.held else {
            return self.small;
        };
        self.copy.get_or_init(|| {
            let mut copy = vec![0; self.size()];
            held.copy_to(&mut copy);
            copy
        })
    }

    fn hmac(&self, key: HmacKey<'_>, before: &[u8], after: &[u8]) -> Option<Vec<u8>> {
        let Some(held) = &self.held else {
            if self.small.len() <= MAX_HASHED_IN_WASM {
                return None;
            }
            return host_hash::hmac(key, &[before, self.small, after]);
        };
        let mut digest = vec![0; key.hash.output_len()];
        held.hmac(key.index, key.bytes, before, after, &mut digest).then_some(digest)
    }

    fn sha256(&self) -> Option<[u8; 32]> {
        let Some(held) = &self.held else {
            return Some(host_hash::digest::<Sha256>(self.small).into());
        };
        let mut digest = [0; 32];
        held.sha256(&mut digest).then_some(digest)
    }
}
