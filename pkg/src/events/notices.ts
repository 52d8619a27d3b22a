import type { Open, UnknownType } from "./unknown.ts";

interface Notice<Type, Data> {
  id: string;
  type: Type;
  /** RFC 3339. */
  occurredAt: string;
  data: Open<Data>;
  tombstone?: undefined;
}

/** The body of a delivery whose `via` is `"gateway"`: the Worker itself has something to say. */
export type GatewayNotice =
  | Notice<"hookward.event_overdue", { source: string; subject: string; dueAt: string }>
  | Notice<
      "hookward.reconcile_required",
      { source: string; reason: "cursor_expired" | "deleted_report_unknown"; eventId?: string }
    >
  | Notice<UnknownType, unknown>;
