import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { root } from "../../scripts/setup/shell.mjs";
import { scratchDirectory, startServer } from "../support/program.js";

/** Copies an example out of the checkout, as a user would, and starts it there. */
export async function startExample(t, name, env, command = [process.execPath, "server.ts"]) {
  const cwd = scratchDirectory(t);
  cpSync(join(root, "examples", name), cwd, { recursive: true });
  writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(root, join(cwd, "node_modules/hookward"));
  for (const dependency of ["pg", "graphile-worker"]) {
    symlinkSync(
      join(root, "tests/node_modules", dependency),
      join(cwd, "node_modules", dependency),
    );
  }

  const database = join(cwd, "example.db");
  function query(sql) {
    const db = new DatabaseSync(database, { timeout: 30_000 });
    try {
      return db
        .prepare(sql)
        .all()
        .map((row) => ({ ...row }));
    } finally {
      db.close();
    }
  }
  const start = () => startServer(t, command, { cwd, env: { DATABASE: database, ...env } });
  return { ...(await start()), cwd, query, startAgain: start };
}

export function json(value, status = 200) {
  return { status, headers: { "content-type": "application/json" }, body: JSON.stringify(value) };
}
