import type { GatewayNotice } from "./notices.ts";
import type { Open, UnknownType } from "./unknown.ts";

// ProBB AI's webhook guide shows one payload, that of report.completed. For the other types it
// names the identifiers without saying which event has which, so those are optional here.
type ReportData = { reportId?: string; attemptId?: string };
type InterviewData = { interviewId?: string };

interface DataByType {
  "report.completed": { reportId: string; attemptId: string; status: string; code: string | null };
  "report.requires_action": ReportData;
  "report.failed": ReportData;
  "report.result_ready": ReportData;
  "report.deleted": ReportData;
  "interview.invited": InterviewData;
  "interview.started": InterviewData;
  "interview.completed": InterviewData;
  "interview.expired": InterviewData;
  "interview.preparation_failed": InterviewData;
  "interview.result_ready": InterviewData;
  "interview.result_failed": InterviewData;
  "interview.invitation_failed": InterviewData;
  "batch.completed": unknown;
}

export type ProbbEventType = keyof DataByType;

/** The event of one listed type, or the union of several. */
export type ProbbEventOf<Type extends ProbbEventType> = Type extends unknown
  ? {
      id: string;
      type: Type;
      schemaVersion: number;
      /** RFC 3339. */
      occurredAt: string;
      data: Open<DataByType[Type]>;
      tombstone?: undefined;
    }
  : never;

/** A newer type, or the test event. It has only what verification insists on. */
interface UnknownEvent {
  id: string;
  type: UnknownType;
  schemaVersion?: number | null;
  occurredAt?: string | null;
  data?: Open | null;
  tombstone?: undefined;
}

/** The body of a ProBB AI webhook. Narrow it by `type`. */
export type ProbbEvent = ProbbEventOf<ProbbEventType> | UnknownEvent;

/** What the Worker delivers for an event whose body ProBB AI had deleted from its feed. */
export interface ProbbTombstone {
  id: string;
  type: ProbbEventType | UnknownType;
  /** RFC 3339. */
  occurredAt: string;
  tombstone: true;
}

/** Any body that the Worker delivers for a ProBB AI source. Check `tombstone`, then `type`. */
export type ProbbDelivery = ProbbEvent | ProbbTombstone | GatewayNotice;
