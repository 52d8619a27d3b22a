//! The cron's round: revives lost alarms, and tells the operator what has changed.

use std::collections::BTreeMap;

use hookward_config::{Millis, SECOND};
use serde_json::json;

use super::HubRole;
use crate::admin::status::Status;
use crate::fault::Result;
use crate::hub::alerts::{self, Change};
use crate::runtime::host;
use crate::runtime::log::Line;
use crate::runtime::outbound::Outbound;
use crate::runtime::survey::Visit;

const ALERT_TIMEOUT: Millis = 10 * SECOND;

impl HubRole {
    pub(super) async fn patrol(&self) -> Result<()> {
        let _turn = self.turn.lock().await;
        let settings = &self.place.settings;
        let config = &settings.config;
        self.arm().await?;
        self.hub.forget_old_jobs(host::now())?;

        let layout = self.hub.layout(config, host::now())?;
        let survey = settings.survey(self.hub.next_beat()?, Visit::Patrol).await;
        for (shard, report) in &survey.shards {
            let ledger = &report.ledger;
            self.hub
                .mark(shard, ledger.events.pending + ledger.dead_letters() + ledger.orders > 0)?;
        }
        for shard in layout.shards.iter().filter(|shard| survey.has_missed(shard)) {
            self.hub.mark(shard, true)?;
        }

        // The shards left out were quiet, so they would add to no alert.
        let status = Status::new(config, &layout, &survey, host::now());
        for warning in &status.warnings {
            let line = Line { code: Some(warning.kind), ..Line::new("warning", None) };
            Line { message: Some(&warning.message), ..line }.write();
        }
        let mut alerts = layout.alerts;
        alerts.judge(&status, &survey.unreachable, config.operations.alert_after);
        let changes = alerts.changes(&status);
        if let Some(url) = config.operations.alert_url.as_ref().filter(|_| !changes.is_empty())
            && self.alert(url, &changes).await
        {
            alerts.mark_told(changes);
        }
        self.hub.save_alerts(&alerts)
    }

    /// Whether the alert URL took the message. If not, the next run sends it again.
    async fn alert(&self, url: &str, changes: &[Change]) -> bool {
        let headers = BTreeMap::from([("content-type".to_owned(), "application/json".to_owned())]);
        let request = Outbound {
            url,
            method: "POST",
            headers: &headers,
            binding: None,
            timeout_ms: ALERT_TIMEOUT,
            reply_limit: None,
        };
        let body = alerts::message(changes).to_string();
        let outcome =
            request.send(&self.place.settings.env, body.as_bytes()).await.answer().outcome;
        let details = json!({ "count": changes.len(), "outcome": outcome.code(), "status": outcome.status() });
        Line::new("alerted", None).with(details).write();
        outcome.is_delivered()
    }
}
