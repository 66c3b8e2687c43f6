//! A scope too long for one call: cut into parts, summarized side by side, and merged.

use std::{cmp::Reverse, rc::Rc};

use futures::future::join_all;
use sideband_events::Fault;
use sideband_models::{
    CallError,
    cuts::{self, PartLimit},
};
use sideband_projections::answers::Answer;
use sideband_text::{Message, prompt};

use super::{
    calls::{Call, Calls, Key},
    task::{SummaryError, Task},
};

type Result<T> = std::result::Result<T, SummaryError>;

/// The model's answer for a whole scope.
pub(super) struct Whole {
    /// It counts the secrets taken out of the parts' answers too.
    pub answer: Answer,
    pub parts: u32,
}

struct Part<'a> {
    pieces: Vec<Message<'a>>,
    chars: usize,
    call: Call,
    answer: Option<Answer>,
    /// It, or the part that it was cut from, was refused. It goes first, in case its text is the cause.
    is_suspect: bool,
}

struct Summarizer<'a> {
    calls: &'a Rc<Calls>,
    task: &'a Rc<Task>,
    limit: PartLimit,
    /// A small part was answered after a refusal with no reason, so such a refusal can mean "too long".
    passed_trial: bool,
}

pub(super) async fn summarize(calls: &Rc<Calls>, task: &Rc<Task>, messages: &[Message<'_>]) -> Result<Whole> {
    let limit = PartLimit::new(task.settings.max_input_chars);
    let mut summarizer = Summarizer { calls, task, limit, passed_trial: false };
    // Output still being written will differ next time. In a part of its own, it spoils no other part's reuse.
    let coverage = &task.job.handoff.coverage;
    let apart = usize::from(coverage.partial && coverage.chars > limit.chars());
    let (settled, partial) = messages.split_at(messages.len() - apart);
    let mut parts = summarizer.cut(settled, limit.chars()).await?;
    parts.extend(summarizer.cut(partial, limit.chars()).await?);
    task.unannounced.set(Some(parts.len() as u32));

    let answers = summarizer.answer_parts(parts).await?;
    let parts = answers.len() as u32;
    Ok(Whole { answer: summarizer.merge(answers).await?, parts })
}

impl Summarizer<'_> {
    /// Cuts `messages` into parts of at most `limit` characters, oldest first.
    ///
    /// Content decides where, unless an earlier handoff ended a part elsewhere: then that answer is reused. A
    /// stretch under a quarter of `limit` is summarized again instead, or parts would get ever smaller.
    async fn cut<'m>(&self, messages: &[Message<'m>], limit: usize) -> Result<Vec<Part<'m>>> {
        let (focus, earlier) = (self.task.focus.as_deref(), self.task.earlier.as_deref());
        let prompt = |transcript: &str| prompt::part(transcript, focus).following(earlier);
        let blank = Key::new(self.task, &prompt(""));
        let pieces: Vec<_> = messages.iter().flat_map(|message| prompt::pieces(*message, limit)).collect();
        let entries: Vec<_> = pieces.iter().map(|piece| prompt::entry(*piece)).collect();
        let cuts = cuts::by_content(&entries, limit);
        let mut parts = Vec::new();
        let mut start = 0;
        while let Some(&next_cut) = cuts.get(cuts.partition_point(|cut| *cut <= start)) {
            // Each place where the part could end: its index, the characters up to it, and its key.
            let mut ends: Vec<(usize, usize, String)> = Vec::new();
            let (mut key, mut chars) = (blank.clone(), 0);
            for (end, entry) in (start + 1..).zip(&entries[start..]) {
                chars += entry.chars().count();
                if chars > limit && end > next_cut {
                    break;
                }
                key.push(entry);
                if chars >= limit / 4 || end == next_cut {
                    ends.push((end, chars, key.finish()));
                }
            }
            let known = match ends.len() {
                1 => None,
                _ => {
                    self.calls
                        .last_known(self.task, ends.iter().map(|(.., key)| key.clone()).collect())
                        .await?
                }
            };
            let chosen = known.unwrap_or_else(|| ends.partition_point(|(end, ..)| *end < next_cut));
            let (end, chars, key) = ends.swap_remove(chosen);
            let call = Call { key, prompt: prompt(&entries[start..end].concat()).into(), part: true };
            parts.push(Part {
                pieces: pieces[start..end].to_vec(),
                chars,
                call,
                answer: None,
                is_suspect: false,
            });
            start = end;
        }
        Ok(parts)
    }

    /// An answer for each part, in order. When one is too long for the model, all that size are cut again.
    async fn answer_parts(&mut self, mut parts: Vec<Part<'_>>) -> Result<Vec<Answer>> {
        while parts.iter().any(|part| part.answer.is_none()) {
            let Some((index, error)) = self.ask_unanswered(&mut parts).await? else { continue };
            self.task.new_batch();
            let refused = parts[index].chars;
            let longest_answered =
                parts.iter().filter(|part| part.answer.is_some()).map(|part| part.chars).max();
            let may_be_too_long =
                error.is_unexplained && longest_answered.is_none_or(|chars| chars < refused);
            if !(error.fault == Fault::Overflow || may_be_too_long) || !self.limit.shrink_below(refused) {
                return Err(error.into());
            }
            parts[index].is_suspect = true;
            if error.is_unexplained && !self.passed_trial {
                let split = self.try_small_part(&parts[index]).await?;
                parts.splice(index..=index, split);
                self.passed_trial = true;
            }
            for part in std::mem::take(&mut parts) {
                if part.answer.is_some() || part.chars <= self.limit.chars() {
                    parts.push(part);
                } else {
                    let smaller = self.cut(&part.pieces, self.limit.chars()).await?;
                    parts.extend(smaller.into_iter().map(|new| Part { is_suspect: part.is_suspect, ..new }));
                }
            }
        }
        Ok(parts.into_iter().filter_map(|part| part.answer).collect())
    }

    /// Asks for the answers that are missing, and gives a part that failed. Calls in flight run to their end,
    /// so that a retry finds what was paid for.
    async fn ask_unanswered(&self, parts: &mut [Part<'_>]) -> Result<Option<(usize, CallError)>> {
        let mut order: Vec<usize> = (0..parts.len()).filter(|&index| parts[index].answer.is_none()).collect();
        // The first goes alone, and the longest says most about the rest.
        order.sort_by_key(|&index| Reverse((parts[index].is_suspect, parts[index].chars)));
        let outcomes =
            join_all(order.iter().map(|&index| self.calls.ask(self.task, parts[index].call.clone()))).await;
        let mut failed = Vec::new();
        for (index, outcome) in order.into_iter().zip(outcomes) {
            match outcome {
                Ok(answer) => parts[index].answer = Some(answer),
                Err(SummaryError::Call(error)) => failed.push((index, error)),
                Err(SummaryError::Skipped) => {}
                Err(error) => return Err(error),
            }
        }
        // An error that smaller parts would not mend comes first, then the shortest part that was refused.
        Ok(failed.into_iter().min_by_key(|(index, error)| (may_be_overflow(error), parts[*index].chars)))
    }

    /// Has the start of `part` summarized, to learn whether the server takes anything. Gives it with the rest.
    async fn try_small_part<'m>(&self, part: &Part<'m>) -> Result<Vec<Part<'m>>> {
        let mut pieces = prompt::pieces(part.pieces[0], PartLimit::SMALL);
        pieces.extend_from_slice(&part.pieces[1..]);
        let mut chars = 0;
        let fitting = pieces.iter().take_while(|piece| {
            chars += prompt::entry(**piece).chars().count();
            chars <= PartLimit::SMALL
        });
        let (start, rest) = pieces.split_at(fitting.count().max(1));
        let mut parts = self.cut(start, usize::MAX).await?;
        while parts[0].answer.is_none() {
            if let Some((_, error)) = self.ask_unanswered(&mut parts).await? {
                return Err(error.into());
            }
        }
        self.task.new_batch();
        let smaller = self.cut(rest, self.limit.chars()).await?;
        parts.extend(smaller.into_iter().map(|new| Part { is_suspect: true, ..new }));
        Ok(parts)
    }

    /// Merges neighbours, level by level. The result carries the redactions of all that it replaces.
    async fn merge(&mut self, mut level: Vec<Answer>) -> Result<Answer> {
        let mut max_group = usize::MAX;
        while level.len() > 1 {
            let groups = groups(&level, self.limit.chars(), max_group);
            let outcomes = join_all(groups.iter().map(|group| self.merge_group(group))).await;
            let mut next = Vec::new();
            for (group, outcome) in groups.into_iter().zip(outcomes) {
                match outcome {
                    Ok(answer) => next.push(answer),
                    Err(SummaryError::Call(error)) if may_be_overflow(&error) && group.len() > 2 => {
                        max_group = max_group.min(group.len().isqrt().max(2));
                        self.task.new_batch();
                        next.extend_from_slice(group);
                    }
                    Err(SummaryError::Skipped) => next.extend_from_slice(group),
                    Err(error) => return Err(error),
                }
            }
            level = next;
        }
        Ok(level.pop().ok_or(CallError::from(Fault::Empty))?)
    }

    async fn merge_group(&self, group: &[Answer]) -> Result<Answer> {
        let redacted = group.iter().map(|answer| answer.redacted).sum();
        let texts = group.iter().map(|answer| answer.text.as_str());
        let texts: Vec<&str> = texts.filter(|text| !prompt::found_nothing(text)).collect();
        if texts.len() < 2 {
            let text = texts.first().map_or_else(|| group[0].text.clone(), |text| (*text).into());
            return Ok(Answer { text, redacted });
        }
        let prompt = prompt::merge(&texts, self.task.focus.as_deref());
        let call = Call { key: Key::new(self.task, &prompt).finish(), prompt: prompt.into(), part: false };
        let merged = self.calls.ask(self.task, call).await?;
        Ok(Answer { text: merged.text, redacted: merged.redacted + redacted })
    }
}

fn may_be_overflow(error: &CallError) -> bool {
    error.fault == Fault::Overflow || error.is_unexplained
}

/// Runs of at most `max_group` answers within `limit` characters, but of at least two, so that merging ends.
fn groups(mut answers: &[Answer], limit: usize, max_group: usize) -> Vec<&[Answer]> {
    let mut groups = Vec::new();
    while !answers.is_empty() {
        let mut chars = 0;
        let fitting = answers.iter().take(max_group).take_while(|answer| {
            chars += answer.text.chars().count();
            chars <= limit
        });
        let group;
        (group, answers) = answers.split_at(fitting.count().max(2).min(answers.len()));
        groups.push(group);
    }
    groups
}
