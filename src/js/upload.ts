// Reads a body under a size limit, a deadline and the isolate's memory allowance.

import { type Claim, type Memory, ORDINARY } from "./memory.ts";

/** The deadline is this, plus a second for each MiB that has arrived. */
const DEADLINE_MS = 10_000;
const BYTES_PER_EXTRA_MS = 2 ** 20 / 1000;

/** Each read waits for a full piece, so a trickle of bytes costs no more than a steady flow. */
const SMALLEST_PIECE = 16 * 1024;
const LARGEST_PIECE = 256 * 1024;

/** The error code that the request is refused with. */
type Refusal = "body_too_large" | "body_incomplete" | "overloaded";

/** A body, kept out of wasm between uses because wasm's memory never shrinks. */
export class Upload {
  pieces: Uint8Array[] = [];
  size = 0;
  refusal: Refusal | undefined;
  readonly #memory: Memory;
  readonly #claim: Claim;

  constructor(memory: Memory, onDisplaced: () => void) {
    this.#memory = memory;
    this.#claim = memory.claim(() => {
      this.refuse("overloaded");
      onDisplaced();
    });
  }

  copyTo(target: Uint8Array): void {
    let offset = 0;
    for (const piece of this.pieces) {
      target.set(piece, offset);
      offset += piece.length;
    }
  }

  /** Charges for a piece that is about to be read. */
  reserve(bytes: number): boolean {
    if (!this.#memory.grow(this.#claim, bytes)) this.refuse("overloaded");
    return this.refusal === undefined;
  }

  append(piece: Uint8Array, limit: number): void {
    if (this.refusal) return;
    this.pieces.push(piece);
    this.size += piece.length;
    if (this.size > limit) this.refuse("body_too_large");
  }

  finish(): void {
    this.#claim.displace = undefined;
  }

  refuse(refusal: Refusal): void {
    this.refusal ??= refusal;
    this.release();
  }

  release(): void {
    this.pieces = [];
    this.size = 0;
    this.#memory.release(this.#claim);
  }
}

/**
 * Never rejects: a body that cannot be had comes back with a `refusal`. Given the `invocation`, a
 * long read outlives a sender that hangs up, and so gives back its memory at once.
 */
export async function readUpload(
  message: Request | Response,
  limit: number,
  memory: Memory,
  invocation?: ExecutionContext,
): Promise<Upload> {
  const { promise: ended, resolve: end } = Promise.withResolvers<void>();
  // A displaced upload must end now: while its read waits, it holds a buffer that is not charged.
  // Another request does the displacing, and may touch nothing of this one's but a promise.
  const upload = new Upload(memory, end);
  const declared = Number(message.headers.get("content-length") ?? Number.NaN);
  if (declared > limit) {
    upload.refuse("body_too_large");
    return upload;
  }

  const breakOff = (): void => {
    upload.refuse("body_incomplete");
    end();
  };
  let credited = 0;
  const expire = (): void => {
    const earned = Math.floor((upload.size - credited) / BYTES_PER_EXTRA_MS);
    credited = upload.size;
    if (earned > 100) timer = setTimeout(expire, earned);
    else breakOff();
  };
  let timer = setTimeout(expire, DEADLINE_MS);

  if (declared <= SMALLEST_PIECE) {
    readWhole(message, declared, limit, upload).then(end, breakOff);
  } else {
    readPieces(message, limit, upload).then(end, breakOff);
    invocation?.waitUntil(ended);
  }
  await ended;
  clearTimeout(timer);
  upload.finish();
  return upload;
}

/** The usual case, and much quicker than a stream reader. HTTP holds the body to its length. */
async function readWhole(message: Request | Response, size: number, limit: number, upload: Upload) {
  if (upload.reserve(size)) upload.append(new Uint8Array(await message.arrayBuffer()), limit);
}

async function readPieces(message: Request | Response, limit: number, upload: Upload) {
  const reader = message.body?.getReader({ mode: "byob" });
  while (reader) {
    const grown = Math.min(Math.max(upload.size, SMALLEST_PIECE), LARGEST_PIECE);
    // One byte past the limit is enough to refuse.
    const toLimit = limit + 1 - upload.size;
    // Reading ahead must not make an ordinary body count as a large one.
    const toLarge = upload.size < ORDINARY ? ORDINARY - upload.size : grown;
    const wanted = Math.min(grown, toLimit, toLarge);
    if (!upload.reserve(wanted)) return;
    const { done, value } = await reader.readAtLeast(wanted, new Uint8Array(wanted));
    if (value) upload.append(value, limit);
    // A short piece means that the body has ended.
    if (done || value.length < wanted) return;
  }
}
