//! A scope too long for one call: cut into parts, summarized side by side, and merged.

use std::rc::Rc;

use futures::future::join_all;
use sideband_events::Fault;
use sideband_projections::answers::Answer;
use sideband_text::{Message, prompt};

use super::{
    Run,
    calls::{Call, Calls, Key},
    faults::Trouble,
};

/// A part of fewer characters is not cut further when the model calls it too long.
const SMALLEST_PART: usize = 1_000;

pub(super) struct Answers {
    pub whole: String,
    /// Each part's own answer; empty when there was one part.
    pub parts: Vec<String>,
    /// Secrets taken out of all of them.
    pub redacted: u32,
}

struct Part<'a> {
    pieces: Vec<Message<'a>>,
    chars: usize,
    call: Call,
}

pub(super) async fn answers(
    calls: &Rc<Calls>,
    run: &Rc<Run>,
    messages: &[Message<'_>],
) -> Result<Answers, Trouble> {
    let limit = run.config.settings.max_input_chars;
    // Output still being written will differ next time. In a part of its own, it spoils no other part's reuse.
    let coverage = &run.job.handoff.coverage;
    let apart = usize::from(coverage.partial && coverage.chars > limit);
    let (settled, partial) = messages.split_at(messages.len() - apart);
    let mut parts = plan(calls, run, settled, limit).await?;
    parts.extend(plan(calls, run, partial, limit).await?);
    run.unannounced.set(Some(parts.len() as u32));

    let mut level = summarize(calls, run, parts).await?;
    let parts = if level.len() > 1 { level.iter().map(|it| it.text.clone()).collect() } else { Vec::new() };
    while level.len() > 1 {
        level = all(groups(&level, limit).into_iter().map(|group| merge(calls, run, group))).await?;
    }
    let Answer { text: whole, redacted } =
        level.pop().ok_or(Trouble::Fault { fault: Fault::Empty, detail: None })?;
    Ok(Answers { whole, parts, redacted })
}

/// Cuts `messages` into parts of at most `limit` characters, oldest first.
///
/// Where an earlier handoff ended inside what would be one part, the cut stays there, and its answer is
/// reused. A stretch under a quarter of `limit` is summarized again instead, or parts would get ever smaller.
async fn plan<'a>(
    calls: &Calls,
    run: &Run,
    messages: &[Message<'a>],
    limit: usize,
) -> Result<Vec<Part<'a>>, Trouble> {
    let focus = run.focus.as_deref();
    let blank = Key::new(run, &prompt::part("", focus));
    let pieces: Vec<_> = messages.iter().flat_map(|message| prompt::pieces(*message, limit)).collect();
    let mut rest = &pieces[..];
    let mut parts = Vec::new();
    while !rest.is_empty() {
        let (mut key, mut transcript, mut chars) = (blank.clone(), String::new(), 0);
        // Each place where the part could end: pieces, bytes and characters up to it, and its key.
        let mut ends: Vec<(usize, usize, usize, String)> = Vec::new();
        for (index, piece) in rest.iter().enumerate() {
            let entry = prompt::entry(*piece);
            let length = entry.chars().count();
            if index > 0 && chars + length > limit {
                break;
            }
            if chars < limit / 4 {
                ends.clear();
            }
            chars += length;
            key.push(&entry);
            transcript.push_str(&entry);
            ends.push((index + 1, transcript.len(), chars, key.finish()));
        }
        let known = match ends.len() {
            1 => None,
            _ => calls.last_known(run, ends.iter().map(|(.., key)| key.clone()).collect()).await?,
        };
        let (count, bytes, chars, key) = ends.swap_remove(known.unwrap_or(ends.len() - 1));
        let call = Call { key, prompt: prompt::part(&transcript[..bytes], focus), part: true };
        parts.push(Part { pieces: rest[..count].to_vec(), chars, call });
        rest = &rest[count..];
    }
    Ok(parts)
}

/// Every branch runs to its end even if one fails, so that a retry finds what was already paid for.
async fn all(
    branches: impl Iterator<Item = impl Future<Output = Result<Vec<Answer>, Trouble>>>,
) -> Result<Vec<Answer>, Trouble> {
    Ok(join_all(branches).await.into_iter().collect::<Result<Vec<_>, _>>()?.concat())
}

/// One answer for each part, or several for a part that the model called too long.
async fn summarize(calls: &Rc<Calls>, run: &Rc<Run>, parts: Vec<Part<'_>>) -> Result<Vec<Answer>, Trouble> {
    all(parts.into_iter().map(async |Part { pieces, chars, call }| match calls.ask(run, call).await {
        Err(Trouble::Fault { fault: Fault::Overflow, .. }) if chars >= SMALLEST_PART => {
            let smaller = plan(calls, run, &pieces, chars * 11 / 20).await?;
            Box::pin(summarize(calls, run, smaller)).await
        }
        answer => Ok(vec![answer?]),
    }))
    .await
}

/// Runs of answers within `limit` characters, but of at least two, so that merging always ends.
fn groups(mut answers: &[Answer], limit: usize) -> Vec<&[Answer]> {
    let mut groups = Vec::new();
    while !answers.is_empty() {
        let mut chars = 0;
        let fitting = answers.iter().take_while(|answer| {
            chars += answer.text.chars().count();
            chars <= limit
        });
        let group;
        (group, answers) = answers.split_at(fitting.count().max(2).min(answers.len()));
        groups.push(group);
    }
    groups
}

/// Fewer answers than `group` has, unless it has one. Each carries the redactions of those that it replaces.
async fn merge(calls: &Rc<Calls>, run: &Rc<Run>, group: &[Answer]) -> Result<Vec<Answer>, Trouble> {
    if group.len() == 1 {
        return Ok(group.to_vec());
    }
    let texts: Vec<&str> = group.iter().map(|answer| answer.text.as_str()).collect();
    let prompt = prompt::merge(&texts, run.focus.as_deref());
    match calls.ask(run, Call { key: Key::new(run, &prompt).finish(), prompt, part: false }).await {
        Err(Trouble::Fault { fault: Fault::Overflow, .. }) if group.len() > 2 => {
            all(group.chunks(group.len().div_ceil(2)).map(|half| Box::pin(merge(calls, run, half)))).await
        }
        answer => {
            let Answer { text, redacted } = answer?;
            Ok(vec![Answer { text, redacted: redacted + group.iter().map(|it| it.redacted).sum::<u32>() }])
        }
    }
}
