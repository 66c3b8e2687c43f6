//! Tells an answer's own words from what it quotes.

/// What stands for a quotation in [`without_quotations`].
const QUOTATION: char = '\u{fffc}';

pub(super) fn is_fence(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with("```") && !line.trim_start_matches('`').contains('`')
}

/// A title on a line of its own. One that goes on after a colon has content.
pub(super) fn is_heading(line: &str) -> bool {
    let has_content = line.split_once([':', '：']).is_some_and(|(_, rest)| !rest.trim().is_empty());
    line.starts_with('#') && line.trim_start_matches('#').starts_with(' ') && !has_content
}

/// `text` without a code fence around the whole of it, which quotes nothing.
pub(super) fn unfenced(text: &str) -> &str {
    let inside = text.split_once('\n').filter(|(first, _)| is_fence(first));
    let inside = inside.and_then(|(_, rest)| rest.strip_suffix("```"));
    inside.filter(|inside| !inside.lines().any(is_fence)).map_or(text, str::trim)
}

/// `text` with one mark in place of each fenced block, block quote, code span and quotation.
pub(super) fn without_quotations(text: &str) -> String {
    let mut own = String::new();
    let mut is_fenced = false;
    for line in text.lines() {
        if is_fence(line) {
            is_fenced = !is_fenced;
        } else if is_fenced || line.trim_start().starts_with("> ") {
            own.push(QUOTATION);
        } else {
            push_unquoted(line, &mut own);
        }
        own.push('\n');
    }
    own
}

fn push_unquoted(line: &str, own: &mut String) {
    let mut closing = None;
    for c in line.chars() {
        match (closing, c) {
            (Some(mark), _) if mark == c => closing = None,
            (Some(_), _) => {}
            (None, '`' | '"' | '“' | '「') => {
                closing = Some(match c {
                    '“' => '”',
                    '「' => '」',
                    same => same,
                });
                own.push(QUOTATION);
            }
            (None, '’') => own.push('\''),
            (None, _) => own.push(c),
        }
    }
}
