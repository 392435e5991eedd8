//! Plays, watches and tests matches on an Azul Arena server.
//!
//! The crate holds no rule of the game: the server says which moves are legal. Calls repeat
//! themselves safely when the connection breaks. They need a Tokio runtime, and dropping one
//! cancels it.

#![warn(missing_docs)]

mod client;
mod error;
mod managing;
mod notation;
mod retry;
mod seat;
pub mod testing;
mod transport;
mod watch;

pub use client::Client;
pub use error::Error;
pub use managing::Reassignment;
pub use seat::Seat;
pub use tonic::{self, Code};
pub use transport::{Options, Transport};
pub use watch::{Feed, Watch};

/// The generated messages and stubs. A [`v1::Move`] parses from notation, and displays as it.
#[allow(missing_docs, clippy::all)]
pub mod v1 {
    include!("generated/azul.v1.rs");
}
