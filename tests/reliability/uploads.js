import { once } from "node:events";
import { connect } from "node:net";
import { cleanUpAfter } from "../support/cleanup.js";

/**
 * Starts a POST on a socket of its own, so that a test can stall it, trickle it or break it off.
 * Without a `length` the body goes in chunks. `reply` gives `{ status, headers, json }`.
 */
export async function startUpload(t, gateway, { source, headers }, length) {
  const socket = connect(new URL(gateway.url).port, "127.0.0.1");
  cleanUpAfter(t, () => socket.destroy());
  // Writing on after a refusal ends in a reset.
  socket.on("error", () => {});
  await once(socket, "connect");

  const framing = length ? { "content-length": length } : { "transfer-encoding": "chunked" };
  const lines = Object.entries({ host: "gateway", ...headers, ...framing }).map(
    ([name, value]) => `${name}: ${value}\r\n`,
  );
  socket.write(`POST /hooks/${source} HTTP/1.1\r\n${lines.join("")}\r\n`);

  const frame = (bytes) =>
    length
      ? [bytes]
      : [Buffer.from(`${bytes.length.toString(16)}\r\n`), bytes, Buffer.from("\r\n")];
  return {
    socket,
    reply: readReply(socket),
    /** Resolves once the bytes have left, to false if the connection has ended. */
    write: (bytes) =>
      new Promise((resolve) =>
        socket.write(Buffer.concat(frame(bytes)), (error) => resolve(!error)),
      ),
  };
}

/** Gives `undefined` if the connection ends without one. */
function readReply(socket) {
  return new Promise((resolve) => {
    let text = "";
    socket.on("close", () => resolve(undefined));
    socket.on("data", (bytes) => {
      text += bytes;
      const [head, body] = text.split("\r\n\r\n");
      if (!body?.endsWith("}")) return;
      const [statusLine, ...lines] = head.toLowerCase().split("\r\n");
      const headers = Object.fromEntries(lines.map((line) => line.split(": ")));
      resolve({ status: Number(statusLine.split(" ")[1]), headers, json: JSON.parse(body) });
    });
  });
}
