import assert from "node:assert/strict";
import { Readable } from "node:stream";
import { test } from "node:test";
import {
  probb,
  sampleOfSize,
  standardWebhooks,
  startGateway,
  withHeaders,
} from "../support/index.js";
import { assertNothingStored, assertRefused } from "./assertions.js";

const MIB = 1024 * 1024;

const eventOfSize = (size) => standardWebhooks({ body: sampleOfSize(size) });

/** The event without a Content-Length. */
const chunked = (event) => ({ ...event, body: Readable.from(pieces(event.body)) });

function* pieces(body) {
  for (let start = 0; start < body.length; start += 700) yield body.subarray(start, start + 700);
}

/** A body that starts with these bytes and never ends. */
function stalledAfter(bytes) {
  const body = new Readable({ read() {} });
  body.push(bytes);
  return body;
}

/** Sends only the start of a body this long; writing the rest would race with the refusal. */
function declaring(size) {
  const event = withHeaders(standardWebhooks(), { "content-length": String(size) });
  return { ...event, body: stalledAfter("{") };
}

test("an event is answered with its delivery ID, and each decision is logged once", async (t) => {
  const { gateway } = await startGateway(t);
  const event = probb();

  const first = await gateway.send(event);
  const { id } = first.json;
  assert.match(id, /^probb_[0-9a-f]{32}$/);
  assert.deepEqual([first.status, first.json], [200, { status: "accepted", id }]);
  await gateway.logged({ decision: "delivered", id, destination: "app", attempt: 1, status: 200 });

  const second = await gateway.send(event);
  assert.deepEqual([second.status, second.json], [200, { status: "duplicate", id }]);
  await gateway.logged({ decision: "duplicate", id });

  const decisions = gateway.logs({ source: "probb" }).map((line) => line.decision);
  assert.deepEqual(decisions.sort(), ["accepted", "delivered", "duplicate"]);
});

test("each refusal has its own request ID, which leads to its log line", async (t) => {
  const { gateway } = await startGateway(t);
  const unsigned = { ...probb(), headers: {} };

  const { requestId } = (await gateway.send(unsigned)).json;
  assert.notEqual((await gateway.send(unsigned)).json.requestId, requestId);

  const lines = await gateway.logged({ requestId });
  assert.deepEqual(
    lines.map(({ decision, source, code }) => [decision, source, code]),
    [["rejected", "probb", "missing_header"]],
  );
});

test("unknown sources and paths are 404", async (t) => {
  const { gateway } = await startGateway(t);

  for (const source of ["other", "probb/more", "probbb", "constructor", "__proto__", "%ff"]) {
    assertRefused(await gateway.send(probb({ source })), 404, "unknown_source");
  }
  for (const path of ["/", "/probb", "/api/hooks/probb"]) {
    assertRefused(await gateway.send({ ...probb(), path }), 404, "not_found");
  }
  assertNothingStored(gateway);
});

test("a source takes only POST", async (t) => {
  const { gateway } = await startGateway(t);

  for (const method of ["GET", "PUT", "PATCH", "DELETE", "OPTIONS", "PROPFIND"]) {
    const reply = await gateway.request("/hooks/probb", { method });
    assertRefused(reply, 405, "method_not_allowed");
    assert.equal(reply.headers.allow, "POST");
  }
  assertRefused(await gateway.send({ ...probb(), method: "PUT" }), 405, "method_not_allowed");
  assertNothingStored(gateway);
});

test("a trailing slash and a query are accepted, and the query goes no further", async (t) => {
  const { gateway, origin } = await startGateway(t);

  await gateway.accept({ ...probb(), path: "/hooks/probb/" });
  await gateway.accept({ ...probb(), path: "/hooks/probb?token=url-token" });
  await gateway.send({ ...probb(), path: "/hooks/probb?token=url-token", headers: {} });
  await gateway.send({ ...probb(), path: "/hooks/other?token=url-token" });

  await gateway.logged({ decision: "delivered" }, 2);
  await gateway.kill();
  assert.deepEqual(
    origin.requests.map((request) => request.url),
    ["/webhooks/probb", "/webhooks/probb"],
  );
  assert.doesNotMatch(gateway.output.join("\n"), /url-token/);
});

test("`path` keeps the URL that the sender already has", async (t) => {
  const { gateway } = await startGateway(t, { sources: { probb: { path: "/api/probb" } } });

  assert.match(await gateway.accept({ ...probb(), path: "/api/probb" }), /^probb_/);
  await gateway.accept({ ...probb(), path: "/api/probb/" });
  assertRefused(await gateway.send({ ...probb(), path: "/api/probb/more" }), 404, "not_found");
});

test("the size limit is 1 MiB by default", async (t) => {
  const { gateway } = await startGateway(t, { sources: { "standard-webhooks": {} } });

  await gateway.accept(eventOfSize(MIB));
  assertRefused(await gateway.send(declaring(MIB + 1)), 413, "body_too_large");
});

test("`max_body`", async (t) => {
  const sources = { "standard-webhooks": { max_body: "2KiB" } };
  const { gateway, origin } = await startGateway(t, { sources });
  const send = (changes) => gateway.send({ ...standardWebhooks(), ...changes });

  await t.test("refuses one byte more", async () => {
    assertRefused(await gateway.send(eventOfSize(2049)), 413, "body_too_large");
  });

  await t.test("is checked before the headers", async () => {
    assertRefused(await send({ body: sampleOfSize(2049), headers: {} }), 413, "body_too_large");
  });

  await t.test("refuses a declared length without waiting for the body", async () => {
    assertRefused(await gateway.send(declaring(5000 * MIB)), 413, "body_too_large");
  });

  await t.test("refuses a chunked body at one byte more, without waiting for its end", async () => {
    assertRefused(await send({ body: stalledAfter(sampleOfSize(2049)) }), 413, "body_too_large");
  });

  await t.test("accepts exactly the limit, with or without Content-Length", async () => {
    assertNothingStored(gateway);
    await gateway.accept(eventOfSize(2048));
    await origin.received(1);

    const event = eventOfSize(2048);
    await gateway.accept(chunked(event));
    assert.deepEqual((await origin.received(2))[1].body, event.body);
  });
});

test("an inbox that cannot be reached is a 503, and the sender's retry is accepted", async (t) => {
  const wrapper = `
    import { DurableObject } from "cloudflare:workers";
    export { default } from "./index.js";
    export class Inbox extends DurableObject {
      constructor() { throw new Error("The object cannot start"); }
    }`;
  const { gateway } = await startGateway(t, { wrapper });
  const event = probb();

  const reply = await gateway.send(event);
  assertRefused(reply, 503, "unavailable");
  await gateway.logged({ decision: "fault", requestId: reply.json.requestId });

  await gateway.restart({ wrapper: undefined });
  await gateway.accept(event);
});
