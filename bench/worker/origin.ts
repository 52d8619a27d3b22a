import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

const PATIENCE_MS = 60_000;

/** Events of this type are refused with `REFUSAL`, which makes dead letters of them. */
export const REFUSED_TYPE = "report.failed";
export const REFUSAL = 422;

/** Answers each delivery at once, and only counts them. */
export class Origin implements Disposable {
  #received = 0;
  #expected = 0;
  readonly #server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    request.resume().on("end", () => {
      const isRefused = request.headers["hookward-event-type"] === REFUSED_TYPE;
      response.statusCode = isRefused ? REFUSAL : 200;
      response.end();
      if (++this.#received === this.#expected) this.#server.emit("caught-up");
    });
  });

  static async start(): Promise<Origin> {
    const origin = new Origin();
    await once(origin.#server.listen(0, "127.0.0.1"), "listening");
    return origin;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}/`;
  }

  /** Resolves once `count` more deliveries have come. */
  async receive(count: number): Promise<void> {
    this.#expected = this.#received + count;
    await once(this.#server, "caught-up", { signal: AbortSignal.timeout(PATIENCE_MS) });
  }

  [Symbol.dispose](): void {
    this.#server.close().closeAllConnections();
  }
}
