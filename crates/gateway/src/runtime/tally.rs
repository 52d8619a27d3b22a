//! Gathers this isolate's refusals and proxied requests, so that a flood costs one call to the hub
//! every few seconds, and a sample of lines in the log.

use std::collections::BTreeMap;
use std::mem::take;
use std::rc::Rc;

use hookward_config::{MINUTE, Millis, SECOND, Source};
use serde_json::json;

use super::isolate::Isolate;
use super::log::Line;
use crate::calls::hub::{Count, Hub};
use crate::calls::tenants::Note;
use crate::model::{Activity, Refusals, Requests, Time};
use crate::platform::Pending;

const GATHER_FOR: Millis = 10 * SECOND;

/// A flush that has not happened by then was cut off with its request.
const FLUSH_LOST_AFTER: Millis = 30 * SECOND;

/// Of each source's refusals with one code, between two flushes.
const LINES_LOGGED: u64 = 50;

/// A diagnosis costs dozens of verifications, so a source gets only a few in a while.
const DIAGNOSES: (u32, Millis) = (3, 10 * MINUTE);

#[derive(Default)]
pub struct Tally {
    requests: BTreeMap<String, Requests>,
    /// By source and tenant.
    tenants: BTreeMap<String, BTreeMap<String, Activity>>,
    /// By source and code. The source is empty for a request that reached none.
    lines: BTreeMap<(String, String), u64>,
    diagnoses: BTreeMap<String, (u32, Time)>,
    flush_due_at: Option<Time>,
}

impl Isolate {
    pub fn count(&self, source: &str, change: impl FnOnce(&mut Requests)) {
        change(self.tally.borrow_mut().requests.entry(source.to_owned()).or_default());
    }

    pub fn count_match(&self, source: &Source, tenant: &str, secrets: &[&str]) {
        let now = self.now();
        if self.directory(source, |its| its.copies.reports(tenant, &secrets.concat(), now)) {
            let matched = secrets.iter().map(|id| ((*id).to_owned(), now));
            self.note(&source.name, tenant, |activity| activity.matched.extend(matched));
        }
    }

    pub fn count_refusal(&self, source: &Source, tenant: &str, change: impl FnOnce(&mut Refusals)) {
        self.directory(source, |its| its.copies.forget_report(tenant));
        self.note(&source.name, tenant, |activity| change(&mut activity.refusals));
    }

    fn note(&self, source: &str, tenant: &str, change: impl FnOnce(&mut Activity)) {
        let mut tally = self.tally.borrow_mut();
        let tenants = tally.tenants.entry(source.to_owned()).or_default();
        change(tenants.entry(tenant.to_owned()).or_default());
    }

    /// Whether a refusal belongs to the sample that is logged.
    pub fn samples(&self, source: Option<&str>, code: &str) -> bool {
        let mut tally = self.tally.borrow_mut();
        let seen = tally.lines.entry((source.unwrap_or_default().into(), code.into())).or_default();
        *seen += 1;
        *seen <= LINES_LOGGED
    }

    pub fn may_diagnose(&self, source: &str, now: Time) -> bool {
        let mut tally = self.tally.borrow_mut();
        let (made, since) = tally.diagnoses.entry(source.to_owned()).or_default();
        if now >= *since + DIAGNOSES.1 {
            (*made, *since) = (0, now);
        }
        *made = made.saturating_add(1);
        *made <= DIAGNOSES.0
    }

    /// The task that will hand in what has been gathered, unless there is one already. Call it
    /// after each request.
    pub fn flush_later(self: &Rc<Self>) -> Option<Pending<()>> {
        let mut tally = self.tally.borrow_mut();
        let is_flooded = || tally.lines.values().any(|seen| *seen > LINES_LOGGED);
        if (tally.requests.is_empty() && tally.tenants.is_empty() && !is_flooded())
            || tally.flush_due_at.is_some_and(|due| self.now() < due + FLUSH_LOST_AFTER)
        {
            return None;
        }
        tally.flush_due_at = Some(self.now() + GATHER_FOR);
        Some(Box::pin(self.clone().flush()))
    }

    async fn flush(self: Rc<Self>) {
        self.platform.sleep(GATHER_FOR).await;
        let (requests, lines, tenants) = {
            let tally = &mut *self.tally.borrow_mut();
            tally.flush_due_at = None;
            (take(&mut tally.requests), take(&mut tally.lines), take(&mut tally.tenants))
        };
        for ((source, code), count) in lines.iter().filter(|(_, seen)| **seen > LINES_LOGGED) {
            let line =
                Line::new("rejected_in_all", Some(source.as_str()).filter(|it| !it.is_empty()));
            let details = json!({ "count": count, "logged": LINES_LOGGED });
            Line { code: Some(code), ..line }.with(details).write(&self);
        }
        let note = |(source, activity): (&String, &BTreeMap<_, _>)| {
            Note { id: self.platform.random_id(), activity: activity.clone() }.to(source.clone())
        };
        let answers = self.ask_each(tenants.iter().map(note)).await;
        // What could not be handed in goes with the next request's flush.
        for ((source, activity), (address, answer)) in tenants.into_iter().zip(answers) {
            let Err(fault) = answer else { continue };
            self.log_unreachable(&address, &fault);
            for (tenant, unsent) in activity {
                self.note(&source, &tenant, |activity| activity.add(unsent));
            }
        }
        if requests.is_empty() {
            return;
        }
        let count = Count { id: self.platform.random_id(), requests: requests.clone() };
        if let Err(fault) = self.ask(count.to(Hub)).await {
            self.log_fault(None, &fault);
            for (source, unsent) in requests {
                self.count(&source, |requests| requests.add(unsent));
            }
        }
    }
}
