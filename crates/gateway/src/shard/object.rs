//! A shard's Durable Object: it passes calls to the [`Shard`], and does the I/O that follows.

use std::cell::RefCell;
use std::rc::Rc;

use serde_json::json;

use super::purge::Purged;
use super::{SCHEMA, Shard, Visitor, tasks};
use crate::calls;
use crate::calls::Batch;
use crate::calls::hub::Hub;
use crate::calls::shard::ShardCall;
use crate::delivery::batch::Batches;
use crate::model::{Address, EventHash, Result, Scope, ShardId};
use crate::platform::Reply;
use crate::runtime::{Context, Isolate, Line, Storage};

pub struct ShardObject {
    pub isolate: Rc<Isolate>,
    pub storage: Storage,
    pub id: ShardId,
    /// Never borrowed across an `await`.
    pub shard: RefCell<Shard>,
    pub batches: Batches,
}

impl ShardObject {
    /// A new shard joins the hub before it stores anything, so that the cron can always find it.
    pub async fn open(isolate: Rc<Isolate>, storage: Storage, id: &ShardId) -> Result<Rc<Self>> {
        if !storage.is_set_up()? {
            let join = calls::hub::Join { shard: id.clone(), source: None };
            let membership = isolate.ask(join.to(Hub)).await?;
            Shard::create(&storage.db, &Address::Shard(id.clone()), membership)?;
        }
        storage.set_up(&Address::Shard(id.clone()), SCHEMA)?;
        let shard = RefCell::new(Shard::open(storage.db.clone(), &id.source));
        Ok(Rc::new(Self { isolate, storage, id: id.clone(), shard, batches: Batches::default() }))
    }

    pub async fn answer(self: &Rc<Self>, call: ShardCall, body: &[u8]) -> Result<Reply> {
        use calls::shard::*;
        Ok(match call {
            ShardCall::Accept(accept) => {
                let routing = self.isolate.routing(&self.id.source);
                let objection = accept.objection(self.shard.borrow_mut().sharding()?, routing);
                let Accept { arrival, routing, wanted, .. } = accept;
                if objection.is_some() {
                    return Ok(Accept::reply(objection));
                }
                let acceptance =
                    self.apply(|shard, cx| shard.accept(cx, *arrival, body, wanted.as_deref()))?;
                // workerd holds this reply back until the writes before it are durable.
                match (routing, acceptance) {
                    // A caller of release 1 knows only the one reply.
                    (None, _) => Accept::reply(Some(Placement::Stored(acceptance))),
                    (_, Acceptance::Accepted) => Reply::empty(204),
                    _ => Accept::reply(Some(Placement::Routed(acceptance))),
                }
            }
            ShardCall::Wake(wake) => {
                self.apply(|shard, cx| shard.wake(cx, &wake))?;
                let cx = self.isolate.context();
                Wake::reply(self.shard.borrow_mut().woken(cx, &wake.destination)?)
            }
            ShardCall::Holds(Holds { hashes }) => Holds::reply(self.shard.borrow().holds(&hashes)?),
            ShardCall::Knows(Knows { event_ids }) => {
                Knows::reply(self.shard.borrow_mut().knows(event_ids)?)
            }
            ShardCall::Discard(Discard { hash, destination }) => Discard::reply(
                self.apply(|shard, cx| shard.discard(cx, hash, destination.as_deref()))?,
            ),
            ShardCall::Cron(_) => {
                self.on_alarm(Visitor::Cron(self.storage.state.alarm().await?));
                Cron::reply(self.shard.borrow_mut().report()?)
            }
            ShardCall::GetReport(_) => GetReport::reply(self.shard.borrow_mut().report()?),
            ShardCall::Newest(Newest { filter, most }) => {
                Newest::reply(self.shard.borrow_mut().newest(&filter, most)?)
            }
            ShardCall::Scan(Scan { filter, most }) => {
                Scan::reply(self.shard.borrow_mut().scan(&filter, most)?)
            }
            ShardCall::Bodies(Bodies { seqs }) => {
                Bodies::reply(self.shard.borrow().small_bodies(&seqs)?)
            }
            ShardCall::Watch(_) => Watch::reply(self.apply(Shard::watch)?),
            ShardCall::Touch(_) => Touch::reply(self.storage.touch()?),
            ShardCall::Summaries(Summaries { seqs }) => {
                Summaries::reply(self.shard.borrow().summaries(&seqs)?)
            }
            ShardCall::GetEvent(GetEvent { hash }) => {
                GetEvent::reply(self.shard.borrow().event(hash)?)
            }
            ShardCall::GetBody(GetBody { hash }) => GetBody::reply(self.body(hash).await?),
            ShardCall::Replay(replay) => {
                Replay::reply(self.apply(|shard, cx| shard.replay(cx, &replay))?)
            }
            ShardCall::Closed(closed) => Closed::reply(self.closed(closed)?),
            ShardCall::RunBatch(RunBatch { batch }) => RunBatch::reply(match batch {
                Batch::Preview { job, from } => {
                    self.shard.borrow_mut().preview(self.isolate.context(), &job, from)?
                }
                Batch::Advance { job, last_seq } => {
                    self.apply(|shard, cx| shard.advance(cx, &job, last_seq))?
                }
            }),
        })
    }

    async fn body(&self, hash: EventHash) -> Result<Reply> {
        let Some(event) = self.shard.borrow().event(hash)? else { return Ok(Reply::empty(404)) };
        let _room = self.isolate.platform.reserve_memory(event.record.size, "").await;
        Ok(self.shard.borrow().body(&event)?.map_or(Reply::empty(410), Reply::download))
    }

    fn closed(
        &self,
        calls::shard::Closed { subjects, since }: calls::shard::Closed,
    ) -> Result<Vec<String>> {
        let source = self.isolate.source(&self.id.source)?;
        let mut closed = Vec::new();
        for subject in subjects {
            let since = since.get(&subject).copied().unwrap_or(0);
            if self.shard.borrow().has_closed(
                Scope::parse(&subject),
                since,
                &source.closing_types,
            )? {
                closed.push(subject);
            }
        }
        Ok(closed)
    }

    pub fn on_alarm(self: &Rc<Self>, visitor: Visitor) {
        match self.apply(|shard, cx| shard.on_alarm(cx, visitor)) {
            Ok(purged) if purged == Purged::default() => {}
            Ok(Purged { bodies, keys }) => {
                let line = Line::new("purged", Some(&self.id.source));
                line.with(json!({ "bodies": bodies, "keys": keys })).write(&self.isolate);
            }
            Err(fault) => self.isolate.log_fault(Some(&self.id.source), &fault),
        }
    }

    /// Gives the value, or logs the fault.
    pub fn logging<T>(&self, result: Result<T>) -> Option<T> {
        result.inspect_err(|fault| self.isolate.log_fault(Some(&self.id.source), fault)).ok()
    }

    /// Changes the shard, then starts the work that follows and sets the alarm.
    ///
    /// Deliveries outlive the call or alarm that starts them. If the alarm waited for a slow one,
    /// no other retry could begin meanwhile.
    pub fn apply<T>(self: &Rc<Self>, change: impl FnOnce(&mut Shard, Context) -> T) -> T {
        let cx = self.isolate.context();
        let (value, work) = {
            let mut shard = self.shard.borrow_mut();
            (change(&mut shard, cx), shard.poll(cx))
        };
        let unset = work.alarm.and_then(|time| self.storage.state.set_alarm(time).err());
        for fault in work.fault.iter().chain(&unset) {
            self.isolate.log_fault(Some(&self.id.source), fault);
        }
        for settled in &work.settled {
            tasks::log(&self.isolate, &self.id.source, settled);
        }
        let state = &self.storage.state;
        for attempt in work.attempts {
            state.spawn(Box::pin(tasks::deliver(self.clone(), attempt)));
        }
        for (queue, newcomer) in work.permits_wanted {
            state.spawn(Box::pin(tasks::fetch_permit(self.clone(), queue, newcomer)));
        }
        for (queue, permit) in work.permits_unused {
            state.spawn(Box::pin(tasks::return_permit(self.clone(), queue, permit)));
        }
        if let Some(publication) = work.publication {
            state.spawn(Box::pin(tasks::publish(self.clone(), publication)));
        }
        if let Some(job) = work.order {
            state.spawn(Box::pin(tasks::hand_over(self.clone(), job)));
        }
        value
    }
}
