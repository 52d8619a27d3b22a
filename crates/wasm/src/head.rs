use std::borrow::Cow;

use hookward_verify::{Code, Headers};
use memchr::memchr_iter;

use crate::Failure;

/// The method, the URL and the headers that a verifier reads, as `pkg/src/core/head.ts` packs them:
/// fields that each end in NUL, empty if absent and otherwise `=` and the value.
pub(crate) struct Head<'a> {
    pub(crate) method: &'a str,
    pub(crate) url: Option<&'a str>,
    names: &'a [String],
    values: Vec<Option<&'a str>>,
}

impl<'a> Head<'a> {
    pub(crate) fn unpack(names: &'a [String], packed: &'a str) -> Result<Self, Failure> {
        let mut start = 0;
        let mut fields = memchr_iter(0, packed.as_bytes()).map(|end| {
            let field = packed.get(start..end);
            start = end + 1;
            field?.strip_prefix('=')
        });
        let method = fields.next().flatten().unwrap_or("POST");
        let url = fields.next().flatten();
        let mut values = Vec::with_capacity(names.len());
        values.extend(fields.by_ref().take(names.len()));
        if values.len() != names.len() || fields.next().is_some() {
            return Err(Failure::new(Code::MalformedHeader, "a header or the URL holds a NUL"));
        }
        Ok(Self { method, url, names, values })
    }
}

impl Headers for Head<'_> {
    fn get(&self, lower_case_name: &str) -> Option<Cow<'_, str>> {
        let index = self.names.iter().position(|name| name == lower_case_name)?;
        self.values.get(index)?.map(Cow::Borrowed)
    }
}
