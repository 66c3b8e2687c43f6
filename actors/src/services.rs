//! What every actor works with.

use std::rc::Rc;

use sideband_events::{Connection, Job, Route};
use sideband_projections::{Refusal, jobs};

use crate::{
    background::Background,
    configuration::Configuration,
    error::{Error, Result},
    hosts::Hosts,
    journal::Journal,
    ports::{Clock, Environment, Summarizers},
    reader::Reader,
};

pub(crate) struct Services {
    pub journal: Journal,
    pub reader: Reader,
    pub hosts: Hosts,
    pub summarizers: Rc<dyn Summarizers>,
    pub configuration: Configuration,
    pub background: Background,
    pub clock: Clock,
    /// The newest event when this engine started.
    pub started_after: u64,
}

impl Services {
    /// A job that is known to exist, as it stands now.
    pub fn job(&self, id: &str) -> Result<Job> {
        let job = self.reader.look_up(|db| jobs::get(db, id))?;
        job.ok_or_else(|| Error::Internal(format!("job {id} is missing from the projections")))
    }

    /// Whether an earlier engine queued the job. Only then can the store have lost events of it, to a backup.
    pub fn is_inherited(&self, job: &Job) -> bool {
        job.first_seq <= self.started_after
    }

    /// Checks a route, and keeps the key and proxies that a caller has for it.
    pub fn admit_route(&self, route: &Route, environment: &Environment) -> Result<()> {
        self.summarizers.admit(route, environment).map_err(|why| Refusal::UnusableSummarizer { why }.into())
    }

    /// Reads now and after every commit, until `probe` finds what it looks for. Meanwhile it costs nothing.
    pub async fn until<T: Send + 'static>(
        &self,
        probe: impl FnOnce(&Connection) -> Result<Option<T>> + Clone + Send + 'static,
    ) -> Result<T> {
        let mut commits = self.journal.commits();
        loop {
            commits.mark_unchanged();
            if let Some(found) = self.reader.read(probe.clone()).await? {
                return Ok(found);
            }
            commits.changed().await.map_err(|_| Error::Stopped)?;
        }
    }
}
