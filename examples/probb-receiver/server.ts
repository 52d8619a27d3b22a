// Verifies, records the event ID and the intent to process it in one transaction, and only then
// acknowledges. The slow part happens afterwards, in jobs.ts.

import { createServer } from "node:http";
import type { SqliteDatabase } from "hookward/inbox";
import { webhook } from "hookward/node";
import type { ProbbEvent } from "hookward/probb";
import { inbox } from "./database.ts";
import { runJobs } from "./jobs.ts";
import { settings } from "./settings.ts";

const DAY_MS = 24 * 60 * 60 * 1000;

const receive = webhook(
  { provider: "probb", secret: settings.secret, maxBody: 64 * 1024 },
  (event) => inbox.receive("probb", event, (db) => record(db, event.json<ProbbEvent>())),
);

/** Other types, and the test event, are recorded and acknowledged with nothing more to do. */
function record(db: SqliteDatabase, event: ProbbEvent): void {
  switch (event.type) {
    case "report.completed":
    case "report.requires_action":
    case "report.failed":
    case "report.result_ready": {
      const { reportId, attemptId = null } = event.data;
      if (!reportId) return;
      db.prepare("INSERT INTO jobs (report_id, attempt_id) VALUES (?, ?)").run(reportId, attemptId);
      return;
    }
    case "report.deleted": {
      const { reportId = null } = event.data;
      db.prepare("DELETE FROM jobs WHERE report_id = ?").run(reportId);
      db.prepare("DELETE FROM reports WHERE id = ?").run(reportId);
    }
  }
}

const server = createServer(receive).listen(settings.port, process.env.HOST, () => {
  console.log("Listening on", JSON.stringify(server.address()));
});

await inbox.prune();
setInterval(() => inbox.prune().catch(console.error), DAY_MS);
await runJobs();
