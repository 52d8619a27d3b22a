// The place in the dashboard is the URL's fragment, so that it can be shared but is never sent.

import { Store } from "./store.ts";

export type Page = "overview" | "source" | "events" | "quarantine" | "erasure";
export type Params = Record<string, string | undefined>;

function parse(): { page: string; params: Params } {
  const [page, ...query] = location.hash.replace(/^#\/?/, "").split("?");
  const params = Object.fromEntries(new URLSearchParams(query.join("?")));
  return { page: page || "overview", params };
}

export const route = new Store(parse());
addEventListener("hashchange", () => route.set(parse()));

export function withoutBlanks(params: Params): Record<string, string> {
  return Object.fromEntries(
    Object.entries(params).flatMap(([name, value]) => (value ? [[name, value]] : [])),
  );
}

export function link(page: Page, params: Params = {}): string {
  const query = String(new URLSearchParams(withoutBlanks(params)));
  return query ? `#/${page}?${query}` : `#/${page}`;
}

export function go(page: Page, params?: Params): void {
  location.hash = link(page, params);
}
