/** A figure's median, with the quartiles that hold the middle half of its samples. */
export interface Spread {
  median: number;
  low: number;
  high: number;
}

/** Takes one sample, such as the time of a batch. `round` counts from 0, warm-ups included. */
export type Sampler = (round: number) => number | Promise<number>;

/**
 * Samples every contender once a round, so that whatever slows the machine slows them alike.
 * The order rotates, so that none always runs first. Warm-up rounds are thrown away.
 */
export async function interleave<Name extends string>(
  contenders: Record<Name, Sampler>,
  { rounds, warmUps }: { rounds: number; warmUps: number },
): Promise<Record<Name, number[]>> {
  const runs = Object.entries<Sampler>(contenders).map(([name, sample]) => ({
    name,
    sample,
    samples: [] as number[],
  }));
  for (let round = 0; round < warmUps + rounds; round++) {
    const first = round % runs.length;
    for (const { sample, samples } of [...runs.slice(first), ...runs.slice(0, first)]) {
      const value = await sample(round);
      if (round >= warmUps) samples.push(value);
    }
  }
  const entries = runs.map(({ name, samples }) => [name, samples]);
  return Object.fromEntries(entries) as Record<Name, number[]>;
}

export function spread(samples: number[]): Spread {
  const sorted = samples.toSorted((a, b) => a - b);
  return {
    median: quantile(sorted, 0.5),
    low: quantile(sorted, 0.25),
    high: quantile(sorted, 0.75),
  };
}

/** Divides round by round, which cancels the machine's drift. */
export function ratios(samples: number[], baseline: number[]): number[] {
  return samples.map((sample, round) => sample / (baseline[round] ?? Number.NaN));
}

function quantile(sorted: number[], share: number): number {
  const position = (sorted.length - 1) * share;
  const below = sorted[Math.floor(position)] ?? Number.NaN;
  const above = sorted[Math.ceil(position)] ?? Number.NaN;
  return below + (above - below) * (position % 1);
}
