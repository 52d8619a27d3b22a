import assert from "node:assert/strict";
import { test } from "node:test";
import { probb, startGateway, until, xberg } from "../support/index.js";
import { acceptMany, assertSameItems, deliveryIds, OBSERVED, observe, slowly } from "./support.js";

const sources = { probb: {}, xberg: {} };
const fromEither = (index) => (index % 2 ? probb() : xberg());

for (const limit of [1, 3]) {
  test(`max_in_flight = ${limit} holds across sources and shards, and is used`, async (t) => {
    const { gateway, origin, admin } = await startGateway(t, {
      admin: true,
      sources,
      destinations: { app: { max_in_flight: limit } },
    });
    const backlog = Promise.withResolvers();
    origin.answer(() => backlog.promise.then(slowly(200, 10)));

    const ids = await acceptMany(gateway, 48, fromEither);
    await origin.received(limit);
    backlog.resolve();

    assertSameItems(deliveryIds(await origin.received(48)), ids);
    assert.equal(origin.mostInFlight, limit);
    assert.equal((await admin.status()).destinations.app.maxInFlight, limit);
  });
}

test("max_in_flight holds across a restart, and the lost leases come back", async (t) => {
  const { gateway, origin } = await startGateway(t, {
    sources,
    destinations: { app: { max_in_flight: 2, timeout: "2s" } },
  });
  origin.answer("hang");
  const ids = await acceptMany(gateway, 16, fromEither);
  await until(() => origin.inFlight === 2);

  await gateway.kill();
  await until(() => origin.inFlight === 0);
  const before = origin.requests.length;
  origin.answer(slowly(200));
  await gateway.restart();

  await gateway.settled();
  assertSameItems([...new Set(deliveryIds(origin.requests.slice(before)))], ids);
  assert.equal(origin.mostInFlight, 2);
});

test("a failed attempt gives its place back", async (t) => {
  const { gateway, origin } = await startGateway(t, {
    destinations: { app: { max_in_flight: 1, timeout: "5m" } },
  });
  origin.answer(500, "reset", { status: 302, headers: { location: "/login" } }, 200);

  await acceptMany(gateway, 4);

  await gateway.settled();
  assert.equal(origin.requests.length, 7);
});

test("while the limit cannot be checked, events wait without using up attempts", async (t) => {
  const { gateway, origin, admin } = await startGateway(t, {
    admin: true,
    wrapper: OBSERVED,
    destinations: { app: { max_in_flight: 1 } },
  });
  const faults = { unreachable: ["gate/app"] };
  await observe(gateway, faults);

  const id = await gateway.accept(probb());
  await until(async () => (await observe(gateway, faults)).calls.includes("gate/app"));
  assert.deepEqual(origin.requests, []);

  await observe(gateway);
  const { deliveries } = await admin.eventWhen(id, "delivered");
  assert.equal(deliveries[0].attemptCount, 1);
});

test("a destination without a limit pays for no coordination", async (t) => {
  const { gateway, origin } = await startGateway(t, {
    wrapper: OBSERVED,
    sources: { probb: { shards: 1 } },
  });
  await gateway.accept(probb());
  await gateway.settled();
  await observe(gateway);

  await acceptMany(gateway, 10);
  await origin.received(11);
  await gateway.settled();

  assert.deepEqual((await observe(gateway)).calls, Array(10).fill("shard/probb/0"));
});
