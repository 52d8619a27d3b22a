import assert from "node:assert/strict";
import { test } from "node:test";
import { Webhook } from "standardwebhooks";
import { newSecret, probb, SECRETS, startGateway, startOrigin } from "../support/index.js";
import { acceptMany, assertError, assertSameItems, deliveryIds } from "./support.js";

const routedTo = (...destinations) => ({ probb: { destinations } });

const deliveryStates = ({ deliveries }) =>
  Object.fromEntries(deliveries.map((d) => [d.destination, [d.state, d.attemptCount]]));

test("each destination has its own secret, retries and state", async (t) => {
  const [audit, crm] = [await startOrigin(t), await startOrigin(t)];
  const secrets = { AUDIT_SECRET: newSecret() };
  const { gateway, origin, admin } = await startGateway(t, {
    admin: true,
    secrets,
    sources: routedTo("app", "audit", "crm"),
    destinations: {
      app: {},
      audit: { url: audit.url, secrets: ["AUDIT_SECRET"] },
      crm: { url: crm.url, dead_on: [410] },
    },
  });
  audit.answer(500, 500, 200);
  crm.answer(410);

  const id = await gateway.accept(probb());

  assert.deepEqual(deliveryStates(await admin.eventWhen(id, "dead")), {
    app: ["delivered", 1],
    audit: ["delivered", 3],
    crm: ["dead", 1],
  });
  assert.deepEqual(deliveryIds(origin.requests), [id]);
  assert.deepEqual(deliveryIds(audit.requests), [id, id, id]);
  const [{ body, headers }] = audit.requests;
  new Webhook(secrets.AUDIT_SECRET).verify(body, headers);
  assert.throws(() => new Webhook(SECRETS.ORIGIN_SECRET).verify(body, headers), /No matching/);
  assert.deepEqual((await admin.status()).sources.probb.destinations, {
    app: { pending: 0, delivered: 1, dead: 0 },
    audit: { pending: 0, delivered: 1, dead: 0 },
    crm: { pending: 0, delivered: 0, dead: 1 },
  });
});

test("types filters choose destinations, and an event that none wants is kept", async (t) => {
  const failures = await startOrigin(t);
  const { gateway, origin, admin } = await startGateway(t, {
    admin: true,
    sources: routedTo("app", "failures"),
    destinations: {
      app: { types: ["report.*", "batch.completed"] },
      failures: { url: failures.url, types: ["*.failed"] },
    },
  });
  const wanted = ["report.completed", "report.failed", "batch.completed", "interview.failed"];
  const unwanted = ["reports.completed", "report", "batch.completed.late", "my.report.completed"];

  const ids = await acceptMany(gateway, 8, (n) => probb({ type: [...wanted, ...unwanted][n] }));
  const status = await admin.statusWhen(({ sources }) => sources.probb.pending === 0);

  const typesAt = ({ requests }) => requests.map(({ headers }) => headers["hookward-event-type"]);
  assertSameItems(typesAt(origin), ["report.completed", "report.failed", "batch.completed"]);
  assertSameItems(typesAt(failures), ["report.failed", "interview.failed"]);
  assert.partialDeepStrictEqual(status.sources.probb, { delivered: 4, filtered: 4 });
  const filtered = await admin.events({ state: "filtered" });
  assertSameItems(
    filtered.map(({ type }) => type),
    unwanted,
  );

  await admin.post(`events/${ids[4]}/replay`, { destination: "app" });
  await admin.eventWhen(ids[4], "delivered");
});

for (const slowCount of [1, 2]) {
  test(`a destination is not starved while ${slowCount} of its neighbours hang`, async (t) => {
    const hanging = await startOrigin(t);
    const names = ["a-slow", "z-slow"].slice(0, slowCount);
    const slow = names.map((name) => [name, { url: hanging.url, timeout: "5m" }]);
    const { gateway, origin } = await startGateway(t, {
      sources: { probb: { shards: 1, destinations: [...names, "app"] } },
      destinations: { app: {}, ...Object.fromEntries(slow) },
    });
    hanging.answer("hang");

    const earlier = await acceptMany(gateway, 20);
    await origin.received(20);
    // By now the others have taken every connection that they may.
    const later = await acceptMany(gateway, 10);

    assertSameItems(deliveryIds(await origin.received(30)), [...earlier, ...later]);
    assert.ok(hanging.inFlight >= slowCount);
  });
}

/** A gateway whose destination `old` is down, with three events waiting for it. */
async function startWithBacklog(t) {
  const started = await startGateway(t, {
    admin: true,
    sources: routedTo("old"),
    destinations: { old: { retry: ["500ms"] } },
  });
  started.origin.answer(503);
  const ids = await acceptMany(started.gateway, 3);
  await started.gateway.logged({ decision: "retry" }, 3);
  await started.gateway.kill();
  started.origin.answer(200);
  return { ...started, ids };
}

const warningsOf = ({ warnings }) => warnings.map(({ kind, name }) => `${kind}/${name}`);

test("a removed destination's events wait, show in status, and go when it is back", async (t) => {
  const { gateway, admin, ids } = await startWithBacklog(t);

  await gateway.restart({ sources: routedTo("app"), destinations: { app: {} } });
  await gateway.runCron();
  await admin.eventWhen(await gateway.accept(probb()), "delivered");

  const status = await admin.status();
  assert.partialDeepStrictEqual(status.destinations.old, { configured: false, pending: 3 });
  assert.partialDeepStrictEqual(status.sources.probb, { pending: 3, delivered: 1 });
  assert.deepEqual(warningsOf(status), ["destination_removed/old"]);

  await gateway.restart({ sources: routedTo("old"), destinations: { old: {} } });
  await gateway.runCron();
  for (const id of ids) await admin.eventWhen(id, "delivered");
  assert.deepEqual(warningsOf(await admin.status()), []);
});

test("a renamed destination takes over the events that wait under its old name", async (t) => {
  const { gateway, admin, ids } = await startWithBacklog(t);
  const moved = await startOrigin(t);

  const destinations = { app: { url: moved.url, renamed_from: ["old"] } };
  await gateway.restart({ sources: routedTo("app"), destinations });
  await gateway.runCron();

  const status = await admin.statusWhen(({ sources }) => sources.probb.delivered === 3);
  assertSameItems(deliveryIds(moved.requests), ids);
  assert.partialDeepStrictEqual(status.destinations.app, { pending: 0, delivered: 3 });
  assert.deepEqual(warningsOf(status), []);
});

test("renaming a paused destination does not release its events", async (t) => {
  const { gateway, origin, admin } = await startGateway(t, {
    admin: true,
    sources: routedTo("old"),
    destinations: { old: {} },
  });
  await admin.post("destinations/old/pause");
  const id = await gateway.accept(probb());

  const destinations = { app: { renamed_from: ["old"] } };
  await gateway.restart({ sources: routedTo("app"), destinations });
  await gateway.runCron();

  assert.equal((await admin.status()).destinations.app.paused, true);
  assert.deepEqual(origin.requests, []);
  await admin.post("destinations/app/resume");
  await admin.eventWhen(id, "delivered");
  assert.equal((await admin.status()).destinations.app.paused, false);
});

test("abandoning a removed destination leaves dead letters that can go elsewhere", async (t) => {
  const { gateway, admin, ids } = await startWithBacklog(t);
  const other = await startOrigin(t);
  await gateway.restart({ sources: routedTo("app"), destinations: { app: { url: other.url } } });

  const refused = await admin.request("POST", "destinations/app/abandon");
  assertError(refused, 409, "destination_configured");
  const job = await admin.post("destinations/old/abandon");
  assert.equal((await admin.finished(`replays/${job.id}`)).count, 3);

  const status = await admin.status();
  assert.partialDeepStrictEqual(status.sources.probb, { pending: 0, dead: 3, deadLetters: 3 });
  assert.deepEqual(warningsOf(status), []);
  await admin.post("replays", { destination: "app" });
  assertSameItems(deliveryIds(await other.received(3)), ids);
});

test("a removed source's waiting events are still delivered and listed", async (t) => {
  const { gateway, admin, ids } = await startWithBacklog(t);

  await gateway.restart({ sources: { xberg: { destinations: ["old"] } } });

  const status = await admin.statusWhen(({ sources }) => sources.probb.delivered === 3);
  assert.equal(status.sources.probb.configured, false);
  assert.deepEqual(warningsOf(status), ["source_removed/probb"]);
  const listed = await admin.events({ source: "probb" });
  assertSameItems(
    listed.map(({ id }) => id),
    ids,
  );
});

test("a duplicate of a dead event goes to the destination that has replaced its own", async (t) => {
  const options = { admin: true, destinations: { app: { dead_on: [410] } } };
  const { gateway, origin, admin } = await startGateway(t, options);
  origin.answer(410, 200);
  const event = probb();
  const id = await gateway.accept(event);
  await admin.eventWhen(id, "dead");
  await gateway.restart({
    sources: { probb: { destinations: ["next"] } },
    destinations: { next: {} },
  });
  await gateway.send(event);
  await gateway.logged({ decision: "delivered", id, destination: "next" });
});
