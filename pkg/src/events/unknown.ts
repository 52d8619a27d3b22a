/**
 * Stands for any event type that is not listed. At run time it is the sender's own string; typing
 * it as `string` would stop the listed types from narrowing. To compare it, assign it to a `string`.
 */
export declare enum UnknownType {
  Other = "",
}

/** These fields, and any others as `unknown`. */
export type Open<Fields = unknown> = Fields & { [field: string]: unknown };
