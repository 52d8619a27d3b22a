//! Offering an event to a shard that may run another configuration, as it can after a deploy.
//!
//! Neither side can tell which of them is the older. So the event goes to every destination that
//! either has for it, and a source that either knows is served.

use std::hash::{DefaultHasher, Hash, Hasher};

use hookward_config::{Destination, Source};
use serde_json::json;

use super::client::Payload;
use super::isolate::Isolate;
use super::log::Line;
use crate::calls::hub::{Hub, Join};
use crate::calls::shard::{Accept, Acceptance, GetEvent, Placement, Wanted};
use crate::model::{Arrival, Candidate, Fault, Result, ShardId, SourceRecord};

impl Isolate {
    /// A hash of a source's destinations and their filters. `None` if it is missing or broken.
    pub fn routing(&self, source: &str) -> Option<u64> {
        let mut hasher = DefaultHasher::new();
        self.destinations_of(self.config.source(source)?)
            .for_each(|it| (&it.name, it.routing).hash(&mut hasher));
        Some(hasher.finish())
    }

    /// While both sides agree, this is one call.
    pub(super) async fn offer(
        &self,
        source: &Source,
        mut accept: Accept,
        shard: ShardId,
        body: Payload<'_>,
    ) -> Result<Placement> {
        accept.routing = self.routing(&source.name);
        let ask = async |accept: &Accept| {
            let placement = self.ask_with(accept.clone().to(shard.clone()), body).await?;
            Ok(placement.unwrap_or(Placement::Routed(Acceptance::Accepted)))
        };
        let mut answer = ask(&accept).await;
        if answer.as_ref().is_err_and(|fault| *fault == Fault::no_source(&source.name)) {
            let join = Join { shard: shard.clone(), source: Some(SourceRecord::of(source)) };
            self.ask(join.to(Hub)).await?;
            answer = ask(&accept).await;
        }
        if let Ok(Placement::OtherRouting) = answer {
            accept.wanted = Some(self.wanted(source, &accept.arrival, body));
            answer = ask(&accept).await;
        }
        if let Ok(Placement::Stored(Acceptance::Accepted)) = answer {
            self.log_missed(source, &accept.arrival, shard, body).await;
        }
        answer
    }

    /// A shard of release 1 routes by its own configuration, whatever it is told.
    async fn log_missed(
        &self,
        source: &Source,
        arrival: &Arrival,
        shard: ShardId,
        body: Payload<'_>,
    ) {
        let stored = self.ask(GetEvent { hash: arrival.hash }.to(shard)).await;
        let Some(event) = stored.ok().flatten().filter(|it| !it.record.erased) else { return };
        let id = arrival.hash.delivery_id(&source.name);
        let is_missed = |its: &Wanted| its.names().all(|name| event.delivery(name).is_none());
        for Wanted { name, .. } in self.wanted(source, arrival, body).into_iter().filter(is_missed)
        {
            let message = format!(
                "an object that still ran release 1 did not queue it for `{name}`; in five \
                 minutes, run `hookward replay {id} --destination {name}`"
            );
            let line = Line { id: Some(&id), ..Line::new("missed", Some(&source.name)) };
            Line { message: Some(&message), ..line }
                .with(json!({ "destination": name }))
                .write(self);
        }
    }

    fn wanted(&self, source: &Source, arrival: &Arrival, body: Payload) -> Vec<Wanted> {
        let of = |body: &[u8]| {
            let candidate = Candidate::arriving(source, arrival, body);
            let wanting =
                self.destinations_of(source).filter(|it| candidate.exclusion(it).is_none());
            let wanted = |it: &Destination| Wanted {
                name: it.name.clone(),
                renamed_from: it.names().skip(1).map(str::to_owned).collect(),
            };
            wanting.map(wanted).collect()
        };
        match body {
            Payload::Bytes(bytes) => of(bytes),
            Payload::Upload(upload) => of(&upload.bytes()),
        }
    }

    fn destinations_of(&self, source: &Source) -> impl Iterator<Item = &Destination> {
        source.destinations.iter().filter_map(|name| self.config.destination(name))
    }
}
