// The token is kept in sessionStorage: it survives a reload and goes when the tab closes.

import { Store } from "./store.ts";

const KEY = "hookward-token";

type Ending = "signed-out" | "refused";

export const session = new Store<"active" | Ending>(sessionToken() ? "active" : "signed-out");

export function sessionToken(): string | null {
  return sessionStorage.getItem(KEY);
}

export function startSession(token: string): void {
  sessionStorage.setItem(KEY, token);
  session.set("active");
}

export function endSession(ending: Ending): void {
  sessionStorage.removeItem(KEY);
  session.set(ending);
}
