import assert from "node:assert/strict";
import { test } from "node:test";
import { inlineWebhook, isValidWebhook } from "hookward/xberg";
import { xberg } from "../support/senders.js";

const GOOD = { url: "https://example.com/hooks/xberg", secret: "whsec_abc" };

const entries = (count, value) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [index, value]));

function assertRefused(changes, message, code = "invalid_config") {
  assert.throws(() => inlineWebhook({ ...GOOD, ...changes }), {
    name: "ConfigError",
    code,
    message,
  });
}

test("builds the webhook field, with metadata only if there is some", () => {
  assert.deepEqual(inlineWebhook({ ...GOOD, url: new URL(GOOD.url) }), GOOD);
  const full = { ...GOOD, metadata: { order: "17" } };
  assert.deepEqual(inlineWebhook(full), full);
});

test("a pasted secret signs what the same pasted secret verifies", () => {
  const pasted = "\uFEFFwhsec_abc\r\n";
  const { body, headers } = xberg({ secret: inlineWebhook({ ...GOOD, secret: pasted }).secret });
  assert.equal(isValidWebhook(body, headers["x-webhook-signature"], pasted), true);
});

test("requires a secret, and an https URL without credentials", () => {
  for (const secret of [undefined, "", " \n"]) assertRefused({ secret }, /unset/, "invalid_secret");
  for (const url of ["http://example.com", "example.com/x", undefined])
    assertRefused({ url }, /https/);
  for (const user of ["me", ":pw"])
    assertRefused({ url: `https://${user}@example.com` }, /password/);
});

test("allows metadata up to each limit and no further", () => {
  const bulk = entries(4, "é".repeat(1000));
  const room = 8192 - Buffer.byteLength(JSON.stringify({ ...bulk, pad: "" }));
  const limits = [
    [(over) => entries(100 + over, ""), /101 entries/],
    [(over) => ({ ["😀".repeat(255 + over)]: "" }), /256 characters/],
    [(over) => ({ key: "😀".repeat(1024 + over) }), /"key"\] has 1025 characters/],
    [(over) => ({ ...bulk, pad: "x".repeat(room + over) }), /8193 bytes/],
  ];
  for (const [make, message] of limits) {
    assert.deepEqual(inlineWebhook({ ...GOOD, metadata: make(0) }).metadata, make(0));
    assertRefused({ metadata: make(1) }, message);
  }
  assertRefused({ metadata: { "": "x" } }, /key is empty/);
  assertRefused({ metadata: { order: 17 } }, /must be a string/);
  for (const metadata of [new Map(), [], null]) assertRefused({ metadata }, /plain object/);
});
