// Every preset against a signer that shares no code with it.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { describe, test } from "node:test";
import { createVerifier, providers } from "hookward";
import { failure } from "../library/support.js";
import { credentialsFor, PRESETS, signedRequest } from "../support/senders/presets.js";

const NOW = new Date(1_800_000_000_000);
const PUBLIC_KEY = ["discord", "discord-events", "sendgrid"];
const UNTIMED =
  "github lemonsqueezy meta pagerduty razorpay sentry shopify square twilio typeform vercel".split(
    " ",
  );

/** Seconds into the past and the future, where they are not 300. */
const TOLERANCES = {
  "discord-events": [900, 300],
  sendgrid: [90_000, 300],
  twitch: [600, 600],
  zoom: [7200, 300],
};

test("the exported list, the preset files and the signers name the same providers", () => {
  const files = readdirSync(new URL("../../crates/verify/presets", import.meta.url));
  assert.deepEqual(providers, files.map((file) => file.replace(".json", "")).sort());
  assert.deepEqual(providers, PRESETS);
});

for (const provider of PRESETS) {
  describe(provider, () => {
    const { secret } = credentialsFor(provider);
    const other = credentialsFor(provider, "other");
    const verifier = createVerifier({ provider, secret });
    const signed = (options) => signedRequest(provider, { at: NOW, ...options });
    const verify = ({ body, headers, url }, by = verifier) =>
      by.verify(body, headers, { now: NOW, url });

    test("gives the event's ID, dedupe key, type and time, and takes it for no handshake", () => {
      const request = signed();
      const { id, dedupeKey, type, signedAt } = verify(request);
      assert.deepEqual({ id, dedupeKey, type }, request.expected);
      assert.deepEqual(signedAt, UNTIMED.includes(provider) ? null : NOW);
      assert.equal(verifier.handshake(request.body, request.headers), null);
    });

    test("takes another secret's signature only during a rotation", () => {
      assert.throws(() => verify(signed(other)), failure("signature_mismatch"));
      const rotating = createVerifier({ provider, secret: [secret, other.secret] });
      verify(signed(other), rotating);
      verify(signed(), rotating);
    });

    test("refuses an unsigned request", () => {
      assert.throws(() => verify({ ...signed(), headers: {} }), failure("missing_header"));
    });

    if (!UNTIMED.includes(provider)) {
      test("keeps to its tolerance", () => {
        const [past, future] = TOLERANCES[provider] ?? [300, 300];
        const at = (seconds) => signed({ at: new Date(NOW.getTime() + seconds * 1000) });
        verify(at(-past));
        verify(at(future));
        assert.throws(() => verify(at(-past - 1)), failure("timestamp_too_old"));
        assert.throws(() => verify(at(future + 1)), failure("timestamp_in_future"));
      });
    }

    test(PUBLIC_KEY.includes(provider) ? "cannot sign" : "signs as the sender does", () => {
      const { body, headers, id, url, expected } = signed();
      const sign = () =>
        verifier.sign(body, { id, url, now: NOW, headers: withoutSignatures(headers) });
      if (PUBLIC_KEY.includes(provider)) {
        assert.throws(sign, failure("invalid_config", /public key/));
        return;
      }
      assert.equal(verify({ body, url, headers: sign() }).dedupeKey, expected.dedupeKey);
      // Twitch writes nanoseconds, and Polar is signed under both readings of its secret.
      if (provider !== "twitch" && provider !== "polar") assert.deepEqual(sign(), headers);
    });
  });
}

function withoutSignatures(headers) {
  return Object.fromEntries(
    Object.entries(headers).filter(([name]) => !/signature|hmac|timestamp/.test(name)),
  );
}
