//! The languages that Sideband speaks, and how the values inside a sentence read in each.

use std::{fmt, path::PathBuf};

use chrono::SecondsFormat;
use serde::{Deserialize, Serialize};
use sideband_events::{Address, Conflict, HostKind, RunConflict, RunState, State, Time};
use ts_rs::TS;

use crate::{
    party::Party,
    viewer::Action,
    words::{excerpt, shorten},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub enum Language {
    #[default]
    #[serde(rename = "en")]
    English,
    #[serde(rename = "zh")]
    Chinese,
}

impl Language {
    pub fn pick<T>(self, english: T, chinese: T) -> T {
        match self {
            Self::English => english,
            Self::Chinese => chinese,
        }
    }
}

pub trait Say {
    fn say(&self, language: Language) -> String;
}

macro_rules! same_in_every_language {
    ($($kind:ty),*) => {
        $(impl Say for $kind {
            fn say(&self, _: Language) -> String {
                self.to_string()
            }
        })*
    };
}

same_in_every_language!(String, usize, u32, Address, HostKind, Party);

impl Say for PathBuf {
    fn say(&self, _: Language) -> String {
        shorten(&self.to_string_lossy(), 400)
    }
}

/// Each on a line of its own.
impl Say for Vec<String> {
    fn say(&self, _: Language) -> String {
        self.iter().map(|item| format!("\n  {item}")).collect()
    }
}

/// What someone typed, as a refusal may repeat it: short, on one line and without its secrets.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Typed(String);

impl From<&str> for Typed {
    fn from(text: &str) -> Self {
        Self(excerpt(text, 80))
    }
}

impl Say for Typed {
    fn say(&self, _: Language) -> String {
        format!("\"{}\"", self.0)
    }
}

/// What someone may have meant, with what tells it from the others.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Candidate {
    #[serde(flatten)]
    pub party: Party,
    pub folder: Option<String>,
    pub last_active: Option<Time>,
    pub first_prompt: Option<String>,
}

impl From<Party> for Candidate {
    fn from(party: Party) -> Self {
        Self { party, folder: None, last_active: None, first_prompt: None }
    }
}

impl fmt::Display for Candidate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let folder = self.folder.as_ref().map(|folder| shorten(folder, 200));
        let time = self.last_active.map(|time| time.to_rfc3339_opts(SecondsFormat::Secs, true));
        let prompt = self.first_prompt.as_ref().map(|prompt| format!("begins \"{prompt}\""));
        write!(f, "{}", self.party)?;
        [folder, time, prompt].into_iter().flatten().try_for_each(|fact| write!(f, " · {fact}"))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Candidates(pub Vec<Candidate>);

impl<T: Into<Candidate>> FromIterator<T> for Candidates {
    fn from_iter<I: IntoIterator<Item = T>>(candidates: I) -> Self {
        Self(candidates.into_iter().take(8).map(Into::into).collect())
    }
}

impl Say for Candidates {
    fn say(&self, language: Language) -> String {
        if self.0.is_empty() {
            return String::new();
        }
        let lines: Vec<String> = self.0.iter().map(Candidate::to_string).collect();
        format!("\n{}{}", language.pick("Candidates:", "候选："), lines.say(language))
    }
}

impl Say for Action {
    fn say(&self, language: Language) -> String {
        let chinese = match self {
            Self::Cancel => "取消",
            Self::Retry => "重试",
            Self::Approve => "批准",
            Self::Dismiss => "丢弃",
            Self::Wake => "立即运行",
        };
        language.pick(self.verb(), chinese).into()
    }
}

impl Say for State {
    fn say(&self, language: Language) -> String {
        let chinese = match self {
            Self::Queued => "排队中",
            Self::Summarizing => "总结中",
            Self::Review => "待审阅",
            Self::Delivering => "投递中",
            Self::Delivered => "已送达",
            Self::Received => "已接收",
            Self::Failed => "已失败",
            Self::Cancelled => "已取消",
            Self::Dismissed => "已丢弃",
        };
        language.pick(self.to_string(), chinese.into())
    }
}

impl Say for RunState {
    fn say(&self, language: Language) -> String {
        let chinese = match self {
            Self::Starting => "启动中",
            Self::Running => "运行中",
            Self::Waiting => "等待用户",
            Self::Succeeded => "已完成",
            Self::Failed => "已失败",
            Self::Cancelled => "已取消",
        };
        language.pick(self.to_string(), chinese.into())
    }
}

impl Say for Conflict {
    fn say(&self, language: Language) -> String {
        match self {
            Self::Unknown => language.pick("there is no such job", "没有这个任务").into(),
            Self::State(state) => format!("{}{}", language.pick("it is ", "它的状态是"), state.say(language)),
            Self::Claimed => language.pick("its target is taking it in", "目标正在接收它").into(),
            Self::Erased => language.pick("its text has been erased", "它的文本已被清除").into(),
        }
    }
}

impl Say for RunConflict {
    fn say(&self, language: Language) -> String {
        match self {
            Self::Unknown => language.pick("there is no such run", "没有这次运行").into(),
            Self::State(state) => {
                format!("{}{}", language.pick("its state is ", "它的状态是"), state.say(language))
            }
            Self::Cancelling => language.pick("it is being cancelled", "它正在取消").into(),
            Self::Steering => language
                .pick(
                    "it is not yet known whether its last steer arrived",
                    "尚不清楚上一条追加指令是否已送达",
                )
                .into(),
            Self::Erased => Conflict::Erased.say(language),
        }
    }
}
