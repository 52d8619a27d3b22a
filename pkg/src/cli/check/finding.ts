import type { Project } from "../project/project.ts";
import type { KeyPath } from "../project/values.ts";

export interface Finding {
  /** "unchecked" is a secret that is not available here, and may well be right on Cloudflare. */
  level: "problem" | "warning" | "unchecked";
  code: string;
  key: string;
  message: string;
  file: string;
  line: number | null;
}

/** A finding about a key of the configuration file. */
export function inConfig(
  { file }: Project,
  key: KeyPath,
  finding: Pick<Finding, "level" | "code" | "message">,
): Finding {
  const steps = key.map((step) => (typeof step === "number" ? `[${step}]` : `.${step}`));
  const place = { file: file.path, line: file.lineOf(key) ?? null };
  return { ...finding, key: steps.join("").slice(1), ...place };
}
