//! The readers, on files that the builders write as the hosts do.

mod builders;
mod claude;
mod codex;
mod formats;
mod homes;
