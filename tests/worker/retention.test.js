import assert from "node:assert/strict";
import { test } from "node:test";
import {
  github,
  probb,
  sampleOfSize,
  standardWebhooks,
  startGateway,
  until,
} from "../support/index.js";
import { assertDuplicate, headerValues } from "./assertions.js";

const HOUR = 3_600_000;
const DAY = 24 * HOUR;

const storedBody = (gateway, id) => Buffer.from(gateway.storedEvent(id).body);
const bodyPurged = (gateway, id) => until(() => gateway.storedEvent(id).body === null);

/** Restarts the gateway with its clock this far ahead, and runs the cron. */
async function sweepLater(gateway, milliseconds) {
  const wrapper = `
    export * from "./index.js";
    export { default } from "./index.js";
    const now = Date.now;
    Date.now = () => now() + ${milliseconds};`;
  await gateway.restart({ wrapper });
  await gateway.runCron();
}

for (const retention of ["0s", "300ms"]) {
  test(`\`retention = "${retention}"\` drops a delivered body and keeps the key`, async (t) => {
    const { gateway, origin } = await startGateway(t, { sources: { probb: { retention } } });
    const event = probb();
    origin.answer(500, 200);

    const id = await gateway.accept(event);
    await bodyPurged(gateway, id);

    assertDuplicate(await gateway.send(event), id);
    await gateway.settled();
    assert.deepEqual(
      origin.requests.map((request) => request.body),
      [event.body, event.body],
    );
  });
}

test("a split body is purged with all its parts", async (t) => {
  const sources = { "standard-webhooks": { max_body: "4MiB", retention: "100ms" } };
  const { gateway, origin } = await startGateway(t, { sources });
  const chunks = () => gateway.query("SELECT 1 FROM chunks").length;
  const reply = Promise.withResolvers();
  origin.answer(() => reply.promise);

  await gateway.accept(standardWebhooks({ body: sampleOfSize(3_000_000) }));
  assert.ok(chunks() > 1);

  reply.resolve(200);
  await until(() => chunks() === 0);
});

test("after the dedupe window the key is purged, and a copy is a new event", async (t) => {
  // GitHub signs no time, so a slow machine cannot miss the short tolerance.
  const sources = { github: { tolerance: "1s", dedupe_window: "2s", retention: "0s" } };
  const { gateway, origin } = await startGateway(t, { sources });
  const event = await github();
  const start = Date.now();

  const id = await gateway.accept(event);
  await until(() => gateway.storedEvent(id) === undefined);
  assert.ok(Date.now() - start >= 2000, "the key went early");
  await gateway.logged({ decision: "purged", source: "github" });
  assert.deepEqual(gateway.query("SELECT * FROM outbox"), []);

  await gateway.accept(event);
  assert.deepEqual(headerValues(await origin.received(2), "webhook-id"), [id, id]);
});

test("by default the cron purges bodies after 7 days and keys after 35", async (t) => {
  const { gateway } = await startGateway(t, { sources: { probb: { shards: 1 } } });
  const event = probb();
  const id = await gateway.accept(event);
  await gateway.settled();

  await sweepLater(gateway, 7 * DAY - HOUR);
  assert.deepEqual(storedBody(gateway, id), event.body);
  await sweepLater(gateway, 7 * DAY + HOUR);
  await bodyPurged(gateway, id);

  await sweepLater(gateway, 35 * DAY - HOUR);
  assert.equal(gateway.storedEvent(id).state, "delivered");
  await sweepLater(gateway, 35 * DAY + HOUR);
  await until(() => gateway.storedEvent(id) === undefined);
});

test("a dead letter keeps its body for 30 days, whatever the retention and window", async (t) => {
  const { gateway, origin } = await startGateway(t, {
    sources: { probb: { shards: 1, retention: "0s", dedupe_window: "1d" } },
    destinations: { app: { dead_on: [422] } },
  });
  const event = probb();
  origin.answer(422);
  const id = await gateway.accept(event);
  await gateway.settled();

  await sweepLater(gateway, 30 * DAY - HOUR);
  assert.deepEqual(storedBody(gateway, id), event.body);
  await sweepLater(gateway, 30 * DAY + HOUR);
  await until(() => !gateway.storedEvent(id)?.body);
});

test("a pending event never expires", async (t) => {
  const { gateway, origin } = await startGateway(t, {
    sources: { probb: { shards: 1, retention: "0s", dedupe_window: "1d" } },
    destinations: { app: { give_up_after: "365d", retry: ["1h"] } },
  });
  const event = probb();
  origin.answer(500);
  const id = await gateway.accept(event);
  await gateway.logged({ decision: "retry", id });

  await sweepLater(gateway, 100 * DAY);

  assert.equal(gateway.storedEvent(id).state, "pending");
  assert.deepEqual(storedBody(gateway, id), event.body);
});
