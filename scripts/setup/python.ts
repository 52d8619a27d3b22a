import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ask, Failure, root, run } from "./shell.mjs";
import { hasMicromamba, installFromCondaForge, provideTool } from "./tools.mjs";

const EXAMPLE_REQUIREMENTS = join(root, "examples/python-origin/requirements.txt");

export const PYTHON_LINTERS = ["mypy==2.5.0", "ruff==0.17.8"];

/** The `bin` directory of a venv that holds what the Python example needs, and `extras`. */
export function provideVenv(extras: string[] = []): string {
  const packages = [...readFileSync(EXAMPLE_REQUIREMENTS, "utf8").trim().split(/\s+/), ...extras];
  return provideTool(`venv-${hash("sha256", packages.join(" ")).slice(0, 12)}`, (prefix) => {
    run(providePython(), ["-m", "venv", prefix]);
    const quiet = ["--quiet", "--disable-pip-version-check"];
    run(join(prefix, "bin/python"), ["-m", "pip", "install", ...quiet, ...packages]);
  });
}

function providePython(): string {
  // Debian's python3 lacks ensurepip, and so cannot make a venv, until python3-venv is installed.
  const check = "import ensurepip, sys; assert sys.version_info >= (3, 10)";
  if (ask("python3", ["-c", check]) !== undefined) return "python3";
  if (!hasMicromamba()) throw new Failure("Install Python 3.10 or later, with its venv module.");
  const bin = provideTool("python-3.13", (prefix) =>
    installFromCondaForge(prefix, ["python=3.13"]),
  );
  return join(bin, "python");
}
