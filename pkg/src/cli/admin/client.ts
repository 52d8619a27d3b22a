import { type Command, Option } from "@commander-js/extra-typings";
import type { ApiError } from "../../admin/schema.ts";
import { EXIT, Failure, misuse } from "../failure.ts";
import { exchange, isLoopback, jsonOf, parseUrl, type Reply } from "../http.ts";
import { configOption, envOption } from "../options.ts";
import { Project, type ProjectOptions } from "../project/project.ts";
import { type FoundSecret, givenSecret } from "../secrets.ts";

/** Long enough for a poll or a dry run, which answer only when they have finished. */
const TIMEOUT_SECONDS = 120;

/** Every reply of the API has one of these, and a catch-all at a mistaken address has none. */
const REPLY_KEYS = [
  "id",
  "sources",
  "events",
  "paused",
  "erasures",
  "pages",
  "requests",
  "remaining",
  "deleted",
];

const HELP = `
The token comes from HOOKWARD_ADMIN_TOKEN or --token-file. In a project, with neither a token nor
a URL, the command talks to \`wrangler dev\` with ADMIN_TOKEN from .dev.vars.`;

export interface Connection extends ProjectOptions {
  url?: string;
  tokenFile?: string;
}

type Query = Record<string, string | number | null | undefined>;

/** Adds a command that talks to a Worker. */
export function adminCommand(parent: Command, name: string, description: string) {
  return parent
    .command(name)
    .description(description)
    .optionsGroup("Connection:")
    .addOption(new Option("--url <url>", "the Worker's address").env("HOOKWARD_URL"))
    .option("--token-file <file>", "file that holds the admin token")
    .addOption(configOption())
    .addOption(envOption())
    .optionsGroup("Options:")
    .addHelpText("after", HELP);
}

export async function connect(options: Connection): Promise<AdminClient> {
  const given = await givenSecret("--token-file", options.tokenFile, "HOOKWARD_ADMIN_TOKEN");
  const url = options.url ? parseUrl(options.url, "--url") : undefined;
  if (url && url.protocol === "http:" && !isLoopback(url)) {
    throw misuse("the admin token is sent only over https, or to this machine");
  }
  if (url && given) return new AdminClient(url, given);

  // A development token goes only to this machine, and a given one only where the user says.
  const isLocal = !given && (!url || isLoopback(url));
  const project = isLocal ? await Project.find(options) : undefined;
  const local = project?.localSecrets.get("ADMIN_TOKEN");
  if (project && local) {
    const token = { value: local.value.trim(), origin: `ADMIN_TOKEN in ${local.file}` };
    return new AdminClient(url ?? project.devUrl, token);
  }
  if (!url) throw misuse("say which Worker, with --url or HOOKWARD_URL");
  throw misuse("give the admin token in HOOKWARD_ADMIN_TOKEN or with --token-file");
}

/** Paths are relative to /admin/api/. What a user types into one must pass `name` in options.ts. */
export class AdminClient {
  readonly origin: string;
  readonly #token: FoundSecret;

  constructor(url: URL, token: FoundSecret) {
    if (!/^[ -~]+$/.test(token.value)) {
      const message = `the token from ${token.origin} holds a character that a header cannot carry`;
      throw new Failure("invalid_secret", message);
    }
    this.origin = url.origin;
    this.#token = token;
  }

  async get<T>(path: string, query: Query = {}): Promise<T> {
    const given = Object.entries(query).filter(([, value]) => value != null);
    const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
    return this.#parse(await this.#call("GET", `${path}?${search}`));
  }

  async post<T>(path: string, body?: object): Promise<T> {
    return this.#parse(await this.#call("POST", path, body));
  }

  async delete<T>(path: string): Promise<T> {
    return this.#parse(await this.#call("DELETE", path));
  }

  async bytes(path: string): Promise<Buffer> {
    return (await this.#call("GET", path)).body;
  }

  async #call(method: string, path: string, body?: object): Promise<Reply> {
    const headers = {
      authorization: `Bearer ${this.#token.value}`,
      ...(body && { "content-type": "application/json" }),
    };
    const url = new URL(`/admin/api/${path}`, this.origin);
    const request = { method, headers, body: body && JSON.stringify(body) };
    const reply = await exchange(url, request, TIMEOUT_SECONDS);
    if (reply.status === 200) return reply;

    const details = jsonOf(reply) as Partial<ApiError> | undefined;
    if (typeof details?.error !== "string" || !details.requestId) throw this.#strange(reply);
    const [, kind, id] = /^(event|replay|erasure)s\/([^/?]+)/.exec(path) ?? [];
    const isUnknownId = details.error === "not_found" && id !== undefined;
    const message = isUnknownId ? `there is no ${kind} ${id}` : (details.message ?? details.error);
    throw new Failure(details.error, String(message), {
      exit: reply.status >= 500 ? EXIT.unavailable : EXIT.refused,
      hint: isUnknownId ? undefined : this.#hintFor(details),
      details,
    });
  }

  #hintFor({ error, unreachable }: Partial<ApiError>): string | undefined {
    if (error === "unauthorized") return `The token came from ${this.#token.origin}.`;
    if (error === "not_found") return "The admin API is off until the ADMIN_TOKEN secret is set.";
    return unreachable && `No answer from: ${unreachable.join(", ")}`;
  }

  #parse<T>(reply: Reply): T {
    const value = jsonOf(reply);
    if (value && REPLY_KEYS.some((key) => key in value)) return value as T;
    throw this.#strange(reply);
  }

  #strange({ status }: Reply): Failure {
    const message = `${this.origin} answered ${status}, but not as Hookward's admin API does`;
    const exit = status >= 500 || status === 429 ? EXIT.unavailable : EXIT.refused;
    return new Failure("unexpected_reply", message, { exit, details: { status } });
  }
}

/** Whether trying again may help. */
export function isTransient(error: unknown): error is Failure {
  return error instanceof Failure && error.exit === EXIT.unavailable;
}
