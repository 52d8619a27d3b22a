import type { IncomingMessage, ServerResponse } from "node:http";
import type { Readable } from "node:stream";
import { ConfigError } from "../errors.ts";
import type { Provider } from "../providers.ts";
import { createReceiver } from "./receiver.ts";
import type { Handler, OptionsSource } from "./types.ts";

/** What parsers leave on a request. `rawBody` is also what NestJS and Cloud Functions set. */
type ParsedRequest = IncomingMessage & { rawBody?: unknown; body?: unknown };

/** `fix` says how to get the raw body when something else has read it. */
export function createListener<
  P extends Provider,
  Req extends IncomingMessage,
  Res extends ServerResponse,
>(
  options: OptionsSource<P, [Req, Res]>,
  handler: Handler<P, [Req, Res]>,
  fix: string,
): (request: Req, response: Res) => Promise<void> {
  const receive = createReceiver(options, handler);
  return async (request, response) => {
    const { method, url: target, headers } = request;
    const read = async (limit: number) => keptBody(request) ?? readStream(request, limit, fix);
    const reply = await receive({ method, target, headers, read }, [request, response]);

    if (!response.headersSent) await write(reply, response).catch(() => response.destroy());
    // The handler failed half-way through a reply of its own, which must not look complete.
    else if (!reply.ok && !response.writableEnded) response.destroy();
  };
}

function keptBody({ rawBody, body }: ParsedRequest): Uint8Array | undefined {
  return [rawBody, body].find((kept): kept is Uint8Array => ArrayBuffer.isView(kept));
}

/** Keeps chunks until they pass `limit`. The rest is discarded, so that the refusal gets through. */
export async function readStream(
  stream: Readable,
  limit: number,
  fix: string,
): Promise<Uint8Array> {
  if (stream.readableDidRead || stream.readableEncoding) {
    throw new ConfigError("body_not_raw", `the body was already read or decoded; ${fix}`);
  }
  if (stream.readableEnded) return new Uint8Array();

  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream.iterator({ destroyOnReturn: false })) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > limit) break;
  }
  stream.resume();
  return Buffer.concat(chunks);
}

async function write(reply: Response, response: ServerResponse): Promise<void> {
  const body = new Uint8Array(await reply.arrayBuffer());
  response.statusCode = reply.status;
  response.setHeaders(reply.headers).end(body);
}
