//! The gateway's I/O on workerd. `js/entry.ts` calls in through [`gateway::Gateway`] and
//! [`actor::Actor`].

mod actor;
mod admin;
mod gateway;
mod hashing;
mod host;
mod ingress;
mod log;
mod objects;
mod outbound;
mod proxy;
mod rejections;
mod reply;
mod roles;
mod settings;
mod storage;
mod survey;
