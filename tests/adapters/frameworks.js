// Each framework, with the adapter mounted at /hooks/in by way of a router where it has routers.

import { once } from "node:events";
import { createServer } from "node:http";
import { getRequestListener } from "@hono/node-server";
import express from "express";
import express4 from "express4";
import Fastify from "fastify";
import { Hono } from "hono";
import { webhook as forExpress } from "hookward/express";
import { webhook as forFastify } from "hookward/fastify";
import { webhook as forFetch } from "hookward/fetch";
import { webhook as forHono } from "hookward/hono";
import { webhook as forNode } from "hookward/node";
import { cleanUpAfter } from "../support/cleanup.js";

export const PATH = "/hooks/in";

/** Serves a request listener on loopback, and gives the address of `PATH`. */
export async function serve(t, listener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  cleanUpAfter(t, () => server.close().closeAllConnections());
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}${PATH}`;
}

export async function serveFastify(t, app) {
  await app.ready();
  return serve(t, app.routing);
}

const onExpress = (framework) => (t, options, handler) => {
  const router = framework.Router().all("/in", forExpress(options, handler));
  return serve(t, framework().use("/hooks", router).use(framework.json()));
};

export const FRAMEWORKS = {
  node: (t, options, handler) => serve(t, forNode(options, handler)),
  "Express 5": onExpress(express),
  "Express 4": onExpress(express4),
  Fastify: (t, options, handler) =>
    serveFastify(t, Fastify().register(forFastify(options, handler), { prefix: PATH })),
  Hono(t, options, handler) {
    const router = new Hono().all("/in", forHono(options, handler));
    return serve(t, getRequestListener(new Hono().route("/hooks", router).fetch));
  },
  fetch: (t, options, handler) => serve(t, getRequestListener(forFetch(options, handler))),
};
