//! Lists and opens the conversations of Claude Code or Codex.

use std::{collections::HashSet, path::Path, rc::Rc, sync::Arc};

use async_trait::async_trait;
use sideband_actors::ports::{
    ConversationInfo, Directory, Environment, HostError, HostResult, Opened, Source,
};
use sideband_events::{Address, HostKind, Route};
use sideband_hosts::{Activity, Conversation, Home, Host, Live, Transcript};
use sideband_relay::Permission;

use super::{
    homes::{Homes, off_thread},
    transcript::FrozenTranscript,
};
use crate::{
    in_memory::InMemory,
    setup::{Site, check_hook},
};

pub(super) struct Conversations {
    pub kind: HostKind,
    pub homes: Rc<Homes>,
}

#[async_trait(?Send)]
impl Directory for Conversations {
    async fn conversations(&self, ids: Option<Vec<String>>) -> HostResult<Vec<ConversationInfo>> {
        let homes = self.homes.of(self.kind);
        if homes.is_empty() {
            return Ok(Vec::new());
        }
        off_thread(move || {
            let (mut all, mut seen) = (Vec::new(), HashSet::new());
            for home in &homes {
                all.extend(
                    list(home, ids.as_deref())?.into_iter().filter(|info| seen.insert(info.id.clone())),
                );
            }
            Ok(all)
        })
        .await
    }

    async fn workspaces(&self) -> HostResult<Vec<String>> {
        Ok(Vec::new())
    }

    /// Neither host's modes are DSH's presets, and either can change them at any moment.
    async fn permission(&self, _: String) -> HostResult<Option<Permission>> {
        Ok(None)
    }

    async fn can_start(&self, environment: &Environment, folder: &Path) -> HostResult<()> {
        let host = if self.kind == HostKind::Codex { Host::Codex } else { Host::ClaudeCode };
        let site = Site::new(self.homes.store(), environment.clone(), folder.into());
        match check_hook(&site, host).await {
            Ok(_) => Ok(()),
            Err(problem) => Err(HostError::Refused(format!("{} {}", problem.message, problem.fix))),
        }
    }

    async fn open(&self, id: String) -> HostResult<Opened> {
        let address = Address::Conversation(self.kind, id.clone());
        let Some((home, Conversation { path, title, folder, .. })) =
            self.homes.locate(self.kind, &id).await?
        else {
            let blank = self.conversations(Some(vec![id])).await?.pop();
            let blank =
                blank.ok_or_else(|| HostError::Refused(format!("{} has no such conversation", self.kind)))?;
            let source = Source { address, title: None, folder: blank.cwd.map(Into::into), route: None };
            return Ok(Opened { source, boundary: 0, conversation: Arc::new(InMemory::new(Vec::new())) });
        };
        let host = home.host;
        let (transcript, model) = off_thread(move || {
            let transcript = Transcript::open(host, &path)?;
            let model = transcript.model()?;
            Ok((transcript, model))
        })
        .await?;
        let route = Route::Login { host: self.kind, model, home: Homes::digest(&home) };
        Ok(Opened {
            source: Source { address, title, folder, route: Some(route) },
            boundary: transcript.length(),
            conversation: Arc::new(FrozenTranscript::new(transcript)),
        })
    }
}

fn list(home: &Home, ids: Option<&[String]>) -> sideband_hosts::Result<Vec<ConversationInfo>> {
    let stored = match ids {
        Some(ids) => ids.iter().filter_map(|id| home.find(id).transpose()).collect::<Result<_, _>>()?,
        None => home.list()?,
    };
    let mut live = home.live()?;
    live.retain(|live| ids.is_none_or(|ids| ids.contains(&live.id)));
    let mut listed = Vec::new();
    for conversation in stored {
        let open =
            live.iter().position(|live| live.id == conversation.id).map(|index| live.swap_remove(index));
        listed.push(describe(conversation, open.map_or(Activity::Closed, |live| live.activity)));
    }
    listed.extend(live.into_iter().map(|Live { id, activity, folder }| ConversationInfo {
        id,
        cwd: folder.map(|folder| folder.to_string_lossy().into_owned()),
        running: activity == Activity::Busy,
        loaded: true,
        blank: true,
        ..ConversationInfo::default()
    }));
    Ok(listed)
}

fn describe(conversation: Conversation, activity: Activity) -> ConversationInfo {
    ConversationInfo {
        id: conversation.id,
        title: conversation.title,
        first_prompt: conversation.first_prompt,
        cwd: conversation.folder.map(|folder| folder.to_string_lossy().into_owned()),
        running: activity == Activity::Busy,
        loaded: activity != Activity::Closed,
        archived: conversation.is_archived,
        subagent: conversation.is_subagent,
        scripted: !conversation.is_interactive,
        blank: false,
        updated_at: conversation.last_active.timestamp_millis().max(0).cast_unsigned(),
    }
}
