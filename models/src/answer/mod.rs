//! The ways in which a model's text is no summary.
//!
//! Each test looks at what the answer does, never at what it mentions: a summary may report a refusal, quote
//! markup, or be one short sentence.

mod markup;
mod prose;
mod repetition;
mod speech;

use sideband_events::Fault;

use crate::call::ModelRequest;

pub(crate) fn flaw(text: &str, request: &ModelRequest) -> Option<Fault> {
    let text = prose::unfenced(text);
    let own_words = prose::without_quotations(text);
    if repetition::loops(text) {
        Some(Fault::Repetition)
    } else if markup::calls_a_tool(text, &own_words, &request.user) {
        Some(Fault::ToolCall)
    } else if speech::refuses(&own_words) {
        Some(Fault::Refused)
    } else if speech::is_aside(&own_words)
        || is_unfinished(text)
        || repetition::echoes(text, &own_words, request)
    {
        Some(Fault::NoSummary)
    } else {
        None
    }
}

/// Some servers report a normal end for an answer that they broke off.
fn is_unfinished(text: &str) -> bool {
    let has_open_fence = text.lines().filter(|line| prose::is_fence(line)).count() % 2 == 1;
    let is_lead_in = |line: &str| line.trim_end().ends_with([':', '：']);
    let has_content = text
        .lines()
        .any(|line| line.contains(char::is_alphanumeric) && !prose::is_heading(line) && !is_lead_in(line));
    let breaks_off = [",", "，", "、", "(", "（", " the", " and", " because", " of", "\n-"];
    has_open_fence || !has_content || breaks_off.iter().any(|end| text.ends_with(end))
}
