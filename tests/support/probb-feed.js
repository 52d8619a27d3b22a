import { randomBytes, randomUUID } from "node:crypto";
import { startOrigin } from "./origin.js";

const PATH = "/api/v1/events";
const FILTERS = ["type", "reportId", "interviewId"];
const LARGEST_PAGE = 100;

/**
 * Starts a stand-in for ProBB AI's event feed, written from its documentation. That leaves the
 * cursor parameter, the list's field and the auth header unnamed, so `dialect` can change them.
 */
export async function startProbbFeed(t, dialect = {}) {
  return new ProbbFeed(await startOrigin(t), dialect);
}

class ProbbFeed {
  apiKey = randomBytes(20).toString("hex");
  /** Each request that it has answered by itself, as `{ query, status, nextCursor }`. */
  exchanges = [];

  #cursors = new Map();
  #dialect;
  /** In order of publication. One whose retention has ended has no `text`. */
  #entries = [];

  /** `server` is an origin, so it can be scripted to fail; `respond` is its normal reply. */
  constructor(server, dialect) {
    this.server = server;
    this.#dialect = {
      cursorParam: "cursor",
      listField: "data",
      authHeader: "authorization",
      authPrefix: "Bearer ",
      ...dialect,
    };
    server.answer(this.respond);
  }

  get url() {
    return this.server.url + PATH;
  }

  /** Appends events made by `probb`, byte for byte. */
  publish(...events) {
    for (const { body } of events) {
      const { id, type, occurredAt, data } = JSON.parse(body);
      this.#entries.push({ ...data, id, type, occurredAt, text: String(body) });
    }
  }

  /** Appends any JSON text as an item. */
  publishText(text) {
    this.#entries.push({ text });
  }

  /** Leaves only the tombstones of these published events. */
  deleteBodies(...events) {
    for (const event of events) {
      const index = this.#entries.findIndex(({ id }) => id === event.id);
      const { id, type, occurredAt } = this.#entries[index];
      this.#entries[index] = { id, type, text: JSON.stringify({ id, type, occurredAt }) };
    }
  }

  /** Ends the retention of these events, and of every cursor given out so far. */
  expire(...events) {
    for (const event of events) this.#entries.find(({ id }) => id === event.id).text = undefined;
    for (const cursor of this.#cursors.values()) cursor.hasExpired = true;
  }

  respond = (request) => {
    const url = new URL(request.url, this.url);
    const query = Object.fromEntries(url.searchParams);
    const { status, body, nextCursor } = this.#reply(request, url.pathname, query);
    this.exchanges.push({ query, status, nextCursor });
    return { status, headers: { "content-type": "application/json" }, body };
  };

  #reply({ method, headers }, path, query) {
    const { cursorParam, listField, authHeader, authPrefix } = this.#dialect;
    if (method !== "GET" || path !== PATH) return refusal(404, "NOT_FOUND");
    if (headers[authHeader] !== authPrefix + this.apiKey) return refusal(401, "UNAUTHORIZED");

    const filters = FILTERS.filter((name) => name in query);
    const boundTo = JSON.stringify(filters.map((name) => [name, query[name]]));
    const given = query[cursorParam];
    const cursor = given === undefined ? { position: 0, boundTo } : this.#cursors.get(given);
    if (cursor?.boundTo !== boundTo) return refusal(400, "INVALID_CURSOR");
    if (cursor.hasExpired) return refusal(410, "EVENT_CURSOR_EXPIRED");

    const limit = Math.min(Number(query.limit ?? 20), LARGEST_PAGE);
    const items = [];
    let { position } = cursor;
    for (; position < this.#entries.length && items.length < limit; position += 1) {
      const entry = this.#entries[position];
      if (entry.text && filters.every((name) => entry[name] === query[name]))
        items.push(entry.text);
    }

    // Always a new one, with characters that need escaping, so that nothing can be read into it.
    const nextCursor = `${randomUUID()}+/&=`;
    this.#cursors.set(nextCursor, { position, boundTo });
    const body = `{"${listField}": [${items.join(", ")}], "nextCursor": "${nextCursor}"}`;
    return { status: 200, body, nextCursor };
  }
}

function refusal(status, code) {
  return { status, body: JSON.stringify({ error: { code } }) };
}
