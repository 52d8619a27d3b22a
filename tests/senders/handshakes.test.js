import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { createVerifier } from "hookward";
import { Webhook } from "standardwebhooks";
import { failure, hmac } from "../library/support.js";
import { credentialsFor, ed25519, signedRequest } from "../support/senders/presets.js";

const TEXT = { "content-type": "text/plain", "x-content-type-options": "nosniff" };
const JSON_TYPE = { "content-type": "application/json" };

const verifier = (provider, options) =>
  createVerifier({ provider, secret: credentialsFor(provider).secret, ...options });

function answer(provider, fields, signing) {
  const { body, headers } = signedRequest(provider, { body: JSON.stringify(fields), ...signing });
  return verifier(provider).handshake(body, headers);
}

const ZOOM_CHALLENGE = { event: "endpoint.url_validation", payload: { plainToken: 'a"b' } };
const zoomAnswer = (secret) =>
  JSON.stringify({ plainToken: 'a"b', encryptedToken: hmac(secret, "hex", 'a"b') });

const SIGNED = {
  slack: [
    { type: "url_verification", challenge: "<b>é" },
    { status: 200, headers: TEXT, body: "<b>é" },
  ],
  twitch: [
    { challenge: "pogchamp", subscription: {} },
    { status: 200, headers: TEXT, body: "pogchamp" },
  ],
  discord: [
    { id: "1", type: 1 },
    { status: 200, headers: JSON_TYPE, body: '{"type":1}' },
  ],
  "discord-events": [
    { version: 1, type: 0 },
    { status: 204, headers: JSON_TYPE, body: null },
  ],
  zoom: [
    ZOOM_CHALLENGE,
    { status: 200, headers: JSON_TYPE, body: zoomAnswer(credentialsFor("zoom").secret) },
  ],
};

for (const [provider, [challenge, reply]] of Object.entries(SIGNED)) {
  test(`${provider}'s handshake is answered only when it is signed and fresh`, () => {
    const given = answer(provider, challenge);
    assert.deepEqual(given, reply);
    assert.equal(new Response(given.body, given).status, reply.status);

    const forged = () => answer(provider, challenge, credentialsFor(provider, "other"));
    assert.throws(forged, failure("signature_mismatch"));
    assert.throws(
      () => answer(provider, challenge, { at: new Date(1e12) }),
      failure("timestamp_too_old"),
    );
    assert.throws(
      () => verifier(provider).handshake(JSON.stringify(challenge), {}),
      failure("missing_header"),
    );
  });
}

test("Zoom is answered under the secret that signed the challenge", () => {
  const { secret } = credentialsFor("zoom", "other");
  const { body, headers } = signedRequest("zoom", { body: JSON.stringify(ZOOM_CHALLENGE), secret });
  const rotating = verifier("zoom", { secret: ["another", secret] });
  assert.equal(rotating.handshake(body, headers).body, zoomAnswer(secret));
});

describe("an event is not taken for a handshake", () => {
  test("when it is Discord's type 1 on the events endpoint", () => {
    assert.equal(
      answer("discord-events", { type: 1, event: { type: "ENTITLEMENT_CREATE" } }),
      null,
    );
    assert.equal(verifier("discord-events").acceptedStatus, 204);
  });

  test("when a Slack message mentions one", () => {
    const event = { type: "url_verification", challenge: "c", text: "a&ssl_check=1&b" };
    assert.equal(answer("slack", { type: "event_callback", event }), null);
    assert.equal(verifier("slack").handshake("command=%2Fa&text=ssl_check%3D1", {}), null);
  });

  test("when Twitch's unsigned message type is changed", () => {
    const { body, headers } = signedRequest("twitch");
    headers["twitch-eventsub-message-type"] = "webhook_callback_verification";
    assert.equal(verifier("twitch").handshake(body, headers), null);
  });
});

test("Slack's unsigned ssl_check gets an empty 200, and is no event", () => {
  const body = "token=t&ssl_check=1";
  assert.deepEqual(verifier("slack").handshake(body, {}), {
    status: 200,
    headers: TEXT,
    body: null,
  });
  assert.throws(() => verifier("slack").verify(body, {}), failure("missing_header"));
});

describe("Standard Webhooks endpoint verification", () => {
  const challenge = Buffer.alloc(32, 9).toString("base64");
  const ask = (provider, options) =>
    verifier(provider, options).handshake("", { "Webhook-Challenge": challenge });
  const publicKey = `whpk_${ed25519("endpoint").publicKey.toString("base64")}`;

  test("gives the reference library's answer, under the first secret", () => {
    const { secret } = credentialsFor("svix");
    const expected = new Webhook(secret).endpointVerificationResponse(challenge);
    assert.deepEqual(ask("standard-webhooks", { secret: [secret, publicKey] }), {
      status: 204,
      headers: { "webhook-challenge-response": expected },
      body: null,
    });
  });

  test("needs the endpoint ID with a public key", () => {
    const key = Buffer.concat([ed25519("endpoint").publicKey, Buffer.from(".ep_1")]);
    const { headers } = ask("standard-webhooks", { secret: publicKey, endpointId: "ep_1" });
    const expected = `v2a,${hmac(hmac(key, undefined, "wev-v1"), "base64", challenge)}`;
    assert.equal(headers["webhook-challenge-response"], expected);
    assert.throws(
      () => ask("standard-webhooks", { secret: publicKey }),
      failure("invalid_config", /^endpointId/),
    );
  });

  test("is not offered for senders that never ask", () => {
    for (const provider of ["probb", "polar", "openai", "gitlab", "hookward"]) {
      assert.equal(ask(provider), null);
    }
  });
});

describe("Meta's subscription check", () => {
  const query = (token) => `hub.mode=subscribe&hub.challenge=1158&hub.verify_token=${token}`;
  const ask = (query, verifyToken) =>
    verifier("meta", { verifyToken }).handshake("", {}, { method: "GET", url: `/hooks?${query}` });

  test("echoes the challenge for the right token", () => {
    assert.deepEqual(ask(query("a+b%26c"), "a b&c\n"), {
      status: 200,
      headers: TEXT,
      body: "1158",
    });
  });

  test("refuses any other token, the signing secret included", () => {
    for (const token of ["", "a", encodeURIComponent(credentialsFor("meta").secret)]) {
      assert.throws(() => ask(query(token), "ab"), failure("signature_mismatch"));
    }
    assert.throws(() => ask("hub.challenge=1", "ab"), failure("missing_header"));
  });

  test("is the receiver's fault while no token is set", () => {
    for (const unset of [undefined, "", " "]) {
      assert.throws(() => ask(query(""), unset), failure("invalid_config", /^verifyToken/));
    }
  });
});
