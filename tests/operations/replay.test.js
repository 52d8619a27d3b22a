import assert from "node:assert/strict";
import { test } from "node:test";
import { Webhook } from "standardwebhooks";
import { probb, SECRETS, startGateway, startOrigin, until, xberg } from "../support/index.js";
import {
  acceptMany,
  assertError,
  assertSameItems,
  deliveryIds,
  OBSERVED,
  observe,
} from "./support.js";

/** Two destinations, of which `app` gives up on everything until it is told otherwise. */
async function startWithFailingApp(t) {
  const audit = await startOrigin(t);
  const destinations = ["app", "audit"];
  const started = await startGateway(t, {
    admin: true,
    sources: { probb: { destinations }, xberg: { destinations } },
    destinations: { app: { dead_on: [410] }, audit: { url: audit.url } },
  });
  started.origin.answer(410);
  return { ...started, audit };
}

test("a replay goes to those that gave up, else to all, or to the one named", async (t) => {
  const { gateway, origin, audit, admin } = await startWithFailingApp(t);
  const event = probb();
  const id = await gateway.accept(event);
  await admin.eventWhen(id, "dead");
  origin.answer(200);

  for (const [options, destinations, counts] of [
    [undefined, ["app"], [2, 1]],
    [{}, ["app", "audit"], [3, 2]],
    [{ destination: "audit" }, ["audit"], [3, 3]],
  ]) {
    const replay = await admin.post(`events/${id}/replay`, options);
    assert.deepEqual(replay, { id, deliveryId: id, destinations });
    await admin.eventWhen(id, "delivered");
    assert.deepEqual([origin.requests.length, audit.requests.length], counts);
  }

  for (const { body, headers } of [...origin.requests, ...audit.requests]) {
    assert.deepEqual([headers["webhook-id"], body], [id, event.body]);
  }
  const { sources } = await admin.status();
  assert.partialDeepStrictEqual(sources.probb, { accepted: 1, dead: 0, deadLetters: 0 });
});

test("newId gives an ID that the origin has not seen, stable over its retries", async (t) => {
  const { gateway, origin, admin } = await startGateway(t, { admin: true });
  origin.answer(200, 500, 200);
  const event = probb();
  const id = await gateway.accept(event);
  await admin.eventWhen(id, "delivered");

  const { deliveryId } = await admin.post(`events/${id}/replay`, { newId: true });
  const { deliveries } = await admin.eventWhen(id, "delivered");

  assert.notEqual(deliveryId, id);
  assert.deepEqual(deliveryIds(origin.requests), [id, deliveryId, deliveryId]);
  assert.equal(deliveries[0].deliveryId, deliveryId);
  const { body, headers } = origin.requests[2];
  new Webhook(SECRETS.ORIGIN_SECRET).verify(body, headers);
  assert.deepEqual((await gateway.send(event)).json, { status: "duplicate", id });
  const again = await admin.post(`events/${id}/replay`, { newId: true });
  assert.notEqual(again.deliveryId, deliveryId);
});

test("a replay starts give_up_after afresh", async (t) => {
  const { gateway, origin, admin } = await startGateway(t, {
    admin: true,
    destinations: { app: { give_up_after: "1s" } },
  });
  origin.answer(503);
  const id = await gateway.accept(probb());
  await admin.eventWhen(id, "dead");

  const replayedAt = Date.now();
  await admin.post(`events/${id}/replay`);
  await admin.eventWhen(id, "dead");

  assert.ok(Date.now() - replayedAt >= 800, "it gave up early");
});

test("an event that no destination wants cannot be replayed by default", async (t) => {
  const { gateway, admin } = await startGateway(t, {
    admin: true,
    destinations: { app: { types: ["batch.*"] } },
  });
  const id = await gateway.accept(probb());

  assertError(await admin.request("POST", `events/${id}/replay`), 409, "no_destination");

  await gateway.restart({ destinations: { app: {} } });
  assert.equal((await admin.post("replays", { state: "filtered" })).count, 1);
  await admin.eventWhen(id, "delivered");
});

test("a preview counts what a bulk replay then sends, and changes nothing", async (t) => {
  const { gateway, origin, audit, admin } = await startWithFailingApp(t);
  await acceptMany(gateway, 4);
  const earlier = Date.now();
  await until(() => Date.now() > earlier + 2);
  const since = new Date(earlier + 1).toISOString();
  const later = await acceptMany(gateway, 6, (n) => probb({ type: n ? "a.b" : "c.d" }));
  await acceptMany(gateway, 3, () => xberg());
  await gateway.settled();
  origin.answer(200);

  for (const [selection, count] of [
    [{}, 13],
    [{ source: "xberg" }, 3],
    [{ until: since }, 4],
    [{ type: "c.d" }, 1],
    [{ state: "delivered" }, 0],
    [{ destination: "audit" }, 0],
    [{ destination: "audit", state: "delivered" }, 13],
    [{ source: "probb", since }, 6],
  ]) {
    const preview = await admin.post("replays", { ...selection, dryRun: true });
    assert.deepEqual([selection, preview.id, preview.count], [selection, null, count]);
  }
  assert.partialDeepStrictEqual((await admin.status()).destinations.app, { dead: 13, pending: 0 });

  const { id } = await admin.post("replays", { source: "probb", since });
  const job = await admin.finished(`replays/${id}`);
  await gateway.settled();

  assert.partialDeepStrictEqual(job, { id, count: 6, processed: 6, dryRun: false });
  assert.ok(job.finishedAt >= job.createdAt);
  assertSameItems(deliveryIds(origin.requests.slice(13)), later);
  assert.equal(audit.requests.length, 13);
});

test("a bulk replay of events that die again ends, having tried each once", async (t) => {
  const { gateway, origin, admin } = await startWithFailingApp(t);
  const ids = await acceptMany(gateway, 10);
  await gateway.settled();

  await admin.finished(`replays/${(await admin.post("replays", {})).id}`);
  await gateway.settled();

  assertSameItems(deliveryIds(origin.requests), [...ids, ...ids]);
});

test("a bulk replay goes in batches, and outlives kills and lost alarms", async (t) => {
  const count = 250;
  const { gateway, origin, admin } = await startGateway(t, {
    admin: true,
    wrapper: OBSERVED,
    sources: { probb: { shards: 1 } },
    destinations: { app: { types: ["batch.*"] } },
  });
  const ids = await acceptMany(gateway, count);
  await gateway.restart({ destinations: { app: {} } });

  await observe(gateway, { alarmsStall: true });
  await admin.post("destinations/app/pause");
  const job = await admin.post("replays", { state: "filtered" });
  assert.partialDeepStrictEqual(job, { count, done: false, finishedAt: null });
  assert.ok((await admin.status()).sources.probb.filtered > 0, "it was all one batch");
  await gateway.killAndLoseAlarms();
  await gateway.restart();
  await observe(gateway, { alarmsStall: true });
  await gateway.runCron();
  await gateway.restart();

  const finished = await admin.finished(`replays/${job.id}`);
  assert.partialDeepStrictEqual(finished, { count, processed: count });
  await admin.post("destinations/app/resume");
  await admin.statusWhen(({ sources }) => sources.probb.delivered === count);
  assertSameItems(deliveryIds(origin.requests), ids);
});
