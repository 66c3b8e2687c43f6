//! One line of a Claude Code transcript, and whose words it holds.

use std::path::Path;

use serde::{Deserialize, de::IgnoredAny};
use serde_json::value::RawValue;
use sideband_events::snapshot::Role;

use crate::{
    entry::Host,
    error::{Error, Result},
    injected,
    json::{self, Content, Text},
    lines::{Forward, Line, Source},
};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Record<'a> {
    pub r#type: Text<'a>,
    pub subtype: Option<Text<'a>>,
    pub uuid: Option<Text<'a>>,
    /// A root has `null`; a message without the field is in another format.
    #[serde(deserialize_with = "json::nullable")]
    parent_uuid: Option<Option<Text<'a>>>,
    logical_parent_uuid: Option<Text<'a>>,
    pub is_sidechain: bool,
    pub session_id: Option<Text<'a>>,
    pub cwd: Option<Text<'a>>,
    pub entrypoint: Option<Text<'a>>,
    pub timestamp: Option<Text<'a>>,
    pub message: Option<Body<'a>>,
    pub attachment: Option<Attachment<'a>>,

    is_meta: Option<bool>,
    is_compact_summary: bool,
    origin: Option<Origin<'a>>,
    prompt_source: Option<Text<'a>>,
    turn_origin: Option<Text<'a>>,
    row_source: Option<IgnoredAny>,
    plan_content: Option<IgnoredAny>,

    // Of a `queue-operation`.
    pub operation: Option<Text<'a>>,
    pub content: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Body<'a> {
    role: Option<IgnoredAny>,
    model: Option<Text<'a>>,
    pub content: Content<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Attachment<'a> {
    pub r#type: Text<'a>,
    pub content: Option<&'a RawValue>,
    prompt: Option<&'a RawValue>,
    origin: Option<&'a RawValue>,
    command_mode: Option<Text<'a>>,
    is_meta: Option<bool>,
}

#[derive(Deserialize)]
struct Origin<'a> {
    #[serde(borrow)]
    kind: Text<'a>,
}

/// All that is asked of the many record types that hold no message, whatever their other fields look like.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Link<'a> {
    r#type: Text<'a>,
    uuid: Option<Text<'a>>,
    parent_uuid: Option<Text<'a>>,
    logical_parent_uuid: Option<Text<'a>>,
    #[serde(default)]
    is_sidechain: bool,
}

impl<'a> From<Link<'a>> for Record<'a> {
    fn from(Link { r#type, uuid, parent_uuid, logical_parent_uuid, is_sidechain }: Link<'a>) -> Self {
        Self {
            r#type,
            uuid,
            parent_uuid: Some(parent_uuid),
            logical_parent_uuid,
            is_sidechain,
            ..Self::default()
        }
    }
}

impl<'a> Record<'a> {
    /// `None` for a torn line.
    pub fn parse(line: Line<'a>, path: &Path) -> Result<Option<Self>> {
        let record = match serde_json::from_slice::<Self>(line.bytes) {
            Ok(record) => Some(record),
            Err(_) if json::is_torn(line) => return Ok(None),
            Err(_) => serde_json::from_slice::<Link>(line.bytes).ok().map(Self::from),
        };
        record.filter(Self::is_understood).map(Some).ok_or_else(|| unknown_format(path, line.offset))
    }

    /// New types of record come often, and are skipped. One that holds a message must not be.
    fn is_understood(&self) -> bool {
        match &*self.r#type {
            "" => false,
            "user" | "assistant" => {
                self.message.is_some() && self.uuid.is_some() && self.parent_uuid.is_some()
            }
            "system" => true,
            _ => self.uuid.is_none() || self.message.as_ref().is_none_or(|body| body.role.is_none()),
        }
    }

    /// A compaction starts the model's context afresh, but not the conversation.
    pub fn parent(&self) -> Option<&str> {
        self.parent_uuid.as_ref().and_then(Option::as_deref).or(self.logical_parent_uuid.as_deref())
    }

    /// Whether it starts a turn. Every rewind leaves one of these behind.
    pub fn starts_turn(&self) -> bool {
        let is_result = |body: &Body| body.content.0.iter().any(|block| &*block.r#type == "tool_result");
        &*self.r#type == "user" && self.is_meta != Some(true) && !self.message.as_ref().is_some_and(is_result)
    }

    /// The model that wrote it. Claude Code words its own notices, such as a rate limit, as `<synthetic>`.
    pub fn model(&self) -> Option<&str> {
        self.message.as_ref()?.model.as_deref().filter(|model| *model != "<synthetic>")
    }

    /// Its visible text, which may be blank.
    pub fn visible(&self) -> Option<(Role, String)> {
        if let Some(attachment) = &self.attachment {
            return attachment.mid_turn_prompt().map(|prompt| (Role::User, prompt));
        }
        let Body { model, content, .. } = self.message.as_ref()?;
        match &*self.r#type {
            "assistant" if model.as_deref() != Some("<synthetic>") => Some((Role::Assistant, content.text())),
            // After plan mode, a conversation starts with the model's plan in the user's place.
            "user" if self.plan_content.is_some() => Some((Role::Assistant, content.text())),
            "user" if self.is_from_user() => Some((Role::User, injected::users_words(content.texts()))),
            _ => None,
        }
    }

    fn is_from_user(&self) -> bool {
        if self.is_meta == Some(true) || self.is_compact_summary {
            return false;
        }
        match (&self.origin, self.prompt_source.as_deref()) {
            (Some(origin), _) => &*origin.kind == "human",
            (None, Some(source)) => matches!(source, "sdk" | "typed" | "queued"),
            // A skill that is named to `claude -p` has no other mark.
            (None, None) if self.turn_origin.as_deref() == Some("sdk") => true,
            // Versions that do not say who wrote a record do not have `rowSource` either.
            (None, None) => self.row_source.is_none(),
        }
    }
}

impl Attachment<'_> {
    /// A prompt that is absorbed mid-turn has no `user` record.
    fn mid_turn_prompt(&self) -> Option<String> {
        if &*self.r#type != "queued_command" || self.is_meta == Some(true) {
            return None;
        }
        let is_from_user = match json::decode::<Origin>(self.origin) {
            Some(origin) => &*origin.kind == "human",
            None => self.origin.is_none() && matches!(self.command_mode.as_deref(), None | Some("prompt")),
        };
        let prompt = json::decode::<Content>(self.prompt).filter(|_| is_from_user)?;
        Some(injected::users_words(prompt.texts()))
    }
}

fn unknown_format(path: &Path, offset: u64) -> Error {
    Error::UnknownFormat { path: path.into(), host: Host::ClaudeCode, offset }
}

/// What the first record of the tree says about the conversation.
#[derive(Default)]
pub struct Start {
    /// Where Claude Code was started. Later records follow the shell's `cd`.
    pub folder: Option<String>,
    pub is_subagent: bool,
}

impl Start {
    pub fn read(source: &Source) -> Result<Self> {
        let mut lines = Forward::new(source);
        let mut is_foreign = None;
        while let Some(line) = lines.next()? {
            let Some(record) = Record::parse(line, &source.path)? else { continue };
            if record.uuid.is_some() {
                return Ok(Self { folder: record.cwd.map(String::from), is_subagent: record.is_sidechain });
            }
            is_foreign = Some(is_foreign.unwrap_or(true) && !is_claude_code(line.bytes));
        }
        // Before the first prompt, a transcript has only notes such as a title.
        if is_foreign == Some(true) { Err(unknown_format(&source.path, 0)) } else { Ok(Self::default()) }
    }
}

/// Whether a record has one of the fields that only Claude Code writes.
pub fn is_claude_code(record: &[u8]) -> bool {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Marks {
        r#type: String,
        session_id: Option<IgnoredAny>,
        leaf_uuid: Option<IgnoredAny>,
        is_sidechain: Option<IgnoredAny>,
        #[serde(default, deserialize_with = "json::nullable")]
        parent_uuid: Option<Option<IgnoredAny>>,
        role: Option<IgnoredAny>,
    }
    serde_json::from_slice::<Marks>(record).is_ok_and(|marks| {
        let is_marked = marks.session_id.or(marks.leaf_uuid).or(marks.is_sidechain).is_some();
        marks.role.is_none()
            && (marks.parent_uuid.is_some() || is_marked || marks.r#type == "file-history-snapshot")
    })
}
