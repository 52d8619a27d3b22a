// What is particular to each framework: its body parsers and its own way to reply.

import assert from "node:assert/strict";
import { test } from "node:test";
import { getRequestListener } from "@hono/node-server";
import express from "express";
import express4 from "express4";
import Fastify from "fastify";
import { Hono } from "hono";
import { webhook as forExpress, keepRawBody } from "hookward/express";
import { webhook as forFastify } from "hookward/fastify";
import { webhook as forFetch } from "hookward/fetch";
import { webhook as forHono } from "hookward/hono";
import { webhook as forNode } from "hookward/node";
import { post } from "../support/client.js";
import { probb, SECRETS } from "../support/senders.js";
import { FRAMEWORKS, PATH, serve, serveFastify } from "./frameworks.js";

const OPTIONS = { provider: "probb", secret: SECRETS.PROBB_SECRET, onError() {} };
const ignore = () => {};

/** Parsing and serializing this again would change it. */
const spaced = () => probb({ id: "a", body: '{ "id": "a",  "type": "t" }\n' });

function assertNamesFix({ status, json }, fix) {
  assert.deepEqual([status, json.error], [503, "body_not_raw"]);
  assert.match(json.message, fix);
}

for (const [name, framework] of Object.entries({ "Express 5": express, "Express 4": express4 })) {
  const sendBehind = async (t, parser, options = OPTIONS) => {
    const app = framework().use(parser).post(PATH, forExpress(options, ignore));
    return post(await serve(t, app), spaced());
  };

  test(`${name} names the fix behind a parser that loses the bytes`, async (t) => {
    for (const parser of [framework.json(), framework.text({ type: "*/*" })]) {
      assertNamesFix(await sendBehind(t, parser), /express\.json\(\{ verify: keepRawBody \}\)/);
    }
  });

  test(`${name} works behind a parser that keeps the bytes or skips the request`, async (t) => {
    const keeping = framework.json({ verify: keepRawBody });
    const skipping = framework.urlencoded({ extended: false });
    for (const parser of [keeping, framework.raw({ type: "*/*" }), skipping]) {
      assert.equal((await sendBehind(t, parser)).status, 200);
    }
    assert.equal((await sendBehind(t, keeping, { ...OPTIONS, maxBody: 9 })).status, 413);
  });
}

test("node:http names the fix for a stream that decodes text", async (t) => {
  const listener = forNode(OPTIONS, ignore);
  const url = await serve(t, (request, response) =>
    listener(request.setEncoding("utf8"), response),
  );
  assertNamesFix(await post(url, spaced()), /before any body parser/);
});

test("a handler may reply in its framework's own way", async (t) => {
  const handlers = {
    node: (_event, _request, response) => response.writeHead(202).end("own"),
    "Express 5": (_event, _request, response) => response.status(202).send("own"),
    Fastify: (_event, _request, reply) => reply.code(202).send("own"),
    Hono: (_event, context) => context.text("own", 202),
  };
  for (const [name, handler] of Object.entries(handlers)) {
    const reply = await post(await FRAMEWORKS[name](t, OPTIONS, handler), probb());
    assert.deepEqual([reply.status, String(reply.body)], [202, "own"], name);
  }
});

test("a reply that the handler starts and then fails in is cut off", async (t) => {
  const url = await FRAMEWORKS.node(t, OPTIONS, (_event, _request, response) => {
    response.write("half");
    throw new Error("failed");
  });
  await assert.rejects(post(url, probb()), { code: "ECONNRESET" });
});

test("Fastify's other routes keep their parsers, and its hooks still run", async (t) => {
  const seen = [];
  const app = Fastify()
    .addHook("preHandler", async (request) => {
      request.user = "from a hook";
    })
    .register(
      forFastify(OPTIONS, (_event, request) => seen.push(request.user)),
      { prefix: PATH },
    )
    .post("/echo", async (request) => ({ type: request.body.type }));
  const url = await serveFastify(t, app);

  assert.equal((await post(`${url}/`, spaced())).status, 200);
  assert.deepEqual(seen, ["from a hook"]);
  assert.deepEqual((await post(new URL("/echo", url), spaced())).json, { type: "t" });
});

test("Fastify names the fix when the plugin is used as a route, or a hook parses", async (t) => {
  const asRoute = Fastify().post(PATH, forFastify(OPTIONS, ignore));
  const reply = await post(await serveFastify(t, asRoute), spaced());
  assert.deepEqual([reply.status, reply.json.code], [503, "body_not_raw"]);
  assert.match(reply.json.message, /app\.register/);

  const hooked = Fastify()
    .addHook("preValidation", async (request) => {
      request.body = {};
    })
    .register(forFastify(OPTIONS, ignore), { prefix: PATH });
  assertNamesFix(await post(await serveFastify(t, hooked), spaced()), /exempt this route/);
});

test("Hono works behind a middleware that read the bytes first, or names the fix", async (t) => {
  async function sendAfter(...reads) {
    const app = new Hono().use(async (context, next) => {
      for (const read of reads) await context.req[read]();
      await next();
    });
    app.post(PATH, forHono(OPTIONS, ignore));
    return post(await serve(t, getRequestListener(app.fetch)), spaced());
  }
  assert.equal((await sendAfter("arrayBuffer", "json")).status, 200);
  assertNamesFix(await sendAfter("json"), /c\.req\.arrayBuffer\(\) first/);
  assertNamesFix(await sendAfter("json", "arrayBuffer"), /c\.req\.arrayBuffer\(\) first/);
});

test("a fetch handler passes on further arguments, and names the fix for a used body", async () => {
  const seen = [];
  const handle = forFetch(
    (_request, env) => ({ ...OPTIONS, secret: env.SECRET }),
    (_event, _request, env) => seen.push(env),
  );
  const env = { SECRET: SECRETS.PROBB_SECRET };
  const request = () => new Request("https://example.com/", { method: "POST", ...probb() });
  assert.equal((await handle(request(), env)).status, 200);
  assert.deepEqual(seen, [env]);

  const used = request();
  await used.json();
  const reply = await handle(used, env);
  assertNamesFix({ status: reply.status, json: await reply.json() }, /event\.json\(\)/);
});

test("a missing handler is refused at once", () => {
  assert.throws(() => forExpress(OPTIONS), { code: "invalid_config" });
});
