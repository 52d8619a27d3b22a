export const EXIT = {
  /** The command ran, and the answer is no: a problem found, a request refused. */
  refused: 1,
  /** The arguments, a file or a secret cannot be used. */
  usage: 2,
  /** No answer came, or one that says to try later. */
  unavailable: 3,
  cancelled: 130,
} as const;

type Exit = (typeof EXIT)[keyof typeof EXIT];

interface FailureOptions {
  /** `EXIT.usage` by default. */
  exit?: Exit;
  /** What to do about it. */
  hint?: string | undefined;
  /** Further fields for `--json`. */
  details?: object;
}

/** An expected failure, shown as its message with no stack trace. */
export class Failure extends Error {
  readonly code: string;
  readonly exit: Exit;
  readonly hint: string | undefined;
  readonly details: object | undefined;

  constructor(code: string, message: string, options: FailureOptions = {}) {
    super(message);
    this.code = code;
    this.exit = options.exit ?? EXIT.usage;
    this.hint = options.hint;
    this.details = options.details;
  }
}

export function misuse(message: string, hint?: string): Failure {
  return new Failure("usage", message, { hint });
}
