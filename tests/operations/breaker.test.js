import assert from "node:assert/strict";
import { test } from "node:test";
import { probb, startGateway, until } from "../support/index.js";
import { acceptMany, assertSameItems, deliveryIds, slowly } from "./support.js";

const oneShard = { probb: { shards: 1 } };
const breakerIs = (state) => (status) => status.destinations.app.breaker === state;

test("the breaker opens, probes one at a time, and ramps up on recovery", async (t) => {
  const { gateway, origin, admin } = await startGateway(t, {
    admin: true,
    sources: oneShard,
    destinations: { app: { retry: ["200ms"] } },
  });
  origin.answer(503);
  const ids = await acceptMany(gateway, 40);
  const open = await admin.statusWhen(breakerIs("open"));
  assert.partialDeepStrictEqual(open.destinations.app, {
    pending: 40,
    lastSuccessAt: null,
    lastFailure: { status: 503, outcome: "http_error" },
  });

  // Up to six attempts may have been on their way when it opened.
  const settled = origin.requests.length + 6;
  const probes = (await origin.received(settled + 3)).slice(settled);
  for (const [index, probe] of probes.slice(1).entries()) {
    assert.ok(probe.at - probes[index].at >= 150, "a probe came before the cool-down was over");
  }

  const recovered = [];
  origin.answer((request) => {
    recovered.push({ ...request, together: origin.inFlight });
    return slowly(200, 40)();
  });
  const closed = await admin.statusWhen(({ sources }) => sources.probb.delivered === 40);

  assertSameItems(deliveryIds(recovered), ids);
  const together = recovered.map((request) => request.together);
  assert.deepEqual(together.slice(0, 2), [1, 1]);
  assert.ok(
    together.every((count, index) => count <= Math.max(1, Math.ceil((index + 1) / 2) + 1)),
    `it ramped up too fast: ${together}`,
  );
  assert.ok(Math.max(...together) > 2, `it never ramped up: ${together}`);
  assert.equal(closed.destinations.app.breaker, "closed");
});

test("an open breaker outlives a restart, and a replay probes at once", async (t) => {
  const { gateway, origin, admin } = await startGateway(t, {
    admin: true,
    sources: oneShard,
    destinations: { app: { retry: ["1h"] } },
  });
  origin.answer(503);
  const [first] = await acceptMany(gateway, 5);
  await admin.statusWhen(breakerIs("open"));

  await gateway.restart();
  origin.answer(200);
  const held = await gateway.accept(probb());
  assert.ok(breakerIs("open")(await admin.status()));
  assert.equal((await admin.event(held)).deliveries[0].attemptCount, 0);

  await admin.post(`events/${first}/replay`);
  await admin.eventWhen(first, "delivered");
  await admin.eventWhen(held, "delivered");
});

test("one poison event does not open the breaker", async (t) => {
  const { gateway, origin, admin } = await startGateway(t, {
    admin: true,
    sources: oneShard,
    destinations: { app: { retry: ["20ms"] } },
  });
  const poison = probb();
  origin.answer(({ headers }) => (headers["hookward-event-id"] === poison.id ? 500 : 200));

  await gateway.accept(poison);
  await origin.received(15);

  assert.equal((await admin.status()).destinations.app.breaker, "closed");
  await admin.eventWhen(await gateway.accept(probb()), "delivered");
});

test("events that the origin refuses as malformed do not open the breaker", async (t) => {
  const { gateway, origin, admin } = await startGateway(t, { admin: true, sources: oneShard });
  origin.answer(422);

  await acceptMany(gateway, 8);
  await origin.received(24);

  assert.equal((await admin.status()).destinations.app.breaker, "closed");
});

test("poison events that do open the breaker cannot hold back a good one", async (t) => {
  const { gateway, origin, admin } = await startGateway(t, { admin: true, sources: oneShard });
  const good = probb();
  origin.answer(({ headers }) => (headers["hookward-event-id"] === good.id ? 200 : 500));
  await acceptMany(gateway, 8);
  await admin.statusWhen(breakerIs("open"));

  const id = await gateway.accept(good);

  await admin.eventWhen(id, "delivered");
});

test("events that the breaker holds back still die at give_up_after", async (t) => {
  const { gateway, origin, admin } = await startGateway(t, {
    admin: true,
    sources: oneShard,
    destinations: { app: { give_up_after: "1s" } },
  });
  origin.answer(503);

  await acceptMany(gateway, 30);

  await until(async () => (await admin.status()).sources.probb.dead === 30);
});
