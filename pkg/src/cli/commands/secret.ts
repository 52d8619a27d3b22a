import type { Command } from "@commander-js/extra-typings";
import { examples, jsonOption } from "../options.ts";
import { newSecret } from "../secrets.ts";
import { printResult } from "../terminal/print.ts";

export function addSecret(program: Command): void {
  program
    .command("secret")
    .summary("print a new whsec_ secret")
    .description("Print 32 random bytes as a whsec_ secret, for a destination or as a token.")
    .addOption(jsonOption())
    .addHelpText("after", examples("hookward secret", "hookward secret > admin-token"))
    .action((options) => {
      const secret = newSecret();
      printResult(options, { secret }, () => [secret]);
    });
}
