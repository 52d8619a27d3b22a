// npm run deploy [-- <flags of wrangler deploy>]    wrangler.toml's [build] command builds first

import { run } from "./setup/shell.mjs";

run("wrangler", ["deploy", ...process.argv.slice(2)], { stdio: "inherit" });
