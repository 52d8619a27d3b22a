// The deployment whose state is checked in under format-1/, and what is asked of it.

import { probb, startGateway, startProbbFeed } from "../support/index.js";
import { polling, wrapperNamed } from "./support.js";

export const FIXTURE = new URL("format-1/", import.meta.url);

/** The state is made at this time and opened an hour later, so that it never ages. */
export const MADE_AT = Date.parse("2026-12-01T00:00:00Z");
export const OPENED_AT = MADE_AT + 3_600_000;

const fixedSecret = (text) => `whsec_${Buffer.from(text.padEnd(32, ".")).toString("base64")}`;
const SECRET = fixedSecret("the sender's secret");
/** It signs the quarantined request. */
export const UNKNOWN_SECRET = fixedSecret("a secret that was not yet set");

export async function startDeployment(t, now, options = {}) {
  const feed = await startProbbFeed(t);
  const source = {
    shards: 2,
    quarantine: true,
    destinations: ["app", "audit"],
    secrets: ["PROBB_SECRET", "NEXT_SECRET"],
  };
  const { sources, secrets } = polling(feed, source, { every: "10m" });
  const started = await startGateway(t, {
    admin: true,
    alerts: true,
    sources,
    destinations: {
      app: { types: ["report.*", "hookward.*"], retry: ["30m"], dead_on: [410] },
      audit: { types: ["audit.*"], max_in_flight: 2 },
    },
    wrapper: wrapperNamed("dated"),
    ...options,
    secrets: { ...secrets, PROBB_SECRET: SECRET, NEXT_SECRET: SECRET, ...options.secrets },
    vars: { CLOCK_SHIFT: Date.now() - now, ...options.vars },
  });
  return { ...started, feed };
}

/** An event whose body depends only on its arguments. Its subject is its ID. */
export function eventAt(time, id, { type = "report.completed", padding, secret = SECRET } = {}) {
  const fields = { id, type, occurredAt: new Date(MADE_AT), data: { reportId: id }, padding };
  return probb({ id, body: JSON.stringify(fields), secret, at: new Date(time) });
}

/** Large enough to be stored apart from its row. */
export const PADDING = "0123456789".repeat(3300);

/** Makes every call that the Worker can make to an object. */
export async function useEveryCall({ gateway, admin }, now) {
  const id = await gateway.accept(eventAt(now, "newcomer"));
  await gateway.send(eventAt(now, "forged", { secret: fixedSecret("a forger's") }));
  await gateway.runCron();
  await admin.status();
  await admin.get("events");
  await admin.event(id);
  await admin.body(id);
  await admin.post(`events/${id}/replay`);
  await admin.post("replays", { dryRun: true });
  await admin.get(`replays/${(await admin.post("replays", {})).id}`);
  await admin.post("erasures", { source: "probb", subject: "nobody" });
  await admin.get("erasures");
  await admin.post("destinations/app/resume");
  await admin.post("expectations", { source: "probb", subject: "later", within: "1d" });
  await admin.post("sources/probb/poll");
  await admin.get("sources/probb/quarantine");
  await admin.post("sources/probb/quarantine/reverify");
  await admin.delete("sources/probb/quarantine");
}
