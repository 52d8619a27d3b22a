// Requests that leave the gateway: deliveries, proxied requests, alerts and reads of a feed.

import { type Claim, releaseMemory } from "./reservations.ts";
import { declaredLength, isTiny, objectMemory, readUpload, Upload } from "./upload.ts";

/** A body up to this size leaves together with its headers, before any reply can come. */
const SENT_AT_ONCE = 16 * 1024;
const PIECE = 64 * 1024;

/** workerd reads ahead, and does not tell when it has written a body's last piece. */
const LAST_PIECE_MS = 250;

/** A reply that nobody wants is cut off after this much. */
const MOST_DISCARDED = 2 ** 20;

/** The status has said what matters, so the text that explains it is not waited for long. */
const EXCERPT_MS = 1000;

interface Outbound {
  url: string;
  method: string;
  headers: Record<string, string>;
  binding: string | null;
  timeoutMs: number;
  /** How much of the reply's body to read. With `null` it is not waited for. */
  replyLimit: number | null;
  /** Without a `replyLimit`, how much to read of the start of a reply that is no 2xx. */
  excerpt: number;
}

interface Exchange {
  failure?: "timeout" | "network";
  /** What workerd said of a connection that failed. */
  cause?: string;
  status?: number;
  headers?: Headers;
  body?: Upload;
}

/**
 * Makes a request, whose description is the JSON of an `Outbound`. Never rejects. `body` is copied
 * before this first yields, and its `claim` is released once the network has taken all of it.
 */
export async function exchange(
  env: Record<string, Fetcher>,
  description: string,
  body: Uint8Array,
  claim?: Claim,
): Promise<Exchange> {
  const { url, method, headers, binding, timeoutMs, replyLimit, excerpt }: Outbound =
    JSON.parse(description);
  const streamed = body.length > SENT_AT_ONCE ? new StreamedBody(body) : undefined;
  if (claim) {
    claim.expiresAt = Date.now() + timeoutMs;
    streamed?.wasSent.then(() => releaseMemory(claim));
  }
  // Unlike `AbortSignal.timeout`, this timer can be cleared, which lets the object hibernate.
  const controller = new AbortController();
  const timer = setTimeout(() => {
    controller.abort();
    streamed?.abandon();
  }, timeoutMs);
  let discarding: Promise<void> | undefined;
  try {
    const init: RequestInit = {
      method,
      headers,
      body: method === "GET" || method === "OPTIONS" ? null : (streamed?.stream ?? body.slice()),
      // Following one could pass off a login page's 200 as a delivery, and leak secret headers.
      redirect: "manual",
      signal: controller.signal,
    };
    const response = await (binding === null ? fetch(url, init) : env[binding]?.fetch(url, init));
    if (!response) return { failure: "network" };

    // An origin may send its 2xx first and read afterwards. workerd ends the upload when the reply
    // is cancelled or read to its end, so the reply is left alone until the body has gone.
    if (streamed && response.ok && !(await streamed.finish())) {
      throw new Error("the origin answered without taking the whole body");
    }
    const head = { status: response.status, headers: response.headers };
    if (replyLimit !== null) {
      const reply = await readUpload(response, replyLimit, objectMemory);
      // What is left unread would hold the connection.
      if (reply.refusal) controller.abort();
      return { ...head, body: reply };
    }
    // Cancelling would close the connection on an origin that has yet to read what was sent.
    if (!response.ok) return { ...head, body: await readStart(response, excerpt) };
    const length = declaredLength(response);
    if (length !== 0) discarding = discard(response, length);
    return head;
  } catch (error) {
    if (controller.signal.aborted) return { failure: "timeout" };
    controller.abort();
    return { failure: "network", cause: error instanceof Error ? error.message : String(error) };
  } finally {
    streamed?.abandon();
    if (discarding) discarding.catch(() => {}).then(() => clearTimeout(timer));
    else clearTimeout(timer);
  }
}

/** What arrives of a reply's first `size` bytes within a moment. The rest is cancelled. */
async function readStart({ body }: Response, size: number): Promise<Upload> {
  const reader = body?.getReader();
  const pieces: Uint8Array[] = [];
  const late = Promise.withResolvers<undefined>();
  const timer = setTimeout(() => late.resolve(undefined), EXCERPT_MS);
  for (let left = size; reader && left > 0; ) {
    const read = await Promise.race([reader.read().catch(() => undefined), late.promise]);
    if (!read?.value) break;
    pieces.push(read.value.slice(0, left));
    left -= read.value.length;
  }
  clearTimeout(timer);
  reader?.cancel().catch(() => {});
  return Upload.of(pieces);
}

async function discard(response: Response, length: number | undefined): Promise<void> {
  // The usual case, and much quicker than a stream.
  if (isTiny(length)) return void (await response.arrayBuffer());
  let size = 0;
  for await (const piece of response.body ?? []) {
    size += piece.length;
    if (size > MOST_DISCARDED) return;
  }
}

/** A copy of a body, which is freed piece by piece as the network takes it. */
class StreamedBody {
  readonly stream: ReadableStream;
  readonly #outcome = Promise.withResolvers<boolean>();
  #pieces: Uint8Array[] | undefined = [];

  constructor(body: Uint8Array) {
    for (let at = 0; at < body.length; at += PIECE) this.#pieces?.push(body.slice(at, at + PIECE));
    const source: UnderlyingSource = {
      // It becomes the Content-Length, which some origins insist on.
      expectedLength: body.length,
      pull: (controller) => {
        const piece = this.#pieces?.shift();
        if (piece) return controller.enqueue(piece);
        if (!this.#pieces) return controller.error(new Error("the request was abandoned"));
        controller.close();
        this.#pieces = undefined;
        this.#outcome.resolve(true);
      },
      cancel: () => this.abandon(),
    };
    this.stream = new ReadableStream(source, { highWaterMark: 0 });
  }

  /** False if the request ended first. */
  get wasSent(): Promise<boolean> {
    return this.#outcome.promise;
  }

  /** Waits for the rest to leave, after an early reply. False if it could not. */
  async finish(): Promise<boolean> {
    const isEarly = this.#pieces !== undefined;
    const wasSent = await this.wasSent;
    if (isEarly && wasSent) await scheduler.wait(LAST_PIECE_MS);
    return wasSent;
  }

  abandon(): void {
    this.#pieces = undefined;
    this.#outcome.resolve(false);
  }
}
