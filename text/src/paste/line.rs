//! Tells a line of program output or code from a line of words.

use std::ops::Range;

use crate::code;
use crate::scan::{head, is_han, lines, list_item};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Blank,
    /// Starts inside a fence, a quotation or an element.
    Enclosed,
    /// From a log, a terminal, a diff or a program's source.
    Output,
    /// Mostly plain words.
    Words,
    /// Too little to tell, such as a path or a number.
    Scrap,
}

pub(super) struct Line {
    /// Without the line break.
    pub range: Range<usize>,
    pub kind: Kind,
}

const OUTPUT_STARTS: &str = "$ |➜|❯|⏺|⎿|│|├|└|✓|✗|✖|===|--- FAIL|--- a/|+++ |@@ |diff --git|+  |+\t|-   |-\t|//|/*|{|}|]|\
    ERROR|FATAL|FAIL|WARN |WARN:|INFO |INFO:|DEBUG |DEBUG:|DETAIL:|HINT:|npm ERR|npm error|npm warn|error:|error[|error TS|\
    warning:|fatal:|hint:|remote:|panic:|Traceback |Caused by:|thread '|Uncaught ";
const OUTPUT_ENDS: &str = " {|};|);|\",|},|],";

pub(super) fn classify(text: &str, enclosed: &[Range<usize>]) -> Vec<Line> {
    let mut in_list = false;
    let classified = |range: Range<usize>| {
        let line = text[range.clone()].trim_end();
        let words = line.trim_start();
        let is_indented = line.starts_with("    ") || line.starts_with('\t');
        if !words.is_empty() {
            in_list = list_item(words).is_some() || (in_list && words.len() < line.len());
        }
        let kind = if words.is_empty() {
            Kind::Blank
        } else if code::covers(enclosed, range.start + line.len() - words.len()) {
            Kind::Enclosed
        } else if is_output(words) || (is_indented && !in_list) {
            Kind::Output
        } else if is_words(words) {
            Kind::Words
        } else {
            Kind::Scrap
        };
        Line { range, kind }
    };
    lines(text).map(classified).collect()
}

fn is_output(line: &str) -> bool {
    let bare = line.trim_start_matches('[');
    let first = head(bare, 200).split(' ').next().unwrap_or_default();
    let shape: String = head(bare, 14).chars().map(|c| if c.is_ascii_digit() { '0' } else { c }).collect();
    let is_timed = ["0000-00-00T00", "0000-00-00 00:", "0000/00/00 00:", "00:00:00"]
        .iter()
        .any(|time| shape.starts_with(time));
    // `TypeError:`, or a place in a file: `src/a.rs:12:`.
    let is_diagnosis = first.strip_suffix(':').is_some_and(|label| {
        label.ends_with("Error")
            || label.ends_with("Exception")
            || (label.contains([':', '('])
                && label.trim_end_matches(')').ends_with(|c: char| c.is_ascii_digit()))
    });
    is_timed
        || is_diagnosis
        || ["ERROR]", "WARN]", "INFO]", "DEBUG]"].contains(&first)
        || OUTPUT_STARTS.split('|').any(|start| line.starts_with(start))
        || OUTPUT_ENDS.split('|').any(|end| line.ends_with(end))
}

fn is_words(line: &str) -> bool {
    let start = head(line, 200);
    let is_plain = |word: &&str| {
        word.trim_end_matches([',', '.', '?', '!']).chars().all(|c| c.is_alphabetic() || "'’-".contains(c))
    };
    let plain = start.split_whitespace().filter(is_plain).count();
    start.contains(is_han)
        || line.ends_with('?')
        || (plain >= 2 && plain * 3 >= start.split_whitespace().count() * 2)
}
