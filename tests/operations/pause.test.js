import assert from "node:assert/strict";
import { test } from "node:test";
import { probb, startGateway, startOrigin, until, xberg } from "../support/index.js";
import {
  acceptMany,
  assertError,
  assertSameItems,
  deliveryIds,
  OBSERVED,
  observe,
} from "./support.js";

test("a pause holds one destination, in new objects and across a restart too", async (t) => {
  const audit = await startOrigin(t);
  const destinations = ["app", "audit"];
  const { gateway, origin, admin } = await startGateway(t, {
    admin: true,
    sources: { probb: { destinations }, xberg: { destinations } },
    destinations: { app: {}, audit: { url: audit.url } },
  });
  await admin.eventWhen(await gateway.accept(probb()), "delivered");

  assert.deepEqual(await admin.post("destinations/app/pause"), { name: "app", paused: true });
  const { pausedAt } = (await admin.status()).destinations.app;
  const ids = await acceptMany(gateway, 12);
  await admin.statusWhen(({ destinations }) => destinations.audit.delivered === 13);
  await gateway.restart();
  ids.push(...(await acceptMany(gateway, 12, () => xberg())));
  await admin.post("destinations/app/pause");
  await gateway.runCron();

  const paused = await admin.statusWhen(({ destinations }) => destinations.audit.delivered === 25);
  assert.partialDeepStrictEqual(paused.destinations, {
    app: { paused: true, pausedAt, pending: 24 },
    audit: { paused: false, pausedAt: null },
  });
  assert.notEqual(pausedAt, null);
  assert.equal(origin.requests.length, 1);

  assert.deepEqual(await admin.post("destinations/app/resume"), { name: "app", paused: false });
  assertSameItems(deliveryIds(await origin.received(25)).slice(1), ids);
  assert.equal((await admin.status()).destinations.app.pausedAt, null);
});

test("time spent paused does not count toward give_up_after", async (t) => {
  const giveUpAfter = 1500;
  const { gateway, origin, admin } = await startGateway(t, {
    admin: true,
    destinations: { app: { give_up_after: `${giveUpAfter}ms` } },
  });
  origin.answer(503);
  await admin.post("destinations/app/pause");
  const id = await gateway.accept(probb());
  const overdue = Date.now() + giveUpAfter + 200;
  await until(() => Date.now() > overdue);
  await gateway.runCron();
  assert.equal((await admin.event(id)).state, "pending");

  const resumedAt = Date.now();
  await admin.post("destinations/app/resume");
  await admin.eventWhen(id, "dead");

  assert.ok(Date.now() - resumedAt >= giveUpAfter - 200, "it gave up early");
  assert.ok(origin.requests.length > 0);
});

test("a pause that misses an object says so, and reaches it by itself", async (t) => {
  const { gateway, origin, admin } = await startGateway(t, {
    admin: true,
    wrapper: OBSERVED,
    sources: { probb: { shards: 1 } },
  });
  await admin.post("destinations/app/pause");
  const id = await gateway.accept(probb());

  await observe(gateway, { unreachable: ["shard/probb/0"] });
  const reply = await admin.request("POST", "destinations/app/resume");
  assertError(reply, 503, "unavailable");
  assert.deepEqual(reply.json.unreachable, ["shard/probb/0"]);

  await observe(gateway);
  assert.deepEqual(deliveryIds(await origin.received()), [id]);
});
