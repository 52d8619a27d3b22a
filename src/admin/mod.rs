//! What the admin API reads and answers. `docs/openapi.yaml` describes it.

pub mod events;
pub mod metrics;
pub mod status;
mod warnings;
