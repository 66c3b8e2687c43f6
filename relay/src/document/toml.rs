//! Edits TOML by splicing at the positions that `toml_edit` reports.
//!
//! Printing its tree would do less work here, but changes line ends, regroups dotted keys and
//! respells table headers all over the user's file.

use std::ops::Range;
use std::path::Path;

use serde_json::Value;
use toml_edit::{Document, InlineTable, Item, Table};

use super::edit::Edit;
use super::splice::{Splice, indentation, line_start, newline, print, replace, splice};
use crate::Error;

fn parse<'a>(path: &Path, text: &'a str) -> Result<Document<&'a str>, Error> {
    // The error's own display would quote the line, which may hold a token.
    Document::parse(text).map_err(|error| {
        Error::unparsable(path, text, error.span().unwrap_or_default().start, "TOML", error.message())
    })
}

/// The tables along `keys`, from the root, as far as they exist.
fn tables<'a>(path: &Path, document: &'a Document<&str>, keys: &[&str]) -> Result<Vec<&'a Item>, Error> {
    let mut tables = vec![document.as_item()];
    for key in keys {
        let Some(item) = tables[tables.len() - 1].get(key) else { break };
        if !item.is_table_like() {
            return Err(misshapen(path, document.raw(), item, format!("{key} must be a table")));
        }
        tables.push(item);
    }
    Ok(tables)
}

fn misshapen(path: &Path, text: &str, item: &Item, cause: String) -> Error {
    Error::syntax(path, &text.as_bytes()[..item.span().unwrap_or_default().start], cause)
}

pub(super) fn read(path: &Path, text: &str, keys: &[&str]) -> Result<Option<Value>, Error> {
    Ok(tables(path, &parse(path, text)?, keys)?.get(keys.len()).map(|entry| to_json(entry)))
}

pub(super) fn apply(path: &Path, text: &str, edits: &[Edit]) -> Result<String, Error> {
    let newline = newline(text);
    // Below, every line has an end.
    let is_open = !text.is_empty() && !text.ends_with('\n');
    let mut text = [text, if is_open { newline } else { "" }].concat();

    for edit in edits {
        // Each splice is followed by a parse, which proves that it had the intended effect. A value
        // takes one; removing dotted keys from an inline table takes one for each.
        for round in 0.. {
            let splices = next_splices(path, &parse(path, &text)?, edit)?;
            if splices.is_empty() {
                break;
            }
            if round > 0 && edit.value.is_some() {
                return Err(Error::unusable(path, "Sideband cannot edit its entry there; delete the entry"));
            }
            text = splice(&text, splices);
        }
    }
    if is_open && let Some(open) = text.strip_suffix(newline) {
        text.truncate(open.len());
    }
    Ok(text)
}

/// The next step towards `edit`, or nothing once it holds.
fn next_splices(path: &Path, document: &Document<&str>, edit: &Edit) -> Result<Vec<Splice>, Error> {
    let (text, keys) = (document.raw(), edit.keys.as_slice());
    let Some((last, parents)) = keys.split_last() else { return Ok(Vec::new()) };
    let tables = tables(path, document, parents)?;
    let old = tables.get(parents.len()).and_then(|parent| parent.get(last));
    // A table made by dotted keys has no text of its own: its keys stand in an enclosing one.
    let has_text = |table: &&Item| table.as_table_like().is_some_and(|table| !table.is_dotted());
    let depth = tables.iter().rposition(has_text).unwrap_or_default();
    let inline = tables[depth].as_inline_table();

    Ok(match (&edit.value, old) {
        (None, None) => Vec::new(),
        (None, Some(old)) => {
            let ranges = match inline {
                Some(table) => inline_pair(text, table, &keys[depth..]),
                None => lines_of(text, old),
            };
            ranges.into_iter().map(|range| (range, String::new())).collect()
        }
        (Some(value), Some(old)) if to_json(old) == *value => Vec::new(),
        (Some(value), Some(Item::Value(old))) => {
            replace(span(old), old.as_array().map(|list| list.iter().map(span).collect()), value)
        }
        (Some(_), Some(old)) => {
            return Err(misshapen(path, text, old, format!("{last} must not be a table")));
        }
        (Some(value), None) => {
            let (at, new) = match inline {
                Some(table) => add_inline(table, &keys[depth..tables.len()], &keys[tables.len()..], value),
                None => add_line(text, &tables, depth, keys, value),
            };
            vec![(at..at, new)]
        }
    })
}

/// Adds `key = { missing = value }` to an inline table.
fn add_inline(table: &InlineTable, key: &[&str], missing: &[&str], value: &Value) -> (usize, String) {
    let value = missing.iter().rfold(print(value), |value, key| format!("{{ {key} = {value} }}"));
    let pair = format!("{} = {value}", key.join("."));
    match table.get_values().iter().map(|(_, value)| span(value).end).max() {
        Some(end) => (end, format!(", {pair}")),
        None => (table.span().unwrap_or_default().start + 1, format!(" {pair} ")),
    }
}

/// Adds a line to the section `tables[depth]`, or a new section.
fn add_line(text: &str, tables: &[&Item], depth: usize, keys: &[&str], value: &Value) -> (usize, String) {
    let pair = |from: usize| format!("{} = {}\n", keys[from..].join("."), print(value));
    let parent = keys.len() - 1;
    let section = |at: usize| {
        let gap = if at == 0 { "" } else { "\n" };
        (at, format!("{gap}[{}]\n{}", keys[..parent].join("."), pair(parent)))
    };
    let has_entry = tables.len() > 2;
    let Some(table) = tables[depth].as_table().filter(|table| has_entry && !table.is_implicit()) else {
        return section(text.len());
    };
    let last = table.get_values().iter().map(|(_, value)| span(value)).max_by_key(|span| span.end);
    let last = whole_lines(text, last.unwrap_or_else(|| header(table)));
    let (lacks_parent, is_dotted) = (tables.len() <= parent, depth + 1 < tables.len());
    if lacks_parent && !is_dotted {
        return section(last.end);
    }
    (last.end, [indentation(text, last.start), &pair(depth)].concat())
}

/// The lines that define `item`, outside any inline table. Comments on lines of their own stay.
fn lines_of(text: &str, item: &Item) -> Vec<Range<usize>> {
    let of_table = |table: &Table| {
        let mut ranges: Vec<_> = table.iter().flat_map(|(_, item)| lines_of(text, item)).collect();
        if !table.is_implicit() && !table.is_dotted() {
            let line = whole_lines(text, header(table));
            let gap = ["\n\n", "\n\r\n"].into_iter().find(|gap| text[..line.start].ends_with(gap));
            ranges.push(line.start - gap.map_or(0, |gap| gap.len() - 1)..line.end);
        }
        ranges
    };
    match item {
        Item::None => Vec::new(),
        Item::Value(value) => vec![whole_lines(text, span(value))],
        Item::Table(table) => of_table(table),
        Item::ArrayOfTables(tables) => tables.iter().flat_map(of_table).collect(),
    }
}

/// The first pair of an inline table whose key starts with `keys`, and one comma.
fn inline_pair(text: &str, table: &InlineTable, keys: &[&str]) -> Vec<Range<usize>> {
    let mut pairs = table.get_values();
    pairs.sort_by_key(|(_, value)| span(value).start);
    let is_wanted =
        |key: &[&toml_edit::Key]| key.iter().map(|key| key.get()).take(keys.len()).eq(keys.iter().copied());
    let Some(index) = pairs.iter().position(|(key, _)| is_wanted(key)) else { return Vec::new() };
    let end = span(pairs[index].1).end;

    // The comma before the pair, or the opening brace.
    let opener = match index.checked_sub(1) {
        Some(previous) => next_token(text, span(pairs[previous].1).end),
        None => table.span().unwrap_or_default().start,
    };
    let start = text[..next_token(text, opener + 1)].trim_end_matches([' ', '\t']).len();
    let closer = next_token(text, end);
    let comma = [closer, opener].into_iter().find(|&at| text[at..].starts_with(','));
    comma.map(|at| at..at + 1).into_iter().chain(Some(start..end)).collect()
}

/// The position of the first thing at or after `from` that is neither space nor comment.
fn next_token(text: &str, from: usize) -> usize {
    let mut rest = text[from..].trim_start();
    while rest.starts_with('#') {
        rest = rest.split_once('\n').map_or("", |(_, after)| after.trim_start());
    }
    text.len() - rest.len()
}

fn whole_lines(text: &str, range: Range<usize>) -> Range<usize> {
    line_start(text, range.start)..text[range.end..].find('\n').map_or(text.len(), |at| range.end + at + 1)
}

fn header(table: &Table) -> Range<usize> {
    let start = table.span().unwrap_or_default().start;
    start..start
}

fn span(value: &toml_edit::Value) -> Range<usize> {
    value.span().expect("a parsed value has a position")
}

fn to_json(item: &Item) -> Value {
    match (item.as_table_like(), item.as_value()) {
        (Some(table), _) => table.iter().map(|(key, item)| (key, to_json(item))).collect(),
        (None, Some(toml_edit::Value::Array(items))) => {
            items.iter().map(|item| to_json(&Item::Value(item.clone()))).collect()
        }
        (None, Some(toml_edit::Value::String(text))) => text.value().as_str().into(),
        (None, Some(toml_edit::Value::Integer(number))) => (*number.value()).into(),
        (None, Some(toml_edit::Value::Float(number))) => (*number.value()).into(),
        (None, Some(toml_edit::Value::Boolean(flag))) => (*flag.value()).into(),
        (None, _) => Value::Null,
    }
}
