//! The column under a secret's name: in Markdown, CSV, what a database or a command prints, or an `INSERT`.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use crate::looks::is_odd;
use crate::name::{self, Name, Place};
use crate::scan::{BREAKS, head, listed, searcher, tail};
use crate::value::Value;

const LONGEST_HEADER: usize = 512;
const SEPARATORS: [char; 5] = ['|', '\t', ',', ';', ' '];

pub(crate) fn find<'a>(text: &'a str, found: &mut Vec<&'a str>) {
    in_lines(text, found);
    in_inserts(text, found);
}

/// The columns of a table that hold secrets.
struct Header<'a> {
    width: usize,
    named: Vec<(usize, Name<'a>)>,
    /// The column called "value", whose name is in each row.
    values: Option<usize>,
}

impl<'a> Header<'a> {
    fn new(cells: &[&'a str]) -> Option<Self> {
        let is_title = |cell: &&str| {
            cell.len() <= 40 && !cell.contains(['=', ':', '{']) && (cell.len() <= 12 || !is_odd(cell))
        };
        if cells.len() < 2 || !cells.iter().all(is_title) {
            return None;
        }
        let named: Vec<_> =
            cells.iter().enumerate().filter_map(|(column, cell)| Some((column, name_in(cell)?))).collect();
        let values = cells.iter().position(|cell| listed("value", cell) || *cell == "值");
        (!named.is_empty() || values.is_some()).then_some(Self { width: cells.len(), named, values })
    }

    fn read(&self, row: &[&'a str], place: Place, found: &mut Vec<&'a str>) {
        let own = self
            .values
            .and_then(|column| Some((column, row.iter().take(column).find_map(|cell| name_in(cell))?)));
        for (column, name) in self.named.iter().chain(&own) {
            let Some(&cell) = row.get(*column) else { continue };
            // Backticks mark any word in Markdown, so they say less than a string's quotes do.
            let cell = cell.trim_matches(['`', '*']);
            let value = Some(Value::read(cell)).filter(|value| value.quoted);
            let value = value.unwrap_or(Value { text: cell, quoted: false, after: "" });
            found.extend(name.holds(&value, place).then_some(value.text));
        }
    }
}

/// "API key" and "Password (staging)" name a secret, and "Password policy" does not.
fn name_in(cell: &str) -> Option<Name<'_>> {
    name::all(head(cell, 64)).find(|name| !name.after.starts_with(' ') || name.after.starts_with(" ("))
}

fn in_lines<'a>(text: &'a str, found: &mut Vec<&'a str>) {
    let mut lines = text.split(BREAKS).peekable();
    while let Some(line) = lines.next() {
        let Some(next) = lines.peek().filter(|_| line.len() <= LONGEST_HEADER) else { continue };
        let Some(separator) = separator(line.trim(), next) else { continue };
        let Some(header) = Header::new(&cells(line, separator)) else { continue };
        // Spaces also line up code and its comments.
        let place = if separator == ' ' { Place::Loose } else { Place::Field };
        while let Some(row) = lines.next_if(|row| is_rule(row) || cells(row, separator).len() == header.width)
        {
            header.read(&cells(row, separator), place, found);
        }
    }
}

/// `(name, password) VALUES ('ann', '…'), ('bob', '…')`.
fn in_inserts<'a>(text: &'a str, found: &mut Vec<&'a str>) {
    const GAPS: [char; 4] = [',', ' ', '\t', '\n'];
    static VALUES: LazyLock<AhoCorasick> = LazyLock::new(|| searcher(["values"]));
    let mut rest = text;
    while let Some(cue) = VALUES.find(rest) {
        let columns = tail(&rest[..cue.start()], LONGEST_HEADER).trim_end().strip_suffix(')');
        let header = columns.and_then(|columns| Header::new(&cells(columns.rsplit('(').next()?, ',')));
        rest = &rest[cue.end()..];
        let Some(header) = header else { continue };
        while let Some(mut fields) = rest.trim_start_matches(GAPS).strip_prefix('(') {
            let mut row = Vec::new();
            for _ in 0..header.width {
                let start = fields.trim_start_matches(GAPS);
                let value = Value::read(start);
                let word = head(start, 64).split([',', ')']).next().unwrap_or(start);
                fields = if value.quoted { value.after } else { &start[word.len()..] };
                row.push(&start[..start.len() - fields.len()]);
                // The bracket of a call such as `now()`.
                fields = fields
                    .strip_prefix(')')
                    .filter(|_| word.contains('(') && !value.quoted)
                    .unwrap_or(fields);
            }
            header.read(&row, Place::Field, found);
            rest = fields.trim_start().strip_prefix(')').unwrap_or(fields);
        }
    }
}

/// What parts the cells, if `line` could head a table whose next line is `next`.
fn separator(line: &str, next: &str) -> Option<char> {
    SEPARATORS.into_iter().find(|&separator| {
        line.contains(separator)
            && match separator {
                // Without the rule, this is a row in the middle of a table.
                '|' => is_rule(next) || !line.contains(" |"),
                // Code and prose put a space after a comma, or end a line with one.
                ',' | ';' => !line.ends_with(separator) && !line.contains(", ") && !line.contains("; "),
                ' ' => line.contains("  "),
                _ => true,
            }
    })
}

fn is_rule(line: &str) -> bool {
    line.contains(['-', '─', '=']) && !line.contains(char::is_alphanumeric)
}

fn cells(line: &str, separator: char) -> Vec<&str> {
    if separator == ' ' {
        return line.split("  ").map(str::trim).filter(|cell| !cell.is_empty()).collect();
    }
    let mut quoted = false;
    let parts = |c: char| {
        quoted ^= c == '"' && separator != '|';
        !quoted && c == separator
    };
    line.split(parts).map(str::trim).collect()
}
