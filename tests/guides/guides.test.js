// Follows the README and each guide as written, with the packed tarball and workerd.
// Where a guide names a sender, a request that our own code did not sign then stands in for it.

import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { sign as signAsGithub } from "@octokit/webhooks-methods";
import Stripe from "stripe";
import { root } from "../../scripts/setup/shell.mjs";
import { installedProject } from "../packaging/support/project.js";
import { LONG } from "../support/cost.js";
import { signedRequest } from "../support/senders/presets.js";
import { follow } from "./reader.js";

/** The README alone is always followed with the real npx and wrangler. With this, all are. */
const IS_THOROUGH = LONG;

async function post(reader, path, { headers, body }) {
  const reply = await fetch(`${reader.url}/hooks/${path}`, { method: "POST", headers, body });
  return { status: reply.status, text: await reply.text() };
}

async function postAsStripe(reader, path, secret, event) {
  const body = JSON.stringify(event);
  const signature = Stripe.webhooks.generateTestHeaderString({ payload: body, secret });
  return (await post(reader, path, { headers: { "stripe-signature": signature }, body })).status;
}

/**
 * "Go live" must store each secret that the project has, but for `others`, which it leaves to another
 * page. `deploys` is what a dry run of its deploy must print.
 */
async function assertGoesLive(reader, { others = [], added = [], deploys } = {}) {
  const needed = Object.keys(reader.secrets).filter((name) => !others.includes(name));
  const { secrets, dryRuns } = await reader.readGoLive();
  assert.deepEqual(secrets.toSorted(), [...needed, ...added].sort());
  if (deploys) assert.match(await reader.run(dryRuns.join(" && ")), deploys);
}

/** What the first guide's "Go live", to which the others link, stores for them. */
const AS_IN_FIRST = ["ORIGIN_SECRET", "ADMIN_TOKEN"];

const GUIDES = {
  async "first-gateway"(reader) {
    await reader.ends({
      events: ["stripe invoice.paid delivered"],
      printed: ["Received invoice.paid evt_1"],
    });
    assert.equal((await fetch(`${reader.url}/admin`)).status, 200);
    await assertGoesLive(reader, { deploys: /0 problems.*env\.INBOX/s });
  },

  async stripe(reader) {
    const { STRIPE_SECRET, STRIPE_TEST_SECRET, STRIPE_CONNECT_SECRET } = reader.secrets;
    const send = (...args) => postAsStripe(reader, ...args);
    const live = { id: "evt_2", type: "charge.succeeded", livemode: true };
    const connected = { id: "evt_3", type: "account.updated", livemode: false, account: "acct_2" };

    // The test secret cannot reach the live handler, whatever its event claims.
    assert.equal(await send("stripe", STRIPE_TEST_SECRET, live), 401);
    assert.equal(await send("stripe-test", STRIPE_TEST_SECRET, live), 200);
    assert.equal(await send("stripe", STRIPE_SECRET, live), 200);
    assert.equal(await send("stripe-connect", STRIPE_CONNECT_SECRET, connected), 200);
    await reader.ends({
      events: [
        "stripe charge.succeeded delivered",
        "stripe-connect account.updated delivered",
        "stripe-connect payout.failed delivered",
        "stripe-test charge.succeeded filtered",
        "stripe-test invoice.paid delivered",
      ],
      printed: [
        "/test: invoice.paid for our own account",
        "/live: payout.failed for acct_1",
        "/live: charge.succeeded for our own account",
        "/test: account.updated for acct_2",
      ],
    });
    await assertGoesLive(reader, { others: AS_IN_FIRST });
  },

  async "github-app"(reader) {
    const body = '{"action":"created","installation":{"id":1}}';
    const headers = {
      "x-github-event": "installation",
      "x-github-delivery": "1",
      "x-hub-signature-256": await signAsGithub(reader.secrets.GITHUB_SECRET, body),
    };
    assert.equal((await post(reader, "github", { headers, body })).status, 200);
    await reader.ends({
      events: [
        "github installation.created delivered",
        "github pull_request.opened delivered",
        "github star.created filtered",
      ],
      printed: ["Received pull_request opened", "Received installation created"],
    });
    await assertGoesLive(reader, { others: AS_IN_FIRST, added: ["GITHUB_APP_KEY"] });
    const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
    const pem = privateKey.export({ type: "pkcs1", format: "pem" });
    await reader.run(`GITHUB_APP_KEY='${pem}' npx hookward check --strict`);
  },

  async shopify(reader) {
    const redact = { type: "customers/redact", subject: "7" };
    const send = (secret) =>
      post(reader, "shopify", signedRequest("shopify", { ...redact, secret }));
    assert.equal((await send("another secret")).status, 401);
    assert.equal((await send(reader.secrets.SHOPIFY_SECRET)).status, 200);
    await reader.ends({
      events: [
        "shopify customers/redact delivered",
        "shopify orders/create erased",
        "shopify orders/paid erased",
      ],
      printed: [
        "orders/create 1001 example.myshopify.com",
        "orders/paid 1001 example.myshopify.com",
        "customers/redact 7 example.myshopify.com",
      ],
    });
    await assertGoesLive(reader, { others: AS_IN_FIRST });
  },

  async slack(reader) {
    const body = '{"type":"url_verification","challenge":"3eZbrw1a"}';
    const challenge = signedRequest("slack", { secret: reader.secrets.SLACK_SECRET, body });
    assert.deepEqual(await post(reader, "slack", challenge), { status: 200, text: "3eZbrw1a" });
    await reader.ends({
      events: ["slack app_mention delivered"],
      printed: ["Received app_mention in C42"],
    });
    await assertGoesLive(reader, { others: AS_IN_FIRST });
  },

  async "private-backend"(reader) {
    await reader.ends({
      events: ["stripe invoice.paid delivered"],
      printed: ["Received invoice.paid evt_1"],
    });
    await assertGoesLive(reader, { deploys: IS_THOROUGH && /0 problems.*connect_token/s });
  },

  async laptop(reader) {
    await reader.ends({
      events: ["stripe customer.created pending", "stripe invoice.paid pending"],
      printed: ["Received invoice.paid evt_2"],
    });
  },

  async tenants(reader) {
    const send = (tenant, secret) =>
      postAsStripe(reader, `stripe/${tenant}`, secret, { id: "evt_2", type: "invoice.paid" });
    assert.equal(await send("acme", reader.secrets.STRIPE_SECRET), 401);
    assert.equal(await send("globex", "whsec_acme"), 404);
    assert.equal(await send("acme", "whsec_acme"), 200);
    await reader.ends({
      events: ["stripe test delivered", "stripe invoice.paid delivered"],
      printed: ["Received evt_1 for acme", "Received evt_2 for acme"],
    });
    await assertGoesLive(reader, { others: [...AS_IN_FIRST, "STRIPE_SECRET"] });
  },

  async staging(reader) {
    await reader.ends({
      events: ["stripe invoice.paid delivered"],
      printed: ["Received invoice.paid evt_1"],
    });
    await assertGoesLive(reader, { deploys: IS_THOROUGH && /0 problems.*env\.INBOX/s });
  },

  /** The guide's tests must notice a handler that handles a repeat again. */
  async "unit-testing"(reader) {
    await reader.run("sed -i.old 's/source, event,/source, crypto.randomUUID(),/' handler.mjs");
    await reader.run("node --test handler.test.mjs", ["… pass 1", "… fail 1"], 1);
  },

  async "changing-a-payload"(reader) {
    await reader.ends({
      events: ["stripe invoice.paid delivered"],
      printed: ["{ kind: 'invoice.paid', invoice: 'in_1' }"],
    });
    const others = ["STRIPE_SECRET", "ADMIN_TOKEN"];
    await assertGoesLive(reader, { others, deploys: IS_THOROUGH && /env\.BACKEND_URL/ });
  },

  async "from-hookdeck"(reader) {
    await reader.ends({
      events: ["stripe invoice.paid delivered"],
      printed: ["evt_1 from hookdeck accepted", "evt_1 from hookward duplicate"],
    });
  },
};

test("every guide is followed here", () => {
  const pages = readdirSync(`${root}docs/guides`).filter((name) => name !== "README.md");
  assert.deepEqual(
    pages.sort(),
    Object.keys(GUIDES)
      .map((name) => `${name}.md`)
      .sort(),
  );
});

test("each runs as written", { concurrency: 2 }, async (t) => {
  const installed = await installedProject(t);
  const readme = t.test("README", async (t) => {
    const reader = await follow(t, "README.md", installed, true);
    await reader.ends({
      events: ["stripe invoice.paid delivered"],
      printed: ["Received invoice.paid"],
    });
  });
  const guides = Object.entries(GUIDES).map(([name, finish]) =>
    t.test(name, async (t) =>
      finish(await follow(t, `docs/guides/${name}.md`, installed, IS_THOROUGH)),
    ),
  );
  await Promise.all([readme, ...guides]);
});
