import { HOUR, MINUTE } from "../lib/format.ts";
import type { SourceStatus } from "../lib/types.ts";

export const QUARTER = 15 * MINUTE;
const QUARTERS = (24 * HOUR) / QUARTER;

export type Quarter = { at: number; accepted: number; delivered: number; failed: number };

/** The last day's quarter hours, the empty ones too, added up over `sources`. */
export function quartersOf(sources: SourceStatus[], now: string): Quarter[] {
  const first = (Math.floor(Date.parse(now) / QUARTER) - QUARTERS + 1) * QUARTER;
  const quarters = Array.from({ length: QUARTERS }, (_, index) => ({
    at: first + index * QUARTER,
    accepted: 0,
    delivered: 0,
    failed: 0,
  }));
  for (const { at, accepted, delivered, failed } of sources.flatMap(({ traffic }) => traffic)) {
    const quarter = quarters[Math.floor((Date.parse(at) - first) / QUARTER)];
    if (!quarter) continue;
    quarter.accepted += accepted;
    quarter.delivered += delivered;
    quarter.failed += failed;
  }
  return quarters;
}
