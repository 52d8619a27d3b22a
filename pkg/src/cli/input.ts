import { isUtf8 } from "node:buffer";
import { createReadStream } from "node:fs";
import { Failure } from "./failure.ts";

export const KIB = 1024;
export const MIB = 1024 * KIB;

/** The largest body that a gateway takes, and room for its headers. */
export const LARGEST_REQUEST = 26 * MIB;

/** Gives `undefined`, and stops reading, once there is more than `limit`. */
export async function readAtMost(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  limit: number,
): Promise<Buffer | undefined> {
  const kept: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > limit) return undefined;
    kept.push(chunk);
  }
  return Buffer.concat(kept);
}

/** Reads a file, or standard input for "-". `name` stands for it in messages. */
export async function readBytes(path: string, limit: number, name = path): Promise<Buffer> {
  const stream = path === "-" ? process.stdin : createReadStream(path);
  const bytes = await readAtMost(stream, limit).catch((error: NodeJS.ErrnoException) => {
    const cause = error.message.split(",")[0];
    throw new Failure("file_error", `cannot read ${name} (${cause})`);
  });
  if (bytes) return bytes;
  const most = limit < MIB ? `${limit / KIB} KiB` : `${limit / MIB} MiB`;
  throw new Failure("file_error", `${name} is larger than ${most}`);
}

/** Reads strict UTF-8, without its byte order mark. */
export async function readText(path: string, limit: number, name = path): Promise<string> {
  const bytes = await readBytes(path, limit, name);
  if (bytes.includes(0) || !isUtf8(bytes)) throw notUtf8(name);
  return new TextDecoder().decode(bytes);
}

export function notUtf8(name: string): Failure {
  return new Failure("file_error", `${name} is not UTF-8 text`, {
    hint: "Save it as UTF-8. Windows PowerShell's `>` writes UTF-16.",
  });
}
