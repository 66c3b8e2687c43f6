//! Jobs and runs in one list, as the store's owner looks through them.

use serde::{Serialize, Serializer, ser::Error as _};
use serde_json::json;
use sideband_events::{Address, Connection, Delivery, Error, Job, Result, Run, Scope, Spend, Time, texts};

use crate::{
    jobs,
    party::Party,
    runs::{self, RunStatus},
    status::Status,
    viewer::Viewer,
};

pub enum Work {
    Job(Box<Job>),
    Run(Box<Run>),
}

impl Work {
    pub fn id(&self) -> &str {
        match self {
            Self::Job(job) => &job.id,
            Self::Run(run) => &run.id,
        }
    }

    pub fn created_at(&self) -> Time {
        match self {
            Self::Job(job) => job.created_at,
            Self::Run(run) => run.created_at,
        }
    }

    pub fn is_erased(&self) -> bool {
        match self {
            Self::Job(job) => job.erased,
            Self::Run(run) => run.erased,
        }
    }

    /// Whether its titles, focus, folder or capsule, or a run's task or answer, hold `text`, in any letter case.
    pub fn mentions(&self, db: &Connection, text: &str) -> Result<bool> {
        // Another job may still hold what this one has let go of.
        if self.is_erased() {
            return Ok(false);
        }
        let stored = match self {
            Self::Job(job) => {
                let (handoff, body) = (&job.handoff, job.summary.map(|summary| summary.body));
                vec![handoff.source_title, handoff.target_title, handoff.focus, handoff.folder, body]
            }
            Self::Run(run) => vec![Some(run.assignment.task), run.end.as_ref().and_then(|end| end.answer)],
        };
        let text = text.to_lowercase();
        for stored in stored.into_iter().flatten() {
            if texts::require(db, stored)?.to_lowercase().contains(&text) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn listed(&self, db: &Connection) -> Result<Listed> {
        Ok(match self {
            Self::Job(job) => Listed::Job(Box::new(Status::of(db, &Viewer::Owner, job)?)),
            Self::Run(run) => Listed::Run(Box::new(ListedRun {
                client: run.assignment.client.clone(),
                erased: run.erased,
                status: RunStatus::brief(db, run)?,
            })),
        })
    }
}

/// Shows `each` every job and run, newest first, for as long as it answers true.
pub fn visit(db: &Connection, mut each: impl FnMut(Work) -> Result<bool>) -> Result<()> {
    let sql = "SELECT id, 0, first_seq FROM jobs UNION ALL SELECT id, 1, first_seq FROM runs ORDER BY 3 DESC";
    let mut statement = db.prepare_cached(sql)?;
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        let (id, is_run): (String, bool) = (row.get(0)?, row.get(1)?);
        let work = if is_run {
            runs::get(db, &id)?.map(|run| Work::Run(run.into()))
        } else {
            jobs::get(db, &id)?.map(|job| Work::Job(job.into()))
        };
        if !each(work.ok_or_else(|| Error::Damaged(format!("{id} is missing from its index")))?)? {
            break;
        }
    }
    Ok(())
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Listed {
    Job(Box<Status>),
    Run(Box<ListedRun>),
}

impl Listed {
    pub fn created_at(&self) -> Time {
        match self {
            Self::Job(status) => status.created_at,
            Self::Run(run) => run.status.created_at,
        }
    }

    /// One line, which starts with the id and the state.
    pub fn line(&self) -> String {
        match self {
            Self::Job(status) => status.to_string(),
            Self::Run(run) => RunStatus { pending: None, ..run.status.clone() }.to_string(),
        }
    }
}

pub struct ListedRun {
    client: Address,
    erased: bool,
    status: RunStatus,
}

/// It has every field of a job too, so that a program which knows only jobs can read the whole list.
impl Serialize for ListedRun {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let party = |address| Party { address, title: None };
        let mut fields = json!({
            "id": self.status.run_id,
            "author": "model",
            "source": party(self.client.clone()),
            "target": party(Address::session(&self.status.session_id)),
            "scope": Scope::All,
            "focus": null,
            "delivery": Delivery::Wakeup,
            "fault": null,
            "summarizer": "none",
            "messages": 1,
            "parts": 0,
            "partsDone": 0,
            "spend": Spend::default(),
            "firstLine": self.status.task,
            "members": [],
            "edited": false,
            "originals": false,
            "erased": self.erased,
            "actions": [],
        });
        let own = serde_json::to_value(&self.status).map_err(S::Error::custom)?;
        for (name, value) in own.as_object().into_iter().flatten() {
            fields[name] = value.clone();
        }
        fields.serialize(serializer)
    }
}
