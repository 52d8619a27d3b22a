//! What a Durable Object does in each of its roles.

mod courier;
mod gate;
mod hub;
mod patrol;
mod poller;
mod quarantine;
mod shard;
mod source;

pub use gate::GateRole;
pub use hub::HubRole;
pub use quarantine::QuarantineRole;
pub use shard::ShardRole;
pub use source::SourceRole;
