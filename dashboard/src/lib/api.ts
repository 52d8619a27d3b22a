// The admin API, as the dashboard calls it.

import { endSession, sessionToken } from "./session.ts";
import type {
  Erasure,
  ErasureList,
  ErasureRequest,
  EventDetail,
  EventPage,
  EventReplay,
  EventReplayRequest,
  Job,
  Poll,
  QuarantineCleared,
  QuarantinePage,
  ReplayRequest,
  Reverification,
  Status,
} from "./types.ts";

const PATIENCE_MS = 120_000;

export class ApiError extends Error {
  readonly code: string;
  /** The objects that did not answer. */
  readonly unreachable: string[];

  constructor(code: string, message: string, unreachable: string[] = []) {
    super(message);
    this.code = code;
    this.unreachable = unreachable;
  }
}

async function send(method: string, path: string, body?: object, token = sessionToken()) {
  const response = await fetch(`/admin/api/${path}`, {
    method,
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
    body: body && JSON.stringify(body),
    cache: "no-store",
    signal: AbortSignal.timeout(PATIENCE_MS),
  }).catch(() => {
    throw new ApiError("network", "The gateway did not answer. Check your connection.");
  });
  if (response.ok) return response;

  if (response.status === 401 && token === sessionToken()) endSession("refused");
  // A proxy in between may answer with a page of its own.
  const { error, message, unreachable } = await response.json().catch(() => ({}));
  const fallback = `The gateway answered HTTP ${response.status}.`;
  throw new ApiError(error ?? "unexpected", message ?? fallback, unreachable);
}

async function call<T>(method: string, path: string, body?: object): Promise<T> {
  return (await send(method, path, body)).json();
}

/** Fills in a path so that each value stays one segment. */
function route(parts: TemplateStringsArray, ...values: string[]): string {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

export const api = {
  /** Any route would do; this one visits no shard. */
  checkToken: (token: string) => send("GET", "erasures", undefined, token),
  status: () => call<Status>("GET", "status"),

  events: (query: Record<string, string>) =>
    call<EventPage>("GET", `events?${new URLSearchParams(query)}`),
  event: (id: string) => call<EventDetail>("GET", route`events/${id}`),
  body: (id: string) => send("GET", route`events/${id}/body`),
  replay: (id: string, options: EventReplayRequest) =>
    call<EventReplay>("POST", route`events/${id}/replay`, options),

  replayMany: (request: ReplayRequest) => call<Job>("POST", "replays", request),
  replayJob: (id: string) => call<Job>("GET", route`replays/${id}`),

  pause: (name: string) => call<unknown>("POST", route`destinations/${name}/pause`),
  resume: (name: string) => call<unknown>("POST", route`destinations/${name}/resume`),
  abandon: (name: string) => call<Job>("POST", route`destinations/${name}/abandon`),

  erase: (request: ErasureRequest) => call<Erasure>("POST", "erasures", request),
  erasure: (id: string) => call<Erasure>("GET", route`erasures/${id}`),
  erasures: () => call<ErasureList>("GET", "erasures"),

  poll: (source: string) => call<Poll>("POST", route`sources/${source}/poll`),
  quarantine: (source: string, cursor: string) =>
    call<QuarantinePage>("GET", route`sources/${source}/quarantine?cursor=${cursor}`),
  reverify: (source: string) =>
    call<Reverification>("POST", route`sources/${source}/quarantine/reverify`),
  clearQuarantine: (source: string) =>
    call<QuarantineCleared>("DELETE", route`sources/${source}/quarantine`),
};
