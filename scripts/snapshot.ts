// npm run snapshot [-- --check]    records the public types and the admin API as released;
//                                  --check only compares

import { cpSync, readFileSync } from "node:fs";
import { buildPackage } from "./build/package.ts";
import { packTarball } from "./build/tarball.ts";
import { readFlags } from "./setup/flags.ts";
import { installPackages } from "./setup/packages.mjs";
import { Failure, run } from "./setup/shell.mjs";

const OPENAPI = "docs/openapi.yaml";
const RELEASED_OPENAPI = "tests/openapi/released.yaml";

const flags = readFlags("check");

await buildPackage();

if (!flags.check) {
  // Recording would hide a breaking change from this test.
  installPackages("tests");
  run("node", ["--test", "tests/openapi/compatibility.test.js"]);
  cpSync(OPENAPI, RELEASED_OPENAPI);
} else if (!readFileSync(OPENAPI).equals(readFileSync(RELEASED_OPENAPI))) {
  throw new Failure(`${RELEASED_OPENAPI} is out of date: run \`npm run snapshot\`.`);
}

packTarball();
run("node", ["tests/packaging/public-types/record.js", ...(flags.check ? ["--check"] : [])]);
