//! The one handle on the actors. Nothing outside this crate names actix.

use std::{cell::RefCell, path::PathBuf, rc::Rc, time::Duration};

use actix::{Actor, Addr, Arbiter};
use serde::Serialize;
use sideband_events::{Address, Connection, HostKind, Store, log};
use sideband_projections::{
    Action, Refusal, Viewer, jobs, news,
    status::{Shown, Status},
};
use sideband_relay::Permission;
use tokio::time::sleep;

use crate::{
    actions::{self, Act},
    attendance::{Attendant, IsRunning},
    authorize::{self, Intent, authorize},
    background::{Background, report},
    cancel::{Cancel, CancelJob},
    capture::{Capture, Queued, Submission, Target, sources},
    configuration::{Config, Configuration},
    deliver::{self, CheckClaims, ClaimRequest, Claimed, Deliver, EndClaim, RecordChanged},
    directory::{self, RegisterClient, TargetInfo},
    dispatch::Dispatch,
    erase::{self, Forgotten},
    error::Result,
    hosts::{Attachment, Hosts},
    journal::{FailDelivery, Journal, Request, Tx},
    ports::{Clock, Environment, Host, Opened, Summarizers},
    principal::Principal,
    reader::{OpenReader, Reader},
    recall::{self, Recall, Recalled},
    relay_setup::Setups,
    runs::Runs,
    services::Services,
    settings::{AgentSends, Settings},
    summarize::Summarize,
};

/// Pauses before the looks for a receipt that a recall needs.
const RECEIPT_PAUSES_MS: [u64; 6] = [0, 100, 200, 400, 800, 1_500];

/// Runs `work` on a thread where an [`Engine`] can live. Everything that it started ends with it.
pub fn block_on<T>(runtime: tokio::runtime::Runtime, work: impl Future<Output = T>) -> T {
    let runtime = RefCell::new(Some(runtime));
    actix::System::with_tokio_rt(|| runtime.take().expect("actix builds one runtime")).block_on(work)
}

pub struct Options {
    /// The store's folder, which holds `config.toml`.
    pub folder: PathBuf,
    pub open_reader: OpenReader,
    pub summarizers: Rc<dyn Summarizers>,
    /// Those that are read from their files, and so are there from the start.
    pub hosts: Vec<Host>,
    pub clock: Clock,
    pub is_running: IsRunning,
    /// False keeps writes and reads on the caller's thread, which makes a simulated history repeatable.
    pub has_threads: bool,
}

/// What a model may do in DSH.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Reach {
    pub dsh_running: bool,
    /// The address of DSH's page.
    pub url: Option<String>,
    pub workspace_roots: Vec<PathBuf>,
    pub max_permission: Permission,
}

#[derive(Clone)]
pub struct Engine {
    pub runs: Runs,
    pub setups: Setups,
    services: Rc<Services>,
    attendant: Attendant,
    capture: Addr<Capture>,
    deliver: Addr<Deliver>,
    cancel: Addr<Cancel>,
}

/// Starting and stopping.
impl Engine {
    /// Migrates the store if need be, and takes up all that the last engine left undone.
    pub async fn start(mut store: Store, options: Options) -> Result<Self> {
        let Options { folder, open_reader, summarizers, hosts, clock, is_running, has_threads } = options;
        sideband_projections::upgrade(&mut store, clock())?;
        let arbiter = if has_threads { Arbiter::new().handle() } else { Arbiter::current() };
        let services = Rc::new(Services {
            configuration: Configuration::new(folder, Config::recall(&store.db)?),
            started_after: log::head(&store.db)?.seq,
            reader: Reader::new(open_reader, has_threads)?,
            journal: Journal::start(store, clock.clone(), &arbiter),
            hosts: Hosts::default(),
            background: Background::default(),
            summarizers,
            clock,
        });
        for host in hosts {
            services.hosts.attach(host);
        }
        let (summarize, deliver) = (Summarize::start(services.clone()), Deliver::start(services.clone()));
        let dispatch = Dispatch { services: services.clone(), summarize, deliver: deliver.clone() }.start();
        services.journal.listen(dispatch.clone().recipient());
        let runs = Runs::new(services.clone());
        let engine = Self {
            attendant: Attendant {
                services: services.clone(),
                dispatch,
                deliver: deliver.clone(),
                runs: runs.clone(),
                is_running,
            },
            runs,
            setups: Setups::start(services.clone()),
            capture: Capture(services.clone()).start(),
            cancel: Cancel { services: services.clone(), deliver: deliver.clone() }.start(),
            deliver,
            services,
        };
        // With damaged projections it still starts, so that it can be asked to rebuild them.
        report(engine.fail_unread_prints().await);
        report(engine.attendant.start().await);
        for host in [HostKind::ClaudeCode, HostKind::Codex]
            .into_iter()
            .filter(|host| engine.services.hosts.has(*host))
        {
            report(engine.attendant.check_targets(host));
        }
        report(engine.setups.resume());
        erase::start_retention(&engine.services);
        Ok(engine)
    }

    /// A command that waited to print a capsule lost its connection with the last engine.
    async fn fail_unread_prints(&self) -> Result<()> {
        let unread = self.services.reader.look_up(|db| jobs::unfinished_to(db, &Address::Stdout))?;
        self.abandon(unread.into_iter().map(|job| job.id).collect()).await
    }

    /// Whether it has nothing that it can do.
    pub fn is_idle(&self) -> bool {
        self.services.background.is_idle()
    }

    pub async fn idle(&self) {
        self.services.background.idle().await;
    }

    /// Finishes its commits, and makes no more. Whatever is under way is then the next engine's.
    pub async fn close(&self) -> Result<()> {
        self.services.journal.close().await
    }
}

/// Hosts and settings.
impl Engine {
    /// When it returns, the host has been told which of its conversations have mail.
    pub async fn attach(&self, host: Host) -> Attachment {
        self.attendant.attach(host).await
    }

    pub async fn detach(&self, attachment: Attachment) {
        self.attendant.detach(attachment).await;
    }

    /// DSH's settings, for work that starts from now on. `environment` is that of DSH.
    pub async fn configure_dsh(&self, mut config: Config, environment: &Environment) -> Result<()> {
        config.settings.drop_unset_key_variable(environment);
        self.check_settings(&config.settings, environment)?;
        self.services.configuration.set_dsh(config.clone());
        self.services.journal.write(RememberConfig(config)).await
    }

    /// Refuses settings that could not be used.
    pub fn check_settings(&self, settings: &Settings, environment: &Environment) -> Result<()> {
        settings.check().map_err(|why| Refusal::InvalidSettings { why })?;
        settings.route().map_or(Ok(()), |route| self.services.admit_route(&route, environment))
    }

    /// What DSH runs with, or last ran with; `None` if it never ran on this store.
    pub fn dsh_config(&self) -> Option<Rc<Config>> {
        self.services.configuration.dsh()
    }

    /// The settings that apply to what `principal` does.
    pub fn settings(&self, principal: &Principal) -> Result<Settings> {
        let host = principal.conversation().and_then(Address::host);
        self.services.configuration.for_request(host == Some(HostKind::Dsh))
    }

    /// Notices a change in the store's `config.toml`. A fault in it is for the next request to report.
    pub fn reread_settings(&self) {
        let _ = self.services.configuration.reread();
    }

    /// A conversation's record may now say more about the capsules that went to it.
    pub fn record_changed(&self, conversation: Address) {
        self.deliver.do_send(RecordChanged(conversation));
    }

    /// [`Self::record_changed`], for a caller that waits until what the record shows has been recorded.
    pub async fn check_claims(&self, conversation: Address) -> Result<()> {
        self.deliver.send(CheckClaims(conversation)).await?
    }

    /// A rewind may have taken these received capsules out of the conversation. If so, they wait for it again.
    pub async fn offer_rewound(&self, conversation: &Address, jobs: Vec<String>) -> Result<()> {
        deliver::offer_rewound(&self.services, conversation, &jobs).await
    }

    /// The conversation's user has been told of every failure up to event `seq`.
    pub async fn mark_told(&self, conversation: Address, seq: u64) -> Result<()> {
        self.services.journal.write(MarkTold { conversation, seq }).await
    }

    /// Some conversations of this host may have been archived or deleted.
    pub fn conversations_changed(&self, host: HostKind) -> Result<()> {
        self.attendant.check_targets(host)
    }

    /// The user stopped the conversation or removed its placeholder, so its capsules become quiet.
    pub async fn drop_wakes(&self, conversation: &Address) -> Result<()> {
        deliver::drop_wakes(&self.services, conversation).await
    }

    /// What a conversation's model may do; `None` if that is not one of the known presets.
    pub async fn permission(&self, host: HostKind, id: &str) -> Result<Option<Permission>> {
        Ok(self.services.hosts.nearest(host, id).await?.directory.permission(id.into()).await?)
    }
}

/// Handoffs.
impl Engine {
    /// Queues one job for each target, and gives their ids once they are on disk.
    pub async fn send(&self, submission: Submission) -> Result<Vec<Queued>> {
        self.capture.send(submission).await?
    }

    /// The conversation that a person names as a source; with no name, the one that they last worked in here.
    pub async fn find_source(&self, principal: &Principal, name: Option<&Target>) -> Result<Address> {
        sources::find(&self.services, principal, name).await
    }

    /// Whether what `principal` sends waits for the user's approval.
    pub fn holds_for_review(&self, principal: &Principal) -> bool {
        authorize::agent_sends(&self.services, principal) == AgentSends::Review
    }

    /// Freezes a conversation, to send from it.
    pub async fn open(&self, principal: &Principal, source: &Address) -> Result<Opened> {
        sources::open(&self.services, principal, source).await
    }

    pub async fn recall(&self, request: Recall) -> Result<Recalled> {
        let viewer = self.viewer(&request.principal).await?;
        // A model that asks in the turn which brought the capsule is quicker than its host's record of that.
        for pause_ms in RECEIPT_PAUSES_MS {
            let named = self.services.reader.look_up(|db| jobs::resolve(db, &Viewer::Owner, &request.job))?;
            let Some(job) = named.ok().filter(|job| job.claim().is_some()) else { break };
            sleep(Duration::from_millis(pause_ms)).await;
            report(self.check_claims(job.reader().clone()).await);
        }
        let job = self.services.reader.look_up(|db| jobs::resolve(db, &viewer, &request.job))??;
        recall::recall(&self.services, &viewer, &job, request).await
    }

    pub async fn targets(&self, principal: &Principal) -> Result<Vec<TargetInfo>> {
        authorize(&self.services, principal, Intent::Look).await?;
        directory::list(&self.services, principal).await
    }

    /// Notes that an MCP client exists, so that it can be sent to.
    pub async fn register(&self, principal: &Principal) -> Result<()> {
        authorize(&self.services, principal, Intent::Look).await?;
        match principal {
            Principal::Client { name, .. } => self.services.journal.write(RegisterClient(name.clone())).await,
            _ => Ok(()),
        }
    }

    pub async fn reach(&self) -> Result<Reach> {
        Ok(Reach {
            dsh_running: self.services.hosts.has(HostKind::Dsh),
            url: self.runs.page_url().await,
            workspace_roots: authorize::roots(&self.services).await?,
            max_permission: self.services.configuration.relay().max_permission,
        })
    }

    /// Takes an action, and gives the job as it stands afterwards. A retry takes its key from `environment`.
    pub async fn act(&self, act: Act, environment: &Environment) -> Result<Status> {
        let job = actions::choose(&self.services, &act).await?;
        match act.action {
            Action::Cancel => self.cancel.send(CancelJob(act.principal.viewer(), job)).await?,
            _ => actions::perform(&self.services, act, job, environment).await,
        }
    }

    /// Replaces the body of a job in review with the sender's own text.
    pub async fn edit(
        &self,
        principal: Principal,
        job: String,
        text: &str,
        keeps_originals: bool,
    ) -> Result<()> {
        actions::edit(&self.services, principal, job, text, keeps_originals).await
    }

    /// Takes capsules out of the principal's inbox.
    pub async fn claim(&self, request: ClaimRequest) -> Result<Claimed> {
        authorize(&self.services, &request.principal, Intent::Claim(&request.claim.proof)).await?;
        self.deliver.send(request).await?
    }

    /// Ends the claim of a reader that keeps no record: with its receipt, or because it went away.
    pub async fn end_claim(&self, claim: String, received: bool) -> Result<()> {
        self.services.journal.write_retrying(EndClaim { claim, received }).await
    }

    /// Fails those of these jobs for standard output that were not printed: nobody is left to print them.
    pub async fn abandon(&self, jobs: Vec<String>) -> Result<()> {
        if jobs.is_empty() {
            return Ok(());
        }
        self.services.journal.write(FailDelivery { jobs, why: deliver::NO_READER.into() }).await
    }
}

/// The record.
impl Engine {
    /// What `principal` sees, to read with.
    pub async fn viewer(&self, principal: &Principal) -> Result<Viewer> {
        authorize(&self.services, principal, Intent::Look).await?;
        Ok(principal.viewer())
    }

    /// The newest jobs that `principal` sees, up to `limit` and to `maxRetainedJobs`.
    pub async fn jobs(&self, principal: &Principal, limit: usize) -> Result<Vec<Status>> {
        let (viewer, limit) =
            (self.viewer(principal).await?, limit.min(self.settings(principal)?.max_retained_jobs));
        self.read(move |db| Ok(Status::newest(db, &viewer, limit)?)).await
    }

    /// The job whose id starts with `typed`, with its capsule.
    pub async fn show(&self, principal: &Principal, typed: String) -> Result<Shown> {
        let viewer = self.viewer(principal).await?;
        self.read(move |db| Ok(Shown::of(db, &viewer, &jobs::resolve(db, &viewer, &typed)??)?)).await
    }

    /// Reads the projections as they stand after the newest commit.
    pub async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.services.reader.read(work).await
    }

    /// Reads after every commit, until `probe` finds what it looks for. While nothing happens it costs nothing.
    pub async fn until<T: Send + 'static>(
        &self,
        probe: impl FnOnce(&Connection) -> Result<Option<T>> + Clone + Send + 'static,
    ) -> Result<T> {
        self.services.until(probe).await
    }

    /// Erases the text of the finished jobs and runs with exactly these ids.
    pub async fn forget(&self, principal: &Principal, ids: Vec<String>) -> Result<Forgotten> {
        authorize(&self.services, principal, Intent::Administer).await?;
        erase::forget(&self.services.journal, ids).await
    }

    /// Makes every projection anew from the log, and gives the number of events.
    pub async fn rebuild(&self, principal: &Principal) -> Result<u64> {
        authorize(&self.services, principal, Intent::Administer).await?;
        let events = self.services.journal.rebuild().await?;
        // Jobs that the old projections hid may need work.
        report(self.attendant.announce().await);
        Ok(events)
    }
}

struct RememberConfig(Config);

impl Request for RememberConfig {
    type Answer = ();

    fn apply(&self, tx: &mut Tx) -> Result<()> {
        Ok(self.0.remember(tx.db()?)?)
    }
}

struct MarkTold {
    conversation: Address,
    seq: u64,
}

impl Request for MarkTold {
    type Answer = ();

    fn apply(&self, tx: &mut Tx) -> Result<()> {
        Ok(news::mark_told(tx.db()?, &self.conversation, self.seq)?)
    }
}
