import assert from "node:assert/strict";
import { test } from "node:test";
import {
  BODY_MARK,
  github,
  newSecret,
  probb,
  sample,
  secondsFromNow,
  standardWebhooks,
  startGateway,
  stripe,
  withHeaders,
  xberg,
} from "../support/index.js";
import { assertNothingStored, assertRefused } from "./assertions.js";

const senders = { probb, xberg, stripe, github, "standard-webhooks": standardWebhooks };
const sources = Object.fromEntries(Object.keys(senders).map((name) => [name, {}]));

const without = (header, event) => withHeaders(event, { [header]: undefined });
const tampered = (event) => ({ ...event, body: Buffer.concat([event.body, Buffer.from(" ")]) });

function xbergWithSignature(edit) {
  const event = xberg();
  const [time, signature] = event.headers["x-webhook-signature"].split(",v1=");
  return withHeaders(event, { "x-webhook-signature": `${time},v1=${edit(signature)}` });
}

const refusals = {
  "401 missing_header": {
    "no webhook-id": () => without("webhook-id", probb()),
    "no webhook-timestamp": () => without("webhook-timestamp", probb()),
    "no webhook-signature": () => without("webhook-signature", probb()),
    "an unsigned Xberg delivery": () => without("x-webhook-signature", xberg()),
    "no Stripe-Signature": () => without("stripe-signature", stripe()),
    "no X-Hub-Signature-256": async () => without("x-hub-signature-256", await github()),
  },
  "401 malformed_header": {
    "t=abc, correctly signed": () => xberg({ t: "abc" }),
    "a timestamp in words": () => withHeaders(probb(), { "webhook-timestamp": "yesterday" }),
  },
  "401 timestamp_too_old": {
    ProBB: () => probb({ at: secondsFromNow(-302) }),
    Xberg: () => xberg({ at: secondsFromNow(-302) }),
    Stripe: () => stripe({ at: secondsFromNow(-302) }),
    "stale and forged too": () => probb({ at: secondsFromNow(-302), secret: newSecret() }),
  },
  "401 timestamp_in_future": {
    ProBB: () => probb({ at: secondsFromNow(360) }),
    Xberg: () => xberg({ at: secondsFromNow(360) }),
    Stripe: () => stripe({ at: secondsFromNow(360) }),
  },
  "401 signature_mismatch": {
    ...Object.fromEntries(
      Object.entries(senders).flatMap(([name, sign]) => [
        [`${name} with another secret`, () => sign({ secret: newSecret() })],
        [`${name} with a space added to the body`, async () => tampered(await sign())],
      ]),
    ),
    "a swapped ID": () => withHeaders(standardWebhooks(), { "webhook-id": "msg_other" }),
    "a stale signature under a fresh timestamp": () =>
      withHeaders(probb({ at: secondsFromNow(-900) }), {
        "webhook-timestamp": probb().headers["webhook-timestamp"],
      }),
    "another source's genuine event": () => stripeAsXberg(stripe()),
    "forged and not JSON": () => probb({ body: BODY_MARK, secret: newSecret() }),
  },
  "400 invalid_envelope": {
    "not JSON": () => probb({ body: BODY_MARK }),
    "an empty body": () => probb({ body: "" }),
    "an array": () => probb({ body: JSON.stringify([BODY_MARK]) }),
    "a string": () => probb({ body: JSON.stringify(BODY_MARK) }),
    "ProBB without a type": () => probb({ id: "a", body: sample({ id: "a" }) }),
    "ProBB with a number as ID": () => probb({ id: "1", body: sample({ id: 1, type: "a" }) }),
    "ProBB with text as data": () => probb({ data: BODY_MARK }),
    "Xberg without event_id": () => xberg({ body: sample({ event: "job.failed" }) }),
    "Xberg without event": () => xberg({ body: sample({ event_id: "a" }) }),
  },
  "400 id_mismatch": {
    "a body ID unlike the header's": () => probb({ body: sample({ id: BODY_MARK, type: "a" }) }),
  },
};

function stripeAsXberg({ body, headers }) {
  return { source: "xberg", body, headers: { "x-webhook-signature": headers["stripe-signature"] } };
}

test("refused requests reach neither storage nor the origin", async (t) => {
  const { gateway, origin } = await startGateway(t, { sources });

  for (const [outcome, cases] of Object.entries(refusals)) {
    const [status, code] = outcome.split(" ");
    for (const [name, build] of Object.entries(cases)) {
      await t.test(`${outcome}: ${name}`, async () => {
        const event = await build();
        const reply = await gateway.send(event);
        assertRefused(reply, Number(status), code);
        const { requestId } = reply.json;
        await gateway.logged({ decision: "rejected", source: event.source, code, requestId });
      });
    }
  }

  await t.test("hex signatures of 0, 63 and 65 digits", async () => {
    for (const edit of [() => "", (hex) => hex.slice(0, 63), (hex) => `${hex}0`]) {
      assertRefused(await gateway.send(xbergWithSignature(edit)), 401, "signature_mismatch");
    }
  });

  assertNothingStored(gateway);
  assert.deepEqual(origin.requests, []);
});

const acceptances = {
  ...senders,
  "a timestamp four minutes old": () => probb({ at: secondsFromNow(-240) }),
  "a timestamp just under five minutes ahead": () => xberg({ at: secondsFromNow(299) }),
  "an unknown type, field and schema version": () =>
    probb({ id: "a", body: sample({ id: "a", type: "new.kind", schemaVersion: 9, more: [] }) }),
  "null in place of an optional field": () => probb({ data: null }),
  "Xberg's test event, without an ID": () => xberg({ body: sample({ event: "test" }) }),
  "the bytes FF FE": () => standardWebhooks({ body: Buffer.from([0xff, 0xfe]) }),
  "an empty body": () => standardWebhooks({ body: "" }),
  "a byte order mark": () => standardWebhooks({ body: `\uFEFF${sample({})}` }),
  "JSON holding \\u001B, CRLFs and an emoji": () =>
    probb({
      id: "b",
      body: `{\r\n "id": "b", "type": "t",\r\n "note": "\\u001B[0m 🎉 ${BODY_MARK}"\r\n}\r\n`,
    }),
  "a form-encoded GitHub body": async () =>
    withHeaders(await github({ body: `payload=${encodeURIComponent(sample({}))}` }), {
      "content-type": "application/x-www-form-urlencoded",
    }),
  "header names in upper case": () => {
    const event = probb();
    const headers = Object.entries(event.headers).map(([name, v]) => [name.toUpperCase(), v]);
    return { ...event, headers: Object.fromEntries(headers) };
  },
  "two signatures, as in rotation": () =>
    withSecondSignature(probb, "webhook-signature", (good, bad) => `${bad} v9,unknown ${good}`),
  ...Object.fromEntries(
    [
      [probb, "webhook-signature"],
      [xberg, "x-webhook-signature"],
      [stripe, "stripe-signature"],
      [github, "x-hub-signature-256"],
    ].flatMap(([sign, header]) => [
      [`${header} twice, good first`, () => withSecondSignature(sign, header, (a, b) => [a, b])],
      [`${header} twice, good last`, () => withSecondSignature(sign, header, (a, b) => [b, a])],
    ]),
  ),
};

async function withSecondSignature(sign, header, combine) {
  const at = new Date();
  const good = await sign({ at });
  const bad = await sign({ ...good, at, secret: newSecret() });
  return withHeaders(good, { [header]: combine(good.headers[header], bad.headers[header]) });
}

test("genuine requests reach the origin byte for byte", async (t) => {
  const { gateway, origin } = await startGateway(t, { sources });

  for (const [name, build] of Object.entries(acceptances)) {
    await t.test(name, async () => {
      const event = await build();
      const id = await gateway.accept(event);
      await gateway.logged({ decision: "delivered", id });
      const deliveries = origin.requests.filter(({ headers }) => headers["webhook-id"] === id);
      assert.deepEqual(
        deliveries.map(({ url, body }) => [url, body]),
        [[`/webhooks/${event.source}`, event.body]],
      );
    });
  }
});

test("`tolerance` moves the limit in both directions", async (t) => {
  const { gateway } = await startGateway(t, { sources: { probb: { tolerance: "1h" } } });
  const signedIn = (seconds) => probb({ at: secondsFromNow(seconds) });

  await gateway.accept(signedIn(-3500));
  await gateway.accept(signedIn(3500));
  assertRefused(await gateway.send(signedIn(-3700)), 401, "timestamp_too_old");
  assertRefused(await gateway.send(signedIn(3700)), 401, "timestamp_in_future");
});
