//! What Sideband itself puts into a conversation. A host records some of it as the user's words, which it is not.

use crate::entry::Entry;

/// The prompt that wakes an idle conversation. The prompt hook brings the capsule.
pub const WAKE_LINE: &str = "Sideband: a handoff has arrived. Read it, and carry on from it.";

/// The prompt that starts a fresh conversation is this and a job id.
pub const START_LINE_PREFIX: &str = "Sideband: carry on the work that is described in handoff ";

const CAPSULE_START: &str = "[Sideband recalled context]";
const CAPSULE_END: &str = "</sideband_capsule>";
const JOB_FIELD: &str = "Sideband job: ";

/// The prompt that starts a fresh conversation, whose hook then claims `job`.
pub fn start_line(job: &str) -> String {
    format!("{START_LINE_PREFIX}{job}")
}

/// The job that `prompt` names, if it is a start line.
pub fn job_of_start_line(prompt: &str) -> Option<&str> {
    prompt.trim().strip_prefix(START_LINE_PREFIX).filter(|job| is_job_id(job))
}

fn is_job_id(text: &str) -> bool {
    let is_id = |id: &str| id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    text.strip_prefix("sb-").is_some_and(|id| (1..=64).contains(&id.len()) && is_id(id))
}

/// The job ids of the capsules in `text`. A capsule's body cannot forge one, since its frames are defused.
pub fn capsule_jobs(text: &str) -> impl Iterator<Item = &str> {
    text.split(CAPSULE_START).skip(1).filter_map(|capsule| {
        let mut header = capsule.lines().skip(1).take_while(|line| !line.is_empty());
        header.find_map(|line| line.strip_prefix(JOB_FIELD)).filter(|job| is_job_id(job))
    })
}

/// The jobs whose capsules an undecoded record seems to hold, in whichever of its fields.
pub(crate) fn mentioned_jobs(record: &[u8]) -> Vec<String> {
    let job_at = |at: usize| {
        let rest = record[at + JOB_FIELD.len()..].iter().map(|byte| char::from(*byte));
        rest.take_while(|letter| letter.is_ascii_alphanumeric() || *letter == '-').collect::<String>()
    };
    memchr::memmem::find_iter(record, JOB_FIELD).map(job_at).collect()
}

pub(crate) fn received(text: &str) -> impl Iterator<Item = Entry> {
    capsule_jobs(text).map(|job| Entry::Received(job.into()))
}

/// `prompt` without Sideband's commands, fixed lines and capsules.
pub(crate) fn remove(prompt: String) -> String {
    if is_command(&prompt) {
        return String::new();
    }
    if !prompt.contains("Sideband") {
        return prompt;
    }
    let mut kept = String::new();
    let mut rest = &*prompt;
    let last_capsule_end = prompt.rfind(CAPSULE_END).unwrap_or(0);
    while let Some(line) = rest.split_inclusive('\n').next() {
        let opens_capsule = line.trim() == CAPSULE_START && prompt.len() - rest.len() < last_capsule_end;
        if opens_capsule && let Some((_, after)) = rest.split_once(CAPSULE_END) {
            rest = after;
            continue;
        }
        if line.trim() != WAKE_LINE && job_of_start_line(line).is_none() {
            kept.push_str(line);
        }
        rest = &rest[line.len()..];
    }
    if kept.len() == prompt.len() { prompt } else { kept.trim().into() }
}

fn is_command(prompt: &str) -> bool {
    let Some(command) = prompt.trim_start().strip_prefix(['!', '/']) else { return false };
    // Claude Code puts a plugin's name and a colon before its commands.
    command.split_whitespace().next().is_some_and(|word| word == "sideband" || word.starts_with("sideband:"))
}
