import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { createVerifier } from "hookward";
import { signedRequest } from "../support/senders/presets.js";
import { polarTextKey } from "../support/senders/signers.js";
import { KEY, SECRET } from "./support.js";

const NOW = new Date();
const EVENT = { id: "evt_1", url: "https://é.example/?a&b", list: [1, [], {}], emoji: "🎉" };
const COMPACT = JSON.stringify(EVENT);
const ASCII = COMPACT.replace(
  /[^ -~]/g,
  (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`,
);

const stripe = (options) => signedRequest("stripe", { secret: SECRET, body: COMPACT, ...options });
const signedAs = (body) => ({ ...stripe({ body }), body: COMPACT });
const withHeaders = (request, more) => ({ ...request, headers: { ...request.headers, ...more } });
const square = (signed, url) => ({ ...signedRequest("square", { url: signed }), url });
const ago = (seconds) => new Date(NOW.getTime() - seconds * 1000);

/** The request, then the cause, then what the message must say. */
const CASES = {
  "a decoded key": [stripe({ key: KEY }), "key_is_base64"],
  "a text key": [signedRequest("openai", { signer: polarTextKey }), "key_is_text"],
  "a hex key": [stripe({ secret: KEY.toString("hex"), key: KEY }), "key_is_hex"],
  "a quoted secret": [{ ...stripe(), secret: ["another", `"${SECRET}"`] }, "secret_quoted"],
  "a newline in the sender's secret": [stripe({ key: `${SECRET}\n` }), "secret_newline"],
  "an added newline": [{ ...stripe(), body: `${COMPACT}\n` }, "newline_added"],
  "a lost newline": [signedAs(`${COMPACT}\r\n`), "newline_lost"],
  "compacted JSON": [signedAs(JSON.stringify(EVENT, null, 2)), "json_reserialized"],
  "indented JSON": [{ ...stripe(), body: JSON.stringify(EVENT, null, "\t") }, "json_reserialized"],
  "PHP's escapes": [signedAs(ASCII.replaceAll("/", "\\/")), "json_reserialized"],
  "Go's escapes": [signedAs(COMPACT.replace("&", "\\u0026")), "json_reserialized"],
  "Python's spaces": [
    signedAs(ASCII.replaceAll(",", ", ").replaceAll('":', '": ')),
    "json_reserialized",
  ],
  "a compressed body": [{ ...stripe(), body: gzipSync(COMPACT) }, "gzip_body"],
  "a decompressed body": [
    withHeaders(signedAs(gzipSync(COMPACT)), { "Content-Encoding": "gzip" }),
    "gzip_body",
  ],
  "a slow clock": [stripe({ at: ago(-400) }), "clock_skew", /400 s in the future/],
  "a time in the body": [signedRequest("linear", { at: ago(900) }), "clock_skew", /900 s old/],
  "two faults": [stripe({ at: ago(3600), key: KEY }), "key_is_base64", /3600 s old/],
  "another provider's signature": [
    { ...signedRequest("mux"), provider: "stripe" },
    "other_provider",
    /matches.*use mux$/,
  ],
  "another provider's headers": [
    { ...signedRequest("slack"), provider: "stripe", secret: "s" },
    "other_provider",
    /headers.*use slack$/,
  ],
  "a proxy's scheme": [
    square("https://a.example/h?t=1", "http://a.example/h?t=1"),
    "different_url",
    /https:/,
  ],
  "a final slash": [
    square("https://a.example/h/", "https://a.example/h"),
    "different_url",
    /slash/,
  ],
  "a proxy's host": [
    withHeaders(square("https://a.example/h", "http://10.0.0.1/h"), {
      "X-Forwarded-Host": "a.example",
    }),
    "different_url",
    /x-forwarded-host/,
  ],
  "another secret": [stripe({ key: "another" }), "unknown"],
  "a stale forgery": [stripe({ key: "another", at: ago(3600) }), "unknown"],
  "no headers": [{ ...stripe(), headers: {} }, "as_coded", /stripe-signature/],
  "a wrong envelope": [signedRequest("xberg", { body: "{}" }), "as_coded", /event/],
};

for (const [name, [request, cause, says = /./]] of Object.entries(CASES)) {
  test(`explain names ${name}, reveals nothing, and leaves verify refusing`, () => {
    const { provider, secret, body, headers, url } = request;
    const verifier = createVerifier({ provider, secret });
    const context = { url, now: NOW };
    const explanation = verifier.explain(body, headers, context);

    assert.equal(explanation.cause, cause, explanation.message);
    assert.match(explanation.message, says);
    assert.doesNotMatch(explanation.message, /[\w+/]{24}|example/);
    assert.deepEqual(verifier.explain(body, new Headers(headers), context), explanation);
    assert.throws(() => verifier.verify(body, headers, context), { code: explanation.code });
  });
}

test("explain has no code for a request that passes", () => {
  const { body, headers } = stripe();
  const { code, cause } = createVerifier({ provider: "stripe", secret: SECRET }).explain(
    body,
    headers,
  );
  assert.deepEqual({ code, cause }, { code: null, cause: "none" });
});
