//! The store's files, as another program would get at them.

use std::fs;

use chrono::Utc;
use sideband_events::{
    Address, Assignment, Connection, Ending, Event, RunEnd, RunEvent, Store, log, texts::Staging,
};

use crate::common::{Home, eventually, job_id};

impl Home {
    /// Hands `texts` off to standard output, and gives the job's id and what was printed.
    pub fn handoff(&self, file: &str, texts: &[&str]) -> (String, String) {
        let capsule = self.run(&["send", self.chat(file, texts)]).ok();
        (job_id(&capsule), capsule)
    }

    pub fn db(&self) -> Connection {
        Connection::open(self.store().join("sideband.db")).unwrap()
    }

    /// Stops the engine, and runs `sql` with the log's guards taken off.
    pub fn tamper(&self, sql: &str) {
        self.stop_engine();
        let unguard = "DROP TRIGGER IF EXISTS events_never_change; DROP TRIGGER IF EXISTS events_never_go";
        self.db().execute_batch(&format!("{unguard}; {sql}")).unwrap();
    }

    /// [`Self::tamper`], then gives every event the hash that hides it.
    pub fn forge(&self, sql: &str) {
        self.tamper(sql);
        let (db, mut hash) = (self.db(), log::Hash::default());
        db.execute_batch("BEGIN").unwrap();
        for seq in 1..=log::head(&db).unwrap().seq {
            let body: String =
                db.query_row("SELECT body FROM events WHERE seq = ?", [seq], |row| row.get(0)).unwrap();
            hash = log::chain(&hash, body);
            db.execute("UPDATE events SET hash = ? WHERE seq = ?", (hash, seq)).unwrap();
        }
        db.execute_batch("COMMIT").unwrap();
    }

    /// Moves all events of a job or a run to this time.
    pub fn redate(&self, id: &str, at: &str) {
        self.forge(&format!("UPDATE events SET body = json_set(body, '$.at', '{at}') WHERE stream = '{id}'"));
        self.run(&["rebuild"]).ok();
    }

    /// The number of the job's first event of this type.
    pub fn seq_of(&self, job: &str, kind: &str) -> u64 {
        let log = self.run(&["log", job, "--json"]).json();
        log.as_array().unwrap().iter().find(|entry| entry["type"] == kind).unwrap()["seq"].as_u64().unwrap()
    }

    /// Another home with the same store, copied as a backup is.
    pub fn copy(&self) -> Self {
        self.stop_engine();
        let copy = Self::new();
        fs::create_dir(copy.store()).unwrap();
        for entry in fs::read_dir(self.store()).unwrap().map(Result::unwrap) {
            fs::copy(entry.path(), copy.store().join(entry.file_name())).unwrap();
        }
        copy
    }

    /// The bytes of the database and of its write-ahead log.
    pub fn stored_bytes(&self) -> [Vec<u8>; 2] {
        ["sideband.db", "sideband.db-wal"].map(|name| fs::read(self.store().join(name)).unwrap_or_default())
    }

    #[track_caller]
    pub fn loses(&self, text: &str) {
        eventually(&format!("{text} to leave the store"), || (!self.store_holds(text)).then_some(()));
    }

    /// Records a run of `task` in the workspace `/birds`, which has ended if it has an answer.
    pub fn record_run(&self, id: &str, task: &str, answer: Option<&str>) {
        self.stop_engine();
        let store = eventually("the lock", || Store::open(&self.store()).ok());
        let (db, mut staging) = (&store.db, Staging::default());
        let mut text = |text: &str| staging.add(db, text).unwrap();
        let assignment = Assignment {
            client: Address::Agent("codex".into()),
            session: id.into(),
            creates_session: true,
            workspace: text("/birds"),
            permission: "read-only".into(),
            task: text(task),
        };
        let end = answer.map(|answer| RunEnd {
            ending: Ending::Completed,
            answer: Some(text(answer)),
            detail: None,
            unread_steers: 0,
        });
        staging.store(db).unwrap();
        let mut head = log::head(db).unwrap();
        let events =
            [RunEvent::RunRequested(assignment.into())].into_iter().chain(end.map(RunEvent::RunEnded));
        for event in events {
            log::append(db, &mut head, Utc::now(), id, Event::Run(event)).unwrap();
        }
        drop(store);
        self.run(&["rebuild"]).ok();
    }
}
