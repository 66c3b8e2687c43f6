//! Finds the code in Markdown text.

use std::ops::Range;

/// The fenced blocks of `text`, with their fences. One that is never closed runs to the end.
pub(crate) fn fenced_blocks(text: &str) -> Vec<Range<usize>> {
    let mut blocks = Vec::new();
    let mut open: Option<(usize, &str)> = None;
    let mut end = 0;
    for line in text.split_inclusive('\n') {
        let start = end;
        end += line.len();
        let Some((fence, label)) = fence(line) else { continue };
        match open {
            None => open = Some((start, fence)),
            Some((from, opening)) if fence.starts_with(opening) && label.is_empty() => {
                blocks.push(from..start + line.trim_end().len());
                open = None;
            }
            Some(_) => {}
        }
    }
    blocks.extend(open.map(|(from, _)| from..text.len()));
    blocks
}

/// The fence that `line` starts with, and what follows it.
pub(crate) fn fence(line: &str) -> Option<(&str, &str)> {
    let line = line.trim_start();
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let label = line.trim_start_matches(mark);
    let fence = &line[..line.len() - label.len()];
    // With more backticks on the line, this is a code span.
    (fence.len() >= 3 && !label.contains('`')).then_some((fence, label.trim()))
}

/// The code spans of `text`, with their backticks. None crosses a line.
pub(crate) fn spans(text: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    let mut open: Option<Range<usize>> = None;
    let mut end = 0;
    for start in memchr::memchr2_iter(b'`', b'\n', text.as_bytes()) {
        if start < end {
            continue;
        }
        end = text.len() - text[start..].trim_start_matches('`').len();
        match &open {
            _ if end == start => open = None,
            None => open = Some(start..end),
            Some(opening) if opening.len() == end - start => {
                spans.push(opening.start..end);
                open = None;
            }
            Some(_) => {}
        }
    }
    spans
}

/// Whether one of `ranges`, which are in order and apart, holds `offset`.
pub(crate) fn covers(ranges: &[Range<usize>], offset: usize) -> bool {
    let next = ranges.partition_point(|range| range.end <= offset);
    ranges.get(next).is_some_and(|range| range.start <= offset)
}
