import { ratios, type Spread, spread } from "./sample.ts";

export type Target = { atMost: number } | { atLeast: number };

/** One line of a report. The target applies to the ratio if there is one, else to the figure. */
export interface Result {
  measure: string;
  unit: string;
  figure: number;
  baseline?: { figure: number; ratio: Spread };
  target?: Target;
}

/** A suite yields each result as soon as it has it, and cleans up after itself. */
export type Suite = () => AsyncIterable<Result> | Iterable<Result>;

interface Comparison extends Pick<Result, "measure" | "unit" | "target"> {
  /** Both come from one call to `interleave`. */
  samples: number[];
  baseline: number[];
}

export function compare({ samples, baseline, ...description }: Comparison): Result {
  return {
    ...description,
    figure: spread(samples).median,
    baseline: { figure: spread(baseline).median, ratio: spread(ratios(samples, baseline)) },
  };
}

export function missesTarget({ figure, baseline, target }: Result): boolean {
  if (!target) return false;
  const value = baseline?.ratio.median ?? figure;
  return !("atMost" in target ? value <= target.atMost : value >= target.atLeast);
}
