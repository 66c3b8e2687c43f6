//! `agent:NAME@DIR` reaches one project: a git repository with its worktrees, else that one folder.

use std::{fs, os::unix::fs::symlink};

use crate::common::{Home, Ran, job_id, says};

#[track_caller]
fn git(home: &Home, line: &str) {
    let mut git = home.program("git");
    git.env("PATH", std::env::var_os("PATH").unwrap()).env("GIT_CONFIG_NOSYSTEM", "1");
    git.args(["-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "protocol.file.allow=always"]);
    Ran::of(git.args(line.split(' '))).ok();
}

/// The folders of each project, in a home that has them all.
fn projects(home: &Home) -> Vec<Vec<&'static str>> {
    for repository in ["shop", "shop-two", "library", "shop/nested"] {
        git(home, &format!("init -q {repository}"));
        git(home, &format!("-C {repository} commit -q --allow-empty -m first"));
    }
    git(home, "-C shop worktree add -q ../shop-fix");
    git(home, "-C shop submodule add -q ../library vendored");
    git(home, "-C shop/vendored worktree add -q ../../vendored-fix");
    git(home, "clone -q --bare library bare.git");
    git(home, "-C bare.git worktree add -q ../bare-one");
    git(home, "-C bare.git worktree add -q ../bare-two");
    for folder in ["shop/src/deep", "shop-fix/src", "My Notes 笔记/inner", "pretender"] {
        fs::create_dir_all(home.path().join(folder)).unwrap();
    }
    symlink("shop/src", home.path().join("link-in")).unwrap();
    symlink("../shop-two", home.path().join("shop/link-out")).unwrap();
    fs::copy(home.path().join("shop-fix/.git"), home.path().join("pretender/.git")).unwrap();
    vec![
        vec!["shop", "shop/src/deep", "shop-fix", "shop-fix/src", "link-in"],
        vec!["shop-two", "shop/link-out"],
        vec!["shop/nested"],
        vec!["shop/vendored", "vendored-fix"],
        vec!["library"],
        vec!["bare-one", "bare-two"],
        vec!["My Notes 笔记"],
        vec!["My Notes 笔记/inner"],
        vec!["pretender"],
    ]
}

#[test]
fn mail_reaches_every_folder_of_its_project_and_no_other() {
    let home = Home::new();
    let (projects, mut client) = (projects(&home), home.connect());
    let file = home.chat("chat", &["Ship on Friday."]);
    for project in &projects {
        for (to, reader) in project.iter().zip(project.iter().cycle().skip(1)) {
            let job = job_id(&home.run(&["send", file, "--to", &format!("agent:codex@{to}")]).ok());
            for stranger in projects.iter().filter(|other| *other != project).flatten().chain(&["."]) {
                assert!(
                    client.read_inbox("codex", &home.path().join(stranger)).is_empty(),
                    "{to} {stranger}"
                );
            }
            assert!(client.read_inbox("cursor", &home.path().join(reader)).is_empty());
            let read = client.read_inbox("codex", &home.path().join(reader));
            assert_eq!(
                read.iter().map(|capsule| job_id(capsule)).collect::<Vec<_>>(),
                [job],
                "{to} {reader}"
            );
        }
    }
}

#[test]
fn a_folder_is_taken_as_people_type_it() {
    let home = Home::new();
    let (shop, mut client) = (home.path().join("code/shop"), home.connect());
    home.chat("code/shop/chat", &["Ship on Friday."]);
    let send = |folder: &str| {
        Ran::of(home.command(&["send", "chat", "--to", &format!("agent:codex@{folder}")]).current_dir(&shop))
    };
    for folder in [".", "./", "../shop", "~/code/shop", "~/code/shop/", shop.to_str().unwrap()] {
        says(&send(folder).ok(), &format!("agent:codex \"{}\"", shop.canonicalize().unwrap().display()));
        assert_eq!(client.read_inbox("codex", &shop).len(), 1, "{folder}");
    }
    for folder in ["absent", "chat", "~/shop"] {
        says(&send(folder).fails(1), "is not a folder; name the project's folder after the @");
    }
}

#[test]
fn each_project_has_its_own_mark_and_a_file_with_none_goes_to_any() {
    let home = Home::new();
    let file = home.chat("one/chat", &["Ship on Friday."]);
    fs::create_dir(home.path().join("two")).unwrap();
    let send = |to| home.run(&["send", file, "--new", "--to", to]);
    for to in ["agent:codex@one", "agent:codex@two", "agent:codex"] {
        send(to).ok();
        says(&send(to).fails(1), "nothing is new");
    }
    assert_eq!(home.connect().read_inbox("codex", &home.path().join("two")).len(), 2);
}
