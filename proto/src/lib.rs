//! Tunefarm's gRPC protocol: the code generated from `tunefarm/v1`, conversions between its
//! messages and the runner's types, and the client's connection. `docs/protocol.md` explains the
//! protocol.

pub mod connection;
mod convert;
pub mod pin;
mod released;

use std::time::Duration;

pub mod v1 {
    tonic::include_proto!("tunefarm.v1");

    /// The compiled `.proto` files, for reflection.
    pub const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");
}

/// Increased whenever a worker of the previous version could misunderstand a message.
pub const PROTOCOL_VERSION: u32 = 2;
/// The version that a worker has when it leases through the `Farm` service.
pub const FARM_PROTOCOL_VERSION: u32 = 1;
/// How often a worker renews its leases.
pub const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(2);
/// How long a lease lasts unless it is renewed.
pub const LEASE_LIFETIME: Duration = Duration::from_secs(8);
/// The maximum number of threads of one worker.
pub const MAX_THREADS: u32 = tunefarm_cli::machine::MAX_THREADS;
/// The maximum size of a message, in either direction.
pub const MAX_MESSAGE_BYTES: usize = 8 << 20;
/// The largest answer of `Work.Lease`, which may have the names and the values of 100,000 parameters.
pub const MAX_LEASE_BYTES: usize = 64 << 20;
/// The maximum length of each failure, stderr or error text in a report.
pub const MAX_TEXT_BYTES: usize = 16 << 10;
/// The maximum length of the moves of one game.
pub const MAX_MOVES_BYTES: usize = 256 << 10;
