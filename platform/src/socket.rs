//! The engine's local socket, which only the store's owner can open.

use std::{io::Result, path::Path};

pub use interprocess::local_socket::tokio::Stream;
use interprocess::local_socket::{
    GenericFilePath, ListenerOptions, ToFsName,
    tokio::{self, prelude::*},
};

use crate::system::{self, Published};

/// Clients find it for as long as it lives.
pub struct Listener {
    listener: tokio::Listener,
    published: Published,
}

impl Listener {
    /// The caller holds the store's lock, so a socket that is already there is a dead engine's.
    pub fn bind(store: &Path) -> Result<Self> {
        let bind = |address: &Path| {
            let name = address.to_fs_name::<GenericFilePath>()?;
            ListenerOptions::new().name(name).reclaim_name(false).create_tokio()
        };
        let (listener, published) = system::publish_socket(store, bind)?;
        Ok(Self { listener, published })
    }

    /// False once its name has been deleted, or taken by another.
    pub fn is_reachable(&self) -> bool {
        self.published.is_there()
    }

    pub async fn accept(&self) -> Result<Stream> {
        self.listener.accept().await
    }
}

pub async fn connect(store: &Path) -> Result<Stream> {
    Stream::connect(system::socket_address(store)?.to_fs_name::<GenericFilePath>()?).await
}
