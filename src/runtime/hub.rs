//! The object that plays the hub.

use std::rc::Rc;

use super::actor::Place;
use super::log;
use super::reply::Reply;
use crate::fault::Result;
use crate::hub::{self, Hub};
use crate::protocol::{Address, HubCall, ShardCall};

pub struct HubRole {
    place: Rc<Place>,
    hub: Hub,
}

impl HubRole {
    pub fn open(place: Rc<Place>) -> Result<Rc<Self>> {
        place.set_up(&Address::Hub, hub::SCHEMA)?;
        Ok(Rc::new(Self { hub: Hub::open(place.db.clone()), place }))
    }

    pub async fn answer(&self, call: HubCall) -> Result<Reply> {
        let config = &self.place.settings.config;
        Ok(match call {
            HubCall::Join { shard } => Reply::json(200, &self.hub.join(config, &shard)?),
            HubCall::Patrol {} => Reply::json(200, &self.patrol().await?),
        })
    }

    async fn patrol(&self) -> Result<()> {
        let shards = self.hub.shards_in_use()?;
        let answers = self.place.settings.ask_each::<()>(&shards, &ShardCall::Patrol {}).await;
        for (shard, answer) in shards.iter().zip(answers) {
            if let Err(fault) = answer {
                log::fault(Some(&shard.source), &fault);
            }
        }
        Ok(())
    }
}
