/** The name of every preset. */
export const providers = [
  "github",
  "hookward",
  "probb",
  "standard-webhooks",
  "stripe",
  "xberg",
] as const;

export type Provider = (typeof providers)[number] | "custom";
