import { basename, resolve } from "node:path";
import { isPublicKey, schemeOf } from "../requests/presets.ts";

/** What the user chooses. */
export interface Answers {
  directory: string;
  provider: string;
  origin: string;
  signing: "hookward" | "sender";
}

/** The answers, and what follows from them. */
export interface Plan extends Answers {
  workerName: string;
  senderSecret: string;
  /** The sender's secret is then a public key, which cannot be made up for development. */
  hasPublicKey: boolean;
}

export function makePlan(answers: Answers): Plan {
  const words = basename(resolve(answers.directory))
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  const hasPublicKey = isPublicKey(schemeOf(answers.provider));
  const stem = answers.provider.toUpperCase().replaceAll("-", "_");
  return {
    ...answers,
    // The name becomes a DNS label under workers.dev.
    workerName: words?.join("-").slice(0, 54).replace(/-$/, "") ?? "hookward",
    senderSecret: `${stem}_${hasPublicKey ? "PUBLIC_KEY" : "SECRET"}`,
    hasPublicKey,
  };
}
