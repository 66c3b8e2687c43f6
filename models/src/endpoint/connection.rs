//! The HTTP client for one endpoint, with the caller's proxy and certificates.

use std::{error::Error, fs, net::IpAddr, time::Duration};

use reqwest::{Certificate, Client, NoProxy, Proxy, Url, redirect::Policy};

use crate::access::Access;

pub(super) fn client(url: &Url, access: &Access) -> Result<Client, String> {
    // It fails only if a provider is installed already.
    #[allow(
        deprecated,
        reason = "ring has no post-quantum key exchange, but aws-lc is hard to cross-compile"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut builder = Client::builder()
        // A redirect would send the conversation on to a server that nobody chose.
        .redirect(Policy::none())
        .connect_timeout(Duration::from_secs(15))
        // Or else reqwest takes its proxies from this process's environment.
        .no_proxy();
    let proxy = access.proxy(url.scheme()).filter(|_| !is_loopback(url));
    if let Some((variable, address)) = &proxy {
        // The address can hold a password, so it is not quoted.
        let proxy = Proxy::all(address).map_err(|_| format!("{variable} is not a proxy's URL"))?;
        builder = builder.proxy(proxy.no_proxy(access.no_proxy().and_then(NoProxy::from_string)));
    }
    if url.scheme() == "https" || proxy.is_some_and(|(_, address)| address.starts_with("https:")) {
        builder = builder.tls_certs_merge(extra_roots(access));
    } else {
        // Loading the system's roots takes time, and fails on an image that has none.
        builder = builder.tls_certs_only([]);
    }
    builder.build().map_err(explain)
}

/// As in Node, a file that cannot be read is passed over: the system's roots may be all that the endpoint needs.
fn extra_roots(access: &Access) -> Vec<Certificate> {
    let mut roots = Vec::new();
    for (variable, file) in access.ca_files() {
        match fs::read(file).ok().and_then(|pem| Certificate::from_pem_bundle(&pem).ok()) {
            Some(certificates) => roots.extend(certificates),
            None => tracing::warn!("{variable} names no readable PEM file"),
        }
    }
    roots
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

/// The error with its causes, and without the URL.
pub(super) fn explain(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |cause| (*cause).source());
    causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
