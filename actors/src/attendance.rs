//! Hosts come and go. Each time, the store is told, and the work that waited is taken up.

use std::{rc::Rc, time::Duration};

use actix::Addr;
use sideband_events::HostKind;
use sideband_projections::{attendance::Attendance, inbox};
use tokio::time::{Instant, sleep};

use crate::{
    background::report,
    deliver::{CheckTarget, Deliver},
    dispatch::{Dispatch, Resume},
    error::{Error, Result},
    hosts::Attachment,
    journal::RecordAttendance,
    ports::Host,
    runs::Runs,
    services::Services,
};

/// A process that has not attached again after its longest back-off has unloaded the plugin.
const EXPECT_FOR: Duration = Duration::from_secs(35);
const LOOK_AGAIN: Duration = Duration::from_millis(25);
/// The pause between tries at recording who is here, while the store takes no write.
const RECORD_AGAIN: Duration = Duration::from_secs(1);

/// Whether the process with this id is running.
pub type IsRunning = Rc<dyn Fn(u32) -> bool>;

#[derive(Clone)]
pub(crate) struct Attendant {
    pub services: Rc<Services>,
    pub dispatch: Addr<Dispatch>,
    pub deliver: Addr<Deliver>,
    pub runs: Runs,
    pub is_running: IsRunning,
}

impl Attendant {
    /// The processes that the last engine had with it have lost it, and not the Sessions that they hold.
    pub async fn start(&self) -> Result<()> {
        let last = self.services.reader.look_up(Attendance::read)?;
        for process in last.attached.iter().chain(&last.expected) {
            self.expect(*process);
        }
        self.announce().await
    }

    /// When it returns, the host has been told which conversations have mail.
    pub async fn attach(&self, host: Host) -> Attachment {
        let kind = host.kind;
        let attachment = self.services.hosts.attach(host);
        self.host_changed(kind).await;
        attachment
    }

    pub async fn detach(&self, attachment: Attachment) {
        self.services.hosts.detach(&attachment);
        if let Some(process) = attachment.0.process {
            self.expect(process);
        }
        self.host_changed(attachment.0.kind).await;
    }

    /// Whether a conversation is gone can only be told once every process has answered or been given up.
    async fn host_changed(&self, kind: HostKind) {
        report(self.announce().await);
        if self.services.hosts.has(kind) {
            report(self.check_targets(kind));
        }
    }

    /// Fails the mail of conversations that have been archived or deleted.
    pub fn check_targets(&self, kind: HostKind) -> Result<()> {
        self.services.hosts.note_directory_change();
        for target in self.services.reader.look_up(inbox::targets)? {
            if target.host() == Some(kind) {
                self.deliver.do_send(CheckTarget(target));
            }
        }
        Ok(())
    }

    /// Takes up all work that can begin, and records who is here.
    pub async fn announce(&self) -> Result<()> {
        let resumed = self.dispatch.send(Resume).await?;
        self.runs.resume()?;
        let recorded = self.record().await;
        if recorded.as_ref().is_err_and(Error::may_pass) {
            actix::spawn(self.clone().record_later());
        }
        recorded.and(resumed)
    }

    async fn record(&self) -> Result<()> {
        self.services.journal.write(RecordAttendance(self.services.hosts.attendance())).await
    }

    /// Each try records who is here by then, so that a late one never undoes a newer one.
    async fn record_later(self) {
        sleep(RECORD_AGAIN).await;
        while self.record().await.as_ref().is_err_and(Error::may_pass) {
            sleep(RECORD_AGAIN).await;
        }
    }

    /// Waits for a process to attach or to end. It keeps no engine running, since the store remembers.
    fn expect(&self, process: u32) {
        if !(self.is_running)(process) || !self.services.hosts.expect(process) {
            return;
        }
        let (this, deadline) = (self.clone(), Instant::now() + EXPECT_FOR);
        actix::spawn(async move {
            while this.services.hosts.is_expected(process) {
                if !(this.is_running)(process) || Instant::now() >= deadline {
                    this.services.hosts.stop_expecting(process);
                    return this.host_changed(HostKind::Dsh).await;
                }
                sleep(LOOK_AGAIN).await;
            }
        });
    }
}
