// Receivers that know nothing of Hookward. Each gives the event's ID, or throws.

import assert from "node:assert/strict";
import { createHmac, timingSafeEqual } from "node:crypto";
import Stripe from "stripe";

export const RECEIVERS = {
  stripe({ body, headers }, secret) {
    return Stripe.webhooks.constructEvent(body, headers["stripe-signature"], secret).id;
  },

  /** As ProBB's page says: any v1 signature may match, and the body's ID must be the header's. */
  probb({ body, headers }, secret) {
    const { "webhook-id": id, "webhook-timestamp": time, "webhook-signature": list } = headers;
    assertFresh(time);
    const key = Buffer.from(secret.replace("whsec_", ""), "base64");
    const mac = createHmac("sha256", key).update(`${id}.${time}.`).update(body).digest("base64");
    assert.ok(list.split(" ").some((entry) => equalInTime(entry, `v1,${mac}`)));
    assert.equal(JSON.parse(body).id, id);
    return id;
  },

  /** As Xberg's page says. Its samples read the header into a map, so only the last v1 counts. */
  xberg({ body, headers }, secret) {
    const fields = new Map(headers["x-webhook-signature"].split(",").map((f) => f.split("=")));
    assertFresh(fields.get("t"));
    const mac = createHmac("sha256", secret)
      .update(`${fields.get("t")}.`)
      .update(body);
    assert.ok(equalInTime(fields.get("v1"), mac.digest("hex")));
    return JSON.parse(body).event_id;
  },
};

function assertFresh(seconds) {
  assert.ok(Math.abs(Date.now() / 1000 - Number(seconds)) <= 300);
}

function equalInTime(given, expected) {
  return (
    given.length === expected.length && timingSafeEqual(Buffer.from(given), Buffer.from(expected))
  );
}
