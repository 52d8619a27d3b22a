import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const { default: binary } = createRequire(import.meta.url)("workerd");

// A test run that dies before its clean-up must not leave servers behind.
const running = new Set();
process.on("exit", () => {
  for (const child of running) child.kill("SIGKILL");
});

/** Starts workerd, appends its output to `lines`, and resolves once its sockets listen. */
export async function startWorkerd(configArguments, { port, lines, inspect }) {
  const options = ["--experimental", "--verbose", "--control-fd=3"];
  if (inspect) options.push("--inspector-addr=127.0.0.1:0");
  const socket = `--socket-addr=http=127.0.0.1:${port}`;
  const child = spawn(binary, ["serve", ...options, socket, ...configArguments], {
    stdio: ["ignore", "pipe", "pipe", "pipe"],
  });
  running.add(child);
  const closed = once(child, "close").finally(() => running.delete(child));
  for (const input of [child.stdout, child.stderr]) {
    createInterface({ input }).on("line", (line) => lines.push(line));
  }

  /** @type {Record<string, number>} */
  const ports = {};
  for await (const line of createInterface({ input: child.stdio[3] })) {
    const message = JSON.parse(line);
    if (message.event === "listen") ports[message.socket] = message.port;
    if (message.event === "listen-inspector") ports.inspector = message.port;
    if (ports.http && ports.cron && (ports.inspector || !inspect)) break;
  }
  child.stdio[3].resume();
  if (!ports.http || !ports.cron) {
    await closed;
    throw new Error(`workerd did not start:\n${lines.join("\n")}`);
  }

  return {
    ports,
    pid: child.pid,
    async kill() {
      child.kill("SIGKILL");
      const [code, signal] = await closed;
      if (signal !== "SIGKILL") throw new Error(`workerd had already ended: ${signal ?? code}`);
    },
    whileFrozen(action) {
      child.kill("SIGSTOP");
      try {
        return action();
      } finally {
        child.kill("SIGCONT");
      }
    },
  };
}
