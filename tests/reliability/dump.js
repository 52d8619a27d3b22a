// Objects' databases as SQL, which can be read in a review and holds nothing of workerd's own.

import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { databasesIn } from "../support/storage.js";

/** The text of a stopped gateway's databases, by the object's address. */
export function dumpAll(directory) {
  return Object.fromEntries(databasesIn(directory).map(dump));
}

function dump(path) {
  const database = new DatabaseSync(path);
  const all = (query) => database.prepare(query).all();
  const schema = all(
    "SELECT type, name, sql FROM sqlite_schema WHERE sql NOTNULL AND name NOT GLOB '_*cf_*' AND name NOT GLOB 'sqlite_*'",
  );
  const statements = schema.flatMap(({ type, name, sql }) => {
    if (type !== "table") return [sql];
    const values = all(`PRAGMA table_info(${name})`).map(({ name }) => literal(`"${name}"`));
    const rows = all(`SELECT concat_ws(', ', ${values}) AS row FROM ${name}`);
    return [sql, ...rows.map(({ row }) => `INSERT INTO ${name} VALUES (${row})`)];
  });
  const [{ value }] = all("SELECT value FROM meta WHERE key = 'address'");
  database.close();
  const address = value
    .match(/\w+/g)
    .filter((word, n) => !n || !["source", "index"].includes(word));
  return [address.join("-"), `-- ${basename(path)}\n${statements.join(";\n")};\n`];
}

/** Every blob here is text, and is kept readable. */
function literal(column) {
  const asText = `'CAST(' || quote(CAST(${column} AS TEXT)) || ' AS BLOB)'`;
  return `iif(typeof(${column}) = 'blob', ${asText}, quote(${column}))`;
}

/** Makes a database in `directory` from each dump in the folder `dumps`, and then runs `extra`. */
export function restoreAll(dumps, directory, extra = "") {
  for (const name of readdirSync(dumps).filter((name) => name.endsWith(".sql"))) {
    const text = readFileSync(new URL(name, dumps), "utf8");
    const database = new DatabaseSync(join(directory, text.match(/^-- (\S+)/)[1]));
    database.exec(`BEGIN; ${text} ${extra}; COMMIT`);
    database.close();
  }
}
