//! File modes, and a user whom they bind.

use std::{
    fs::{self, Permissions},
    os::unix::{
        fs::{MetadataExt, PermissionsExt, chown},
        process::CommandExt,
    },
};

use crate::common::{BINARY, Home, Ran, eventually};

/// Gives the store's folder and its files these modes.
pub fn set_modes(home: &Home, folder: u32, files: u32) {
    for entry in fs::read_dir(home.store()).unwrap() {
        fs::set_permissions(entry.unwrap().path(), Permissions::from_mode(files)).unwrap();
    }
    fs::set_permissions(home.store(), Permissions::from_mode(folder)).unwrap();
}

/// Runs the binary. Modes do not bind root, so root hands the home to another user.
pub fn as_plain_user(home: &Home) -> impl Fn(&[&str]) -> Ran {
    const NOBODY: u32 = 65534;
    let is_root = home.path().metadata().unwrap().uid() == 0;
    let binary = home.path().join("binary");
    fs::copy(BINARY, &binary).unwrap();
    if is_root {
        let stored = fs::read_dir(home.store()).into_iter().flatten().map(|entry| entry.unwrap().path());
        for path in stored.chain([home.store(), home.path().into()]).filter(|path| path.exists()) {
            chown(path, Some(NOBODY), None).unwrap();
        }
    }
    move |args| {
        let mut command = home.program(&binary);
        command.args(args);
        if is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        // Another test's fork can still hold the copy open for writing.
        eventually("the copy to run", || command.output().ok()).into()
    }
}
