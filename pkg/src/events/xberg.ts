import type { Open, UnknownType } from "./unknown.ts";

interface Common {
  event_id: string;
  /** When the job ended, in RFC 3339. */
  timestamp: string;
  /** As given to `inlineWebhook`. */
  metadata?: Record<string, string> | null;
}

interface Job extends Common {
  job_id: string;
}

interface Crawl extends Common {
  crawl_job_id: string;
  status: string;
  progress: Open;
}

interface AutoTune extends Common {
  auto_tune_job_id: string;
  project_id: string;
  status: string;
  trials_completed: number;
  trials_total: number;
  best_score?: number | null;
}

interface Failed {
  error?: { code: string; message: string };
}

interface FieldsByType {
  "job.completed": Job & {
    /** Absent when it is over 100 KiB; fetch the job's result then. */
    results?: Open;
  };
  "job.failed": Job & Failed;
  "job.cancelled": Job;
  "crawl.completed": Crawl;
  "crawl.failed": Crawl & Failed;
  "auto_tune.completed": AutoTune;
  "auto_tune.failed": AutoTune & Failed;
  test: unknown;
}

export type XbergEventType = keyof FieldsByType;

/** The event of one listed type, or the union of several. */
export type XbergEventOf<Type extends XbergEventType> = Type extends unknown
  ? Open<{ event: Type } & FieldsByType[Type]>
  : never;

/** The body of an Xberg webhook. Narrow it by `event`. */
export type XbergEvent =
  XbergEventOf<XbergEventType> | Open<{ event: UnknownType; event_id: string }>;
