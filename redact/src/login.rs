//! Passwords that no name introduces: they follow a user name, or go to a program that asks for one.

use std::ops::Range;

use super::named::{ends_line, is_description};
use super::value::{Value, is_id, is_literal, is_random};
use crate::scan::{head, is_han, listed, name_parts, tail, take_while};

/// The password after a name that stands for both halves of a login: `creds: ann / …`, `auth=("ann", "…")`.
pub(super) fn pair(text: &str, name: Range<usize>) -> Option<Value<'_>> {
    let word = name_parts(&text[name.clone()]).last().unwrap_or("creds");
    let is_plain = listed("cred creds credential credentials", word);
    if !is_plain && !listed("login auth authenticate", word) {
        return None;
    }
    let rest = head(&text[name.end..], 128);
    // "The login for staging is ann:…".
    let subject =
        rest.strip_prefix(" for ").and_then(|rest| head(rest, 32).find(" is ").map(|at| &rest[at + 4..]));
    let linked =
        [" is ", " are ", " with ", " as "].iter().find_map(|link| rest.strip_prefix(link)).or(subject);
    let from_user = linked.unwrap_or(rest).trim_start_matches(|c| is_han(c) || " :：=(*".contains(c));
    let gap = &rest[..rest.len() - from_user.len()];
    let quoted = from_user.strip_prefix(['"', '\'', '`']);
    let user = take_while(quoted.unwrap_or(from_user), |c| c.is_ascii_alphanumeric() || "_-.@".contains(c));
    if gap.is_empty() || user.is_empty() {
        return None;
    }
    if word == "login" && gap == " " && user.len() >= 20 && is_random(user) && !is_id(user) {
        return Some(Value::at(text, name.end + gap.len()));
    }
    let after = from_user.get(user.len() + if quoted.is_some() { 2 } else { 0 }..)?;
    let mark = take_while(after, |c| " /:,".contains(c));
    let value = Value::at(text, name.end + rest.len() - after.len() + mark.len());
    let announced = is_plain || linked.is_some() || gap.contains([':', '：']);
    let odd = || value.text.len() >= 6 && value.text.contains(char::is_alphabetic) && value.is_odd();
    let is_password = match mark {
        "," | ", " => gap.ends_with('(') && quoted.is_some() && value.quoted && odd(),
        "/" | ":" => announced && (is_random(value.text) || !value.text.contains(['/', '.', ':'])) && odd(),
        " / " => {
            let last_word = value.text.len() >= 5 && ends_line(value.after) && !is_description(value.text);
            announced && (odd() || (is_plain && last_word && value.is_literal()))
        }
        _ => false,
    };
    is_password.then_some(value)
}

/// 账号 ann / ….
pub(super) fn account(text: &str, cue: Range<usize>, found: &mut Vec<Range<usize>>) -> usize {
    pair(text, cue.clone()).map_or(cue.end, |value| value.report(found))
}

/// A PIN or a one-time code. A chip's pins have shorter numbers.
pub(super) fn code(text: &str, cue: Range<usize>, found: &mut Vec<Range<usize>>) -> usize {
    let rest = head(&text[cue.end..], 48);
    let letter = |c: char| c.is_ascii_alphabetic();
    if text[cue.clone()].is_ascii() && (text[..cue.start].ends_with(letter) || rest.starts_with(letter)) {
        return cue.end;
    }
    let gap = take_while(rest, |c| c.is_alphabetic() || " :：=\"'`*".contains(c));
    let digits = take_while(&rest[gap.len()..], |c| c.is_ascii_digit());
    let after = &rest[gap.len() + digits.len()..];
    let link = gap.trim_end_matches([' ', '"', '\'', '`', '*']);
    let linked = [" is", ":", "：", "=", "是", "为"].iter().any(|end| link.ends_with(end))
        || (link.is_empty() && &text[cue.clone()] != "pin");
    let goes_on =
        after.strip_prefix(['.', '-']).unwrap_or(after).starts_with(|c: char| c.is_ascii_alphanumeric());
    if linked && (4..=8).contains(&digits.len()) && !goes_on && link.split(' ').count() <= 6 {
        found.push(cue.end + gap.len()..cue.end + gap.len() + digits.len());
    }
    cue.end
}

/// `echo … | docker login`, `echo … | sudo -S`, `echo ann:… | chpasswd`.
pub(super) fn piped(text: &str, cue: Range<usize>, found: &mut Vec<Range<usize>>) -> usize {
    let rest = head(&text[cue.end..], 24);
    let options = ["-n ", "-e ", "%s ", "'%s' ", "\"%s\" "].iter().find(|option| rest.starts_with(**option));
    let value = Value::at(text, cue.end + options.map_or(0, |option| option.len()));
    let Some(reader) = head(value.after, 160).trim_start_matches(' ').strip_prefix('|') else {
        return cue.end;
    };
    let words = take_while(reader, |c| !"|;&\n`".contains(c)).split_ascii_whitespace();
    let asks = |(nth, word): (usize, &str)| {
        (nth < 3 && listed("login passwd chpasswd kinit cryptsetup", word))
            || listed("--password-stdin --with-token --passphrase-fd", word)
            || (word == "-S" && nth == 1 && reader.contains("sudo "))
    };
    let searches = words.clone().next().is_some_and(|program| listed("grep rg sed awk tee", program));
    if !searches && words.enumerate().any(asks) && value.is_literal() && !listed("y n", value.text) {
        let user = value.text.find(':').filter(|_| reader.contains("chpasswd")).map_or(0, |colon| colon + 1);
        if !value.text[user..].starts_with('$') {
            found.push(value.start + user..value.start + value.text.len());
        }
    }
    cue.end
}

/// Programs that take the password as a bare operand: `net user ann …`, `sqlplus ann/…@db`.
pub(super) fn operand(text: &str, cue: Range<usize>, found: &mut Vec<Range<usize>>) -> usize {
    let first = Value::at(text, cue.end);
    let program = &text[cue.clone()];
    if program.eq_ignore_ascii_case("sqlplus ") {
        let login = first.text.rsplit_once('@').map_or(first.text, |(login, _)| login);
        let password = login.split_once('/').map_or("", |(_, password)| password);
        found.extend(
            is_literal(password)
                .then(|| first.start + login.len() - password.len()..first.start + login.len()),
        );
        return cue.end;
    }
    let follows_user = tail(program, 5).eq_ignore_ascii_case("user ") && first.after.starts_with(' ');
    let value = if follows_user { Value::at(text, text.len() - first.after.len() + 1) } else { first };
    if value.is_odd() || (value.quoted && value.is_literal()) { value.report(found) } else { cue.end }
}

/// `htpasswd -b FILE USER …`, or with `-n` and no file.
pub(super) fn htpasswd(text: &str, cue: Range<usize>, found: &mut Vec<Range<usize>>) -> usize {
    let (mut at, mut options, mut operands) = (cue.end, String::new(), 0);
    for _ in 0..8 {
        let word = Value::at(text, at);
        if word.text.starts_with('-') {
            options += word.text;
        } else if !options.contains('b') {
            break;
        } else if operands == 2 - usize::from(options.contains('n')) {
            return if word.is_literal() { word.report(found) } else { cue.end };
        } else if word.text.len() > 2 || word.text.parse::<u8>().is_err() {
            // A small number is the cost that `-C` sets.
            operands += 1;
        }
        let Some(rest) = word.after.strip_prefix(' ') else { break };
        at = text.len() - rest.len();
    }
    cue.end
}

/// A password's hash in `.htpasswd` or `/etc/shadow`, which can be cracked at leisure.
pub(super) fn hash(text: &str, cue: Range<usize>, found: &mut Vec<Range<usize>>) -> usize {
    let body = take_while(&text[cue.end..], |c| c.is_ascii_alphanumeric() || "$./+=".contains(c));
    if body.len() >= 20 && is_random(body) {
        found.push(cue.start + ":".len()..cue.end + body.len());
    }
    cue.end + body.len()
}

/// A line of `.pgpass`: `host:5432:database:user:…`.
pub(super) fn pgpass(text: &str, cue: Range<usize>, found: &mut Vec<Range<usize>>) -> usize {
    let line = take_while(head(&text[cue.end..], 96), |c| c.is_ascii_graphic());
    let is_name = |field: &str| field.starts_with(|c: char| c.is_ascii_alphabetic() || c == '*');
    let mut fields = line.splitn(3, ':');
    let named = fields.by_ref().take(2).all(is_name);
    let value =
        fields.next().filter(|_| named).map(|last| Value::at(text, cue.end + line.len() - last.len()));
    value.filter(Value::is_literal).map_or(cue.end, |value| value.report(found))
}
