//! The languages in which the fixed words of a capsule's body come.

use crate::scan::{head, is_han, runs};
use crate::{Message, Role};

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
