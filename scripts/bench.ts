// npm run bench                  every suite
// npm run bench -- <suite>…      only those; bench/suites.ts lists them
// npm run bench -- --publish     writes the latest results into docs/performance.md

import { buildPackage } from "./build/package.ts";
import { installPackages } from "./setup/packages.mjs";
import { run } from "./setup/shell.mjs";

await buildPackage();
installPackages("bench");
run("node", ["bench/main.ts", ...process.argv.slice(2)], { stdio: "inherit" });
