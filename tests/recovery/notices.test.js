import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { describe, test } from "node:test";
import { webhook } from "hookward/node";
import { cleanUpAfter } from "../support/cleanup.js";
import { probb, SECRETS } from "../support/index.js";
import { about, assertHas, bodiesAt, many, noticesAt, startWithFeed, TOGETHER } from "./support.js";

/** A backend as a user would write it. `events` holds what its handler was given. */
async function startReceiver(t) {
  const events = [];
  const options = { provider: "hookward", secret: SECRETS.ORIGIN_SECRET };
  const server = createServer(webhook(options, (event) => events.push(event)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  cleanUpAfter(t, () => server.close().closeAllConnections());
  return { events, url: `http://127.0.0.1:${server.address().port}` };
}

function publishTombstones(feed, ...events) {
  feed.publish(...events);
  feed.deleteBodies(...events);
}

describe("a tombstone", TOGETHER, () => {
  test("reaches a hookward receiver marked as such, and so does its full event later", async (t) => {
    const { events, url } = await startReceiver(t);
    const { gateway, admin, feed, poll } = await startWithFeed(t, {
      destinations: { app: { url } },
    });
    const event = probb();
    publishTombstones(feed, event);
    await poll();
    await gateway.settled();

    const fullId = await gateway.accept(event);
    await gateway.settled();

    const [tombstone, full] = events;
    const { id, type, occurredAt } = JSON.parse(event.body);
    assert.deepEqual(tombstone.json(), { id, type, occurredAt, tombstone: true });
    assertHas(tombstone, { source: "probb", eventId: id, type, via: "feed" });
    assertHas(await admin.event(tombstone.id), { tombstone: true, subject: null });
    assertHas(full, { id: fullId, eventId: id, via: "webhook" });
    assert.deepEqual(full.json(), JSON.parse(event.body));
    assert.notEqual(full.dedupeKey, tombstone.dedupeKey);
  });

  test("is a duplicate after its full event, and when it is read again", async (t) => {
    const { gateway, origin, feed, poll, reconfigure } = await startWithFeed(t);
    // Enough to reach several shards.
    const known = many(12);
    for (const event of known) await gateway.accept(event);
    publishTombstones(feed, ...known, probb());

    assertHas(await poll(), { accepted: 1, duplicates: 12 });
    await reconfigure({ backfill: "1h" });
    assertHas(await poll(), { accepted: 0, duplicates: 13 });

    assert.equal(bodiesAt(origin).filter(({ tombstone }) => tombstone).length, 1);
  });

  test("does not let the full event of a deleted report through", async (t) => {
    const { gateway, origin, admin, feed, poll } = await startWithFeed(t);
    const event = about("r1");
    publishTombstones(feed, event);
    feed.publish(about("r1", { type: "report.deleted" }));
    await poll();
    await gateway.logged({ decision: "erased" });

    const id = await gateway.accept(event);

    await gateway.settled();
    assertHas(await admin.event(id), { state: "erased" });
    assert.ok(origin.requests.every(({ body }) => !body.includes(event.mark)));
  });

  test("of report.deleted asks once for reconciling, unless the deletion is known", async (t) => {
    const { gateway, origin, feed, poll, reconfigure } = await startWithFeed(t);
    const [known, unknown] = many(2, (n) => about(`r${n}`, { type: "report.deleted" }));
    await gateway.accept(known);
    publishTombstones(feed, known, unknown);

    await poll();
    await reconfigure({ backfill: "1h" });
    await poll();

    await gateway.settled();
    const data = { source: "probb", reason: "deleted_report_unknown", eventId: unknown.id };
    assert.deepEqual(
      noticesAt(origin).map((notice) => [notice.type, notice.data]),
      [["hookward.reconcile_required", data]],
    );
    assertHas(
      bodiesAt(origin).find(({ id }) => id === unknown.id),
      { tombstone: true },
    );
  });
});

describe("a notice", TOGETHER, () => {
  test("passes every types filter, and a hookward receiver verifies it", async (t) => {
    const { events, url } = await startReceiver(t);
    const { gateway, admin, feed, poll } = await startWithFeed(t, {
      table: { types: ["report.completed"] },
      destinations: { app: { url, types: ["report.completed"] } },
    });
    feed.expire();

    await poll();
    await admin.post("expectations", { source: "probb", subject: "r1", within: "0s" });

    await gateway.logged({ decision: "delivered" }, 2);
    const types = events.map(({ type }) => type);
    assert.deepEqual(types.sort(), ["hookward.event_overdue", "hookward.reconcile_required"]);
    for (const event of events) {
      const body = event.json();
      assert.deepEqual(Object.keys(body).sort(), ["data", "id", "occurredAt", "type"]);
      assertHas(event, { via: "gateway", source: "probb", eventId: body.id, type: body.type });
      assert.match(body.occurredAt, /^\d{4}-\d\d-\d\dT[\d:.]+Z$/);
    }
  });

  test("is stored and retried like any event, and shows in status and alerts", async (t) => {
    const { gateway, origin, admin, alerts, feed, poll } = await startWithFeed(t, { alerts: true });
    origin.answer(500, 200);
    feed.expire();

    await poll();
    await gateway.settled();
    await gateway.runCron();
    await gateway.runCron();

    const [first, second] = origin.requests;
    assert.deepEqual(second.body, first.body);
    const event = await admin.event(first.headers["webhook-id"]);
    assertHas(event, { state: "delivered", via: "gateway", type: "hookward.reconcile_required" });
    const { notices } = (await admin.status()).sources.probb;
    assert.equal(notices["hookward.reconcile_required"].count, 1);
    assert.deepEqual(alerts.statesOf("notice/probb/hookward.reconcile_required"), ["notice"]);
  });

  test("and a tombstone never reach a drop-in receiver, even by replay", async (t) => {
    const { events, url } = await startReceiver(t);
    const { gateway, origin, admin, feed, poll } = await startWithFeed(t, {
      sources: { probb: { destinations: ["app", "legacy"] } },
      destinations: { app: { url }, legacy: { signing: "sender", secrets: undefined } },
    });
    const ordinary = probb();
    feed.publish(ordinary);
    publishTombstones(feed, about("r1", { type: "report.deleted" }));
    await poll();
    await gateway.settled();
    assert.equal(events.length, 3);

    for (const { id } of events.filter(({ eventId }) => eventId !== ordinary.id)) {
      const json = { destination: "legacy" };
      const reply = await admin.request("POST", `events/${id}/replay`, { json });
      assert.deepEqual([reply.status, reply.json.error], [409, "no_destination"]);
    }

    await gateway.settled();
    assert.deepEqual(bodiesAt(origin), [JSON.parse(ordinary.body)]);
  });

  test("that no destination can take still shows in status and alerts", async (t) => {
    const { gateway, origin, admin, alerts, feed, poll } = await startWithFeed(t, {
      destinations: { app: { signing: "sender", secrets: undefined } },
      alerts: true,
    });
    feed.expire();

    await poll();
    await gateway.runCron();

    assertHas((await admin.status()).sources.probb, { accepted: 1, filtered: 1 });
    assert.deepEqual(alerts.statesOf("notice/probb/hookward.reconcile_required"), ["notice"]);
    assert.deepEqual(origin.requests, []);
  });
});
