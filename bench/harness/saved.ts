// Each suite's latest results are kept, so that the page can be made from separate runs.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { Failure } from "../../scripts/setup/shell.mjs";
import { chart } from "./chart.ts";
import type { Result } from "./result.ts";
import { table } from "./table.ts";

const DIRECTORY = "build/bench";
const PAGE = "docs/performance.md";
const CHART = "docs/images/performance.svg";
const MARKED_TABLE = /<!-- bench:([\w-]+) -->\n.*?<!-- \/bench -->/gs;

export function save(suite: string, results: Result[]): void {
  mkdirSync(DIRECTORY, { recursive: true });
  writeFileSync(`${DIRECTORY}/${suite}.json`, JSON.stringify(results, null, 2));
}

/** Rewrites the page's marked tables, and draws the chart from the same results. */
export function publish(): void {
  const shown: Result[] = [];
  const page = readFileSync(PAGE, "utf8").replace(MARKED_TABLE, (_, suite: string) => {
    const results = load(suite);
    shown.push(...results);
    return `<!-- bench:${suite} -->\n${table(results)}\n<!-- /bench -->`;
  });
  writeFileSync(PAGE, page);
  writeFileSync(CHART, chart(shown));
}

function load(suite: string): Result[] {
  const path = `${DIRECTORY}/${suite}.json`;
  if (!existsSync(path)) throw new Failure(`Run \`npm run bench -- ${suite}\` first.`);
  return JSON.parse(readFileSync(path, "utf8"));
}
