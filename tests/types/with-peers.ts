import { DatabaseSync } from "node:sqlite";
import express from "express";
import Fastify from "fastify";
import { type Context, Hono } from "hono";
import { webhook as forExpress, keepRawBody } from "hookward/express";
import { webhook as forFastify } from "hookward/fastify";
import { webhook as forHono } from "hookward/hono";
import { postgresInbox, sqliteInbox } from "hookward/inbox";
import pg from "pg";

const options = { provider: "probb", secret: process.env.SECRET } as const;

express()
  .use(express.json({ verify: keepRawBody }))
  .post(
    "/a",
    forExpress(options, () => {}),
  )
  .post(
    "/:tenant",
    forExpress(options, (_event, req, res) => res.status(202).send(req.params.tenant)),
  );

Fastify()
  .register(
    forFastify(options, (_event, _request, reply) => reply.code(202).send()),
    { prefix: "/a" },
  )
  .register(forFastify(options, (_event, request, reply) => reply.redirect(request.ip)));

type Env = { Bindings: { SECRET: string } };
new Hono<Env>()
  .post(
    "/a",
    forHono(options, (_event, c) => c.text(c.env.SECRET)),
  )
  .post(
    "/b",
    forHono(
      (c: Context<Env>) => ({ provider: "probb", secret: c.env.SECRET }),
      () => {},
    ),
  )
  .post(
    "/c",
    forHono(
      (c) => ({ provider: "probb", secret: c.env.SECRET }),
      () => {},
    ),
  );

// Each of these would compile if the peer's types had not been found.
// @ts-expect-error
forExpress(options, (_event, req) => req.nothing);
// @ts-expect-error
forFastify(options, (_event, request) => request.nothing);
// @ts-expect-error
forHono(options, (_event, c) => c.nothing);

postgresInbox(new pg.Pool()).receive("a", "1", (client) => client satisfies pg.PoolClient);
// @ts-expect-error One client cannot hold several transactions.
postgresInbox(new pg.Client());
sqliteInbox(new DatabaseSync("")).receive("a", "1", (db) => db satisfies DatabaseSync);
