import assert from "node:assert/strict";
import { test } from "node:test";
import { provideVenv } from "../../scripts/setup/python.ts";
import { post } from "../support/client.js";
import { probb, SECRETS, startGateway } from "../support/index.js";
import { startExample } from "./support.js";

test("PyPI's standardwebhooks verifies the gateway's deliveries", async (t) => {
  const secret = SECRETS.ORIGIN_SECRET;
  const command = [`${provideVenv()}/python`, "origin.py"];
  const example = await startExample(t, "python-origin", { ORIGIN_SECRET: secret }, command);
  const { gateway } = await startGateway(t, { destinations: { app: { url: example.url } } });

  const event = probb({ data: { reportId: "résumé ✓" } });
  const id = await gateway.accept(event);
  await gateway.settled();
  assert.equal((await post(example.url, probb({ id, secret }))).status, 204, "a second copy");
  assert.equal((await post(example.url, event)).status, 401, "signed with another secret");
  assert.deepEqual(example.query("SELECT * FROM events"), [
    { id, body: new Uint8Array(event.body) },
  ]);
});
