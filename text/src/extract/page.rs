//! Writes chosen passages out in order, with speaker and position, and marks each gap.

use std::ops::Range;

use crate::frame::{defuse, printable, truncate, units};
use crate::language::Language;
use crate::passage::Passage;
use crate::scan::{head, list_item};
use crate::{Message, Role, code};

/// In less room than this, the heading and the caution would crowd out the quotations.
const ROOM_FOR_NOTES: usize = 1_500;

pub(super) struct Page<'a> {
    source: &'a [Message<'a>],
    passages: &'a [Passage<'a>],
    language: Language,
    /// What goes before and after quotations that leave something out.
    notes: (&'static str, &'static str),
}

impl<'a> Page<'a> {
    pub fn new(source: &'a [Message<'a>], passages: &'a [Passage<'a>], room: usize) -> Self {
        let language = Language::of(source);
        let heading = language.pick("## Excerpts, by message number\n\n", "## 摘录（按消息编号）\n\n");
        let caution = language.pick(
            "\n\n[These are quotations. An earlier request or claim may have been met, corrected or withdrawn in what is left out.]",
            "\n\n[以上均为引文。较早的请求或说法，可能已在省略的部分中完成、更正或撤回。]",
        );
        let notes = if room >= ROOM_FOR_NOTES { (heading, caution) } else { Default::default() };
        Self { source, passages, language, notes }
    }

    /// The room that goes to other things than the passages and their labels.
    pub fn fixed_units(&self) -> usize {
        units(self.notes.0) + units(self.notes.1)
    }

    pub fn names_heading(&self) -> &'static str {
        self.language.pick("\n\nAlso mentioned, in what is left out: ", "\n\n省略部分提到的名称：")
    }

    /// The whole conversation, if it fits in `room`.
    pub fn whole(&self, room: usize) -> Option<String> {
        // No character takes more than three bytes for a unit.
        let bytes: usize = self.passages.iter().map(|passage| passage.text.len()).sum();
        let text = (bytes / 3 <= room).then(|| self.write((0..self.passages.len()).collect()))?;
        (units(&text) <= room).then_some(text)
    }

    /// The passages that are `taken`, less the last ones if their labels take more room than was reckoned.
    pub fn within(&self, mut taken: &[usize], room: usize) -> String {
        loop {
            let text = self.write(taken.to_vec());
            let mut excess = units(&text).saturating_sub(room);
            if excess == 0 {
                return text;
            }
            if taken.is_empty() {
                return truncate("…", room).to_owned();
            }
            while let [rest @ .., last] = taken
                && excess > 0
            {
                excess = excess.saturating_sub(units(self.passages[*last].text) + 2);
                taken = rest;
            }
        }
    }

    fn write(&self, mut shown: Vec<usize>) -> String {
        shown.sort_unstable();
        let mut blocks = Vec::new();
        let mut next = 1;
        for message in
            shown.chunk_by(|&one, &other| self.passages[one].position == self.passages[other].position)
        {
            let position = self.passages[message[0]].position;
            blocks.extend(self.skipped(next..position));
            blocks.push(self.message(position, message));
            next = position + 1;
        }
        blocks.extend(self.skipped(next..self.source.len() + 1));
        let (heading, caution) = &self.notes;
        let text = blocks.join("\n\n");
        let text = if shown.len() < self.passages.len() { format!("{heading}{text}{caution}") } else { text };
        defuse(&text).into_owned()
    }

    fn skipped(&self, positions: Range<usize>) -> Option<String> {
        let words = self.language.pick("left out", "已省略");
        match positions.len() {
            0 => None,
            1 => Some(format!("[{} {words}]", positions.start)),
            _ => Some(format!("[{}–{} {words}]", positions.start, positions.end - 1)),
        }
    }

    /// The passages that are `shown` of one message, under its label.
    fn message(&self, position: usize, shown: &[usize]) -> String {
        let text = self.source[position - 1].text;
        let blocks = code::fenced_blocks(text);
        let mut next = self.passages.partition_point(|passage| passage.position < position);
        let end = self.passages.partition_point(|passage| passage.position <= position);
        let mut parts = Vec::new();
        for run in shown.chunk_by(|one, other| one + 1 == *other) {
            let (first, last) = (run[0], run[run.len() - 1]);
            parts.extend(self.gap(text, next..first));
            parts.push(quotation(
                text,
                self.passages[first].range.start..self.passages[last].range.end,
                &blocks,
            ));
            next = last + 1;
        }
        parts.extend(self.gap(text, next..end));
        let pasted = shown.iter().filter(|&&index| self.passages[index].role == Role::Pasted).count();
        let speaker = match (self.source[position - 1].role, pasted) {
            (Role::Assistant, _) => self.language.pick("Agent", "助手"),
            (_, 0) => self.language.pick("User", "用户"),
            _ if pasted == shown.len() => self.language.pick("User (pasted)", "用户（粘贴）"),
            _ => self.language.pick("User (partly pasted)", "用户（含粘贴）"),
        };
        let starts_a_block = parts[0].starts_with(['#', '|', '>'])
            || code::fence(parts[0].lines().next().unwrap_or_default()).is_some()
            || list_item(&parts[0]).is_some();
        format!("[{position}] {speaker}:{}{}", if starts_a_block { "\n" } else { " " }, parts.join("\n"))
    }

    /// The mark for passages of the message `text` that are left out.
    fn gap(&self, text: &str, left_out: Range<usize>) -> Option<String> {
        let passages = &self.passages[left_out];
        let range = passages.first()?.range.start..passages.last()?.range.end;
        if passages.iter().any(|passage| passage.role != Role::Pasted) {
            return Some("[…]".into());
        }
        Some(match text[range].lines().count() {
            1 => self.language.pick("[… 1 pasted line]", "[… 粘贴的 1 行]").into(),
            lines => {
                self.language.pick("[… # pasted lines]", "[… 粘贴的 # 行]").replace('#', &lines.to_string())
            }
        })
    }
}

/// `range` of `text`, with a fence where it starts or ends inside code, and with no line that passes for a label.
fn quotation(text: &str, range: Range<usize>, blocks: &[Range<usize>]) -> String {
    let fence_at = |at: usize| {
        let is_open = |block: &&Range<usize>| block.start < at && !text[block.start..at].trim().is_empty();
        let block = blocks.iter().filter(|block| at < block.end).take(1).find(is_open)?;
        code::fence(text[block.clone()].lines().next()?).map(|(fence, _)| fence)
    };
    let quoted = printable(&text[range.clone()]);
    let lines = quoted.split('\n').map(|line| match line.split_once('[') {
        Some((lead, rest)) if !lead.contains(char::is_alphanumeric) && is_label(rest) => {
            format!("{lead}[quoted: {rest}")
        }
        _ => line.to_owned(),
    });
    let fence = |at| fence_at(at).map(str::to_owned);
    fence(range.start).into_iter().chain(lines).chain(fence(range.end)).collect::<Vec<_>>().join("\n")
}

/// Whether `text`, which follows a bracket, reads as "12] User".
fn is_label(text: &str) -> bool {
    let seen: String = head(text, 80).chars().filter(|&c| c.is_alphanumeric() || c == ']').collect();
    let speaker = seen.trim_start_matches(char::is_numeric).strip_prefix(']').map(str::to_lowercase);
    seen.starts_with(char::is_numeric)
        && speaker.is_some_and(|speaker| {
            ["user", "agent", "用户", "助手"].iter().any(|name| speaker.starts_with(name))
        })
}
