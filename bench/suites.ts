import type { Suite } from "./harness/result.ts";
import { size } from "./library/size.ts";

/** In the order of docs/performance.md. */
export const SUITES: Record<string, Suite> = {
  size,
};
