//! Paths that follow from the settings and the installation.

use std::path::{Path, PathBuf};

use url::Url;

use crate::{Error, Installation, Settings};

/// The name of the plugin's npm package.
pub const PACKAGE_NAME: &str = "dsh-sideband-relay";

/// The folders that MCP clients may work in: the setting, else `DSH_MCP_WORKSPACE_ROOTS`.
///
/// They are absolute but not canonical, and need not exist. Empty means that none were named.
pub fn workspace_roots(settings: &Settings, installation: &Installation) -> Vec<PathBuf> {
    if !settings.allowed_workspace_roots.is_empty() {
        return settings.allowed_workspace_roots.iter().map(|root| absolute(root)).collect();
    }
    let list = installation.env_workspace_roots.as_deref().unwrap_or_default();
    std::env::split_paths(list).filter_map(|root| from_variable(root.to_str())).collect()
}

pub(crate) fn credentials(settings: &Settings, installation: &Installation) -> PathBuf {
    (settings.credentials_path.as_deref().map(absolute))
        .or_else(|| from_variable(installation.env_credentials_path.as_deref()))
        .unwrap_or_else(|| home(installation).join(".credentials.yaml"))
}

pub(crate) fn data_directory(settings: &Settings, installation: &Installation) -> PathBuf {
    (settings.data_directory.as_deref().map(absolute))
        .or_else(|| from_variable(installation.env_data_dir.as_deref()))
        .unwrap_or_else(|| home(installation).join("codex-services"))
}

pub(crate) fn home(installation: &Installation) -> PathBuf {
    absolute(&installation.dsh_home)
}

fn from_variable(value: Option<&str>) -> Option<PathBuf> {
    value.map(str::trim).filter(|value| !value.is_empty()).map(|value| absolute(value.as_ref()))
}

pub(crate) fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.into()).components().collect()
}

/// Where DSH installs the plugin, whatever its version.
fn installed_package(installation: &Installation) -> PathBuf {
    home(installation).join("profiles").join("web").join("node_modules").join(PACKAGE_NAME)
}

/// A compiled module of `plugin-bridge/dsh/launch`, as a URL for Node.
pub(crate) fn launch_module(installation: &Installation, name: &str) -> Result<String, Error> {
    let installed = Some(installed_package(installation)).filter(|folder| folder.exists());
    let package = installation.package_dir.clone().or(installed).ok_or(Error::Unknown("its plugin"))?;
    let module = lasting(installation, "Sideband's plugin", &package.join("lib").join("launch").join(name))?;
    Url::from_file_path(&module).map(String::from).map_err(|()| Error::RelativePath(module))
}

/// The name of an existing file that is most likely to outlast an upgrade.
///
/// Node reports real paths, and those of pnpm hold a version. The link that leads there does not.
pub(crate) fn lasting(
    installation: &Installation,
    what: &'static str,
    path: &Path,
) -> Result<PathBuf, Error> {
    let path = absolute(path);
    let real = path.canonicalize().ok();
    let in_package = installation.package_dir.as_deref().and_then(|package| {
        let inside = path.strip_prefix(package).ok()?;
        Some(installed_package(installation).join(inside))
    });
    // A recorded file that is gone was upgraded away, and the link leads to its successor.
    let leads_there =
        |link: &PathBuf| link.canonicalize().is_ok_and(|to| real.as_ref().is_none_or(|real| to == *real));
    match in_package.into_iter().chain(outside_pnpm_store(&path)).find(leads_there) {
        Some(link) => Ok(link),
        None if real.is_some() => Ok(path),
        None => Err(Error::Missing { what, path }),
    }
}

/// `node_modules/.pnpm/NAME@VERSION/node_modules/REST` as `node_modules/REST`.
fn outside_pnpm_store(path: &Path) -> Option<PathBuf> {
    let store = path.ancestors().find(|folder| folder.ends_with(".pnpm"))?;
    let rest: PathBuf = path.strip_prefix(store).ok()?.components().skip(2).collect();
    Some(store.parent()?.join(rest))
}

pub(crate) fn text(path: &Path) -> Result<String, Error> {
    let invalid = || Error::Inexpressible { text: path.display().to_string(), cause: "it is not UTF-8" };
    path.to_str().map(String::from).ok_or_else(invalid)
}

/// `sideband mcp`, where every launcher ends up.
pub(crate) fn server(installation: &Installation) -> Result<(String, Vec<String>), Error> {
    let binary = lasting(installation, "The sideband program", &installation.binary)?;
    let mut args = vec!["mcp".into()];
    let store = installation.store.as_deref().map(absolute);
    if let Some(store) = store.filter(|store| *store != home(installation).join("sideband")) {
        args.extend(["--store".into(), text(&store)?]);
    }
    Ok((text(&binary)?, args))
}
