//! A tool call that came as text, since the request offered no tools for the server to parse it into.

use super::speech;

/// Found in the tags of every model family's calls. The bars mark a tokenizer's special tokens.
const IN_TAGS: [&str; 6] = ["tool", "function", "invoke", "DSML", "|", "｜"];
const CALL_KEYS: [&str; 9] = [
    "arguments",
    "parameters",
    "args",
    "input",
    "tool",
    "tool_calls",
    "function",
    "function_call",
    "command",
];
/// How calls start in the formats that have no tags.
const CALL_STARTS: [&str; 4] = ["functions.", "to=functions.", "print(default_api.", "Action Input:"];
const LONGEST_TAG: usize = 80;

/// `own_words` is `text` without its quotations, and `material` is what was to be summarized.
pub(super) fn calls_a_tool(text: &str, own_words: &str, material: &str) -> bool {
    if is_all_call(text) {
        return true;
    }
    let Some((before, start)) = first_call(own_words) else { return false };
    // After some prose, markup from the conversation is being quoted, if without quotation marks.
    let is_quoted = before.contains(char::is_alphanumeric) && material.contains(start);
    !is_quoted || speech::is_aside(before)
}

/// The whole text is one call: JSON, a function with named arguments, or XML with a tool's own name as its tag.
fn is_all_call(text: &str) -> bool {
    // It is not parsed, since a model's JSON is often broken.
    if text.trim_start_matches(['[', ' ', '\n']).starts_with('{') && text.ends_with(['}', ']', '"']) {
        return CALL_KEYS.iter().any(|key| text.contains(&format!("\"{key}\":")));
    }
    let is_name =
        |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let function = text.trim_matches(['[', ']']).strip_suffix(')').and_then(|call| call.split_once('('));
    let is_function = function.is_some_and(|(name, arguments)| {
        is_name(name) && arguments.contains('=') && !arguments.contains(") ")
    });
    let opens_two_tags = text.split_once('>').is_some_and(|(_, rest)| rest.trim_start().starts_with('<'));
    is_function || (text.starts_with('<') && text.ends_with('>') && opens_two_tags && !text.contains("\n#"))
}

/// The text before the first call, and the call's opening. Markup inside a sentence is only spoken of.
fn first_call(own_words: &str) -> Option<(&str, &str)> {
    let mut starts_a_sentence = true;
    for (at, c) in own_words.char_indices() {
        if starts_a_sentence && let Some(start) = call_start(&own_words[at..]) {
            return Some((&own_words[..at], start));
        }
        let is_glued_to_colon = matches!(c, ':' | '：') && !own_words[at..].starts_with(": ");
        starts_a_sentence =
            "\n.!?。！？>".contains(c) || is_glued_to_colon || (starts_a_sentence && c == ' ');
    }
    None
}

fn call_start(text: &str) -> Option<&str> {
    if let Some(start) = CALL_STARTS.into_iter().find(|start| text.starts_with(start)) {
        let line = text.lines().next().unwrap_or_default();
        return line
            .contains(['{', '(', '\u{fffc}'])
            .then_some(start)
            .filter(|_| line.split(' ').count() <= 4);
    }
    let closing = match text.chars().next()? {
        '<' => '>',
        '[' => ']',
        _ => return None,
    };
    let (end, _) = text.char_indices().take(LONGEST_TAG).find(|(_, c)| *c == closing)?;
    let (tag, rest) = text.split_at(end + 1);
    let name = tag[1..].split_whitespace().next().unwrap_or_default();
    let names_a_call = match closing {
        // Case counts, since a component such as <Toolbar> is no call.
        '>' => IN_TAGS.iter().any(|word| name.contains(word)),
        _ => ["[tool_", "[tool call"].iter().any(|start| tag.to_lowercase().starts_with(start)),
    };
    // "<tool_call> tags leak into the output" has the tag as its subject.
    let is_subject = rest.strip_prefix(' ').is_some_and(|rest| rest.starts_with(char::is_alphabetic))
        || rest.starts_with(|c: char| c.is_alphabetic() && !c.is_ascii());
    (names_a_call && !is_subject).then_some(tag)
}
