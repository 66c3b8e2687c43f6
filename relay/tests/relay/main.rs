//! The crate from outside: real files, real processes and real DSH.
#![cfg(unix)]

mod blocks;
mod doctor;
mod dsh;
mod editing;
mod faults;
mod layouts;
mod parts;
mod probing;
mod world;
