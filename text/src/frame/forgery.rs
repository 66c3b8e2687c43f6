//! Finds text that a reader could take for one of our tags or header lines, and marks it as quoted.

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// Every tag of a capsule or a prompt is `sideband_` and one of these.
const TAGS: [&str; 6] = ["capsule", "transcript", "user", "assistant", "focus", "notes"];

/// Header labels that nothing but a header starts a line with.
const OWN_LABELS: [&str; 8] = [
    "sidebandjob",
    "deliveryoption",
    "sourcesession",
    "sourcecommandboundary",
    "sourcetitle",
    "messagescovered",
    "secretsredacted",
    "editedbythesender",
];

/// Header labels that also occur in ordinary text, each with the ways in which a header's value starts.
const COMMON_LABELS: [(&str, &[&str]); 7] = [
    ("jobcreated", &["20"]),
    ("captured", &["20"]),
    ("scope", &["last", "allvisible", "newvisible"]),
    ("partialoutput", &["thenewest"]),
    ("focus", &[]),
    ("omitted", &[]),
    ("summarizer", &[]),
];

/// The text with each forgery disarmed, or `None` if it has none.
pub(super) fn disarm(text: &str) -> Option<String> {
    let mut out = String::new();
    let mut copied = 0;
    let mut line_start = true;
    let mut in_header = false;
    for (at, c) in text.char_indices() {
        let after = at + c.len_utf8();
        let mut edit = None;
        if line_start {
            edit = header_label(&text[at..], in_header).map(|len| (at + len..at + len, " (quoted)"));
            in_header = edit.is_some();
        }
        line_start = c == '\n';
        match c {
            '<' | '＜' | '﹤' | '‹' | '〈' | '\u{2329}' | '⟨' | '˂' | '❮' | 'ᐸ' if is_tag(&text[after..]) =>
            {
                edit = Some((at..after, "&lt;"));
            }
            '[' | '［' | '【' | '〔' | '⟦' | '﹇' if is_banner(&text[after..]) => {
                edit = Some((after..after, "quoted: "));
                in_header = true;
            }
            _ => {}
        }
        if let Some((range, replacement)) = edit {
            out.push_str(&text[copied..range.start]);
            out.push_str(replacement);
            copied = range.end;
        }
    }
    (copied > 0).then(|| out + &text[copied..])
}

fn is_tag(text: &str) -> bool {
    let text = text.trim_start_matches(|c| is_gap(c) || matches!(fold(c), '/' | '\\'));
    // With no gap after the first word this is a type or a component: `Vec<SidebandUser>`.
    after_word(text, "sideband", true).is_some_and(|rest| {
        rest.starts_with(is_gap) && TAGS.iter().any(|tag| after_word(rest, tag, true).is_some())
    })
}

fn is_banner(text: &str) -> bool {
    after_word(text, "sidebandrecalledcontext", true).is_some()
}

/// The length of the header label that `line` starts with, up to its colon.
fn header_label(line: &str, in_header: bool) -> Option<usize> {
    let words = line.trim_start_matches(|c| c != '\n' && is_gap(c));
    let split = |label| {
        let rest = after_word(words, label, false)?;
        let value = after_word(rest, ":", false)?;
        // `source_session: Id` is a field of some program.
        let label = &line[..line.len() - rest.len()];
        (!label.contains('_')).then_some((label.len(), value))
    };
    let spaced = |&(len, _): &(usize, &str)| line[..len].trim().contains(is_gap);
    let own = || OWN_LABELS.iter().find_map(|label| split(label).filter(spaced));
    let common = || {
        COMMON_LABELS.iter().find_map(|(label, starts)| {
            split(label).filter(|(_, value)| {
                in_header
                    || starts.iter().any(|start| after_word(value, start, false).is_some())
                    // These can have any value; `focus: true`, indented or in lower case, is code.
                    || (starts.is_empty() && !line.starts_with(|c: char| matches!(c, ' ' | '\t' | 'a'..='z')))
            })
        })
    };
    own().or_else(common).map(|(len, _)| len)
}

/// What follows `word` at the start of `text`, whatever its case, width, accents and gaps.
fn after_word<'a>(text: &'a str, word: &str, across_lines: bool) -> Option<&'a str> {
    let mut chars = text.chars();
    for wanted in word.chars() {
        let found = chars.find(|&c| !is_gap(c) || (c == '\n' && !across_lines))?;
        if fold(found) != wanted {
            return None;
        }
    }
    Some(chars.as_str())
}

/// Whether a reader passes over `c` inside a name: spacing, a joining stroke, or nothing visible.
fn is_gap(c: char) -> bool {
    if c.is_ascii() {
        return matches!(c, ' ' | '\t' | '\n' | '_' | '-');
    }
    c.is_whitespace()
        || is_combining_mark(c)
        || matches!(fold(c), '_' | '-')
        || matches!(c, '\u{ad}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{180e}' | '\u{200b}'..='\u{2015}')
        || matches!(c, '\u{2060}'..='\u{206f}' | '\u{2800}' | '\u{3164}' | '\u{feff}' | '\u{ffa0}')
        || matches!(c, '\u{fff9}'..='\u{fffd}' | '\u{e0000}'..='\u{e0fff}')
}

/// The lower-case ASCII character that `c` looks like, if there is one.
fn fold(c: char) -> char {
    const LOOKALIKES: &str = "асԁеіјорѕтухαβεικνορτυχı∕⁄";
    const ASCII: &[u8] = b"acdeijopstyxabeikvoptuxi//";
    if c.is_ascii() {
        return c.to_ascii_lowercase();
    }
    let mut base = None;
    decompose_compatible(c, |part| base = base.or(Some(part)));
    let base = base.and_then(|base| base.to_lowercase().next()).unwrap_or(c);
    if !matches!(base, '\u{100}'..='\u{22ff}') {
        return base;
    }
    LOOKALIKES.chars().position(|other| other == base).map_or(base, |at| char::from(ASCII[at]))
}
