// Takes one made-up event through the gateway at start-up, which may use a second of CPU. V8
// compiles each function at its first call, and the first request has only 10 ms on the Free plan.

import { env } from "cloudflare:workers";
import { Buffer } from "node:buffer";
import * as core from "#wasm/worker/worker.js";
import { hmac, rehearsal } from "./host.ts";
import { Upload } from "./upload.ts";

const KEY = Buffer.from("a key that guards nothing at all");
const BODY = Buffer.from('{"type":"rehearsal","data":{"id":"1"}}');
const URL = "https://rehearsal.invalid/hooks/rehearsal";

const STAGE = {
  SOURCES: { rehearsal: { provider: "standard-webhooks", secrets: ["KEY"], destinations: [] } },
  KEY: `whsec_${KEY.toString("base64")}`,
  INBOX: { getByName: () => ({ fetch: async () => ({ status: 204 }) }) },
};

/** Nothing waits for it, and if it fails, the first request is merely slower. */
export function warmUp(): void {
  rehearsal.isOn = true;
  rehearse().catch((error: unknown) => {
    console.log(JSON.stringify({ decision: "fault", message: `the warm-up failed: ${error}` }));
  });
}

async function rehearse(): Promise<void> {
  new core.Gateway(env).free();
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signature = Buffer.from(hmac("sha256", KEY, Buffer.from(`1.${timestamp}.`), BODY));
  const headers = new Headers({
    "content-type": "application/json",
    "webhook-id": "1",
    "webhook-timestamp": timestamp,
    "webhook-signature": `v1,${signature.toString("base64")}`,
  });
  const gateway = new core.Gateway(STAGE);
  gateway.bodyLimit("POST", URL);
  const { status }: Response = await gateway.receive("POST", headers, URL, Upload.of([BODY]), {});
  if (status !== 200) throw new Error(`its event got ${status}`);
}
