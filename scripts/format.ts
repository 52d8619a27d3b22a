// npm run format [-- --js]    --js leaves the Rust alone

import { readFlags } from "./setup/flags.ts";
import { provideRustLinters } from "./setup/rust.ts";
import { run } from "./setup/shell.mjs";

const flags = readFlags("js");

run("biome", ["check", "--write", "--linter-enabled=false"]);
if (!flags.js) {
  provideRustLinters();
  run("cargo", ["fmt", "--all"]);
  run("cargo", ["fmt", "--manifest-path", "fuzz/Cargo.toml"]);
}
