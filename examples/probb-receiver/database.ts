import { sqliteInbox } from "hookward/inbox";
import { settings } from "./settings.ts";

export const inbox = sqliteInbox(settings.database);

await inbox.transaction((db) =>
  db.exec(`
    CREATE TABLE IF NOT EXISTS jobs (
      id INTEGER PRIMARY KEY AUTOINCREMENT,
      report_id TEXT NOT NULL,
      attempt_id TEXT,
      due_at INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE IF NOT EXISTS reports (id TEXT PRIMARY KEY, report TEXT NOT NULL)`),
);
