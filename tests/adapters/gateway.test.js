// The package's two sides of the Worker: calling it, and receiving what it makes by itself.

import assert from "node:assert/strict";
import { test } from "node:test";
import { expectEvent } from "hookward/client";
import { webhook } from "hookward/node";
import { json } from "../examples/support.js";
import { EXPECT_TOKEN, SECRETS, startGateway, startOrigin, until } from "../support/index.js";
import { serve } from "./frameworks.js";

const JOB = { token: EXPECT_TOKEN, source: "probb", subject: "report_1", within: "1s" };

async function start(t, source = {}) {
  const events = [];
  const options = { provider: "hookward", secret: SECRETS.ORIGIN_SECRET };
  const url = await serve(
    t,
    webhook(options, (event) => events.push(event)),
  );
  const started = await startGateway(t, {
    admin: true,
    sources: { probb: source },
    destinations: { app: { url } },
    secrets: { FEED_KEY: "key-for-the-feed" },
  });
  const received = (type) =>
    until(() => events.find((event) => event.type === type), { what: type });
  return { ...started, received };
}

test("an expectation that is not met arrives as a notice", async (t) => {
  const { gateway, received } = await start(t);
  const asked = Date.now();
  const pasted = { gateway: `${gateway.url}/hooks/probb`, token: `${EXPECT_TOKEN}\n` };
  const { dueAt, ...echoed } = await expectEvent({ ...JOB, ...pasted });
  assert.deepEqual(echoed, { source: "probb", subject: "report_1" });
  assert.ok(dueAt > asked);

  const notice = await received("hookward.event_overdue");
  const { data } = notice.json();
  assert.equal(notice.via, "gateway");
  assert.deepEqual({ ...data, dueAt: new Date(data.dueAt) }, { ...echoed, dueAt });

  const refusals = [
    [{ token: "wrong" }, 401, "unauthorized"],
    [{ source: "other" }, 404, "unknown_source"],
    [{ within: "soon" }, 400, "invalid_request"],
  ];
  for (const [changes, status, code] of refusals) {
    const call = expectEvent({ ...JOB, gateway: gateway.url, ...changes });
    await assert.rejects(call, { name: "GatewayError", status, code });
  }
});

test("a tombstone from the feed arrives in the shape that its type claims", async (t) => {
  const api = await startOrigin(t);
  const item = { id: "evt_1", type: "report.deleted", occurredAt: new Date().toISOString() };
  api.answer(({ url }) => json({ data: url.includes("cursor=") ? [] : [item], nextCursor: "c" }));
  const feed = { url: api.url, api_key: "FEED_KEY", types: ["*"], backfill: "1d" };
  const { admin, received } = await start(t, { feed });
  await admin.post("sources/probb/poll");

  const tombstone = await received("report.deleted");
  assert.deepEqual([tombstone.via, tombstone.json()], ["feed", { ...item, tombstone: true }]);
  const notice = await received("hookward.reconcile_required");
  const data = { source: "probb", reason: "deleted_report_unknown", eventId: "evt_1" };
  assert.deepEqual(notice.json().data, data);
});

test("expectEvent tells the Worker from whatever else answers", async (t) => {
  const server = await startOrigin(t);
  const call = (changes) => expectEvent({ ...JOB, gateway: server.url, ...changes });

  server.answer(
    { status: 302, headers: { location: "/login" } },
    { status: 200, body: "<html>" },
    "hang",
  );
  await assert.rejects(call({ headers: { "cf-access-client-id": "id" } }), {
    code: "unexpected_reply",
    status: 302,
  });
  await assert.rejects(call(), { code: "unexpected_reply", status: 200 });
  assert.equal(server.requests.length, 2);
  assert.equal(server.requests[0].headers["cf-access-client-id"], "id");
  await assert.rejects(call({ signal: AbortSignal.timeout(20) }), {
    code: "unreachable",
    status: null,
  });

  for (const token of [undefined, "two\nlines"]) {
    await assert.rejects(call({ token }), { code: "invalid_secret" });
  }
  await assert.rejects(call({ headers: { "cf-access-client-secret": "two\nlines" } }), {
    code: "invalid_config",
    message: "headers holds a name or value that HTTP cannot carry",
  });
  await assert.rejects(call({ gateway: "localhost:8787" }), { code: "invalid_config" });
});
