import assert from "node:assert/strict";
import { test } from "node:test";
import { Webhook } from "standardwebhooks";
import {
  github,
  newSecret,
  probb,
  SECRETS,
  sample,
  secondsFromNow,
  startGateway,
  withHeaders,
  xberg,
} from "../support/index.js";
import { assertRefused, headerValues } from "./assertions.js";

const TRACEPARENT = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";

function verifyHop({ body, headers }, secret = SECRETS.ORIGIN_SECRET) {
  return new Webhook(secret).verify(body, headers);
}

test("a delivery is a labelled POST that the standardwebhooks package verifies", async (t) => {
  const { gateway, origin } = await startGateway(t, { sources: { xberg: {} } });
  const event = xberg({ at: secondsFromNow(-200) });
  const start = Math.floor(Date.now() / 1000);

  const id = await gateway.accept(event);
  const [delivery] = await origin.received();

  assert.deepEqual([delivery.method, delivery.url], ["POST", "/webhooks/xberg"]);
  assert.deepEqual(verifyHop(delivery), JSON.parse(event.body));
  assert.throws(() => verifyHop(delivery, SECRETS.XBERG_SECRET), /No matching signature/);
  assert.ok(Number(delivery.headers["webhook-timestamp"]) >= start);
  assert.partialDeepStrictEqual(delivery.headers, {
    "content-type": "application/json",
    "content-length": String(event.body.length),
    "webhook-id": id,
    "hookward-source": "xberg",
    "hookward-event-id": event.id,
    "hookward-event-type": "job.completed",
    "hookward-attempt": "1",
    "hookward-via": "webhook",
  });
});

test("an empty reply, which is not read, leaves its connection free for the next delivery", async (t) => {
  const { gateway, origin } = await startGateway(t);
  origin.answer({ status: 200, headers: { "content-length": "0" } });

  for (let sent = 0; sent < 10; sent++) {
    await gateway.logged({ decision: "delivered", id: await gateway.accept(probb()) });
  }

  assert.deepEqual([origin.requests.length, origin.connections], [10, 1]);
});

test("each attempt is signed afresh, under the same ID", async (t) => {
  const { gateway, origin } = await startGateway(t);
  origin.answer({ status: 503, headers: { "retry-after": "1" } }, 200);

  const id = await gateway.accept(probb());
  const attempts = await origin.received(2);

  assert.deepEqual(verifyHop(attempts[0]), verifyHop(attempts[1]));
  assert.deepEqual(headerValues(attempts, "webhook-id"), [id, id]);
  assert.deepEqual(headerValues(attempts, "hookward-attempt"), ["1", "2"]);
  const [first, second] = headerValues(attempts, "webhook-timestamp").map(Number);
  assert.ok(second > first);
});

test("while the origin's secret rotates, either one verifies", async (t) => {
  const next = newSecret();
  const { gateway, origin } = await startGateway(t, {
    destinations: { app: { secrets: ["NEXT_SECRET", "ORIGIN_SECRET"] } },
    secrets: { NEXT_SECRET: `${next}\n` },
  });
  const event = probb();

  await gateway.accept(event);
  const [delivery] = await origin.received();

  assert.equal(verifyHop(delivery, next).id, event.id);
  assert.equal(verifyHop(delivery, SECRETS.ORIGIN_SECRET).id, event.id);
});

test("a captured delivery cannot be relabelled", async (t) => {
  const { gateway, origin } = await startGateway(t);
  const receiver = await startGateway(t, {
    sources: { hookward: { secrets: ["ORIGIN_SECRET"] } },
  });
  await gateway.accept(probb());
  const [{ headers, body }] = await origin.received();
  const captured = { source: "hookward", headers, body };
  const sendWith = (changes) => receiver.gateway.send(withHeaders(captured, changes));

  for (const [name, value] of Object.entries({
    "hookward-source": "xberg",
    "hookward-event-id": "another",
    "hookward-event-type": "report.deleted",
    "hookward-attempt": "2",
    "hookward-via": "gateway",
  })) {
    assertRefused(await sendWith({ [name]: value }), 401, "signature_mismatch");
  }
  assertRefused(await sendWith({ "hookward-signature": undefined }), 401, "missing_header");
  await receiver.gateway.accept(captured);
});

test("only allow-listed headers go out, on retries too", async (t) => {
  const { gateway, origin } = await startGateway(t, { sources: { github: {} } });
  const kept = { "content-type": "application/json; charset=utf-8", traceparent: TRACEPARENT };
  const dropped = [
    "authorization",
    "cookie",
    "cf-access-client-secret",
    "x-forwarded-for",
    "x-custom",
    "webhook-id",
    "webhook-signature",
    "hookward-source",
    "hookward-via",
    "hookward-other",
  ];
  const extras = Object.fromEntries(dropped.map((name) => [name, "from-outside"]));
  origin.answer(500, 200);

  await gateway.accept(withHeaders(await github(), { ...kept, ...extras }));

  for (const { headers, rawHeaders } of await origin.received(2)) {
    assert.partialDeepStrictEqual(headers, { ...kept, "x-github-event": "push" });
    assert.equal(headers["x-hub-signature-256"], undefined);
    assert.doesNotMatch(rawHeaders.join("\n"), /from-outside/);
  }
});

test("IDs and types are percent-encoded where they are not printable ASCII", async (t) => {
  const { gateway, origin } = await startGateway(t, { sources: { xberg: {} } });

  for (const text of ["café 🎉", "a\r\nx-injected: 1", "\u001B[31m\u0000", "50%41", " padded "]) {
    const id = await gateway.accept(xberg({ id: text, type: text }));
    await gateway.logged({ decision: "delivered", id });

    const { headers } = origin.requests.at(-1);
    for (const value of [headers["hookward-event-id"], headers["hookward-event-type"]]) {
      assert.match(value, /^[ -~]+$/);
      assert.equal(decodeURIComponent(value), text);
    }
    assert.equal(headers["x-injected"], undefined);
  }
});

test("an event without an ID has a random delivery ID, kept across retries", async (t) => {
  const { gateway, origin } = await startGateway(t, { sources: { xberg: {} } });
  origin.answer(500, 200);

  const id = await gateway.accept(xberg({ body: sample({ event: "test" }) }));
  const attempts = await origin.received(2);

  assert.match(id, /^xberg_[0-9a-f]{32}$/);
  assert.deepEqual(headerValues(attempts, "webhook-id"), [id, id]);
  assert.deepEqual(headerValues(attempts, "hookward-event-id"), [undefined, undefined]);
});

test("`headers` and `secret_headers` carry an Access token to the origin", async (t) => {
  const token = "access-token-4f9d2c71";
  const { gateway, origin } = await startGateway(t, {
    destinations: {
      app: {
        headers: { "CF-Access-Client-Id": "gateway.access" },
        secret_headers: { "CF-Access-Client-Secret": "ACCESS_SECRET" },
      },
    },
    secrets: { ACCESS_SECRET: `${token}\n` },
  });
  // An origin that echoes what it was sent must not get it into the logs.
  origin.answer(({ rawHeaders, body }) => ({ status: 403, body: `${rawHeaders} ${body}` }), 200);

  await gateway.accept(probb());
  await gateway.logged({ decision: "delivered" });

  assert.partialDeepStrictEqual(origin.requests[1].headers, {
    "cf-access-client-id": "gateway.access",
    "cf-access-client-secret": token,
  });
});

test("`binding` reaches the origin through a service binding, on retries too", async (t) => {
  const privateNetwork = `export default {
    fetch: (request, env) =>
      fetch(env.ORIGIN_URL + "/?asked=" + request.url, new Request(request, { redirect: "manual" })),
  }`;
  const { gateway, origin } = await startGateway(t, {
    // Nothing listens at this URL, so only the binding can deliver.
    destinations: { app: { url: "http://127.0.0.1:0/in/{source}", binding: "PRIVATE_NET" } },
    services: { PRIVATE_NET: privateNetwork },
  });
  const event = probb();
  origin.answer({ status: 302, headers: { location: "/login" } }, "reset", 200);

  const id = await gateway.accept(event);
  await gateway.logged({ decision: "delivered", id, attempt: 3 });

  assert.equal(origin.requests.length, 3);
  for (const delivery of origin.requests) {
    assert.equal(delivery.url, "/?asked=http://127.0.0.1:0/in/probb");
    assert.equal(verifyHop(delivery).id, event.id);
  }
});

test("each destination gets the event, and one's failure does not repeat it to another", async (t) => {
  const { gateway, origin } = await startGateway(t, {
    sources: { probb: { destinations: ["app", "audit"], retention: "0s" } },
    destinations: { app: { headers: { "x-to": "app" } }, audit: { headers: { "x-to": "audit" } } },
  });
  const event = probb();
  origin.answer(({ headers }) =>
    headers["x-to"] === "audit" && headers["hookward-attempt"] !== "3" ? 500 : 200,
  );

  await gateway.accept(event);
  await gateway.settled();

  const reached = headerValues(origin.requests, "x-to");
  assert.deepEqual(reached.sort(), ["app", "audit", "audit", "audit"]);
  for (const { body } of origin.requests) assert.deepEqual(body, event.body);
});
