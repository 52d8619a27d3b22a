//! The Hookward gateway.
//!
//! Everything outside `runtime` decides and stores but does no I/O of its own: time, randomness
//! and the database come in as arguments, so that it runs in native tests. `runtime` connects it
//! to workerd.

pub mod admin;
pub mod alarm;
pub mod buffer;
pub mod clock;
pub mod delivery;
pub mod expectations;
pub mod fault;
pub mod feed;
pub mod gate;
pub mod hub;
pub mod id;
pub mod inbox;
pub mod job;
pub mod notice;
pub mod protocol;
pub mod quarantine;
pub mod store;

#[cfg(target_arch = "wasm32")]
mod runtime;

#[cfg(test)]
#[cfg(not(target_arch = "wasm32"))]
mod simulation;

#[cfg(test)]
#[cfg(not(target_arch = "wasm32"))]
mod testing;

/// Milliseconds since the Unix epoch.
pub type Time = i64;
