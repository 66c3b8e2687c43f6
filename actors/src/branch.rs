//! What a folder has checked out. It never runs git, since a repository's configuration can name programs.

use std::{
    fs::File,
    io::{BufRead, BufReader, Read},
    path::{Component, Path, PathBuf},
};

/// More than a path or a reference takes.
const MAX_LINE_BYTES: u64 = 4_096;
const MAX_PACKED_BYTES: u64 = 64 << 20;
const SHORT_COMMIT: usize = 12;

/// Such as `main at 1f0c9a2b77de`. `None` outside a repository, and where its references are in no plain files.
pub(crate) fn describe(folder: &Path) -> Option<String> {
    let own = folder.ancestors().find_map(git_folder)?;
    let head = first_line(&own.join("HEAD"))?;
    let Some(reference) = head.strip_prefix("ref: ") else {
        return Some(format!("none; detached at {}", short(&head)?));
    };
    let is_plain = Path::new(reference).components().all(|part| matches!(part, Component::Normal(_)));
    // A repository that keeps its references in tables has this placeholder.
    let name = reference.strip_prefix("refs/heads/").filter(|name| is_plain && *name != ".invalid")?;
    let common = first_line(&own.join("commondir")).map_or(own.clone(), |path| own.join(path));
    let commit = first_line(&common.join(reference)).or_else(|| packed(&common, reference));
    Some(match commit.as_deref().and_then(short) {
        Some(commit) => format!("{name} at {commit}"),
        None => name.into(),
    })
}

/// In a worktree or a submodule, `.git` is a file that names the folder.
fn git_folder(folder: &Path) -> Option<PathBuf> {
    let marker = folder.join(".git");
    if marker.is_dir() {
        return Some(marker);
    }
    Some(folder.join(first_line(&marker)?.strip_prefix("gitdir:")?.trim()))
}

fn packed(common: &Path, reference: &str) -> Option<String> {
    lines(&common.join("packed-refs"), MAX_PACKED_BYTES)?.find_map(|line| {
        let (commit, name) = line.split_once(' ')?;
        (name == reference).then(|| commit.into())
    })
}

fn first_line(file: &Path) -> Option<String> {
    Some(lines(file, MAX_LINE_BYTES)?.next()?.trim().into())
}

/// Only of a regular file: opening a pipe would wait for ever.
fn lines(file: &Path, max_bytes: u64) -> Option<impl Iterator<Item = String> + use<>> {
    let file = file.is_file().then(|| File::open(file).ok())??;
    Some(BufReader::new(file.take(max_bytes)).lines().map_while(Result::ok))
}

/// Anything but a commit's id could be the content of a file that a link leads to.
fn short(commit: &str) -> Option<&str> {
    let is_id = matches!(commit.len(), 40 | 64) && commit.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_id.then(|| &commit[..SHORT_COMMIT])
}
