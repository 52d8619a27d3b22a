import assert from "node:assert/strict";
import { test } from "node:test";
import { newSecret, probb, SECRETS, startGateway, xberg } from "../support/index.js";
import { assertNothingStored, assertRefused } from "./assertions.js";

const sources = { probb: {}, xberg: {} };

test("white space around a secret is dropped", async (t) => {
  const secrets = {
    PROBB_SECRET: `${SECRETS.PROBB_SECRET}\n`,
    XBERG_SECRET: ` ${SECRETS.XBERG_SECRET}\r\n`,
  };
  const { gateway } = await startGateway(t, { sources, secrets });

  await gateway.accept(probb());
  await gateway.accept(xberg());
});

test("each provider takes only its own form of one whsec_ secret", async (t) => {
  const secret = newSecret();
  const secrets = { PROBB_SECRET: secret, XBERG_SECRET: secret };
  const { gateway } = await startGateway(t, { sources, secrets });
  const asText = Buffer.from(secret).toString("base64");
  const decoded = Buffer.from(secret.slice("whsec_".length), "base64");

  await gateway.accept(probb({ secret }));
  await gateway.accept(xberg({ secret }));
  assertRefused(await gateway.send(probb({ secret: asText })), 401, "signature_mismatch");
  assertRefused(await gateway.send(xberg({ secret: decoded })), 401, "signature_mismatch");
});

for (const [name, value, cause] of [
  ["unset", undefined, /not set|unset/],
  ["empty", "", /empty/],
  ["just whsec_", "whsec_", /only a prefix/],
  ["pasted with v1,", `v1,${SECRETS.PROBB_SECRET}`, /v1,/],
  ["not base64", "whsec_this*is*not!", /base64/],
]) {
  test(`a secret that is ${name} is a 503 that names the cause`, async (t) => {
    const { gateway } = await startGateway(t, { sources, secrets: { PROBB_SECRET: value } });

    assertRefused(await gateway.send(probb()), 503, "invalid_secret");
    assertNothingStored(gateway);
    const [{ message }] = await gateway.logged({ decision: "misconfigured", source: "probb" });
    assert.match(message, /PROBB_SECRET/);
    assert.match(message, cause);

    assert.equal((await gateway.request("/healthz")).status, 503);
    await gateway.accept(xberg());
  });
}

test("while rotating, either secret accepts and both lead to one event", async (t) => {
  const next = newSecret();
  const { gateway } = await startGateway(t, {
    sources: { probb: { secrets: ["NEXT_SECRET", "PROBB_SECRET"] } },
    secrets: { NEXT_SECRET: next },
  });
  const event = probb();

  await gateway.accept(event);
  await gateway.accept(probb({ secret: next }));
  assert.equal((await gateway.send(probb({ ...event, secret: next }))).json.status, "duplicate");
  assertRefused(await gateway.send(probb({ secret: newSecret() })), 401, "signature_mismatch");
});

for (const [name, value] of [
  ["unset", undefined],
  ["undecodable", "whsec_this*is*not!"],
]) {
  test(`while one secret is ${name}, the other accepts and a mismatch is a 503`, async (t) => {
    const { gateway } = await startGateway(t, {
      sources: { probb: { secrets: ["NEXT_SECRET", "PROBB_SECRET"] } },
      secrets: { NEXT_SECRET: value },
    });
    const next = newSecret();
    const early = probb({ secret: next });

    await gateway.accept(probb());
    assertRefused(await gateway.send(early), 503, "invalid_secret");
    assertRefused(await gateway.send({ ...early, headers: {} }), 401, "missing_header");
    assert.equal((await gateway.request("/healthz")).status, 503);

    await gateway.restart({ secrets: { NEXT_SECRET: next } });
    await gateway.accept(early);
    assert.equal((await gateway.request("/healthz")).status, 200);
  });
}
