import { missesTarget, type Result } from "./result.ts";
import type { Spread } from "./sample.ts";

const WIDTH = 860;
const ROW = 20;
const PLOT = { left: 400, right: 800, top: 64 };
const TICKS = [1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2];
const RANGE = { low: 1 / 16, high: 2.5 };
const COLOURS = { text: "#1f2328", grid: "#d8dee4", met: "#0969da", missed: "#bc4c00" };

interface Bar {
  label: string;
  cost: Spread;
  limit: number;
  missed: boolean;
}

/** An SVG of every ratio that has a target. */
export function chart(results: Result[]): string {
  const bars = results.flatMap(toBar);
  const bottom = PLOT.top + bars.length * ROW;
  const height = bottom + 28;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}"`,
    ` font-family="system-ui, sans-serif" font-size="12" fill="${COLOURS.text}">`,
    "<title>Hookward's time as a share of each baseline's</title>",
    `<rect width="${WIDTH}" height="${height}" fill="#fff"/>`,
    '<text x="16" y="26" font-size="15" font-weight="600">',
    "Hookward's time as a share of each baseline's. Left is faster.</text>",
    '<text x="16" y="46">Dot: median. Band: middle half of the rounds. Stroke: target.',
    " Rates are inverted, to time per request.</text>",
    ...TICKS.map((tick) => gridLine(tick, bottom)),
    ...bars.map((bar, index) => row(bar, PLOT.top + (index + 0.5) * ROW)),
    "</svg>\n",
  ].join("\n");
}

/** A rate is turned into a time, so that less is better in every row. */
function toBar(result: Result): Bar[] {
  const { measure: label, baseline, target } = result;
  if (!baseline || !target) return [];
  const missed = missesTarget(result);
  if ("atMost" in target) return [{ label, missed, cost: baseline.ratio, limit: target.atMost }];
  const { median, low, high } = baseline.ratio;
  const cost = { median: 1 / median, low: 1 / high, high: 1 / low };
  return [{ label, missed, cost, limit: 1 / target.atLeast }];
}

/** The scale is logarithmic. */
function x(ratio: number): number {
  const share = Math.log(ratio / RANGE.low) / Math.log(RANGE.high / RANGE.low);
  return Math.round(PLOT.left + Math.min(Math.max(share, 0), 1) * (PLOT.right - PLOT.left));
}

function gridLine(tick: number, bottom: number): string {
  const colour = tick === 1 ? "#8c959f" : COLOURS.grid;
  const label = tick < 1 ? `1/${1 / tick}` : tick;
  return [
    `<path d="M${x(tick)} ${PLOT.top}V${bottom}" stroke="${colour}"/>`,
    `<text x="${x(tick)}" y="${bottom + 16}" text-anchor="middle">${label}</text>`,
  ].join("\n");
}

function row({ label, cost, limit, missed }: Bar, y: number): string {
  const colour = missed ? COLOURS.missed : COLOURS.met;
  const text = label.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  return [
    `<text x="16" y="${y + 4}">${text}${missed ? " (missed)" : ""}</text>`,
    `<path d="M${PLOT.left} ${y}H${PLOT.right}" stroke="${COLOURS.grid}" stroke-dasharray="1 3"/>`,
    `<path d="M${x(cost.low)} ${y}H${x(cost.high)}" stroke="${colour}" stroke-width="8" opacity="0.35"/>`,
    `<path d="M${x(limit)} ${y - 7}v14" stroke="${COLOURS.text}" stroke-width="2"/>`,
    `<circle cx="${x(cost.median)}" cy="${y}" r="4" fill="${colour}"/>`,
    `<text x="${WIDTH - 16}" y="${y + 4}" text-anchor="end" fill="${colour}">${cost.median.toFixed(2)}</text>`,
  ].join("\n");
}
