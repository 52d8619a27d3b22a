// How each sender signs, written from its documentation with node:crypto and never with Hookward.
// A signer takes `{ key, body, id, type, at, url, method }` and gives the request's headers.

import { createHash, createHmac, sign } from "node:crypto";

const seconds = (at) => String(Math.floor(at.getTime() / 1000));
const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const mac =
  (hash, encoding) =>
  (key, ...parts) =>
    createHmac(hash, key)
      .update(join(...parts))
      .digest(encoding);
const hex = mac("sha256", "hex");
const base64 = mac("sha256", "base64");

const decoded = (secret) => Buffer.from(secret.replace(/^whsec_/, ""), "base64");

function standard(prefix, signature) {
  return ({ key, body, id, at, endpointId }) => ({
    [`${prefix}-id`]: id,
    [`${prefix}-timestamp`]: seconds(at),
    [`${prefix}-signature`]: signature(key, join(`${id}.${seconds(at)}.`, body), endpointId),
  });
}

const v1 = (key, message) => `v1,${base64(decoded(key), message)}`;
const standardV1 = standard("webhook", v1);
const svix = standard("svix", v1);

export const standardV1a = standard(
  "webhook",
  (key, message) => `v1a,${sign(null, message, key).toString("base64")}`,
);

export const standardV2a = standard("webhook", (key, message, endpointId) => {
  const digest = createHash("sha256").update(`${endpointId}.`).update(message).digest();
  return `v2a,${sign(null, digest, key).toString("base64")}`;
});

/** Polar's older secrets are keys as they are written. */
export const polarTextKey = standard("webhook", (key, message) => `v1,${base64(key, message)}`);

function hookward(request) {
  const headers = standardV1(request);
  const covered = {
    "webhook-id": request.id,
    "webhook-timestamp": seconds(request.at),
    "hookward-source": "upstream",
    "hookward-event-type": request.type,
  };
  const key = createHmac("sha256", decoded(request.key)).update("hookward-signature-v1").digest();
  const lines = Object.entries(covered).map(([name, value]) => `${name}:${value}\n`);
  return { ...headers, ...covered, "hookward-signature": `v1,${base64(key, ...lines)}` };
}

const timed =
  (header) =>
  ({ key, body, at }) => ({
    [header]: `t=${seconds(at)},v1=${hex(key, `${seconds(at)}.`, body)}`,
  });

const v0 =
  (prefix) =>
  ({ key, body, at }) => ({
    [`${prefix}-request-timestamp`]: seconds(at),
    [`${prefix}-signature`]: `v0=${hex(key, `v0:${seconds(at)}:`, body)}`,
  });

const discord = ({ key, body, at }) => ({
  "x-signature-timestamp": seconds(at),
  "x-signature-ed25519": sign(null, join(seconds(at), body), key).toString("hex"),
});

function twilio({ key, body, url }) {
  const isForm = !url.includes("bodySHA256=");
  const form = new URLSearchParams(isForm ? body.toString() : "");
  const fields = [...new Set(form.keys())]
    .sort()
    .flatMap((name) => [...new Set(form.getAll(name))].sort().map((value) => name + value));
  return {
    "content-type": isForm ? "application/x-www-form-urlencoded" : "application/json",
    "x-twilio-signature": mac("sha1", "base64")(key, url, ...fields),
  };
}

function twitch({ key, body, id, type, at }) {
  const time = at.toISOString().replace("Z", "456789Z");
  return {
    "twitch-eventsub-message-id": id,
    "twitch-eventsub-message-timestamp": time,
    "twitch-eventsub-message-signature": `sha256=${hex(key, id, time, body)}`,
    "twitch-eventsub-message-type": "notification",
    "twitch-eventsub-subscription-type": type,
  };
}

export const SIGNERS = {
  clerk: svix,
  discord,
  "discord-events": discord,
  github: ({ key, body, id, type }) => ({
    "x-github-delivery": id,
    "x-github-event": type.split(".")[0],
    "x-hub-signature-256": `sha256=${hex(key, body)}`,
  }),
  gitlab: standardV1,
  hookward,
  hubspot: ({ key, body, at, url, method }) => ({
    "x-hubspot-request-timestamp": String(at.getTime()),
    "x-hubspot-signature-v3": base64(key, method, url, body, String(at.getTime())),
  }),
  lemonsqueezy: ({ key, body, type }) => ({ "x-event-name": type, "x-signature": hex(key, body) }),
  linear: ({ key, body, id }) => ({ "linear-delivery": id, "linear-signature": hex(key, body) }),
  meta: ({ key, body }) => ({ "x-hub-signature-256": `sha256=${hex(key, body)}` }),
  mux: timed("mux-signature"),
  openai: standardV1,
  paddle: ({ key, body, at }) => ({
    "paddle-signature": `ts=${seconds(at)};h1=${hex(key, `${seconds(at)}:`, body)}`,
  }),
  pagerduty: ({ key, body }) => ({ "x-pagerduty-signature": `v1=${hex(key, body)}` }),
  polar: standardV1,
  probb: standardV1,
  razorpay: ({ key, body, id }) => ({
    "x-razorpay-event-id": id,
    "x-razorpay-signature": hex(key, body),
  }),
  resend: svix,
  sendgrid: ({ key, body, at }) => ({
    "x-twilio-email-event-webhook-timestamp": seconds(at),
    "x-twilio-email-event-webhook-signature": sign("sha256", join(seconds(at), body), key).toString(
      "base64",
    ),
  }),
  sentry: ({ key, body, type }) => ({
    "sentry-hook-resource": type.split(".")[0],
    "sentry-hook-signature": hex(key, body),
  }),
  shopify: ({ key, body, id, type }) => ({
    "x-shopify-webhook-id": id,
    "x-shopify-topic": type,
    "x-shopify-shop-domain": "example.myshopify.com",
    "x-shopify-api-version": "2026-10",
    "x-shopify-hmac-sha256": base64(key, body),
  }),
  slack: v0("x-slack"),
  square: ({ key, body, url }) => ({ "x-square-hmacsha256-signature": base64(key, url, body) }),
  "standard-webhooks": standardV1,
  stripe: timed("stripe-signature"),
  svix,
  twilio,
  twitch,
  typeform: ({ key, body }) => ({ "typeform-signature": `sha256=${base64(key, body)}` }),
  vercel: ({ key, body }) => ({ "x-vercel-signature": mac("sha1", "hex")(key, body) }),
  workos: ({ key, body, at }) => ({
    "workos-signature": `t=${at.getTime()}, v1=${hex(key, `${at.getTime()}.`, body)}`,
  }),
  xberg: timed("x-webhook-signature"),
  zoom: v0("x-zm"),
};
