import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { parse } from "smol-toml";
import { probb, startGateway, xberg } from "../support/index.js";
import { assertNothingStored, assertRefused, headerValues } from "./assertions.js";

const health = async (gateway) => (await gateway.request("/healthz")).status;

test("the shipped configuration is healthy once its secrets are set", async (t) => {
  const { vars } = parse(readFileSync(new URL("../../wrangler.toml", import.meta.url), "utf8"));
  const unset = { PROBB_SECRET: undefined, XBERG_SECRET: undefined };
  const { gateway } = await startGateway(t, { vars, secrets: unset });
  assert.equal(await health(gateway), 503);

  await gateway.restart({ secrets: {} });
  assert.equal(await health(gateway), 200);
  assertNothingStored(gateway);
});

for (const [name, source, key] of [
  ["an unknown key", { tolerence: "5m" }, "tolerence"],
  ["an unknown provider", { provider: "probe", secrets: ["PROBB_SECRET"] }, "provider"],
  ["no secrets", { secrets: [] }, "secrets"],
  ["an unreadable duration", { retention: "soon" }, "retention"],
  ["an unreadable size", { max_body: "large" }, "max_body"],
  ["no shards", { shards: 0 }, "shards"],
  ["a window under twice the tolerance", { dedupe_window: "599s" }, "dedupe_window"],
]) {
  test(`a source with ${name} answers 503 and logs the key, while others go on`, async (t) => {
    const { gateway } = await startGateway(t, { sources: { probb: source, xberg: {} } });

    assertRefused(await gateway.send(probb()), 503, "invalid_config");
    assertNothingStored(gateway);
    const [line] = await gateway.logged({ decision: "misconfigured", source: "probb" });
    assert.match(line.key, new RegExp(key));
    assert.match(line.message, /\w/);
    assert.equal(await health(gateway), 503);

    await gateway.runCron();
    await gateway.logged({ decision: "delivered", id: await gateway.accept(xberg()) });
  });
}

test("a broken source still answers 503 at its own `path`", async (t) => {
  const sources = { probb: { path: "/api/probb", retention: "soon" } };
  const { gateway } = await startGateway(t, { sources });

  assertRefused(await gateway.send({ ...probb(), path: "/api/probb" }), 503, "invalid_config");
});

test("a secret pasted in place of its name is not logged", async (t) => {
  const pasted = "whsec_cGFzdGVkIGluIHRoZSB3cm9uZyBwbGFjZQ==";
  const { gateway } = await startGateway(t, { sources: { probb: { secrets: [pasted] } } });

  assert.equal((await gateway.send(probb())).status, 503);
  await gateway.logged({ decision: "misconfigured", source: "probb" });
  await gateway.kill();
  assert.ok(!gateway.output.join("\n").includes(pasted.slice(6, -2)));
});

test("unreadable SOURCES are a 503, which senders retry, and not a 404", async (t) => {
  const { gateway } = await startGateway(t, { vars: { SOURCES: "not a table" } });

  assertRefused(await gateway.send(probb()), 503, "invalid_config");
  assert.equal(await health(gateway), 503);
});

for (const [name, broken] of [
  ["an unset secret", { secrets: { ORIGIN_SECRET: undefined } }],
  ["a missing binding", { destinations: { app: { binding: "PRIVATE_NET" } } }],
  ["an unset header secret", { destinations: { app: { secret_headers: { "X-Key": "UNSET" } } } }],
]) {
  test(`events wait for a destination with ${name}, and go once it is mended`, async (t) => {
    const { gateway, origin } = await startGateway(t, broken);

    const id = await gateway.accept(probb());
    assert.equal(await health(gateway), 503);
    await gateway.logged({ decision: "misconfigured" });
    await gateway.runCron();
    assert.equal(gateway.storedEvent(id).state, "pending");
    assert.deepEqual(origin.requests, []);

    await gateway.restart({ secrets: {}, destinations: { app: {} } });
    assert.equal(await health(gateway), 200);
    await gateway.runCron();
    assert.deepEqual(headerValues(await origin.received(), "webhook-id"), [id]);
  });
}

for (const [name, app, key] of [
  ["an unknown key", { time_out: "5s" }, "time_out"],
  ["an unreadable URL", { url: "no address" }, "url"],
]) {
  test(`a destination with ${name} stops its sources, and loses no waiting event`, async (t) => {
    const { gateway, origin } = await startGateway(t);
    await origin.down();
    const id = await gateway.accept(probb());
    await gateway.logged({ decision: "retry", id });

    await gateway.restart({ destinations: { app } });
    assertRefused(await gateway.send(probb()), 503, "invalid_config");
    await gateway.logged({ decision: "misconfigured", key: `DESTINATIONS.app.${key}` });
    assert.equal(await health(gateway), 503);
    await gateway.runCron();

    await origin.up();
    await gateway.restart({ destinations: { app: {} } });
    await gateway.runCron();
    assert.deepEqual(headerValues(await origin.received(), "webhook-id"), [id]);
  });
}
