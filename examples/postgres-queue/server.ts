// graphile-worker adds a job with one SQL call, so the job joins the inbox's transaction: the key
// and the job are both committed, or neither is.

import { createServer } from "node:http";
import { run } from "graphile-worker";
import { postgresInbox } from "hookward/inbox";
import { webhook } from "hookward/node";
import type { ProbbEvent } from "hookward/probb";
import pg from "pg";

const connectionString = process.env.DATABASE_URL;

// This also creates graphile-worker's schema, so it comes before the server.
await run({
  connectionString,
  taskList: {
    probb_event(payload) {
      const event = payload as ProbbEvent;
      console.log("Processing", JSON.stringify({ id: event.id, type: event.type }));
    },
  },
});

const pool = new pg.Pool({ connectionString }).on("error", console.error);
const inbox = postgresInbox(pool);

const receive = webhook({ provider: "probb", secret: process.env.PROBB_SECRET }, (event) =>
  inbox.receive("probb", event, (client) =>
    client.query("SELECT graphile_worker.add_job('probb_event', $1)", [event.json()]),
  ),
);

const server = createServer(receive).listen(
  Number(process.env.PORT ?? 3000),
  process.env.HOST,
  () => {
    console.log("Listening on", JSON.stringify(server.address()));
  },
);
