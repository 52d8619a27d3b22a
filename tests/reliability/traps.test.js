// A trap takes down the wasm instance that the Worker and every object in its isolate share.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { probb, startGateway, withHeaders } from "../support/index.js";
import { assertDuplicate, assertRefused, headerValues } from "../worker/assertions.js";
import { githubOfSize, MIB, tellWrapper, wrapperNamed } from "./support.js";

const startFaulty = (t, sources = { probb: { shards: 1 } }) =>
  startGateway(t, { admin: true, wrapper: wrapperNamed("faulty"), sources });

const unsigned = () => withHeaders(probb(), { "webhook-signature": undefined });

for (const how of ["trap", "exception"]) {
  describe(`${how}s in wasm`, { concurrency: true }, () => {
    test("while refusing: 503, and the Worker and its objects carry on", async (t) => {
      const { gateway, admin } = await startFaulty(t);
      const event = probb();
      const id = await gateway.accept(event);
      await admin.eventWhen(id, "delivered");

      await tellWrapper(gateway, { crash: { at: "rejected", how } });
      assertRefused(await gateway.send(unsigned()), 503, "unavailable");

      assertRefused(await gateway.send(unsigned()), 401, "missing_header");
      assertDuplicate(await gateway.send(event), id);
      await admin.eventWhen(await gateway.accept(probb()), "delivered");
      await gateway.runCron();
    });

    test("between commit and reply: 503, and the event is delivered", async (t) => {
      const { gateway, origin, admin } = await startFaulty(t);
      const event = probb();

      await tellWrapper(gateway, { crash: { at: "accepted", how } });
      assertRefused(await gateway.send(event), 503, "unavailable");

      const [id] = headerValues(await origin.received(), "webhook-id");
      assertDuplicate(await gateway.send(event), id);
      await admin.eventWhen(id, "delivered");
    });

    test("in an object: its retries go on with no request to wake it", async (t) => {
      const { gateway, origin } = await startFaulty(t);
      origin.answer(500, 200);
      await tellWrapper(gateway, { crash: { at: "retry", how } });

      const id = await gateway.accept(probb());

      await gateway.logged({ decision: "delivered", id });
      assert.equal((await tellWrapper(gateway)).struck, true);
    });
  });
}

test("a script that is stopped in mid-call has its instance replaced at once", async (t) => {
  const { gateway, admin } = await startFaulty(t);
  await admin.eventWhen(await gateway.accept(probb()), "delivered");
  const event = probb();

  const before = await tellWrapper(gateway, { sql: "^INSERT INTO events", reset: true });
  assertRefused(await gateway.send(event), 503, "unavailable");

  const after = await tellWrapper(gateway);
  assert.deepEqual([after.struck, after.instances], [true, before.instances + 1]);
  await admin.eventWhen(await gateway.accept(event), "delivered");
});

describe("what a trap cuts off", { concurrency: true }, () => {
  test("a request that was waiting gets 503", async (t) => {
    const { gateway, origin } = await startFaulty(t, { probb: { mode: "proxy" } });
    origin.answer("hang");
    const waiting = gateway.send(probb());
    await origin.received();

    await tellWrapper(gateway, { crash: { at: "rejected", how: "trap" } });
    await gateway.send(unsigned());

    assertRefused(await waiting, 503, "unavailable");
  });

  test("a large delivery is made again, and gives back its memory", async (t) => {
    const { gateway, origin } = await startFaulty(t, { probb: {}, github: {} });
    origin.answer("hang", 200);
    const id = await gateway.accept(await githubOfSize(14 * MIB));
    await origin.received();

    await tellWrapper(gateway, { crash: { at: "rejected", how: "trap" } });
    await gateway.send(unsigned());

    // There is no room for two such bodies.
    await gateway.logged({ decision: "delivered", id });
  });
});
