// Users' projects, made outside the checkout.

import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify, stripVTControlCharacters } from "node:util";
import { TARBALL } from "../../../scripts/build/tarball.ts";
import { root } from "../../../scripts/setup/shell.mjs";
import { QUIET_WRANGLER } from "../../../scripts/setup/wrangler.ts";
import { cleanUpAfter } from "../../support/cleanup.js";
import { until } from "../../support/until.js";

export const WRANGLER = join(root, "node_modules/.bin/wrangler");

const NPM = execFileSync("sh", ["-c", "command -v npm"], { encoding: "utf8" }).trim();

const ENV = {
  ...process.env,
  ...QUIET_WRANGLER,
  DENO_NO_UPDATE_CHECK: "1",
  DO_NOT_TRACK: "1",
  NEXT_TELEMETRY_DISABLED: "1",
  // A child that saw this would take itself for one of our test files.
  NODE_TEST_CONTEXT: undefined,
};

/** An empty project in a new directory, whose name has a space in it as users' often do. */
export function emptyProject(t, parent = tmpdir()) {
  const directory = mkdtempSync(join(parent, "hookward project "));
  cleanUpAfter(t, () => rmSync(directory, { recursive: true, force: true }));
  return new Project(t, directory);
}

/** A project that has installed the tarball: offline, and with only `node` and `sh` on the PATH. */
export async function installedProject(t, { parent, scripts = false } = {}) {
  const bin = emptyProject(t);
  symlinkSync(process.execPath, bin.path("node"));
  symlinkSync("/bin/sh", bin.path("sh"));

  const project = emptyProject(t, parent);
  project.write({ "package.json": '{ "private": true, "type": "module" }' });
  const flags = ["--offline", "--no-package-lock", `--ignore-scripts=${!scripts}`];
  await project.run(NPM, ["install", TARBALL, ...flags], { PATH: bin.directory });
  return project;
}

class Project {
  #t;

  constructor(t, directory) {
    this.#t = t;
    this.directory = directory;
  }

  path(name) {
    return join(this.directory, name);
  }

  write(files) {
    for (const [name, contents] of Object.entries(files)) {
      mkdirSync(dirname(this.path(name)), { recursive: true });
      writeFileSync(this.path(name), contents);
    }
  }

  /** Runs a program to its end and returns `{ stdout, stderr }`. A failure rejects. */
  async run(program, args, env) {
    try {
      return await promisify(execFile)(program, args, this.#options(env));
    } catch (error) {
      error.message += error.stdout;
      throw error;
    }
  }

  /** Starts a server, for the rest of the test, and returns the URL that `ready` captures. */
  async serve(program, args, ready) {
    const server = spawn(program, args, { ...this.#options(), stdio: ["ignore", "pipe", "pipe"] });
    const exited = once(server, "exit");
    cleanUpAfter(this.#t, () => {
      server.kill();
      return exited;
    });

    let output = "";
    for (const stream of [server.stdout, server.stderr]) {
      stream.on("data", (chunk) => {
        output += chunk;
      });
    }
    const url = () => {
      if (server.exitCode !== null) throw new Error(`${program} stopped:\n${output}`);
      return ready.exec(stripVTControlCharacters(output))?.[1];
    };
    return until(url, { what: `${program} to listen`, timeout: 120_000 });
  }

  #options(env) {
    return { cwd: this.directory, env: { ...ENV, ...env } };
  }
}
