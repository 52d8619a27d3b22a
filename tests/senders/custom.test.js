import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { createVerifier } from "hookward";
import { parse } from "smol-toml";
import { failure } from "../library/support.js";
import { credentialsFor, signedRequest } from "../support/senders/presets.js";

const custom = (scheme, options) =>
  createVerifier({ provider: "custom", secret: "secret", scheme, ...options });

const page = readFileSync(new URL("../../docs/custom-schemes.md", import.meta.url), "utf8");
const documented = parse(
  [...page.matchAll(/```toml\n(.*?)```/gs)].map(([, toml]) => toml).join("\n"),
).vars.SOURCES;

for (const provider of ["xberg", "slack", "shopify"]) {
  test(`${provider}, as the docs redeclare it in configuration alone, acts as the preset does`, () => {
    const verifier = custom(documented[provider].scheme, {
      secret: credentialsFor(provider).secret,
    });
    const { body, headers, expected } = signedRequest(provider);
    const { id, dedupeKey, type } = verifier.verify(body, headers);
    assert.deepEqual({ id, dedupeKey, type }, expected);
    assert.throws(() => verifier.verify(`${body} `, headers), failure("signature_mismatch"));

    const stale = signedRequest(provider, { at: new Date(1e12) });
    if (provider === "shopify") verifier.verify(stale.body, stale.headers);
    else
      assert.throws(() => verifier.verify(stale.body, stale.headers), failure("timestamp_too_old"));
  });
}

test("a scheme may extend a preset", () => {
  const { secret, body, headers, id } = signedRequest("standard-webhooks", {
    fields: { kind: "k" },
  });
  const event = custom(documented.partner.scheme, { secret }).verify(body, headers);
  assert.deepEqual([event.id, event.type], [id, "k"]);
});

test("a scheme unlike any preset verifies and signs, on small and large bodies", () => {
  const verifier = custom(
    {
      algorithm: "HMAC-SHA512",
      key: "hex",
      key_prefix: "key_",
      signed: "{method}\n{header:X-Tenant}\n{body}\n{timestamp}",
      signature: { header: "X-Auth", encoding: "base64url", prefix: "Sig " },
      timestamp: { header: "X-Sent", unit: "rfc3339", tolerance: 1 },
      dedupe: "off",
    },
    { secret: "key_00FF" },
  );
  const context = { now: new Date("2027-01-02T03:04:05Z"), method: "put" };
  for (const body of ["a", "a".repeat(5000)]) {
    const signed = (time) => {
      const mac = createHmac("sha512", Buffer.from([0, 255])).update(`PUT\nacme\n${body}\n${time}`);
      return { "x-tenant": "acme", "x-sent": time, "x-auth": `Sig ${mac.digest("base64url")}` };
    };
    const headers = signed("2027-01-02T05:04:05+02:00");
    assert.deepEqual(verifier.verify(body, headers, context).signedAt, context.now);
    assert.throws(
      () => verifier.verify(body, { ...headers, "x-tenant": "other" }, context),
      failure("signature_mismatch"),
    );
    assert.deepEqual(
      verifier.sign(body, { ...context, headers: { "x-tenant": "acme" } }),
      signed(context.now.toISOString()),
    );
  }
});

test("an unsafe or mistaken scheme is invalid_config, by the key at fault", () => {
  const signature = { header: "x-signature", encoding: "hex" };
  const base = {
    algorithm: "hmac-sha256",
    key: "text",
    signed: "{body}",
    signature,
    dedupe: "off",
  };
  custom(base);

  const wrong = [
    [{ signed: "{method}" }, /^scheme.signed must hold {body}/],
    [{ signed: "{twilio_form}" }, /^scheme.signed must hold {url}/],
    [{ timestamp: { header: "x-time" } }, /^scheme.signed must hold {timestamp}/],
    [{ signed: "{timestamp}{body}" }, /^scheme.signed holds {timestamp}/],
    [{ signed: "{id}{body}", id: { pointer: "/id" } }, /^scheme.signed holds {id}/],
    [{ signed: "{bdy}" }, /^scheme.signed .*{bdy}/],
    [{ signed: "{body" }, /^scheme.signed/],
    [{ signed: "{endpoint_id}{body}" }, /^endpointId/],
    [{ alternatives: [{ signed: "nothing" }] }, /^scheme.alternatives.signed/],
    [{ alternatives: [{ algorithm: "ed25519", key: "hex" }] }, /^scheme.alternatives.key_prefix/],
    [{ algorithm: "md5" }, /^scheme.algorithm .*hmac-sha256/],
    [{ algorithm: "ed25519" }, /^scheme.key/],
    [{ key: undefined }, /^scheme.key/],
    [{ dedupe: undefined }, /^dedupe .*no id/],
    [{ id: {} }, /^scheme.id/],
    [{ id: { pointer: "id" } }, /^scheme.id.pointer/],
    [{ keyPrefix: "a" }, /^scheme.keyPrefix is unknown.*key_prefix/],
    [{ signature: undefined }, /^scheme.signature is required/],
    [{ signature: { ...signature, header: "x signature" } }, /^scheme.signature.header/],
    [{ signature: { ...signature, prefix: "a\r\n" } }, /^scheme.signature.prefix/],
    [{ signature: { ...signature, multiple: true } }, /^scheme.signature.separator/],
    [{ signature: { ...signature, prefix: "v1,", separator: "," } }, /^scheme.signature.separator/],
    [{ timestamp: { header: "a", pointer: "/b" } }, /^scheme.timestamp needs exactly one/],
    [{ timestamp: { pointer: "/b", tolerance: "5m" } }, /^scheme.timestamp.tolerance/],
    [{ extends: "custom" }, /^scheme.extends/],
    [{ accepted_status: 302 }, /^scheme.accepted_status/],
  ];
  for (const [change, message] of wrong) {
    assert.throws(() => custom({ ...base, ...change }), failure("invalid_config", message));
  }
  assert.throws(() => custom(undefined), failure("invalid_config", /^scheme is required/));
});
