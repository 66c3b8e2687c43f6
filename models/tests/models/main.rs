mod access;
mod answers;
mod cuts;
mod errors;
mod responses;
mod server;
