import { execFileSync } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../../scripts/setup/shell.mjs";
import { emptyProject } from "./project.js";

/** What a clone would hold if the working tree were committed. */
export function freshClone(t) {
  const clone = emptyProject(t);
  const list = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
  const paths = execFileSync("git", list, { cwd: root, encoding: "utf8" }).split("\0");
  for (const path of paths.filter((path) => path && existsSync(join(root, path)))) {
    cpSync(join(root, path), clone.path(path));
  }
  return clone;
}

/** Makes `project` a git repository, with all its files committed. */
export async function commitAll(project) {
  const settings = ["user.name=test", "user.email=test@example.com", "commit.gpgsign=false"];
  const git = (...args) => project.run("git", [...settings.flatMap((s) => ["-c", s]), ...args]);
  await git("init");
  await git("add", "--all");
  await git("commit", "--quiet", "--no-verify", "--message", "Test");
}
