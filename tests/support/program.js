import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { cleanUpAfter } from "./cleanup.js";
import { until } from "./until.js";

/** A directory that lasts as long as the test. */
export function scratchDirectory(t) {
  const directory = mkdtempSync(join(tmpdir(), "hookward-test-"));
  cleanUpAfter(t, () => rmSync(directory, { recursive: true }));
  return directory;
}

/** Starts a program that ends with the test, and collects the lines that it prints. */
export function startProgram(
  t,
  [command, ...args],
  { env, stopSignal = "SIGKILL", ...options } = {},
) {
  const child = spawn(command, args, { ...options, env: { ...process.env, ...env } });
  const closed = once(child, "close");
  let ended = false;
  child.once("close", () => {
    ended = true;
  });
  const lines = [];
  for (const input of [child.stdout, child.stderr]) {
    createInterface({ input }).on("line", (line) => lines.push(line));
  }

  async function kill(signal = stopSignal) {
    child.kill(signal);
    await closed;
  }
  cleanUpAfter(t, () => kill());

  /** Waits for a line that matches, and gives the match. */
  function printed(pattern) {
    const find = () => {
      const match = lines.map((line) => line.match(pattern)).find(Boolean);
      if (!match && ended) throw new Error(`${command} ended:\n${lines.join("\n")}`);
      return match;
    };
    return until(find, { what: `${command} to print ${pattern}`, timeout: 60_000 });
  }

  return { lines, printed, kill, closed };
}

/** Starts a server that takes `HOST` and `PORT`, and prints its address. */
export async function startServer(t, command, { env, ...options } = {}) {
  const program = startProgram(t, command, {
    ...options,
    env: { HOST: "127.0.0.1", PORT: "0", ...env },
  });
  const [, port] = await program.printed(/^Listening on .*"port": ?(\d+)/);
  return { ...program, url: `http://127.0.0.1:${port}` };
}
