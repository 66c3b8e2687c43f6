//! The sections of a capsule's body, and the languages in which its fixed words come.

use crate::scan::{head, is_han, runs};
use crate::{Message, Role};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Section {
    Overview,
    Rules,
    Decisions,
    Done,
    Open,
    Superseded,
    References,
}

impl Section {
    pub const ALL: [Self; 7] = [
        Self::Overview,
        Self::Rules,
        Self::Decisions,
        Self::Done,
        Self::Open,
        Self::Superseded,
        Self::References,
    ];

    pub fn title(self, language: Language) -> &'static str {
        match self {
            Self::Overview => language.pick("Overview", "概述"),
            Self::Rules => language.pick("User's rules", "用户的规则"),
            Self::Decisions => language.pick("Decisions", "决定"),
            Self::Done => language.pick("Done", "已完成"),
            Self::Open => language.pick("Open", "待办"),
            Self::Superseded => language.pick("Superseded", "已取代"),
            Self::References => language.pick("Files and references", "文件与参考"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    English,
    Chinese,
}

impl Language {
    /// The language of most of the user's messages, whatever code and logs they paste into them.
    pub fn of(source: &[Message]) -> Self {
        let has_user = source.iter().any(|message| message.role == Role::User);
        let votes = source.iter().filter(|message| !has_user || message.role == Role::User).map(|message| {
            let start = head(message.text, 240);
            let han = start.chars().filter(|&c| is_han(c)).count();
            let words = runs(start, |b| b.is_ascii_graphic()).count();
            let japanese = start.contains(|c| matches!(c, 'ぁ'..='ヿ'));
            if han * 3 > words && !japanese { 1 } else { -i32::from(words > 1 || japanese) }
        });
        if votes.sum::<i32>() > 0 { Self::Chinese } else { Self::English }
    }

    pub fn pick(self, english: &'static str, chinese: &'static str) -> &'static str {
        if self == Self::Chinese { chinese } else { english }
    }
}
