import type { IncomingHttpHeaders } from "node:http";
import type { Readable } from "node:stream";
import { readStream } from "./adapter/node-io.ts";
import { createReceiver } from "./adapter/receiver.ts";
import type { Handler, OptionsSource } from "./adapter/types.ts";
import { ConfigError } from "./errors.ts";
import type { Provider } from "./providers.ts";

export type { WebhookOptions } from "./adapter/types.ts";

/** Part of `FastifyRequest`. Annotate the handler's parameter to get the whole. */
interface RequestPart {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  params: unknown;
  body: unknown;
}

/** Part of `FastifyReply`. Annotate the handler's parameter to get the whole. */
interface ReplyPart {
  sent: boolean;
  code(status: number): ReplyPart;
  header(name: string, value: unknown): ReplyPart;
  send(payload?: unknown): ReplyPart;
}

type Parser = (
  request: unknown,
  body: Readable,
  done: (error: null, body: Readable) => void,
) => void;

interface Scope<Req, Reply> {
  removeAllContentTypeParsers(): void;
  addContentTypeParser(type: "*", parser: Parser): void;
  all(path: "/", handler: (request: Req, reply: Reply) => Promise<unknown>): void;
}

const HOW_TO_MOUNT = 'mount it with app.register(webhook(options, handler), { prefix: "/path" })';

/**
 * A Fastify plugin with one route, at its prefix. The app's own parsers are left as they are.
 *
 * @example
 * app.register(webhook({ provider: "probb", secret }, async (event) => {}), { prefix: "/hooks/probb" });
 */
export function webhook<
  P extends Provider,
  Req extends RequestPart = RequestPart,
  Reply extends ReplyPart = ReplyPart,
>(
  options: OptionsSource<P, [request: Req, reply: Reply]>,
  handler: Handler<P, [request: Req, reply: Reply]>,
): (fastify: { removeAllContentTypeParsers(): void }) => Promise<void> {
  const receive = createReceiver(options, handler);

  async function route(request: Req, reply: Reply): Promise<unknown> {
    const { method, url: target, headers } = request;
    const read = (limit: number) => readRawBody(request.body, limit);
    const response = await receive({ method, target, headers, read }, [request, reply]);
    return reply.sent ? reply : response;
  }

  return async function hookward(fastify) {
    if (typeof fastify.removeAllContentTypeParsers !== "function") {
      const message = `as a plain route it would get a parsed body; ${HOW_TO_MOUNT}`;
      throw new ConfigError("body_not_raw", message);
    }
    const scope = fastify as Scope<Req, Reply>;
    scope.removeAllContentTypeParsers();
    scope.addContentTypeParser("*", (_request, body, done) => done(null, body));
    // Any method, since one handshake is a GET and the others deserve a 405.
    scope.all("/", route);
  };
}

async function readRawBody(body: unknown, limit: number): Promise<Uint8Array> {
  const fix = "exempt this route from hooks that read or replace request.body";
  if (body === undefined) return new Uint8Array();
  if (isStream(body)) return readStream(body, limit, fix);
  throw new ConfigError("body_not_raw", `the body was already parsed; ${fix}`);
}

function isStream(body: unknown): body is Readable {
  return typeof (body as Partial<Readable> | null)?.pipe === "function";
}
