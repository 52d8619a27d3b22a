//! The gateway's I/O on workerd. `js/entry.ts` calls in through [`gateway::Gateway`] and
//! [`actor::Actor`].

mod actor;
mod courier;
mod gateway;
mod hashing;
mod host;
mod hub;
mod ingress;
mod log;
mod objects;
mod outbound;
mod reply;
mod settings;
mod shard;
mod storage;
