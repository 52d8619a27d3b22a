import { setTimeout as sleep } from "node:timers/promises";
import { inbox } from "./database.ts";
import { settings } from "./settings.ts";

const IDLE_MS = 200;

type Job = { id: number; report_id: string; attempt_id: string | null };
type Report = { attemptId: string };

/** Works through the jobs table for ever, one at a time. A job stays there until it is done. */
export async function runJobs(): Promise<never> {
  while (true) {
    const job = await nextJob();
    if (job) await runJob(job).catch((error: unknown) => postpone(job, error));
    else await sleep(IDLE_MS);
  }
}

function nextJob(): Promise<Job | undefined> {
  const sql = "SELECT * FROM jobs WHERE due_at <= ? ORDER BY id LIMIT 1";
  return inbox.transaction((db) => db.prepare(sql).get(Date.now()) as Job | undefined);
}

async function runJob(job: Job): Promise<void> {
  const report = await fetchReport(job.report_id);
  // Events arrive out of order, and one about an earlier attempt says nothing of this one.
  const applies = report && (job.attempt_id === null || job.attempt_id === report.attemptId);

  await inbox.transaction((db) => {
    // The job is gone if report.deleted arrived during the fetch.
    const stillWanted = db.prepare("DELETE FROM jobs WHERE id = ?").run(job.id).changes > 0;
    if (!applies || !stillWanted) return;
    db.prepare("REPLACE INTO reports VALUES (?, ?)").run(job.report_id, JSON.stringify(report));
  });
}

/** The report as it is now, or null if it has been deleted, which no retry would change. */
async function fetchReport(id: string): Promise<Report | null> {
  const response = await fetch(
    new URL(`/api/v1/reports/${encodeURIComponent(id)}`, settings.apiUrl),
    {
      headers: { authorization: `Bearer ${settings.apiKey}` },
      signal: AbortSignal.timeout(30_000),
    },
  );
  if (response.status === 404) return null;
  if (!response.ok) throw new Error(`ProBB AI answered ${response.status}`);
  return (await response.json()) as Report;
}

async function postpone(job: Job, error: unknown): Promise<void> {
  console.error(`Job ${job.id} failed and will be tried again:`, error);
  await inbox.transaction((db) =>
    db
      .prepare("UPDATE jobs SET due_at = ? WHERE id = ?")
      .run(Date.now() + settings.retryMs, job.id),
  );
}
