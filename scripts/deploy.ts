// npm run deploy [-- <flags of wrangler deploy>]

import { run } from "./setup/shell.mjs";

// wrangler.toml builds only the Worker, and the steps after a deploy use `npx hookward`.
run("npm", ["run", "--silent", "build"]);
run("wrangler", ["deploy", ...process.argv.slice(2)], { stdio: "inherit" });
