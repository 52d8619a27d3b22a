// node submit.ts <file>

import { openAsBlob } from "node:fs";
import { basename } from "node:path";
import { inlineWebhook } from "hookward/xberg";
import { callXberg, setting, watchJob } from "./services.ts";

const path = process.argv[2];
if (!path) throw new Error("Usage: node submit.ts <file>");

const webhook = inlineWebhook({ url: setting("WEBHOOK_URL"), secret: setting("XBERG_SECRET") });
const form = new FormData();
form.set("file", await openAsBlob(path), basename(path));
form.set("webhook", JSON.stringify(webhook));

const { job_ids } = await callXberg<{ job_ids: string[] }>("/v1/extract", form);
for (const jobId of job_ids) {
  console.log(jobId);
  // No race: an event that beats this call still counts.
  await watchJob(jobId);
}
