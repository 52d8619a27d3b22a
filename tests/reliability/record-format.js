// Writes format-1/ from the current build: `node tests/reliability/record-format.js`.
//
// The folder stands for what users have deployed. Once its format is released, leave it as it is,
// and give a later format a folder of its own.

import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import {
  eventAt,
  FIXTURE,
  MADE_AT,
  PADDING,
  startDeployment,
  UNKNOWN_SECRET,
  useEveryCall,
} from "./deployment.js";
import { dumpAll } from "./dump.js";
import { tellWrapper } from "./support.js";

const write = (name, text) => writeFileSync(new URL(name, FIXTURE), text);
const writeJson = (name, value) => write(name, `${JSON.stringify(value, null, 2)}\n`);
const event = (id, options) => eventAt(MADE_AT, id, options);

test("record the state", async (t) => {
  const { gateway, origin, admin, feed } = await startDeployment(t, MADE_AT);
  const answers = { dead: 410, retrying: 503, large: 503, "in-flight": "hang" };
  origin.answer(({ headers }) => answers[headers["hookward-event-id"]] ?? 200);
  const send = async (id, wanted, options) =>
    admin.eventWhen(await gateway.accept(event(id, options)), wanted);
  const hasFailed = ({ deliveries }) => deliveries[0].lastAttempt !== null;

  await send("delivered", "delivered");
  await send("gated", "delivered", { type: "audit.logged" });
  await send("dead", "dead");
  await send("filtered", "filtered", { type: "interview.started" });
  await send("retrying", hasFailed);
  await send("large", hasFailed, { padding: PADDING });
  await send("erased", "delivered");
  await admin.post("erasures", { source: "probb", subject: "erased", suppress: true });
  await admin.post("destinations/audit/pause");
  await send("paused", "pending", { type: "audit.logged" });

  feed.publish(event("from-feed"), event("tombstone"));
  feed.deleteBodies(event("tombstone"));
  await admin.post("sources/probb/poll");
  await admin.statusWhen(({ sources }) => sources.probb.delivered === 4);
  await admin.post("expectations", { source: "probb", subject: "awaited", within: "30m" });
  await gateway.send(event("quarantined", { secret: UNKNOWN_SECRET }));
  await gateway.logged({ decision: "quarantined" });
  await gateway.runCron();
  await send("in-flight", "pending");
  await gateway.kill();

  rmSync(FIXTURE, { recursive: true, force: true });
  mkdirSync(FIXTURE);
  for (const [name, text] of Object.entries(dumpAll(gateway.storageDirectory))) {
    write(`${name}.sql`, text);
  }
});

test("record the calls", async (t) => {
  const started = await startDeployment(t, MADE_AT);
  const { gateway, admin } = started;
  await admin.eventWhen(
    await gateway.accept(event("gated", { type: "audit.logged" })),
    "delivered",
  );
  await admin.post("expectations", { source: "probb", subject: "awaited", within: "0s" });
  await gateway.logged({ decision: "notice" });
  await useEveryCall(started, MADE_AT);

  // Calls that differ only in their values show nothing more. The last one is kept.
  const calls = await tellWrapper(gateway);
  const shape = ({ object, request }) => object + request.split("\n")[0].match(/"[\w-]+":/g);
  writeJson("calls.json", [...new Map(calls.map((call) => [shape(call), call])).values()]);
});
