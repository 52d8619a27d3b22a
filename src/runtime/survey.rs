//! Gathers the objects' reports, for the status and for the cron.

use hookward_config::Mode;

use super::log;
use super::settings::Settings;
use crate::admin::status::Survey;
use crate::fault::Result;
use crate::protocol::{Address, Call, QuarantineCall, ShardCall, ShardId, SourceCall};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Visit {
    /// Changes nothing.
    Look,
    /// Has each object set its alarm again if it was lost.
    Patrol,
}

impl Settings {
    pub async fn survey(&self, shards: Vec<ShardId>, visit: Visit) -> Survey {
        let is_patrol = visit == Visit::Patrol;
        let mut survey = Survey::default();

        let call = if is_patrol { ShardCall::Patrol {} } else { ShardCall::Report {} };
        let calls = shards.iter().map(|shard| Call::Shard(shard.clone(), call.clone()));
        for (shard, answer) in shards.iter().zip(self.ask_each(calls).await) {
            let report = heard(&mut survey, answer);
            survey.shards.extend(report.map(|report| (shard.clone(), report)));
        }

        for source in self.config.sources().filter(|source| source.mode == Mode::Queue) {
            let name = &source.name;
            // Any source may have expectations, whose alarm the cron looks after.
            if is_patrol || source.feed.is_some() {
                let call = if is_patrol { SourceCall::Patrol {} } else { SourceCall::Health {} };
                let call = Call::Source(name.clone(), call);
                let health = heard(&mut survey, (call.address(), self.ask(call).await));
                let health = health.filter(|_| source.feed.is_some());
                survey.feeds.extend(health.map(|health| (name.clone(), health)));
            }
            if source.quarantine {
                let call =
                    if is_patrol { QuarantineCall::Patrol {} } else { QuarantineCall::Count {} };
                let call = Call::Quarantine(name.clone(), call);
                let count = heard(&mut survey, (call.address(), self.ask(call).await));
                survey.quarantines.extend(count.map(|count| (name.clone(), count)));
            }
        }
        survey
    }
}

fn heard<T>(survey: &mut Survey, (address, answer): (Address, Result<T>)) -> Option<T> {
    if let Err(fault) = &answer {
        log::unreachable(&address, fault);
        survey.unreachable.push(address.to_string());
    }
    answer.ok()
}
