// A receiver for tests that need several processes, or one to kill. With HANG set it stops in
// mid-transaction.

import { createServer } from "node:http";
import { setImmediate as nextTurn } from "node:timers/promises";
import { postgresInbox, sqliteInbox } from "hookward/inbox";
import { webhook } from "hookward/node";
import pg from "pg";

const { DATABASE, HANG, SECRET } = process.env;
const isPostgres = DATABASE.startsWith("postgres:");
const inbox = isPostgres
  ? postgresInbox(new pg.Pool({ connectionString: DATABASE }))
  : sqliteInbox(DATABASE);

const receive = webhook({ provider: "probb", secret: SECRET }, async (event) => {
  const outcome = await inbox.receive("probb", event, async (transaction) => {
    if (isPostgres) await transaction.query("INSERT INTO jobs VALUES ($1)", [event.id]);
    else transaction.prepare("INSERT INTO jobs VALUES (?)").run(event.id);
    await (HANG ? new Promise(() => console.log("Hanging")) : nextTurn());
  });
  return Response.json({ outcome });
});

const server = createServer(receive).listen(0, "127.0.0.1", () => {
  console.log("Listening on", JSON.stringify(server.address()));
});
