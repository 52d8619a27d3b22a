import { createVerifier, type GatewayNotice } from "hookward";
import type { ProbbDelivery, ProbbEvent, ProbbEventOf, ProbbEventType } from "hookward/probb";
import { inlineWebhook, type XbergEvent } from "hookward/xberg";

const event = createVerifier({ provider: "probb", secret: "" }).verify("", {}).json<ProbbEvent>();

if (event.type === "report.completed") {
  event satisfies ProbbEventOf<"report.completed">;
  event.data.attemptId satisfies string;
  // @ts-expect-error An undocumented field is unknown.
  event.data.score satisfies number;
} else if (event.type === "interview.started") {
  // @ts-expect-error The guide does not promise it.
  event.data.interviewId satisfies string;
}
// @ts-expect-error A misspelt type is caught.
event.type === "report.complete";
// @ts-expect-error The union is open, so a switch needs a default.
event.type satisfies ProbbEventType;
event.type satisfies string;

declare const delivery: ProbbDelivery;
// @ts-expect-error It may be a tombstone.
if (delivery.type === "report.completed") delivery.data;
if (delivery.tombstone) delivery.occurredAt satisfies string;
else if (delivery.type === "report.completed") delivery.data.reportId satisfies string;
else if (delivery.type === "hookward.reconcile_required") delivery.data.reason satisfies string;

declare const notice: GatewayNotice;
if (notice.type === "hookward.event_overdue") notice.data.subject satisfies string;

declare const job: XbergEvent;
if (job.event === "job.completed") {
  job.job_id satisfies string;
  // @ts-expect-error A large result is left out.
  job.results.content;
} else if (job.event === "job.failed") job.error?.code satisfies string | undefined;
else if (job.event === "crawl.failed") job.crawl_job_id satisfies string;
// @ts-expect-error A test event need not have an ID.
else if (job.event === "test") job.event_id satisfies string;

// @ts-expect-error The secret is required.
inlineWebhook({ url: "https://example.com" });
