import { createServer } from "node:http";
import { expectEvent } from "hookward/client";
import { webhook as forFetch } from "hookward/fetch";
import { sqliteInbox } from "hookward/inbox";
import { webhook as forNode } from "hookward/node";

export * as express from "hookward/express";
export * as fastify from "hookward/fastify";
export * as hono from "hookward/hono";

const secret = process.env.SECRET;
const inbox = sqliteInbox("app.db");

createServer(
  forNode({ provider: "hookward", secret }, (event) =>
    inbox.receive(event.source ?? "", event, (db) => db.prepare("").run(event.body)),
  ),
);

// @ts-expect-error Only the gateway's deliveries have a source.
forNode({ provider: "stripe", secret }, (event) => event.source);

export const POST: (request: Request, context: { params: unknown }) => Promise<Response> = forFetch(
  { provider: "probb", secret },
  (_event, request) => request.url,
);

type Env = { SECRET: string };
forFetch(
  (_request: Request, env: Env) => ({ provider: "probb", secret: env.SECRET }),
  (_event, _request, env) => env.SECRET satisfies string,
);

const { dueAt } = await expectEvent({
  gateway: "",
  token: secret,
  source: "",
  subject: "",
  within: "",
});
dueAt satisfies Date;
