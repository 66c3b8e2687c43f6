//! The hosts that are attached, and which of them to ask about a conversation.
//!
//! DSH has no lock on a Session, and two processes that write one corrupt it. So with several attached, a
//! Session is only ever loaded or woken in the one that has it open.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    rc::Rc,
};

use futures::future::{join_all, try_join_all};
use sideband_events::{HostKind, receipt::Evidence};
use sideband_projections::attendance::Attendance;

use crate::{
    error::{Error, Result},
    ports::{ConversationInfo, Host, HostError, RecordQuery},
};

/// A host's place in the engine, to detach it by.
pub struct Attachment(pub(crate) Rc<Host>);

#[derive(Default)]
pub(crate) struct Hosts {
    attached: RefCell<Vec<Rc<Host>>>,
    /// See [`Attendance::expected`].
    expected: RefCell<Vec<u32>>,
    /// How often conversations may have been archived or deleted.
    directory_changes: Cell<u64>,
}

impl Hosts {
    pub fn attach(&self, host: Host) -> Attachment {
        self.expected.borrow_mut().retain(|process| Some(*process) != host.process);
        let host = Rc::new(host);
        self.attached.borrow_mut().push(host.clone());
        Attachment(host)
    }

    pub fn detach(&self, Attachment(host): &Attachment) {
        self.attached.borrow_mut().retain(|other| !Rc::ptr_eq(other, host));
    }

    /// Notes a process that may hold conversations, though it is not attached. False if it is.
    pub fn expect(&self, process: u32) -> bool {
        let is_attached = self.attached.borrow().iter().any(|host| host.process == Some(process));
        if !is_attached {
            self.expected.borrow_mut().push(process);
        }
        !is_attached
    }

    pub fn is_expected(&self, process: u32) -> bool {
        self.expected.borrow().contains(&process)
    }

    pub fn stop_expecting(&self, process: u32) {
        self.expected.borrow_mut().retain(|other| *other != process);
    }

    pub fn attendance(&self) -> Attendance {
        let attached = self.attached.borrow().iter().filter_map(|host| host.process).collect();
        Attendance { attached, expected: self.expected.borrow().clone() }
    }

    /// Whether every process that could hold a conversation of this kind is attached.
    pub fn is_complete(&self, kind: HostKind) -> bool {
        kind != HostKind::Dsh || self.expected.borrow().is_empty()
    }

    /// For work that has to wait while a process is missing.
    pub fn require_complete(&self, kind: HostKind) -> Result<()> {
        if self.is_complete(kind) { Ok(()) } else { Err(Error::HostAbsent(kind)) }
    }

    pub fn note_directory_change(&self) {
        self.directory_changes.update(|changes| changes + 1);
    }

    /// What was learnt of a conversation holds for as long as this number stays the same.
    pub fn directory_changes(&self) -> u64 {
        self.directory_changes.get()
    }

    pub fn has(&self, kind: HostKind) -> bool {
        self.any(kind).is_ok()
    }

    /// In the order in which they attached, and never none.
    pub fn all(&self, kind: HostKind) -> Result<Vec<Rc<Host>>> {
        let hosts: Vec<_> = self.attached.borrow().iter().filter(|host| host.kind == kind).cloned().collect();
        if hosts.is_empty() { Err(Error::HostAbsent(kind)) } else { Ok(hosts) }
    }

    pub fn any(&self, kind: HostKind) -> Result<Rc<Host>> {
        Ok(self.all(kind)?.swap_remove(0))
    }

    /// The one host that may load or wake a conversation; `None` where that is unknown.
    pub async fn holder(&self, kind: HostKind, id: &str) -> Result<Option<Rc<Host>>> {
        let mut hosts = self.all(kind)?;
        if hosts.len() > 1 || !self.is_complete(kind) {
            hosts = with_open(hosts, id).await?;
        }
        Ok(<[_; 1]>::try_from(hosts).ok().map(|[host]| host))
    }

    /// Whether a process other than `host` has the conversation open.
    pub async fn is_open_elsewhere(&self, host: &Rc<Host>, id: &str) -> Result<bool> {
        self.require_complete(host.kind)?;
        let mut others = self.all(host.kind)?;
        others.retain(|other| !Rc::ptr_eq(other, host));
        Ok(!with_open(others, id).await?.is_empty())
    }

    /// The host to ask about a conversation without loading it: its holder, else any.
    pub async fn nearest(&self, kind: HostKind, id: &str) -> Result<Rc<Host>> {
        self.holder(kind, id).await?.map_or_else(|| self.any(kind), Ok)
    }

    /// The conversations with these ids, or all, each as the host that has it open describes it.
    pub async fn conversations(
        &self,
        kind: HostKind,
        ids: Option<Vec<String>>,
    ) -> Result<Vec<ConversationInfo>> {
        let hosts = self.all(kind)?;
        let mut lists =
            try_join_all(hosts.iter().map(|host| host.directory.conversations(ids.clone()))).await?;
        if lists.len() == 1 {
            return Ok(lists.swap_remove(0));
        }
        let mut by_id: BTreeMap<String, ConversationInfo> = BTreeMap::new();
        for conversation in lists.into_iter().flatten() {
            if conversation.loaded || !by_id.contains_key(&conversation.id) {
                by_id.insert(conversation.id.clone(), conversation);
            }
        }
        Ok(by_id.into_values().collect())
    }

    /// What each host finds in a conversation's record. One that cannot read it says so in its evidence.
    pub async fn look(&self, kind: HostKind, query: &RecordQuery) -> Result<Vec<Evidence>> {
        let (hosts, was_complete) = (self.all(kind)?, self.is_complete(kind));
        let mut looks = Vec::new();
        for outcome in join_all(hosts.iter().map(|host| host.records.look(query.clone()))).await {
            looks.push(match outcome {
                Err(HostError::Refused(why)) => Evidence { unreadable: Some(why), ..Evidence::default() },
                outcome => outcome?,
            });
        }
        if !was_complete {
            // A process that could not be asked may be in the middle of a turn.
            looks.push(Evidence { busy: true, ..Evidence::default() });
        }
        Ok(looks)
    }
}

/// Those of `hosts` that have the conversation open.
async fn with_open(hosts: Vec<Rc<Host>>, id: &str) -> Result<Vec<Rc<Host>>> {
    let lists = hosts.iter().map(|host| host.directory.conversations(Some(vec![id.into()])));
    let lists = try_join_all(lists).await?;
    let is_open = lists.iter().map(|list| list.iter().any(|conversation| conversation.loaded));
    Ok(hosts.into_iter().zip(is_open).filter_map(|(host, is_open)| is_open.then_some(host)).collect())
}
