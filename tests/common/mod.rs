//! The binary as a black box: a scratch home, a scripted endpoint, and a client on the engine's socket.
#![allow(dead_code, unused_imports, reason = "each test binary uses a part of this")]

mod client;
mod endpoint;
mod home;
mod process;
mod reading;
mod waiting;

pub use self::{
    client::Client,
    endpoint::{Endpoint, Reply, Seen},
    home::{BINARY, Home},
    process::{Ran, Running, signal},
    reading::{body, job_id, says},
    waiting::eventually,
};
