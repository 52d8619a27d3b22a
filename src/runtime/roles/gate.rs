//! The object that hands out a destination's permits, first come first served.

use std::pin::pin;
use std::rc::Rc;

use futures_util::future::{Either, select};
use hookward_config::Millis;
use tokio::sync::{Mutex, Notify};

use crate::Time;
use crate::fault::Result;
use crate::gate::{self, Entry, Gate};
use crate::protocol::{Address, GateCall};
use crate::runtime::actor::Place;
use crate::runtime::host;
use crate::runtime::reply::Reply;

pub struct GateRole {
    gate: Gate,
    /// Held by the caller at the head of the queue. This mutex is fair.
    queue: Mutex<()>,
    vacancy: Notify,
}

impl GateRole {
    pub fn open(place: Rc<Place>, destination: &str) -> Result<Self> {
        place.set_up(&Address::Gate(destination.to_owned()), gate::SCHEMA)?;
        Ok(Self { gate: Gate(place.db.clone()), queue: Mutex::new(()), vacancy: Notify::new() })
    }

    pub async fn answer(&self, call: GateCall) -> Result<Reply> {
        match call {
            GateCall::Enter { ticket, limit, lease, wait } => {
                let (entering, patience) =
                    (pin!(self.enter(&ticket, limit, lease)), pin!(host::sleep(wait)));
                let expires_at = match select(entering, patience).await {
                    Either::Left((expires_at, _)) => Some(expires_at?),
                    Either::Right(_) => None,
                };
                Ok(Reply::json(200, &expires_at))
            }
            GateCall::Leave { ticket } => {
                self.gate.leave(&ticket)?;
                self.vacancy.notify_one();
                Ok(Reply::json(200, &()))
            }
        }
    }

    async fn enter(&self, ticket: &str, limit: u16, lease: Millis) -> Result<Time> {
        let _turn = self.queue.lock().await;
        loop {
            let now = host::now();
            match self.gate.enter(ticket, limit, now + lease, now)? {
                Entry::Admitted => return Ok(now + lease),
                Entry::FullUntil(expiry) => {
                    select(pin!(self.vacancy.notified()), pin!(host::sleep(expiry - now))).await;
                }
            }
        }
    }
}
