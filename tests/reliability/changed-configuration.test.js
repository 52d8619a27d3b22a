import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { github, probb, SECRETS, startGateway } from "../support/index.js";
import { assertDuplicate, assertRefused, headerValues } from "../worker/assertions.js";
import { inParallel, oneForEachShard, times } from "./support.js";

const start = (t, sources) => startGateway(t, { admin: true, alerts: true, sources });

/** The status, the log and an alert all tell of this change and of no other. */
async function assertReported({ gateway, admin, alerts }, kind, name) {
  await gateway.runCron();
  const { warnings } = await admin.status();
  assert.deepEqual(
    warnings.map((warning) => [warning.kind, warning.name]),
    [[kind, name]],
  );
  await gateway.logged({ decision: "warning", code: kind });
  assert.deepEqual(alerts.statesOf(`${kind}/${name}`), ["firing"]);
}

describe("changed configuration", { concurrency: 3 }, () => {
  for (const shards of [1, 5, 256]) {
    test(`\`shards\` from 4 to ${shards} leaves dedupe, deliveries and listing whole`, async (t) => {
      const started = await start(t, { probb: { shards: 4 } });
      const { gateway, origin, admin } = started;
      await admin.post("destinations/app/pause");
      const events = [...oneForEachShard(4), ...times(6, () => probb())];
      const ids = await inParallel(events, 4, (event) => gateway.accept(event));

      await gateway.restart({ sources: { probb: { shards } } });

      // All at once, so that each is placed before any has learned the recorded count.
      const copies = await Promise.all(events.map((event) => gateway.send(event)));
      for (const [n, reply] of copies.entries()) assertDuplicate(reply, ids[n]);
      ids.push(await gateway.accept(probb()));
      assert.deepEqual((await admin.events({ limit: 4 })).map(({ id }) => id).sort(), ids.sort());
      await assertReported(started, "shards_ignored", "probb");

      await admin.post("destinations/app/resume");
      for (const id of ids) await admin.eventWhen(id, "delivered");
      assert.deepEqual(headerValues(origin.requests, "webhook-id").sort(), ids);
      assert.equal((await admin.status()).sources.probb.shards, 4);
    });
  }

  test("a renamed source is reported, delivers what waits, and can be named back", async (t) => {
    const started = await start(t, { probb: {} });
    const { gateway, origin, admin } = started;
    origin.answer(500);
    const event = probb();
    const id = await gateway.accept(event);

    await gateway.restart({ sources: { reports: { provider: "probb", path: "/hooks/probb" } } });
    origin.answer(200);

    await assertReported(started, "source_removed", "probb");
    await admin.eventWhen(id, "delivered");
    // In doubt, deliver: keys belong to a name.
    assert.match(await gateway.accept({ ...event, source: "reports" }), /^reports_/);

    await gateway.restart({ sources: { probb: {}, reports: { provider: "probb" } } });
    assertDuplicate(await gateway.send(event), id);
    assert.deepEqual((await admin.status()).warnings, []);
  });

  test("a changed `dedupe` is reported, and a repeat is delivered rather than lost", async (t) => {
    const started = await start(t, { github: {} });
    const { gateway, admin } = started;
    const event = await github();
    const first = await gateway.accept(event);

    await gateway.restart({ sources: { github: { dedupe: "body" } } });

    const second = await gateway.accept(event);
    assertDuplicate(await gateway.send(event), second);
    for (const id of [first, second]) await admin.eventWhen(id, "delivered");
    await assertReported(started, "keying_changed", "github");
  });

  test("a changed provider is reported, and what waits is still delivered", async (t) => {
    const started = await start(t, { probb: {} });
    const { gateway, origin, admin } = started;
    origin.answer(500);
    const id = await gateway.accept(probb());

    await gateway.restart({ sources: { probb: { provider: "github" } } });
    origin.answer(200);

    assertRefused(await gateway.send(probb()), 401, "missing_header");
    await admin.eventWhen(id, "delivered");
    await assertReported(started, "keying_changed", "probb");
  });

  test("a new secret, path, tolerance and retention keep the keys and raise nothing", async (t) => {
    const { gateway, admin, alerts } = await start(t, { probb: {} });
    const event = probb();
    const id = await gateway.accept(event);

    const changes = { secrets: ["ORIGIN_SECRET"], path: "/new", tolerance: "1m", retention: "0s" };
    await gateway.restart({ sources: { probb: changes } });

    const copy = probb({ ...event, secret: SECRETS.ORIGIN_SECRET });
    assertDuplicate(await gateway.send({ ...copy, path: "/new" }), id);
    await gateway.runCron();
    assert.deepEqual([(await admin.status()).warnings, alerts.messages], [[], []]);
  });

  for (const [what, change] of [
    ["turned into a proxy", { mode: "proxy" }],
    ["broken by a typo", { shard: 8 }],
  ]) {
    test(`a source ${what} still delivers what waits`, async (t) => {
      const { gateway, origin, admin } = await start(t, { probb: {} });
      origin.answer(500);
      const id = await gateway.accept(probb());
      await gateway.logged({ decision: "retry", id });

      await gateway.killAndLoseAlarms();
      origin.answer(200);
      await gateway.restart({ sources: { probb: change } });
      await gateway.runCron();

      await admin.eventWhen(id, "delivered");
    });
  }
});
