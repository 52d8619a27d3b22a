// The load generator. It shares the machine with workerd, so it does far less than an HTTP client.

import { connect } from "node:net";

interface Load {
  port: number;
  requests: Buffer[];
  /** Each has one request in flight at a time. */
  connections: number;
  /** Any other status fails the benchmark. */
  status: number;
}

export async function send({ port, requests, connections, status }: Load): Promise<void> {
  const queue = requests.values();
  await Promise.all(Array.from({ length: connections }, () => drain(port, queue, status)));
}

function drain(port: number, queue: Iterator<Buffer>, status: number): Promise<void> {
  const { promise, resolve, reject } = Promise.withResolvers<void>();
  const socket = connect({ host: "127.0.0.1", port, noDelay: true }).setEncoding("latin1");
  const sendNext = (): void => {
    const next = queue.next();
    if (next.done) resolve();
    else socket.write(next.value);
  };

  let reply = "";
  socket.on("data", (text: string) => {
    reply += text;
    if (!isComplete(reply)) return;
    if (!reply.startsWith(`HTTP/1.1 ${status} `)) return reject(new Error(`Unexpected: ${reply}`));
    reply = "";
    sendNext();
  });
  socket.on("connect", sendNext).on("error", reject);
  socket.on("close", () => reject(new Error("workerd closed a connection")));
  return promise.finally(() => socket.destroy());
}

function isComplete(reply: string): boolean {
  const headEnd = reply.indexOf("\r\n\r\n");
  if (headEnd < 0) return false;
  const length = /^content-length: (\d+)/im.exec(reply)?.[1];
  return length ? reply.length >= headEnd + 4 + Number(length) : reply.endsWith("\r\n0\r\n\r\n");
}

export async function secondsFor(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}
