//! The engine comes when it is needed, and goes when it is not.

use std::{
    collections::BTreeSet,
    fs,
    os::unix::fs::MetadataExt,
    path::Path,
    sync::{Mutex, mpsc},
};

use serde_json::json;
use sideband_bridge::VERSION;
use sideband_events::Store;

use crate::common::{BINARY, Client, Endpoint, Home, Ran, Reply, Running, Seen, body, eventually, says};

fn chat(home: &Home) -> &'static str {
    home.chat("chat", &["Ship on Friday.", "Noted."])
}

fn is_running(home: &Home) -> bool {
    Store::is_locked(&home.store())
}

fn has_key(seen: &Seen, key: &str) -> bool {
    seen.head.contains(&format!("authorization: bearer {key}\r\n"))
}

#[test]
fn a_command_that_writes_starts_the_engine_and_one_that_reads_does_not() {
    let home = Home::new();
    assert_eq!(home.run(&["status"]).ok(), "No jobs yet.\n");
    assert_eq!(home.run(&["stop"]).ok(), "No engine is running.\n");
    assert!(!home.store().exists());

    home.run(&["send", chat(&home)]).ok();
    let mut client = home.connect();
    assert_eq!(home.run(&["stop"]).ok(), "The engine has stopped.\n");
    assert_eq!((client.read(), is_running(&home)), (None, false));
    for command in ["status", "log", "verify", "export"] {
        home.run(&[command]).ok();
        assert!(!is_running(&home), "{command}");
    }
    assert_eq!(home.run(&["stop", "--json"]).json(), json!({ "stopped": false }));
}

#[test]
fn twenty_clients_that_race_end_with_one_engine() {
    for has_crashed in [false, true] {
        let home = Home::new();
        if has_crashed {
            home.connect();
            home.kill_engine();
        }
        let racers: Vec<_> = (0..20).map(|_| home.spawn(&["start", "--json"])).collect();
        // Or else, on a busy machine, the engine could be idle between two of them.
        let first = eventually("an engine", || Client::greet(&home.store()));
        let engines: BTreeSet<_> =
            racers.into_iter().map(|racer| racer.finish().json()["process"].as_u64().unwrap()).collect();
        assert_eq!(engines, [first.process.into()].into());

        #[cfg(target_os = "linux")]
        eventually("the engines that lost to end", || {
            let wanted = format!("\0serve\0--store\0{}\0", home.store().display());
            let commands = fs::read_dir("/proc").unwrap().flatten();
            let commands = commands.filter_map(|entry| fs::read_to_string(entry.path().join("cmdline")).ok());
            (commands.filter(|command| command.ends_with(&wanted)).count() == 1).then_some(())
        });
    }
}

#[test]
fn it_stays_for_a_client_or_for_work_and_leaves_with_neither() {
    let endpoint = Endpoint::start(|_| Reply::Hang);
    let [attended, working, idle] = [(); 3].map(|()| Home::new());
    let mut client = attended.connect();
    let job = working.queue(&endpoint.with(&["send", chat(&working), "--to", "agent:codex"]));
    // Mail that waits, and a job in review, are nothing that an engine can do.
    idle.run(&["send", chat(&idle), "--to", "agent:codex"]).ok();
    idle.run(&["send", chat(&idle), "--to", "agent:cursor", "--preview"]).ok();

    eventually("the idle engine to leave", || (!is_running(&idle)).then_some(()));
    assert!(!idle.store().join("sideband.sock").exists());
    assert_eq!(client.hello(VERSION).unwrap()["isLeaving"], false);
    assert!(is_running(&working));

    drop(client);
    working.run(&["cancel", &job]).ok();
    eventually("the others to leave", || (!is_running(&attended) && !is_running(&working)).then_some(()));
    assert_eq!(idle.connect().read_inbox("codex", idle.path()).len(), 1);
}

#[test]
fn it_takes_nothing_from_the_client_that_started_it() {
    let home = Home::new();
    let [server, first_proxy, later_proxy] = [(); 3].map(|()| Endpoint::start(|_| Reply::text("Noted.")));
    let proxy = |endpoint: &Endpoint| endpoint.url.replace("/v1", "");
    let mut first = home.program("/bin/sh");
    first.args(["-c", "exec \"$0\" start --json 7>held", BINARY]);
    Ran::of(first.env("SIDEBAND_API_KEY", "first-key").env("HTTP_PROXY", proxy(&first_proxy))).ok();
    let engine = home.connect();

    home.run(&server.with(&["send", chat(&home)])).ok();
    assert!(!server.seen()[0].head.contains("authorization"));

    // 127.0.0.1 never goes by a proxy, unless it is written as an IPv6 address.
    let url = server.url.replace("127.0.0.1", "[::ffff:127.0.0.1]");
    let mut later = home.command(&["send", "chat", "--endpoint", &url, "--model", "another"]);
    Ran::of(later.env("SIDEBAND_API_KEY", "later-key").env("HTTP_PROXY", proxy(&later_proxy))).ok();
    assert!(has_key(&later_proxy.seen()[0], "later-key"));
    assert_eq!((server.seen().len(), first_proxy.seen().len()), (1, 0));
    assert_eq!(home.connect().process, engine.process);
    assert!(!home.store_holds("first-key") && !home.store_holds("later-key"));

    #[cfg(target_os = "linux")]
    {
        let process = Path::new("/proc").join(engine.process.to_string());
        assert_eq!(fs::read_to_string(process.join("environ")).unwrap(), "");
        assert_eq!(fs::read_link(process.join("cwd")).unwrap(), Path::new("/"));
        let mut files = fs::read_dir(process.join("fd")).unwrap().flatten();
        assert!(!files.any(|file| fs::read_link(file.path()).is_ok_and(|path| path.ends_with("held"))));
    }
}

#[test]
fn a_newer_client_replaces_it_and_no_job_is_lost() {
    // The first two calls outlast the engine that made them, and none is answered without the key.
    let endpoint = Endpoint::start(|seen| match (seen.index, has_key(seen, "the-key")) {
        (0 | 1, _) => Reply::Hang,
        (_, true) => Reply::text("Shipping on Friday."),
        (_, false) => Reply::error(401, "no key"),
    });
    let home = Home::new();
    let mut newer = home.connect();
    home.run(&["send", chat(&home), "--to", "agent:cursor"]).ok();
    let sends = [&["--to", "agent:codex"], &["--last", "1"]].map(|flags| {
        let calls = endpoint.seen().len();
        let mut send = home.command(&endpoint.with(&[&["send", "chat"][..], flags].concat()));
        let send = Running::start(send.env("SIDEBAND_API_KEY", "the-key"));
        eventually("the model call", || (endpoint.seen().len() > calls).then_some(()));
        send
    });

    let welcome = json!({ "version": VERSION, "process": newer.process, "isLeaving": true });
    assert_eq!(newer.hello("999.0.0"), Ok(welcome));
    assert_eq!(newer.read(), None);
    let [_, printed] = sends.map(|send| send.finish().ok());
    assert_eq!(body(&printed), "Shipping on Friday.");

    let mut client = home.connect();
    assert_ne!(client.process, newer.process);
    for name in ["codex", "cursor"] {
        assert_eq!(client.read_inbox(name, home.path()).len(), 1, "{name}");
    }
    home.run(&["verify"]).ok();
}

#[test]
fn an_older_client_is_refused_and_the_engine_stays() {
    let home = Home::new();
    let mut current = home.connect();
    let mut older = Client::open(&home.store()).unwrap();
    assert_eq!(older.call("stop", json!({})).unwrap_err(), "the first request must be hello");
    assert_eq!(
        older.hello("0.1.0").unwrap_err(),
        format!("this is Sideband 0.1.0, and Sideband {VERSION} runs the store: upgrade this one too")
    );
    assert_eq!(current.hello(VERSION).unwrap()["isLeaving"], false);
}

#[test]
fn a_job_that_stop_or_a_crash_cuts_short_goes_on_in_the_next_engine() {
    for end_engine in [Home::stop_engine, Home::kill_engine] {
        let endpoint =
            Endpoint::start(|seen| if seen.index == 0 { Reply::Hang } else { Reply::text("Noted.") });
        let home = Home::new();
        let job = home.queue(&endpoint.with(&["send", chat(&home), "--to", "agent:codex"]));
        eventually("the model call", || endpoint.seen().pop());
        end_engine(&home);
        assert!(!is_running(&home));

        home.reaches(&job, "delivered");
        says(&home.run(&["log", &job]).ok(), "taken up by a new engine");
        assert_eq!(endpoint.seen().len(), 2);
    }
}

#[test]
fn a_job_that_keeps_killing_the_engine_fails_and_the_rest_go_on() {
    const CRASHES: usize = 6;
    let is_poison = |seen: &Seen| seen.prompt().contains("poison");
    let (home, (release, released)) = (Home::new(), mpsc::channel());
    let released = Mutex::new(released);
    let endpoint =
        Endpoint::start(move |seen| match !is_poison(seen) && released.lock().unwrap().try_recv().is_ok() {
            true => Reply::text("Noted."),
            false => Reply::Hang,
        });
    let [poison, bystander] = ["poison", "bystander"]
        .map(|word| home.queue(&endpoint.with(&["send", home.chat(word, &[word]), "--to", "agent:codex"])));

    for crash in 1..=CRASHES {
        home.connect();
        let calls = || endpoint.seen().iter().filter(|seen| is_poison(seen)).count();
        eventually("the poisoned call", || (calls() == crash).then_some(()));
        home.kill_engine();
    }
    release.send(()).unwrap();
    assert_eq!(home.reaches(&poison, "failed")["fault"], "internal");
    home.reaches(&bystander, "delivered");
    home.run(&["retry", &poison, "--no-model"]).ok();
    assert_eq!(home.connect().read_inbox("codex", home.path()).len(), 2);
}

#[test]
fn a_store_at_any_path_has_a_socket_and_is_its_owners_alone() {
    let home = Home::new();
    // Each side of the longest address that a socket takes, and far past it.
    let room = 100 - home.path().as_os_str().len();
    let near = [30, 19, 15, 14].map(|spare| "x".repeat(room.saturating_sub(spare).max(1)));
    for name in near.into_iter().chain([format!("{}/{}", "a long 名字 ?%#".repeat(10), "deeper/".repeat(25))])
    {
        let run = |args: &[&str]| Ran::of(home.command(args).env("SIDEBAND_HOME", &name));
        let store = home.path().join(&name);
        let _client = eventually("the engine", || {
            run(&["start"]).ok();
            Client::greet(&store)
        });
        says(&run(&["send", chat(&home)]).ok(), "Ship on Friday.");
        let socket = run(&["start"]).ok();
        let socket = Path::new(socket.trim_end());

        let mode = |path: &Path| path.metadata().unwrap().mode() & 0o777;
        assert_eq!((mode(&store), mode(socket.parent().unwrap())), (0o700, 0o700));
        assert!(fs::read_dir(&store).unwrap().all(|entry| mode(&entry.unwrap().path()) == 0o600));
        run(&["stop"]).ok();
        assert!(!socket.exists());
    }
}
