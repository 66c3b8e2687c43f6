//! Stores that released versions made in real DSH. Every later version must open them whole, so they never change.
//!
//! Each `format-N` folder here is tested. It holds `sideband.db` and `expected.json`, which has the `head` hash,
//! each job's state in `states`, the capsules that models got in `received`, and the id of a `run` that answered
//! "Noted.". One job has failed, and one waits for an MCP client.

use std::{fs, path::Path};

use serde_json::Value;
use sideband_events::{FORMAT, Store, log};

use crate::{
    common::{Home, Ran, eventually, job_id, says},
    plain_user::{as_plain_user, set_modes},
};

struct Frozen {
    format: u32,
    database: Vec<u8>,
    expected: Value,
}

fn frozen_stores() -> Vec<Frozen> {
    let folders = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/audit")).unwrap();
    let stores = folders.map(Result::unwrap).filter_map(|folder| {
        let format = folder.file_name().to_str()?.strip_prefix("format-")?.parse().unwrap();
        let read = |name| fs::read(folder.path().join(name)).unwrap();
        let expected = serde_json::from_slice(&read("expected.json")).unwrap();
        Some(Frozen { format, database: read("sideband.db"), expected })
    });
    let stores: Vec<_> = stores.collect();
    assert!(stores.iter().any(|store| store.format == 1));
    stores
}

fn format_of(home: &Home) -> u32 {
    Store::format(&Store::read_only(&home.store()).unwrap().db).unwrap()
}

impl Frozen {
    fn thaw(&self) -> Home {
        let home = Home::new();
        home.write("sideband/sideband.db", &self.database);
        home
    }

    fn job_that_is(&self, state: &str) -> &str {
        self.expected["states"].as_object().unwrap().iter().find(|(_, its)| *its == state).unwrap().0
    }

    /// With commands that read the log alone, and so migrate nothing.
    #[track_caller]
    fn has_its_record(&self, run: &impl Fn(&[&str]) -> Ran) {
        for capsule in self.expected["received"].as_array().unwrap() {
            let capsule = capsule.as_str().unwrap();
            assert_eq!(run(&["replay", &job_id(capsule)]).ok(), format!("{capsule}\n"));
        }
        says(&run(&["replay", self.expected["run"].as_str().unwrap()]).ok(), "Noted.");
        run(&["verify", "--head", self.expected["head"].as_str().unwrap()]).ok();
    }

    #[track_caller]
    fn has_its_jobs(&self, run: &impl Fn(&[&str]) -> Ran) {
        let listed = run(&["status", "--json"]).json();
        let jobs = listed.as_array().unwrap().iter().filter(|one| one["kind"] == "job");
        let states = jobs.map(|job| (job["id"].as_str().unwrap().to_owned(), job["state"].clone()));
        assert_eq!(Value::Object(states.collect()), self.expected["states"]);
    }
}

#[test]
fn a_frozen_store_opens_replays_and_goes_on() {
    for frozen in frozen_stores() {
        let home = frozen.thaw();
        let run = |args: &[&str]| home.run(args);
        frozen.has_its_record(&run);
        let earlier_events = run(&["export"]).ok();
        assert_eq!(format_of(&home), frozen.format);
        let last_event: Value = serde_json::from_str(earlier_events.lines().last().unwrap()).unwrap();

        frozen.has_its_jobs(&run);
        assert_eq!(format_of(&home), FORMAT);
        for job in run(&["status", "--json"]).json().as_array().unwrap() {
            assert!(
                job["updatedAt"].as_str() <= last_event["at"].as_str(),
                "a migration is no news of {job}"
            );
        }
        assert!(run(&["export"]).ok().starts_with(&earlier_events));
        frozen.has_its_record(&run);
        run(&["rebuild"]).ok();
        frozen.has_its_jobs(&run);

        // Whether it then finds anything on the job's focus or not, the retry has read the stored snapshot.
        let failed = frozen.job_that_is("failed");
        run(&["retry", failed, "--no-model"]);
        let retried = run(&["status", failed, "--json"]).json();
        assert!(retried["state"] == "delivered" || retried["fault"] == "noMatch", "{retried}");
        frozen.has_its_record(&run);

        run(&["forget", "--all", "--yes"]).ok();
        assert_eq!(run(&["verify", "--json"]).json()["texts"], 0);
    }
}

#[test]
fn mail_that_waited_in_a_frozen_store_reaches_its_client_once() {
    for frozen in frozen_stores() {
        let (home, job) = (frozen.thaw(), frozen.job_that_is("delivered"));
        let capsule = home.run(&["replay", job]).ok();
        let target = home.run(&["status", job, "--json"]).json()["target"]["address"].take();
        let (name, mut client) = (target.as_str().unwrap().strip_prefix("agent:").unwrap(), home.connect());
        assert_eq!(client.read_inbox(name, home.path()), [capsule.trim_end()]);
        assert!(client.read_inbox(name, home.path()).is_empty());
    }
}

#[test]
fn a_read_only_archive_is_read_and_verified_as_it_is() {
    for frozen in frozen_stores() {
        let home = frozen.thaw();
        let run = as_plain_user(&home);
        set_modes(&home, 0o555, 0o444);
        frozen.has_its_record(&run);
        frozen.has_its_jobs(&run);
        says(&run(&["log"]).ok(), "received by the target");
        says(&run(&["show", frozen.job_that_is("delivered")]).ok(), "<sideband_capsule>");
        says(&run(&["forget", "--all", "--yes"]).fails(1), "the store is read-only");
        assert_eq!(fs::read_dir(home.store()).unwrap().count(), 1);
        assert!(home.stored_bytes() == [frozen.database.clone(), Vec::new()]);
        set_modes(&home, 0o700, 0o600);
    }
}

#[test]
fn a_migration_that_is_killed_half_way_leaves_the_store_as_it_was() {
    for frozen in frozen_stores().into_iter().filter(|frozen| frozen.format < FORMAT) {
        let home = frozen.thaw();
        let run = |args: &[&str]| home.run(args);
        // At its third new event the migration writes more than SQLite keeps in memory, and then never ends.
        let third = log::head(&home.db()).unwrap().seq + 3;
        let stall = format!(
            "PRAGMA journal_mode = WAL;
             CREATE TABLE ballast (bytes);
             CREATE TRIGGER stall AFTER INSERT ON events WHEN new.seq = {third} BEGIN
                 INSERT INTO ballast VALUES (zeroblob(24000000));
                 SELECT count(*) FROM events a, events b, events c, events d, events e, events f, events g;
             END"
        );
        home.db().execute_batch(&stall).unwrap();
        let [before, _] = home.stored_bytes();

        let engine = home.spawn(&["serve"]);
        let written = || fs::metadata(home.store().join("sideband.db-wal")).map_or(0, |wal| wal.len());
        eventually("half of the migration to be on disk", || (written() > 4_000_000).then_some(()));
        drop(engine);

        assert_eq!(format_of(&home), frozen.format);
        assert_eq!(run(&["verify", "--json"]).json()["head"], frozen.expected["head"]);
        // Folds in whatever the write-ahead log has committed.
        assert!(Store::checkpoint(&home.db()).unwrap());
        assert!(home.stored_bytes()[0] == before);

        home.db().execute_batch("DROP TRIGGER stall; DROP TABLE ballast").unwrap();
        frozen.has_its_jobs(&run);
        frozen.has_its_record(&run);
        assert_eq!(format_of(&home), FORMAT);
    }
}
