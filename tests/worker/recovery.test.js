import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { probb, startGateway } from "../support/index.js";
import { assertDuplicate, headerValues } from "./assertions.js";

// Each of these mostly waits for an interrupted attempt to be noticed.
describe("after SIGKILL", { concurrency: true }, () => {
  test("pending deliveries resume with no request to wake them", async (t) => {
    const { gateway, origin } = await startGateway(t);
    const events = Array.from({ length: 20 }, (_, n) => probb({ id: `event-${n}` }));
    await origin.down();
    const ids = await Promise.all(events.map((event) => gateway.accept(event)));

    await gateway.kill();
    await origin.up();
    await gateway.restart();

    await gateway.settled();
    assert.deepEqual(
      new Map(origin.requests.map(({ headers, body }) => [headers["webhook-id"], body])),
      new Map(ids.map((id, n) => [id, events[n].body])),
    );
  });

  test("an attempt that was in flight is repeated under the same ID", async (t) => {
    const { gateway, origin } = await startGateway(t);
    origin.answer("hang", 200);
    const id = await gateway.accept(probb());
    await origin.received();

    await gateway.restart();

    await gateway.logged({ decision: "delivered", id });
    assert.deepEqual(headerValues(origin.requests, "webhook-id"), [id, id]);
    assert.deepEqual(headerValues(origin.requests, "hookward-attempt"), ["1", "2"]);
  });

  test("a delivered event stays delivered, and its copy is a duplicate", async (t) => {
    const { gateway, origin } = await startGateway(t);
    const event = probb();
    const id = await gateway.accept(event);
    await gateway.settled();

    await gateway.restart();
    assertDuplicate(await gateway.send(event), id);
    await gateway.runCron();

    await gateway.settled();
    assert.equal(origin.requests.length, 1);
  });

  test("waiting events follow a corrected URL", async (t) => {
    const { gateway, origin } = await startGateway(t);
    origin.answer(({ url }) => (url === "/corrected" ? 200 : 404));
    const id = await gateway.accept(probb());
    await gateway.logged({ decision: "retry", id });

    await gateway.restart({ destinations: { app: { url: `${origin.url}/corrected` } } });

    await gateway.logged({ decision: "delivered", id });
  });

  for (const [name, changes] of [
    ["", {}],
    [", even beyond a lowered `shards`", { sources: { probb: { shards: 1 } } }],
  ]) {
    test(`the cron re-arms objects that lost their alarms${name}`, async (t) => {
      const { gateway, origin } = await startGateway(t);
      await origin.down();
      const ids = [];
      for (const id of ["a", "b", "c", "d"]) ids.push(await gateway.accept(probb({ id })));
      for (const id of ids) await gateway.logged({ decision: "retry", id });

      assert.ok((await gateway.killAndLoseAlarms()) > 1);
      await origin.up();
      await gateway.restart(changes);
      // Ten retry waits of silence show that the alarms are really gone.
      await sleep(1000);
      assert.deepEqual(origin.requests, []);

      await gateway.runCron();
      await gateway.settled();
      assert.deepEqual(headerValues(origin.requests, "webhook-id").sort(), ids.sort());
    });
  }
});
