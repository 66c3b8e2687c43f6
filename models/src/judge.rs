//! Whether a call gave a summary. Every route's answers pass through here before they are stored.

use sideband_events::Fault;
use sideband_text::reasoning;

use crate::{
    answer,
    call::{Completion, ModelRequest},
    error::CallError,
};

/// Part of the key under which an answer is stored. Raise it when [`judge`] becomes stricter: an answer that
/// passed an older one is then never reused, and its text alone may not show what was wrong with it.
pub const JUDGE_REVISION: u32 = 1;

/// What a server with the wrong chat template leaves at the end of a good answer.
const END_OF_TURN: [&str; 6] =
    ["<|im_end|>", "<|eot_id|>", "<|endoftext|>", "<|end|>", "<end_of_turn>", "<｜end▁of▁sentence｜>"];

/// The summary, without the model's reasoning, or why there is none.
pub fn judge(request: &ModelRequest, completion: Completion) -> Result<String, CallError> {
    if let Some(error) = completion.error.filter(|error| error.code != "EMPTY_RESPONSE") {
        return Err(error.into());
    }
    let tokens = completion.usage.input_tokens;
    if dropped_input(request, tokens) {
        return Err(CallError::new(Fault::Overflow, &format!("the server read only {tokens} tokens of it")));
    }
    let said = reasoning::strip(&completion.text);
    let said = said.trim_start_matches('\u{feff}').trim();
    let text = END_OF_TURN.iter().find_map(|token| said.strip_suffix(token)).unwrap_or(said).trim_end();
    if !text.contains(char::is_alphanumeric) {
        let reasoned = completion.reasoned || completion.text.contains(char::is_alphanumeric);
        return Err(if reasoned || completion.truncated { Fault::ReasoningOnly } else { Fault::Empty }.into());
    }
    match answer::flaw(text, request) {
        // A loop runs into any token limit, so a larger one would only cost more.
        Some(Fault::Repetition) => Err(Fault::Repetition.into()),
        _ if completion.truncated => Err(Fault::CutOff.into()),
        Some(Fault::Refused) => Err(CallError::new(Fault::Refused, text)),
        Some(fault) => Err(fault.into()),
        None => Ok(text.into()),
    }
}

/// Ollama cuts a prompt down to its context window, or half of it, and shows this only in the tokens it counts.
fn dropped_input(request: &ModelRequest, tokens: u64) -> bool {
    let prompt = [&request.system, &request.user];
    let bytes: u64 = prompt.iter().map(|text| text.len() as u64).sum();
    let fills_a_window = (10..=20).any(|power| tokens.abs_diff(1 << power) <= 5) && bytes > tokens * 2;
    // A count below every window is not that of the whole prompt: some servers leave out what they had cached.
    let is_too_few = tokens >= 2_000 && tokens < prompt.iter().map(|text| fewest_tokens(text)).sum();
    fills_a_window || is_too_few
}

/// Fewer tokens than any tokenizer in use makes of `text`.
fn fewest_tokens(text: &str) -> u64 {
    let words = text.split(|c: char| c.is_whitespace() || c.is_ascii_punctuation());
    let ideographs = text.chars().filter(|c| ('\u{3040}'..='\u{9fff}').contains(c)).count();
    (words.filter(|word| !word.is_empty()).count() * 9 / 10 + ideographs / 3) as u64
}
