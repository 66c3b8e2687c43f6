//! What a caller's environment says about reaching an endpoint: the key, proxies and certificates.

use std::{collections::BTreeMap, ffi::OsString, fmt, path::Path};

use serde::{Deserialize, Serialize};
use sideband_redact::redact;
use ts_rs::TS;

const PROXY_VARIABLES: [&str; 5] = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "SOCKS_PROXY", "NO_PROXY"];
const CA_VARIABLES: [&str; 2] = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE"];

/// What it takes to reach an endpoint. It comes with a request, and is held in memory alone.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Access {
    key: Option<String>,
    /// The variables that name proxies and CA files, as the environment spells them.
    network: BTreeMap<String, String>,
}

/// A proxy's URL can hold a password, so nothing is shown.
impl fmt::Debug for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Access").finish_non_exhaustive()
    }
}

impl Access {
    /// Picks what it needs from a caller's environment. `key_env` names the key's variable.
    pub fn from_environment(environment: &BTreeMap<String, String>, key_env: Option<&str>) -> Self {
        let mut network = BTreeMap::new();
        for (name, value) in environment.iter().filter(|(_, value)| !value.trim().is_empty()) {
            if PROXY_VARIABLES.contains(&&*name.to_uppercase()) {
                network.insert(name.clone(), value.trim().into());
            } else if CA_VARIABLES.contains(&name.as_str()) {
                // A relative path starts in the caller's folder, which is not the engine's.
                let folder = Path::new(environment.get("PWD").map_or("", String::as_str));
                network.insert(name.clone(), folder.join(value).to_string_lossy().into());
            }
        }
        let key = key_env.and_then(|name| environment.get(name)).map(|key| key.trim().to_owned());
        Self { key: key.filter(|key| !key.is_empty()), network }
    }

    /// A caller that lacks the key does not take it from the jobs that are using it.
    pub(crate) fn or_key_of(self, earlier: &Self) -> Self {
        Self { key: self.key.or_else(|| earlier.key.clone()), ..self }
    }

    pub(crate) fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }

    /// The proxy for URLs of this scheme, with the variable that names it.
    pub(crate) fn proxy(&self, scheme: &str) -> Option<(&'static str, String)> {
        let own = if scheme == "https" { "HTTPS_PROXY" } else { "HTTP_PROXY" };
        let (name, url) = [own, "ALL_PROXY", "SOCKS_PROXY"]
            .into_iter()
            .find_map(|name| Some((name, self.variable(name)?)))?;
        // Desktops write `socks://`, with no version. With `socks5h` the proxy looks the host up.
        let url = match url.split_once("://") {
            Some(("socks", address)) => format!("socks5h://{address}"),
            None if name == "SOCKS_PROXY" => format!("socks5h://{url}"),
            _ => url.into(),
        };
        Some((name, url))
    }

    pub(crate) fn no_proxy(&self) -> Option<&str> {
        self.variable("NO_PROXY")
    }

    /// Each CA file, with the variable that names it.
    pub(crate) fn ca_files(&self) -> impl Iterator<Item = (&'static str, &str)> {
        CA_VARIABLES.into_iter().filter_map(|name| Some((name, self.variable(name)?)))
    }

    /// As in curl, the name in lower case wins: it sorts last.
    fn variable(&self, name: &str) -> Option<&str> {
        let found = self.network.iter().rfind(|(spelled, _)| spelled.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.as_str())
    }
}

/// This process's environment, for a caller to send. A variable that is not Unicode is left out.
pub fn environment() -> BTreeMap<String, String> {
    let unicode = |(name, value): (OsString, OsString)| name.into_string().ok().zip(value.into_string().ok());
    std::env::vars_os().filter_map(unicode).collect()
}

/// Refuses a key in the place of its variable's name, which is stored for good. The refusal never quotes it.
///
/// Shape cannot tell every key from a name, so whoever has the environment also checks that the variable is set.
pub fn check_key_variable(name: &str) -> Result<(), &'static str> {
    let is_identifier = name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let is_random = |word: &str| word.len() >= 24 || (word.len() >= 16 && word.contains(char::is_numeric));
    if is_identifier && !name.split('_').any(is_random) && redact(name).count == 0 {
        Ok(())
    } else {
        Err(
            "takes the name of an environment variable, such as MY_API_KEY, with no $, and never the key itself",
        )
    }
}
