import { missesTarget, type Result } from "./result.ts";

const figures = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const ratios = new Intl.NumberFormat("en", { minimumFractionDigits: 2, maximumFractionDigits: 2 });

/** A Markdown table, padded to read well in a terminal too. */
export function table(results: Result[]): string {
  const columns = [
    ["Measure", ...results.map(({ measure }) => measure)],
    ["Hookward", ...results.map(({ figure, unit }) => quantity(figure, unit))],
    ["Baseline", ...results.map(({ baseline, unit }) => quantity(baseline?.figure, unit))],
    ["Ratio (middle half)", ...results.map(ratio)],
    ["Target", ...results.map(target)],
  ]
    .filter(([, ...cells]) => cells.some(Boolean))
    .map(padded);
  const lines = Array.from({ length: results.length + 2 }, (_, row) =>
    columns.map((column) => column[row]),
  );
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function padded(column: string[]): string[] {
  const width = Math.max(...column.map((cell) => cell.length));
  return column.toSpliced(1, 0, "-".repeat(width)).map((cell) => cell.padEnd(width));
}

function quantity(figure: number | undefined, unit: string): string {
  return figure === undefined ? "" : `${figures.format(figure)} ${unit}`.trim();
}

function ratio({ baseline }: Result): string {
  if (!baseline) return "";
  const { median, low, high } = baseline.ratio;
  return `${ratios.format(median)} (${ratios.format(low)} to ${ratios.format(high)})`;
}

function target(result: Result): string {
  if (!result.target) return "";
  const unit = result.baseline ? "" : result.unit;
  const bound =
    "atMost" in result.target
      ? `≤ ${quantity(result.target.atMost, unit)}`
      : `≥ ${quantity(result.target.atLeast, unit)}`;
  return `${bound}, ${missesTarget(result) ? "**missed**" : "met"}`;
}
