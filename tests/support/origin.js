import { once } from "node:events";
import { createServer } from "node:http";
import { cleanUpAfter } from "./cleanup.js";
import { bodyOf } from "./client.js";
import { rememberSignatures } from "./leaks.js";
import { until } from "./until.js";

/** Starts a real HTTP server on loopback that records requests and answers as told. */
export async function startOrigin(t) {
  const origin = new Origin();
  await origin.up();
  cleanUpAfter(t, () => origin.down());
  return origin;
}

class Origin {
  /** Every complete request so far, as `{ method, url, headers, rawHeaders, body, at }`. */
  requests = [];
  /** Requests now awaiting an answer, and the most there have been at once. */
  inFlight = 0;
  mostInFlight = 0;
  connections = 0;

  #server = createServer((incoming, response) => this.#serve(incoming, response)).on(
    "connection",
    () => this.connections++,
  );
  #port = 0;
  #replies = [200];

  get url() {
    return `http://127.0.0.1:${this.#port}`;
  }

  /**
   * Scripts the coming replies; the last one repeats. Each is a status, `{ status, headers, body }`,
   * "hang", "reset", or a function, possibly async, from the request to one of those.
   */
  answer(...replies) {
    this.#replies = replies;
  }

  /** Waits for at least `count` requests, and returns all there are. */
  async received(count = 1) {
    await until(() => this.requests.length >= count, { what: `${count} requests at the origin` });
    return [...this.requests];
  }

  /** Drops every connection and refuses new ones. */
  async down() {
    const closed = once(this.#server.close(), "close");
    this.#server.closeAllConnections();
    await closed;
  }

  /** Listens again on the same port. */
  async up() {
    // Closing idle connections would race with the gateway's reuse of them.
    this.#server.keepAliveTimeout = 0;
    await once(this.#server.listen(this.#port, "127.0.0.1"), "listening");
    this.#port = this.#server.address().port;
  }

  async #serve(incoming, response) {
    this.inFlight += 1;
    this.mostInFlight = Math.max(this.mostInFlight, this.inFlight);
    response.once("close", () => {
      this.inFlight -= 1;
    });

    const body = await bodyOf(incoming).catch(() => null);
    if (body === null) return; // The gateway was killed in mid-request.
    const { method, url, headers, rawHeaders } = incoming;
    const request = { method, url, headers, rawHeaders, body, at: Date.now() };
    rememberSignatures(headers);
    this.requests.push(request);

    const next = this.#replies.length > 1 ? this.#replies.shift() : this.#replies[0];
    const reply = typeof next === "function" ? await next(request) : next;
    if (reply === "reset") incoming.socket.resetAndDestroy();
    else if (typeof reply === "number") response.writeHead(reply).end();
    else if (reply !== "hang") response.writeHead(reply.status, reply.headers).end(reply.body);
  }
}
