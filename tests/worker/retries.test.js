import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { probb, startGateway, startOrigin, until } from "../support/index.js";
import { assertDuplicate, headerValues } from "./assertions.js";

const oneShard = { probb: { shards: 1 } };

const sendMany = (gateway, count) =>
  Promise.all(Array.from({ length: count }, () => gateway.accept(probb())));

const gapsBetween = (requests) => requests.slice(1).map(({ at }, n) => at - requests[n].at);

test("any 2xx is delivered, and the first attempt does not wait for `retry`", async (t) => {
  const { gateway, origin } = await startGateway(t, { destinations: { app: { retry: ["1h"] } } });

  for (const status of [200, 201, 202, 204, 299]) {
    origin.answer(status);
    const id = await gateway.accept(probb());
    await gateway.logged({ decision: "delivered", id, status, attempt: 1 });
  }
  await gateway.settled();
  assert.equal(origin.requests.length, 5);
});

test("every other status is retried", async (t) => {
  const { gateway, origin } = await startGateway(t, { destinations: { app: { retry: ["10ms"] } } });
  const statuses = [304, 400, 401, 403, 404, 409, 410, 413, 422, 429, 500, 503, 530];
  origin.answer(...statuses, 200);

  const id = await gateway.accept(probb());
  await gateway.logged({ decision: "delivered", id, attempt: statuses.length + 1 });

  assert.deepEqual(
    gateway.logs({ decision: "retry", id }).map(({ attempt, status }) => [attempt, status]),
    statuses.map((status, n) => [n + 1, status]),
  );
  assert.equal(origin.requests.length, statuses.length + 1);
});

test("a redirect to a login page is neither followed nor counted as delivered", async (t) => {
  const { gateway, origin } = await startGateway(t, { destinations: { app: { retry: ["10ms"] } } });
  const login = await startOrigin(t);
  const headers = { location: `${login.url}/login` };
  origin.answer(...[302, 301, 303, 307, 308].map((status) => ({ status, headers })), 200);

  const id = await gateway.accept(probb());
  const [delivered] = await gateway.logged({ decision: "delivered", id });

  assert.equal(delivered.attempt, 6);
  assert.equal(gateway.logs({ decision: "retry", id })[0].status, 302);
  assert.deepEqual(login.requests, []);
});

test("an event sent while the origin is down arrives once it is back", async (t) => {
  const { gateway, origin } = await startGateway(t);
  await origin.down();

  const id = await gateway.accept(probb());
  await gateway.logged({ decision: "retry", id }, 2);
  await origin.up();

  await gateway.settled();
  assert.deepEqual(headerValues(origin.requests, "webhook-id"), [id]);
});

test("a reset connection is retried", async (t) => {
  const { gateway, origin } = await startGateway(t);
  origin.answer("reset", 200);

  const id = await gateway.accept(probb());

  await gateway.logged({ decision: "delivered", id, attempt: 2 });
});

test("an attempt that outlasts `timeout` is cut off and retried", async (t) => {
  const { gateway, origin } = await startGateway(t, { destinations: { app: { timeout: "1s" } } });
  origin.answer("hang", 200);

  const id = await gateway.accept(probb());

  await gateway.logged({ decision: "retry", id, attempt: 1, outcome: "timeout" });
  await gateway.logged({ decision: "delivered", id });
  await until(() => origin.inFlight === 0);
});

test("a slow answer within `timeout` is awaited, past the 10 s at which objects idle", async (t) => {
  const { gateway, origin } = await startGateway(t, { destinations: { app: { timeout: "1m" } } });
  origin.answer(500, () => sleep(11_000, 200));

  const id = await gateway.accept(probb());

  await gateway.logged({ decision: "delivered", id, attempt: 2 });
  assert.equal(origin.requests.length, 2);
});

test("a 2xx counts even if its body never ends", async (t) => {
  const { gateway, origin } = await startGateway(t, { destinations: { app: { timeout: "1m" } } });
  origin.answer({ status: 200, headers: { "content-length": "1000" }, body: "only the start" });

  const id = await gateway.accept(probb());

  await gateway.logged({ decision: "delivered", id, attempt: 1 });
});

// A busy machine can only lengthen a wait, so these tests check lower bounds.
test("waits follow `retry`, and the last one repeats", async (t) => {
  const destinations = { app: { retry: ["10ms", "600ms"] } };
  const { gateway, origin } = await startGateway(t, { destinations });
  origin.answer(500, 500, 500, 200);

  await gateway.accept(probb());

  const [, ...gaps] = gapsBetween(await origin.received(4));
  for (const gap of gaps) assert.ok(gap >= 300, `${gap} ms is less than jitter allows`);
});

test("Retry-After lengthens a wait, as seconds or as a date", async (t) => {
  const { gateway, origin } = await startGateway(t);
  const busy = (status, value) => ({ status, headers: { "retry-after": value } });
  const inTwoSeconds = () => busy(503, new Date(Date.now() + 2000).toUTCString());
  origin.answer(busy(429, "1"), inTwoSeconds, 200);

  await gateway.accept(probb());

  for (const gap of gapsBetween(await origin.received(3))) assert.ok(gap >= 990, `${gap} ms`);
});

test("Retry-After never shortens a wait, and nonsense in it is ignored", async (t) => {
  const { gateway, origin } = await startGateway(t, {
    destinations: { app: { retry: ["300ms"] } },
  });
  const values = ["0", "-5", "soon", "Thu, 01 Jan 1970 00:00:00 GMT"];
  origin.answer(...values.map((v) => ({ status: 503, headers: { "retry-after": v } })), 200);

  await gateway.accept(probb());

  for (const gap of gapsBetween(await origin.received(5))) assert.ok(gap >= 150, `${gap} ms`);
});

test("a status in `dead_on` makes a dead letter, which a duplicate revives", async (t) => {
  const { gateway, origin } = await startGateway(t, { destinations: { app: { dead_on: [410] } } });
  const event = probb();
  origin.answer(500, 410, 200);

  const id = await gateway.accept(event);
  await gateway.logged({ decision: "dead", id, destination: "app", attempt: 2, status: 410 });
  await gateway.runCron();
  assert.equal(gateway.storedEvent(id).state, "dead");
  assert.equal(origin.requests.length, 2);

  assertDuplicate(await gateway.send(event), id);
  await gateway.logged({ decision: "revived", id });
  await gateway.settled();
  assert.equal(gateway.storedEvent(id).state, "delivered");
  assert.deepEqual(headerValues(origin.requests, "webhook-id"), [id, id, id]);
  assert.deepEqual(origin.requests[2].body, event.body);
});

test("`give_up_after` makes a dead letter, and revival starts the time anew", async (t) => {
  const destinations = { app: { give_up_after: "1500ms" } };
  const { gateway, origin } = await startGateway(t, { destinations });
  const event = probb();
  origin.answer(500);

  const id = await gateway.accept(event);
  await gateway.logged({ decision: "dead", id });
  assert.equal(gateway.storedEvent(id).state, "dead");

  const revivedAt = Date.now();
  await gateway.send(event);
  await gateway.logged({ decision: "dead", id }, 2);
  assert.ok(Date.now() - revivedAt >= 1000, "it gave up on the old clock");
});

test("a duplicate of an event in flight starts no second delivery", async (t) => {
  const { gateway, origin } = await startGateway(t);
  const event = probb();
  const reply = Promise.withResolvers();
  origin.answer(() => reply.promise);

  const id = await gateway.accept(event);
  await origin.received();
  assertDuplicate(await gateway.send(event), id);
  await gateway.runCron();
  reply.resolve(200);

  await gateway.settled();
  assert.equal(origin.requests.length, 1);
});

test("an object delivers concurrently, within the platform's six connections", async (t) => {
  const destinations = { app: { timeout: "1m" } };
  const { gateway, origin } = await startGateway(t, { sources: oneShard, destinations });
  const reply = Promise.withResolvers();
  origin.answer(() => reply.promise);

  const ids = await sendMany(gateway, 30);
  await origin.received(2);
  reply.resolve(200);

  await gateway.settled();
  assert.ok(origin.mostInFlight <= 6, `${origin.mostInFlight} at once`);
  assert.deepEqual(headerValues(origin.requests, "webhook-id").sort(), ids.sort());
});

for (const [name, failure] of [
  ["failing", 500],
  ["hanging", "hang"],
]) {
  test(`one ${name} event holds up neither new events nor their retries`, async (t) => {
    const destinations = { app: { timeout: "1m" } };
    const { gateway, origin } = await startGateway(t, { sources: oneShard, destinations });
    // Every first attempt fails, so the poison's fate is met in an alarm, where retries run.
    origin.answer(({ headers }) => {
      if (headers["hookward-attempt"] === "1") return 500;
      return headers["hookward-event-id"] === "poison" ? failure : 200;
    });
    const poison = await gateway.accept(probb({ id: "poison" }));
    await origin.received(2);

    for (let round = 0; round < 3; round++) {
      for (const id of await sendMany(gateway, 2)) {
        await gateway.logged({ decision: "delivered", id });
      }
    }

    assert.equal(gateway.storedEvent(poison).state, "pending");
  });
}
