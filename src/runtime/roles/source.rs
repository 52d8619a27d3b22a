//! The object that watches for what a source has not sent: it polls the feed, and raises a notice
//! for each job that never closed.

use std::rc::Rc;

use hookward_config::{Millis, SECOND, Source};
use tokio::sync::Mutex;

use crate::Time;
use crate::expectations::{self, Expectations};
use crate::fault::Result;
use crate::feed::Tally;
use crate::feed::paging::Position;
use crate::hub::Layout;
use crate::inbox::Acceptance;
use crate::notice::Notice;
use crate::protocol::{Address, Call, HubCall, ShardCall, SourceCall};
use crate::runtime::actor::Place;
use crate::runtime::host;
use crate::runtime::log::{self, Line};
use crate::runtime::objects::Payload;
use crate::runtime::reply::Reply;

/// The wait before work that was left undone is taken up again.
const RETRY: Millis = 10 * SECOND;

pub struct SourceRole {
    pub(super) place: Rc<Place>,
    name: String,
    expectations: Expectations,
    /// One poll or check of expectations runs at a time: each uses all of the object's connections.
    pub(super) turn: Mutex<()>,
}

impl SourceRole {
    pub fn open(place: Rc<Place>, name: &str) -> Result<Self> {
        place.set_up(&Address::Source(name.to_owned()), expectations::SCHEMA)?;
        let expectations = Expectations(place.db.clone());
        Ok(Self { place, name: name.to_owned(), expectations, turn: Mutex::new(()) })
    }

    pub async fn answer(&self, call: SourceCall) -> Result<Reply> {
        let source = self.place.settings.source(&self.name)?;
        let reply = match call {
            SourceCall::Health {} => return Ok(Reply::json(200, &self.position()?.health)),
            SourceCall::Patrol {} => Reply::json(200, &self.position()?.health),
            SourceCall::Poll { tally } => {
                let step = self.poll(source, tally).await?;
                // The caller takes the next step; the alarm does so only if the caller has gone.
                let has_more = step.as_ref().is_ok_and(|tally| !tally.done);
                self.arm(source, if has_more { host::now() + RETRY } else { 0 }).await?;
                return Ok(Reply::json(200, &step));
            }
            SourceCall::Expect { subject, due_at } => {
                self.expectations.register(&subject, due_at)?;
                Reply::json(200, &())
            }
        };
        self.arm(source, 0).await?;
        Ok(reply)
    }

    pub async fn ring(&self) -> Result<()> {
        // Once the source is mended, the cron sets the alarm again.
        let Some(source) = self.place.settings.config.source(&self.name) else { return Ok(()) };
        let checked = self.check_expectations(source).await;
        let polled = match self.next_poll(source)? {
            Some(due) if due <= host::now() => self.poll(source, Tally::default()).await.map(drop),
            _ => Ok(()),
        };
        let fault =
            polled.and(checked).inspect_err(|fault| log::fault(Some(&self.name), fault)).err();
        self.arm(source, fault.map_or(0, |_| host::now() + RETRY)).await
    }

    pub(super) fn position(&self) -> Result<Position> {
        Ok(self.place.db.load("feed")?.unwrap_or_default())
    }

    pub(super) async fn raise(&self, source: &Source, notice: Notice<'_>) -> Result<()> {
        let (arrival, body) = notice.raise(&source.name, host::now());
        if self.place.settings.store(source, &arrival, Payload::Bytes(&body)).await?
            == Acceptance::Accepted
        {
            let id = arrival.hash().delivery_id(&source.name);
            let code = arrival.labels().event_type.as_deref();
            Line { id: Some(&id), code, ..Line::new("notice", Some(&source.name)) }.write();
        }
        Ok(())
    }

    fn next_poll(&self, source: &Source) -> Result<Option<Time>> {
        source.feed.as_ref().map(|feed| Ok(self.position()?.due(feed))).transpose()
    }

    async fn arm(&self, source: &Source, not_before: Time) -> Result<()> {
        let deadlines = [self.next_poll(source)?, self.expectations.next_due()?];
        self.place
            .ring_by(deadlines.into_iter().flatten().min().map(|time| time.max(not_before)))
            .await
    }

    /// Shards are asked at the deadline, and not told of expectations, so that accepting an event
    /// costs nothing extra and one that came before the registration counts as well.
    async fn check_expectations(&self, source: &Source) -> Result<()> {
        let _turn = self.turn.lock().await;
        let due = self.expectations.due(host::now())?;
        if due.is_empty() {
            return Ok(());
        }
        let settings = &self.place.settings;
        let Layout { shards, .. } = settings.ask_hub(HubCall::Layout {}).await?;
        let subjects: Vec<_> = due.iter().map(|(subject, _)| subject.clone()).collect();
        let calls = (shards.into_iter().filter(|shard| shard.source == self.name))
            .map(|shard| Call::Shard(shard, ShardCall::Closed { subjects: subjects.clone() }));
        let mut closed = Vec::new();
        for (_, answer) in settings.ask_each::<Vec<String>>(calls).await {
            closed.extend(answer?);
        }

        for (subject, due_at) in due {
            if !closed.contains(&subject) {
                self.raise(source, Notice::Overdue { subject: &subject, due_at }).await?;
            }
            self.expectations.settle(&subject, due_at)?;
        }
        Ok(())
    }
}
