//! The object that plays a shard: it feeds the inbox and does what the inbox asks.

use std::cell::RefCell;
use std::rc::Rc;

use serde_json::json;

use super::actor::Place;
use super::courier;
use super::log::{self, Line};
use super::reply::Reply;
use crate::Time;
use crate::fault::Result;
use crate::inbox::{Context, Inbox, Purged};
use crate::protocol::{Address, HubCall, Membership, Placement, ShardCall, ShardId};

pub struct ShardRole {
    pub place: Rc<Place>,
    pub id: ShardId,
    /// Never borrowed across an `await`.
    pub inbox: RefCell<Inbox>,
}

impl ShardRole {
    /// A new shard joins the hub before it stores anything, so that the cron can always find it.
    pub async fn open(place: Rc<Place>, id: &ShardId) -> Result<Rc<Self>> {
        if !place.is_set_up()? {
            let join = HubCall::Join { shard: id.clone() };
            let Membership { shards } = place.settings.ask_hub(join).await?;
            if !place.is_set_up()? {
                Inbox::create(&place.db, &Address::Shard(id.clone()), shards)?;
            }
        }
        let inbox = RefCell::new(Inbox::open(place.db.clone(), &id.source));
        Ok(Rc::new(Self { place, id: id.clone(), inbox }))
    }

    pub async fn answer(self: &Rc<Self>, call: ShardCall, body: &[u8]) -> Result<Reply> {
        Ok(match call {
            ShardCall::Accept { arrival, shards } => {
                let recorded = self.inbox.borrow_mut().shards()?;
                let placement = match shards == recorded {
                    true => {
                        Placement::Stored(self.tell(|inbox, cx| inbox.accept(cx, *arrival, body))?)
                    }
                    false => Placement::Reshard(recorded),
                };
                // workerd holds this reply back until the writes before it are durable.
                Reply::json(200, &placement)
            }
            ShardCall::Patrol {} => {
                self.ring(self.place.storage.alarm().await?);
                Reply::json(200, &())
            }
        })
    }

    pub fn ring(self: &Rc<Self>, alarm: Option<Time>) {
        match self.tell(|inbox, cx| inbox.ring(cx, alarm)) {
            Ok(purged) if purged == Purged::default() => {}
            Ok(Purged { bodies, keys }) => {
                let details = Some(json!({ "bodies": bodies, "keys": keys }));
                Line { details, ..Line::new("purged", Some(&self.id.source)) }.write();
            }
            Err(fault) => log::fault(Some(&self.id.source), &fault),
        }
    }

    /// Tells the inbox something, then starts the work that follows and sets the alarm.
    ///
    /// Deliveries outlive the call or alarm that starts them. If the alarm waited for a slow one,
    /// no other retry could begin meanwhile.
    pub fn tell<T>(self: &Rc<Self>, news: impl FnOnce(&mut Inbox, Context) -> T) -> T {
        let cx = self.place.settings.context();
        let (value, work) = {
            let mut inbox = self.inbox.borrow_mut();
            (news(&mut inbox, cx), inbox.poll(cx))
        };
        let unset = work.alarm.and_then(|time| self.place.storage.set_alarm(time).err());
        for fault in work.fault.iter().chain(&unset) {
            log::fault(Some(&self.id.source), fault);
        }
        for attempt in work.attempts {
            self.place.state.wait_until(courier::deliver(self.clone(), attempt));
        }
        value
    }
}
