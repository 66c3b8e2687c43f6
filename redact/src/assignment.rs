//! Where code and configuration put a name's value: after a sign, in an expression, in a list, in an
//! element, or in another field of the same record.

use crate::looks::{is_odd, is_prose, is_random};
use crate::name::{Kind, Name, OTHER_THING, Place};
use crate::scan::{
    BLANKS, BREAKS, QUOTES, ends_line, first_line, head, is_name_char, last_line, listed, name_parts, offset,
    runs, strip_any, tail, take_while,
};
use crate::value::Value;

/// Signs that give a name its value, or its default. Longer ones come first.
const SIGNS: [&str; 14] =
    ["<- ", ":=", ":-", "=>", "?=", "||=", "??=", "||", "??", "?:", "or ", "=", ":", "%3D"];
/// Signs that only put a value beside a name.
const WEAK_SIGNS: [&str; 7] = ["===", "!==", "==", "!=", "(", ",", "|"];

/// Programs that follow `NAME=value` on a command line.
const PROGRAMS: &str = "psql mysql npm npx pnpm yarn node bun deno python python3 ruby rails bundle go cargo \
    make docker java mvn php bash sh sudo env curl ssh terraform kubectl pytest uv";

/// Adds the secrets that are assigned to `name`, and says whether it has an assignment at all.
pub(crate) fn find<'a>(name: &Name<'a>, lists: &mut Lists, found: &mut Vec<&'a str>) -> bool {
    found.extend(in_record(name).or_else(|| in_element(name)).or_else(|| of_option(name)));
    let rest = after_name(name.after);
    // `field("Password").fill("…")`.
    let method = rest.strip_prefix('.').map(|call| call.trim_start_matches(is_name_char));
    if let Some(after) = strip_any(method.unwrap_or(rest), &WEAK_SIGNS).filter(|_| !rest.starts_with("||")) {
        let value = Value::read(after.trim_start());
        // A bare word after a comma or a bracket is an argument, unless the line is a row of two cells.
        let row = rest.starts_with('|') || (name.lead().is_empty() && ends_line(value.after));
        // After a bare name and a comma comes the next argument.
        let argument = rest.starts_with(',') && !name.after.starts_with(QUOTES) && !name.lead().is_empty();
        if (value.quoted || row) && !argument && name.holds(&value, Place::Near) {
            found.push(value.text);
            return true;
        }
        return false;
    }
    let typed = after_type(rest);
    let Some(after) = typed.or_else(|| strip_any(rest, &SIGNS)).filter(|_| !rest.starts_with("::")) else {
        return false;
    };
    let start = after.trim_start_matches(BLANKS);
    let start = strip_any(start, &["** ", "**\t"]).unwrap_or(start);
    let value = Value::read(start);
    let shell = rest.starts_with(":-") || (start.len() == after.len() && is_shell(name, &value));
    let is_fallback = rest.starts_with(['|', '?']) || rest.starts_with("or ");
    let lead = name.lead();
    let declared = lead.starts_with(BLANKS) || lead.ends_with('.') || listed("let const var", lead.trim());
    let place = match value.quoted {
        _ if shell => Place::Data,
        false if is_fallback => return false,
        // "`apiKey` or `authToken`".
        true if is_fallback && name.after.starts_with('`') => Place::Loose,
        // In code a bare word is a variable.
        false if typed.is_some() => Place::Loose,
        false if declared && !rest.starts_with(": ") => Place::Near,
        _ => Place::Field,
    };
    if let Some(words) = several_words(name, start, shell).filter(|_| !value.quoted) {
        found.push(words);
    } else if name.holds(&value, place) {
        found.extend(name.with_others(value));
        if value.quoted {
            in_expression(name, value.after, found);
        }
    } else {
        in_expression(name, start, found);
        lists.read(name, start, found);
        // "password: it is …" goes on as a sentence.
        return !rest.starts_with(':') || value.quoted || typed.is_some();
    }
    true
}

/// Whether `name=value` is written as in a shell, a `.env` file or a URL, where a bare word is data.
fn is_shell(name: &Name, value: &Value) -> bool {
    let fills_line = || name.lead().is_empty() && ends_line(value.after) && !value.text.contains('_');
    name.after.starts_with(['=', '%'])
        && (name.word.starts_with('-')
            || !name.word.contains(char::is_lowercase)
            || name.before.ends_with(['?', '&', ';'])
            || fills_line())
}

/// What follows the quotes and brackets that close a name: `"]`, `**`, `[32]`.
fn after_name(after: &str) -> &str {
    let closed = after.trim_start_matches(['"', '\'', '`', ']', ')', '*']);
    let index = closed.strip_prefix('[').map(|index| index.trim_start_matches(|c: char| c.is_ascii_digit()));
    index.and_then(|index| index.strip_prefix(']')).unwrap_or(closed).trim_start_matches(BLANKS)
}

/// What follows the `=` of a declaration with a type: `: &str = "…"`, `string = "…"`.
fn after_type(rest: &str) -> Option<&str> {
    let typed = rest.strip_prefix(':').unwrap_or(rest);
    let kind = take_while(head(typed, 48), |c| c.is_ascii_alphanumeric() || " &'<>[]()|?.".contains(c));
    let after = typed[kind.len()..].strip_prefix("= ").filter(|_| kind.ends_with(' '))?;
    // Either a colon or a single word may be something else, unless a string follows.
    let signs = [rest.starts_with(':'), !kind.trim().contains(' '), Value::read(after).quoted];
    (signs.into_iter().filter(|&sign| sign).count() >= 2).then_some(after)
}

/// An unquoted value with spaces, which fills the line of a `.env` or YAML file.
fn several_words<'a>(name: &Name, start: &'a str, shell: bool) -> Option<&'a str> {
    let starts_line = matches!(name.lead().trim(), "" | "-" | "export");
    let text = first_line(start, 160).split(" #").next()?.trim_end();
    let (first, others) = text.split_once(' ').filter(|_| starts_line && name.kind >= Kind::Secret)?;
    let is_word = |word: &str| {
        word.starts_with(char::is_alphanumeric)
            && !word.contains(['=', ':', '/', '(', ',', ';', '.', '|', '<', '`'])
    };
    let count = text.split(' ').count();
    let is_command =
        others.split(' ').next().is_some_and(|word| listed(PROGRAMS, word) || word.contains('_'));
    let is_passphrase = shell || (name.kind == Kind::Password && (count > 2 || text.split(' ').any(is_odd)));
    let value = Value { text, quoted: true, after: "" };
    (count <= 8
        && text.split(' ').all(is_word)
        && is_passphrase
        && !is_command
        && !is_random(first)
        && (!is_prose(text) || shell && !is_odd(first))
        && name.holds(&value, Place::Data))
    .then_some(text)
}

/// The strings in the expression that starts `rest`: `SecretStr("…")`, `env("X") ?? "…"`.
fn in_expression<'a>(name: &Name, mut rest: &'a str, found: &mut Vec<&'a str>) {
    let mut depth = 0;
    for _ in 0..4 {
        let code = take_while(first_line(rest, 80), |c| !matches!(c, '"' | '\'' | ';'));
        for c in code.chars() {
            depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
            if depth < 0 || (depth == 0 && ",=&".contains(c)) {
                return;
            }
        }
        let value = Value::read(&rest[code.len()..]);
        let code = code.trim_end();
        let place = match code {
            _ if !value.quoted => return,
            _ if ["||", "??", "?:", " or"].iter().any(|sign| code.ends_with(sign)) => Some(Place::Field),
            _ if code.ends_with(['(', ',', '?', '=', '+']) || matches!(code, " :" | "[") => {
                Some(Place::Loose)
            }
            _ => None,
        };
        found.extend(place.filter(|&place| name.holds(&value, place)).map(|_| value.text));
        rest = value.after;
    }
}

/// Reads the values that stand under a name, or in brackets after it.
#[derive(Default)]
pub(crate) struct Lists {
    /// Where the last list ended. A name inside it starts no other, or lists could be read again and again.
    read_until: usize,
}

impl Lists {
    pub fn read<'a>(&mut self, name: &Name<'a>, mut rest: &'a str, found: &mut Vec<&'a str>) {
        let opening = first_line(rest, 24);
        let opens = opening.starts_with(['[', '{'])
            || opening.starts_with("<<")
            || opening.contains("```")
            || !opening.contains(char::is_alphanumeric);
        if !opens || name.before.len() < self.read_until {
            return;
        }
        for nth in 0.. {
            let gap = between_items(rest);
            let (mut value, mut place) = (Value::read(&rest[gap.len()..]), Place::Near);
            let bullet = last_line(gap, 80).contains(['-', '*', '•', '.']);
            if let Some(after) = value.after.trim_start_matches(' ').strip_prefix([':', '=']) {
                // `passwords:` can map users to theirs, while under `secret:` come facts about it.
                let nested =
                    bullet || !gap.contains(BREAKS) || indent(last_line(gap, 80)) > indent(name.lead());
                let maps = name.plural || name.kind == Kind::Password;
                if !maps || !nested || name_parts(value.text).any(|part| listed(OTHER_THING, part)) {
                    return;
                }
                (value, place) = (Value::read(after.trim_start_matches(' ')), Place::Loose);
            } else if nth == 0
                && !bullet
                && (gap.contains("```") || gap.starts_with(['|', '>']) || value.quoted)
            {
                place = Place::Field;
            }
            // The next line's own setting, or a pattern such as `[a-z0-9]+`.
            let other_syntax =
                value.text.trim_end_matches('=').contains(['=', ']']) && !value.quoted && !value.is_marker();
            let remark = strip_any(value.after, &[" (", " - ", " — "]).filter(|_| bullet);
            let next = value.after.trim_start_matches(' ').trim_start_matches([']', '}', ')']);
            let alone = ends_line(next) || next.starts_with([',', ';']);
            let closed = nth > 0 && (gap.contains("```") || (gap.matches(BREAKS).count() > 1 && !bullet));
            if value.text.is_empty() || other_syntax || closed || !(alone || remark.is_some()) {
                return;
            }
            if name.holds(&value, place) {
                found.push(value.text);
            } else if !bullet && !value.quoted && place != Place::Loose {
                return;
            }
            rest = remark.map_or(value.after, |remark| &remark[first_line(remark, 160).len()..]);
            self.read_until = offset(name.before, rest);
        }
    }
}

/// The blank lines, brackets, commas, bullets, rules, comments, fences and block openers at the start of `text`.
fn between_items(text: &str) -> &str {
    let mut rest = text;
    for _ in 0..12 {
        rest = rest.trim_start();
        let word = take_while(head(rest, 80), |c| !c.is_whitespace());
        let number = word.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u8>().is_ok());
        rest = match word {
            _ if Value::read(word).is_marker() => break,
            "\"\"\"" | "'''" => &rest[word.len()..],
            _ if matches!(word, "#" | "//") || word.starts_with("<<") => &rest[first_line(rest, 160).len()..],
            _ if word.starts_with("```") && ends_line(&rest[word.len()..]) && !word[3..].contains('`') => {
                &rest[word.len()..]
            }
            _ if number || (!word.is_empty() && word.chars().all(|c| "-*•+|>\\(=".contains(c))) => {
                &rest[word.len()..]
            }
            _ if word.starts_with([',', '[', '{']) => &rest[1..],
            _ => break,
        };
    }
    &text[..text.len() - rest.len()]
}

fn indent(line: &str) -> usize {
    take_while(line, char::is_whitespace).len()
}

/// `<password>…</password>`, `<string name="api_key">…</string>`.
fn in_element<'a>(name: &Name<'a>) -> Option<&'a str> {
    let attributes = take_while(first_line(name.after, 80), |c| c != '>' && c != '<');
    let content = name.after[attributes.len()..].strip_prefix('>').filter(|_| !name.before.ends_with('/'))?;
    let content = content.trim_start();
    let (text, _) = match content.strip_prefix("<![CDATA[") {
        Some(data) => head(data, 1024).split_once("]]>")?,
        None => head(content, 1024).split_once("</").filter(|(text, _)| !text.contains('<'))?,
    };
    let value = Value { text: text.trim_end(), quoted: true, after: "" };
    let place = if name.before.ends_with(['<', ':']) { Place::Data } else { Place::Near };
    (name.lead().contains('<') && name.holds(&value, place)).then_some(value.text)
}

/// `--password …`.
fn of_option<'a>(name: &Name<'a>) -> Option<&'a str> {
    let value = Value::read(name.after.strip_prefix(' ').filter(|_| name.word.starts_with('-'))?);
    let place = if value.after.starts_with(" -") { Place::Data } else { Place::Field };
    name.holds(&value, place).then_some(value.text)
}

/// The `value` or `default` field of the record that `name` is the name of.
fn in_record<'a>(name: &Name<'a>) -> Option<&'a str> {
    let (lead, rest) = (name.lead(), after_name(name.after));
    let block = rest.strip_prefix(':').map(|rest| first_line(rest, 8).trim_start());
    let heads_block = block.is_some_and(|block| block.is_empty() || block.starts_with('{'));
    let introduced =
        lead.trim_end_matches(|c| is_name_char(c) && c != ' ' || c == '/' || c == '.').trim_end();
    let is_value = (introduced.ends_with(['"', '\'', ':', '=', '>']) || introduced.ends_with("-name"))
        && !rest.starts_with([':', '=']);
    if !heads_block && !is_value {
        return None;
    }
    let ahead = take_while(head(name.after, 400), |c| c != '}');
    let ahead = ahead.split("/>").next()?;
    let leaves_record = |line: &&str| {
        let sibling = heads_block || line.trim_start().starts_with('-');
        !line.trim().is_empty() && indent(line) < indent(lead) + usize::from(sibling)
    };
    let ahead =
        ahead.split(BREAKS).skip(1).find(leaves_record).map_or(ahead, |line| &ahead[..offset(ahead, line)]);
    let behind = tail(name.before, 200);
    let behind = behind
        .rfind(['{', '<', '}', '>'])
        .map(|at| &behind[at..])
        .filter(|fields| fields.starts_with(['{', '<']));
    let value = value_field(name.after, ahead.len())
        .or_else(|| behind.filter(|_| is_value).and_then(|fields| value_field(fields, fields.len())))?;
    name.holds(&value, Place::Field).then_some(value.text)
}

/// The first field called `value` or `default` within `len` bytes, unless another name comes first.
fn value_field(fields: &str, len: usize) -> Option<Value<'_>> {
    for word in runs(&fields[..len], |b| b.is_ascii_alphabetic()) {
        let (before, after) = fields.split_at(offset(fields, word));
        let after = &after[word.len()..];
        let signed = strip_any(after_name(after), &["=>", ":", "="])
            .or(after.strip_prefix('>').filter(|_| before.ends_with('<')))
            .or(after.strip_prefix(' ').filter(|_| before.ends_with("--")));
        let Some(start) = signed else { continue };
        let last = name_parts(word).last()?;
        if listed("value val default content", last) || (word == "string" && before.ends_with('<')) {
            return Some(Value::read(start.trim_start_matches(BLANKS)));
        }
        if listed("name key", last) {
            break;
        }
    }
    None
}
