// Signed sample requests, made with the senders' own SDKs or documented formulas, never with
// Hookward. Each builder returns `{ source, id, type, body, headers }` for `gateway.send`, and
// takes the same back: `probb({ ...event, at })` signs the same event afresh.

import { createHmac, randomBytes, randomUUID } from "node:crypto";
import { createRequire } from "node:module";
import { sign as signForGitHub } from "@octokit/webhooks-methods";
import { Webhook } from "standardwebhooks";
import { BODY_MARK, rememberSignatures } from "./leaks.js";

export const newSecret = () => `whsec_${randomBytes(32).toString("base64")}`;

/** The secrets that every gateway starts with, and that the builders sign with by default. */
export const SECRETS = {
  PROBB_SECRET: newSecret(),
  XBERG_SECRET: newSecret(),
  STRIPE_SECRET: newSecret(),
  GITHUB_SECRET: randomBytes(20).toString("hex"),
  STANDARD_WEBHOOKS_SECRET: newSecret(),
  ORIGIN_SECRET: newSecret(),
};

/** A signing time this many seconds from now. */
export const secondsFromNow = (seconds) => new Date(Date.now() + seconds * 1000);

/** A copy of `event` with headers replaced, or removed where the value is `undefined`. */
export function withHeaders(event, changes) {
  const headers = Object.entries({ ...event.headers, ...changes });
  return { ...event, headers: Object.fromEntries(headers.filter(([, v]) => v !== undefined)) };
}

export function standardWebhooks({
  source = "standard-webhooks",
  id = `msg_${randomUUID()}`,
  type = "invoice.paid",
  body = sample({ type }),
  secret = SECRETS.STANDARD_WEBHOOKS_SECRET,
  at = new Date(),
} = {}) {
  return request(source, id, type, body, {
    "webhook-id": id,
    "webhook-timestamp": String(unixSeconds(at)),
    "webhook-signature": new Webhook(secret).sign(id, at, body),
  });
}

export function probb({
  source = "probb",
  id = randomUUID(),
  type = "report.completed",
  data = { reportId: `report_${id}`, attemptId: "attempt_1", status: "completed", code: null },
  body = sample({ id, type, schemaVersion: 1, occurredAt: new Date(), data }),
  secret = SECRETS.PROBB_SECRET,
  at,
} = {}) {
  return standardWebhooks({ source, id, type, body, secret, at });
}

export function xberg({
  source = "xberg",
  id = randomUUID(),
  type = "job.completed",
  jobId = randomUUID(),
  body = sample({ event: type, event_id: id, job_id: jobId, timestamp: new Date() }),
  secret = SECRETS.XBERG_SECRET,
  at = new Date(),
  t = unixSeconds(at),
} = {}) {
  const signature = createHmac("sha256", secret).update(`${t}.`).update(body).digest("hex");
  return request(source, id, type, body, { "x-webhook-signature": `t=${t},v1=${signature}` });
}

export function stripe({
  source = "stripe",
  id = `evt_${randomBytes(12).toString("hex")}`,
  type = "payment_intent.succeeded",
  body = sample({ id, object: "event", type, data: { object: { id: "pi_1" } } }),
  secret = SECRETS.STRIPE_SECRET,
  at = new Date(),
} = {}) {
  // Loaded on demand, because it takes longer to load than a gateway takes to start.
  const { webhooks } = createRequire(import.meta.url)("stripe");
  const signed = { payload: body.toString(), secret, timestamp: unixSeconds(at) };
  return request(source, id, type, body, {
    "stripe-signature": webhooks.generateTestHeaderString(signed),
  });
}

/** Async, as GitHub's SDK is. */
export async function github({
  source = "github",
  id = randomUUID(),
  type = "push",
  body = sample({ ref: "refs/heads/main", after: randomBytes(10).toString("hex") }),
  secret = SECRETS.GITHUB_SECRET,
} = {}) {
  return request(source, id, type, body, {
    "x-github-delivery": id,
    "x-github-event": type,
    "x-hub-signature-256": await signForGitHub(secret, body.toString()),
  });
}

/** A JSON body with these fields and the mark that the leak check looks for. */
export function sample(fields) {
  return JSON.stringify({ mark: BODY_MARK, ...fields });
}

/** A sample body of exactly `size` bytes, padded at random so that misplaced parts show. */
export function sampleOfSize(size, fields = {}) {
  const room = size - Buffer.byteLength(sample({ ...fields, padding: "" }));
  return sample({ ...fields, padding: randomBytes(room).toString("base64").slice(0, room) });
}

function request(source, id, type, body, headers) {
  rememberSignatures(headers);
  return {
    source,
    id,
    type,
    body: Buffer.from(body),
    headers: { "content-type": "application/json", ...headers },
  };
}

function unixSeconds(date) {
  return Math.floor(date.getTime() / 1000);
}
