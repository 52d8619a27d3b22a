// Every npm command starts here: `node scripts/run.mjs <name>` runs scripts/<name>.ts.
// This file and the .mjs files in setup/ run on Node 20, which cannot load TypeScript.

import { spawn } from "node:child_process";
import { dirname, join } from "node:path";
import { installNode, isRecentNode } from "./setup/node.mjs";
import { installPackages } from "./setup/packages.mjs";
import { Failure, prependToPath, root } from "./setup/shell.mjs";

try {
  if (isRecentNode) {
    const [name] = process.argv.splice(2, 1);
    process.chdir(root);
    prependToPath(dirname(process.execPath));
    prependToPath(join(root, "node_modules/.bin"));
    // With scripts on, npm would run `prepare`, which comes back here.
    installPackages(root, ["--ignore-scripts"]);
    await import(`./${name}.ts`);
  } else {
    restartWith(installNode());
  }
} catch (error) {
  if (!(error instanceof Failure)) throw error;
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
}

/** @param {string} node */
function restartWith(node) {
  const child = spawn(node, process.argv.slice(1), { stdio: "inherit" });
  for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM"])) {
    process.on(signal, () => child.kill(signal));
  }
  child.on("exit", (code) => process.exit(code ?? 1));
}
