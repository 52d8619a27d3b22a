import assert from "node:assert/strict";
import { createHmac, randomUUID } from "node:crypto";
import { test } from "node:test";
import { newSecret, withHeaders } from "../support/index.js";
import { credentialsFor, signedRequest } from "../support/senders/presets.js";
import { assertNothingStored, assertRefused } from "../worker/assertions.js";
import { sourcesFor, startEdge } from "./support.js";

const META_TOKEN = `verify ${randomUUID()}`;
const SENDERS = ["standard-webhooks", "slack", "discord", "discord-events", "zoom", "twitch"];

const signedJson = (provider, json, options) =>
  signedRequest(provider, { body: JSON.stringify(json), ...options });

/** The request, signed by someone else. */
const forged = (request) =>
  signedRequest(request.provider, {
    ...request,
    key: credentialsFor(request.provider, "someone else's").key,
  });

const metaCheck = (token, challenge = "1158201444") =>
  `/hooks/meta?${new URLSearchParams({
    "hub.mode": "subscribe",
    "hub.verify_token": token,
    "hub.challenge": challenge,
  })}`;

for (const mode of ["queue", "proxy"]) {
  test(`handshakes are answered at the edge in ${mode} mode`, async (t) => {
    const { gateway, origin } = await startEdge(t, {
      secrets: { META_TOKEN },
      sources: { ...sourcesFor(SENDERS, { mode }), meta: { mode, verify_token: "META_TOKEN" } },
    });

    /** Sends it twice, since a handshake is never a duplicate. */
    const answerTo = async (request) => {
      const [first, second] = [await gateway.send(request), await gateway.send(request)];
      assert.deepEqual([second.status, second.body], [first.status, first.body]);
      return first;
    };
    const assertForgeryRefused = async (request) =>
      assertRefused(await gateway.send(forged(request)), 401, "signature_mismatch");
    const assertText = ({ status, headers, body }, text) => {
      assert.deepEqual([status, String(body)], [200, text]);
      assert.match(headers["content-type"], /^text\/plain/);
      assert.equal(headers["x-content-type-options"], "nosniff");
    };

    await t.test("Standard Webhooks", async () => {
      const challenge = randomUUID();
      const request = signedRequest("standard-webhooks");
      const reply = await answerTo(withHeaders(request, { "webhook-challenge": challenge }));

      const key = Buffer.from(request.secret.replace("whsec_", ""), "base64");
      const derived = createHmac("sha256", key).update("wev-v1").digest();
      const answer = createHmac("sha256", derived).update(challenge).digest("base64");
      assert.equal(reply.status, 204);
      assert.equal(reply.headers["webhook-challenge-response"], `v1,${answer}`);
    });

    await t.test("Slack", async () => {
      const request = signedJson("slack", { type: "url_verification", challenge: "<b>é</b>" });
      assertText(await answerTo(request), "<b>é</b>");
      await assertForgeryRefused(request);

      const headers = { "content-type": "application/x-www-form-urlencoded" };
      assertText(await answerTo({ source: "slack", headers, body: "ssl_check=1&token=t" }), "");
    });

    await t.test("Discord interactions", async () => {
      const request = signedJson("discord", { id: "1", type: 1 });
      const reply = await answerTo(request);
      assert.deepEqual([reply.status, reply.json], [200, { type: 1 }]);
      await assertForgeryRefused(request);
    });

    await t.test("Discord events", async () => {
      const request = signedJson("discord-events", { version: 1, type: 0 });
      const reply = await answerTo(request);
      assert.deepEqual([reply.status, reply.headers["content-type"]], [204, "application/json"]);
      await assertForgeryRefused(request);
    });

    await t.test("Zoom, whose answer is a signature", async () => {
      const plainToken = randomUUID();
      const check = { event: "endpoint.url_validation", payload: { plainToken } };
      const request = signedJson("zoom", check);
      const reply = await answerTo(request);

      const encryptedToken = createHmac("sha256", request.secret).update(plainToken).digest("hex");
      assert.deepEqual([reply.status, reply.json], [200, { plainToken, encryptedToken }]);
      await assertForgeryRefused(request);
      assertRefused(await gateway.send({ ...request, headers: {} }), 401, "missing_header");
    });

    await t.test("Twitch", async () => {
      const signed = signedJson("twitch", { challenge: "pogchamp", subscription: { id: "1" } });
      const kind = { "twitch-eventsub-message-type": "webhook_callback_verification" };
      assertText(await answerTo(withHeaders(signed, kind)), "pogchamp");
      await assertForgeryRefused(signed);
    });

    await t.test("Meta", async () => {
      assertText(await answerTo({ method: "GET", path: metaCheck(META_TOKEN) }), "1158201444");
      for (const token of ["", "guess", credentialsFor("meta").secret]) {
        assertRefused(await gateway.request(metaCheck(token)), 401, "signature_mismatch");
      }
      assertRefused(await gateway.request("/hooks/slack"), 405, "method_not_allowed");
    });

    assertNothingStored(gateway);
    assert.deepEqual(origin.requests, []);
    await gateway.logged({ decision: "handshake" }, 16);
  });
}

test("an event that resembles a handshake is still delivered", async (t) => {
  const { gateway, origin } = await startEdge(t, {
    sources: sourcesFor(["slack", "twitch", "discord-events", "probb"]),
  });
  const relabelled = { "twitch-eventsub-message-type": "webhook_callback_verification" };
  const events = [
    signedRequest("slack", { fields: { text: "a&ssl_check=1&b", challenge: "c" } }),
    withHeaders(signedRequest("twitch"), relabelled),
    // Its `type: 1` is a ping on Discord's other kind of endpoint.
    signedRequest("discord-events"),
    withHeaders(signedRequest("probb"), { "webhook-challenge": "c" }),
  ];

  for (const event of events) await gateway.send(event);

  await origin.received(events.length);
});

test("Meta's check passes before the app secret is set, and needs its own token", async (t) => {
  const { gateway } = await startEdge(t, {
    secrets: { META_TOKEN, META_SECRET: undefined },
    sources: { meta: { verify_token: "META_TOKEN" } },
  });
  assert.equal(String((await gateway.request(metaCheck(META_TOKEN, "42"))).body), "42");

  const secrets = { META_SECRET: newSecret() };
  for (const verify_token of [undefined, "META_SECRET"]) {
    await gateway.restart({ secrets, sources: { meta: { verify_token } } });
    assertRefused(await gateway.request(metaCheck(secrets.META_SECRET)), 503, "invalid_config");
  }
});
