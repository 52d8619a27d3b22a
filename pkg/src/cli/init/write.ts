import { appendFileSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { hookwardDependency } from "./dependency.ts";
import { projectFiles } from "./files.ts";
import type { Plan } from "./plan.ts";

/** Returns the files' names. */
export function writeProject(plan: Plan): string[] {
  const dependency = hookwardDependency();
  const files = { ...projectFiles(plan, dependency.specifier), ...dependency.files };
  for (const [name, contents] of Object.entries(files)) {
    const path = join(plan.directory, name);
    mkdirSync(dirname(path), { recursive: true });
    // A freshly cloned repository often has this one.
    if (name === ".gitignore" && existsSync(path)) appendFileSync(path, `\n${contents}`);
    else writeFileSync(path, contents, { flag: "wx", mode: name === ".dev.vars" ? 0o600 : 0o666 });
  }
  return Object.keys(files);
}
