import { cpSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";

// workerd's own schedule of alarms, which lies among the objects' databases.
const ALARMS = "metadata.sqlite";

/** The paths of the objects' databases. */
export function databasesIn(directory) {
  if (!existsSync(directory)) return [];
  return readdirSync(directory)
    .filter((name) => name.endsWith(".sqlite") && name !== ALARMS)
    .map((name) => join(directory, name));
}

/**
 * Runs a query on every object that has an inbox, and joins the rows. It reads a copy, taken while
 * workerd is frozen, because a reader's locks on the real files could fail workerd's writes.
 */
export function queryAll(directory, whileFrozen, sql, parameters) {
  if (!existsSync(directory)) return [];
  const copy = mkdtempSync(join(tmpdir(), "hookward-snapshot-"));
  try {
    whileFrozen(() => cpSync(directory, copy, { recursive: true }));
    return databasesIn(copy).flatMap((path) =>
      withDatabase(path, (database) => {
        if (!database.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'events'").get()) return [];
        const rows = database.prepare(sql).all(...parameters);
        return rows.map((row) => ({ ...row }));
      }),
    );
  } finally {
    rmSync(copy, { recursive: true });
  }
}

/** Makes a stopped workerd forget every alarm, and returns how many there were. */
export function dropAlarms(directory) {
  return withDatabase(
    join(directory, ALARMS),
    (database) => database.prepare("DELETE FROM _cf_ALARM").run().changes,
  );
}

function withDatabase(path, use) {
  const database = new DatabaseSync(path);
  try {
    // Waiting for the disk would make each query several times slower.
    database.exec("PRAGMA synchronous = OFF");
    return use(database);
  } finally {
    database.close();
  }
}
