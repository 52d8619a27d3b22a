import { EXIT, Failure } from "../failure.ts";
import { escapeText } from "./print.ts";

type Prompts = typeof import("@clack/prompts");

export function isInteractive(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

/** Asks on stderr, so that stdout holds only the result. */
export async function ask<T>(
  question: (prompts: Prompts, streams: { output: NodeJS.WriteStream }) => Promise<T | symbol>,
): Promise<T> {
  const answer = await question(await import("@clack/prompts"), { output: process.stderr });
  if (typeof answer === "symbol") throw cancelled();
  return answer;
}

/** Returns only if the user agrees, by `--yes` or at the terminal. */
export async function confirm(question: string, options: { yes?: true }): Promise<void> {
  if (options.yes) return;
  if (!isInteractive()) {
    throw new Failure("confirmation_required", `there is no terminal to ask: ${question}`, {
      hint: "Nothing was changed. Add --yes to go ahead.",
    });
  }
  const message = escapeText(question);
  const agreed = await ask<boolean>((prompts, streams) =>
    prompts.confirm({ ...streams, message, initialValue: false }),
  );
  if (!agreed) throw cancelled();
}

function cancelled(): Failure {
  return new Failure("cancelled", "cancelled; nothing was changed", { exit: EXIT.cancelled });
}
