import { EventEmitter, once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { createVerifier, type Verifier } from "hookward";

export interface Delivery {
  id: string;
  path: string;
  attempt: string;
  body: string;
}

/** A backend that takes only what the Worker has signed. */
export class Origin extends EventEmitter<{ delivery: [Delivery]; dropped: [] }> {
  readonly deliveries: Delivery[] = [];
  requestCount = 0;
  /** While set, every connection is cut without an answer. */
  isDown = false;

  readonly #verifier: Verifier;
  readonly #server = createServer((request, response) => this.#receive(request, response));

  constructor(secret: string) {
    super();
    this.#verifier = createVerifier({ provider: "hookward", secret });
  }

  /** Returns the origin's URL. */
  async listen(): Promise<string> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  async #receive(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (this.isDown) {
      request.socket.resetAndDestroy();
      this.emit("dropped");
      return;
    }

    this.requestCount += 1;
    try {
      const body = await buffer(request);
      this.#verifier.verify(body, request.headers);
      const delivery = {
        id: String(request.headers["webhook-id"]),
        path: String(request.url),
        attempt: String(request.headers["hookward-attempt"]),
        body: body.toString(),
      };
      response.writeHead(204).end();
      this.deliveries.push(delivery);
      this.emit("delivery", delivery);
    } catch (error) {
      console.log(`   origin  refused a request: ${error}`);
      response.writeHead(401).end();
    }
  }
}
