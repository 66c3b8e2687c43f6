//! The audit commands, erasure and the store's faults, from outside the binary.

#[path = "../common/mod.rs"]
mod common;
mod erase;
mod faults;
mod frozen;
mod record;
mod verify;

use std::fs;

use common::{Home, job_id};
use sideband_events::{Connection, log};

impl Home {
    /// Hands `texts` off to standard output, and gives the job's id and what was printed.
    fn handoff(&self, file: &str, texts: &[&str]) -> (String, String) {
        let capsule = self.run(&["send", self.chat(file, texts)]).ok();
        (job_id(&capsule), capsule)
    }

    /// The database, as another program would open it.
    fn db(&self) -> Connection {
        Connection::open(self.store().join("sideband.db")).unwrap()
    }

    /// Runs `sql` with the log's guards taken off.
    fn tamper(&self, sql: &str) {
        let unguard = "DROP TRIGGER IF EXISTS events_never_change; DROP TRIGGER IF EXISTS events_never_go";
        self.db().execute_batch(&format!("{unguard}; {sql}")).unwrap();
    }

    /// [`Self::tamper`], then gives every event the hash that hides it.
    fn forge(&self, sql: &str) {
        self.tamper(sql);
        let (db, mut hash) = (self.db(), log::Hash::default());
        for seq in 1..=log::head(&db).unwrap().seq {
            let body: String =
                db.query_row("SELECT body FROM events WHERE seq = ?", [seq], |row| row.get(0)).unwrap();
            hash = log::chain(&hash, body);
            db.execute("UPDATE events SET hash = ? WHERE seq = ?", (hash, seq)).unwrap();
        }
    }

    /// Moves all of a job's events to this time.
    fn redate(&self, job: &str, at: &str) {
        self.forge(&format!(
            "UPDATE events SET body = json_set(body, '$.at', '{at}') WHERE stream = '{job}'"
        ));
        self.run(&["rebuild"]).ok();
    }

    /// The number of the job's first event of this type.
    fn seq_of(&self, job: &str, kind: &str) -> u64 {
        let log = self.run(&["log", job, "--json"]).json();
        log.as_array().unwrap().iter().find(|entry| entry["type"] == kind).unwrap()["seq"].as_u64().unwrap()
    }

    /// Another home with the same store. No engine may be running.
    fn copy(&self) -> Self {
        let copy = Self::new();
        fs::create_dir(copy.store()).unwrap();
        for entry in fs::read_dir(self.store()).unwrap().map(Result::unwrap) {
            fs::copy(entry.path(), copy.store().join(entry.file_name())).unwrap();
        }
        copy
    }

    /// The bytes of the database and of its write-ahead log.
    fn stored_bytes(&self) -> [Vec<u8>; 2] {
        ["sideband.db", "sideband.db-wal"].map(|name| fs::read(self.store().join(name)).unwrap_or_default())
    }
}

#[track_caller]
fn says(text: &str, words: &str) {
    assert!(text.contains(words), "{words:?} is not in {text:?}");
}
