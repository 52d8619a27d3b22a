import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { chownSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { providePostgres } from "../../scripts/setup/postgres.ts";
import { cleanUpAfter } from "../support/cleanup.js";
import { scratchDirectory, startProgram } from "../support/program.js";

/** PostgreSQL refuses to run as root. */
const OWNER = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};

/** Starts a new server that listens only on a socket in its own directory. */
export async function startPostgres(t) {
  const bin = providePostgres();
  const directory = scratchDirectory(t);
  if (OWNER.uid) chownSync(directory, OWNER.uid, OWNER.gid);
  const options = { ...OWNER, cwd: directory };

  const cluster = ["--username=test", "--auth=trust", "--encoding=UTF8", "--no-locale"];
  execFileSync(join(bin, "initdb"), [...cluster, "--no-sync", "data"], options);
  const settings = ["-D", "data", "-k", directory, "-p", "5432", "-c", "listen_addresses=", "-F"];
  const server = startProgram(t, [join(bin, "postgres"), ...settings], {
    ...options,
    stopSignal: "SIGQUIT",
  });
  await server.printed(/ready to accept connections/);

  const addressOf = (name) => `postgres://test@localhost:5432/${name}?host=${directory}`;
  const admin = connect(t, addressOf("postgres"));
  return {
    /** Makes an empty database and gives its address. */
    async newDatabase() {
      const name = `test_${randomUUID().slice(0, 8)}`;
      await admin.query(`CREATE DATABASE ${name}`);
      return addressOf(name);
    },
  };
}

export function connect(t, connectionString, options) {
  // A pool ends before its sockets do, and those then hear the server stop.
  const pool = new pg.Pool({ connectionString, ...options }).on("error", () => {});
  cleanUpAfter(t, () => pool.end());
  return pool;
}
