//! Secrets that a name introduces: `DB_PASSWORD=…`, `--token …`, "the password is …", 密码是….

use std::ops::Range;

use super::value::{Value, has_free_digits, is_id, is_random};
use super::{MARKER, login};
use crate::scan::{head, is_han, listed, name_parts, tail, take_while};

/// How much a name says about its value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Name {
    /// `key`, `auth`: a secret only if the value looks generated.
    Vague,
    /// `token`: also a word of parsers and themes.
    Token,
    /// `apiKey`, `CLIENT_SECRET`.
    Secret,
    Password,
}

/// Words after a name that do not change what it holds: `SECRET_KEY_BASE`, `passwordProd`.
const SUFFIXES: &str = "prod production dev test staging live base b value val str plain old new";
const SECRET_KEYS: &str = "api secret access private signing encryption master auth app account license \
    client subscription admin service shared";
const OTHER_KEYS: &str = "public pub cache primary foreign sort partition idempotency row object host map \
    storage s publishable";
const SECRET_TOKENS: &str = "access auth api refresh bearer bot session private personal secret security";
const OTHER_TOKENS: &str = "page next continuation cancellation sync max";

/// What can follow a name that is the subject of its sentence.
const CONNECTING_WORDS: &str = "is was be as to for of on in at from i we you that here now has will should used \
    set changed reset -> =>";
/// What a Chinese sentence that starts with 密码 can be about, other than the password.
const OTHER_SUBJECTS: [&str; 10] =
    ["长度", "接口", "工单", "规则", "字段", "文件", "算法", "页面", "策略", "变量"];

/// What is said of a password, or its type, where the password itself could stand.
const DESCRIPTIONS: &str = "incorrect correct wrong invalid valid weak strong short long blank secure insecure \
    safe unsafe unknown different same identical hidden visible right fine okay good bad set unset reset sent \
    known lost gone there below above mandatory necessary sensitive private public plaintext cleartext random \
    kept shown given taken written forgotten stolen what which that this boolean number object bytes text \
    varchar binary unknown never always default input field config args options params data hash bcrypt \
    environment inherit write read important obsolete ready present absent confidential temporary elsewhere \
    broken header headers scheme tokens";

pub(super) fn english(text: &str, cue: Range<usize>, found: &mut Vec<Range<usize>>) -> usize {
    let in_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    let before = tail(&text[..cue.start], 64);
    let mut start = cue.start - (before.len() - before.trim_end_matches(in_name).len());
    if start < cue.start && text[..start].ends_with('\\') {
        start += 1;
    }
    let end = cue.end + take_while(head(&text[cue.end..], 64), in_name).len();
    let previous =
        tail(&text[..start], 16).strip_suffix(' ').and_then(|before| before.rsplit(|c| !in_name(c)).next());
    let kind = classify(&text[start..end], previous.unwrap_or(""));
    let named = kind.and_then(|kind| secret_after(text, start..end, kind));
    match named.or_else(|| login::pair(text, start..end)) {
        Some(value) => value.report(found),
        None => end + chained_names(&text[end..]),
    }
}

/// How much of `rest` is only more names, as in `a=b=c=…`. Each would have the same long tail for a value.
fn chained_names(rest: &str) -> usize {
    const KEPT: usize = 256;
    let chain =
        rest.bytes().take_while(|b| b.is_ascii_alphabetic() || b"=:.([/|_-".contains(b)).take(16 * KEPT);
    chain.count().saturating_sub(KEPT)
}

pub(super) fn chinese(text: &str, cue: Range<usize>, found: &mut Vec<Range<usize>>) -> usize {
    let kind = if ["密码", "密碼", "口令"].contains(&&text[cue.clone()]) {
        Name::Password
    } else {
        Name::Secret
    };
    secret_after(text, cue.clone(), kind).map_or(cue.end, |value| value.report(found))
}

pub(super) fn is_secret_name(name: &str) -> bool {
    classify(name, "") >= Some(Name::Token)
}

/// What `name` holds, judged by its last word. `previous` is the word before it in a sentence.
fn classify(name: &str, previous: &str) -> Option<Name> {
    let (mut qualifier, mut last) = ("", previous);
    for part in
        name_parts(name).filter(|part| !part.as_bytes()[0].is_ascii_digit() && !listed(SUFFIXES, part))
    {
        (qualifier, last) = (last, part);
    }
    let ends = |endings: &[&str]| endings.iter().any(|end| tail(last, end.len()).eq_ignore_ascii_case(end));
    let joined = name.len() > last.len();
    let variable = joined && !name.bytes().any(|b| b.is_ascii_lowercase());
    if ends(&[
        "password",
        "passwd",
        "passphrase",
        "passcode",
        "pwd",
        "requirepass",
        "passwort",
        "storepass",
        "keypass",
    ]) || listed("pw psk", last)
        || (joined
            && listed("pass", last)
            && !listed("two first second render by one single multi", qualifier))
    {
        Some(Name::Password)
    } else if ends(&["secret", "apikey", "secretkey", "accesskey", "appkey", "authtoken", "accesstoken"]) {
        Some(Name::Secret)
    } else if listed("key keys", last) && !listed(OTHER_KEYS, qualifier) {
        Some(if listed(SECRET_KEYS, qualifier) {
            Name::Secret
        } else if variable {
            Name::Token
        } else {
            Name::Vague
        })
    } else if ends(&["token"]) && !listed(OTHER_TOKENS, qualifier) {
        Some(if variable || listed(SECRET_TOKENS, qualifier) { Name::Secret } else { Name::Token })
    } else if listed("pass credential credentials creds", last) || name == "AUTH" {
        Some(Name::Token)
    } else {
        listed("auth sig signature", last).then_some(Name::Vague)
    }
}

fn secret_after(text: &str, name: Range<usize>, kind: Name) -> Option<Value<'_>> {
    match assigned(text, name.clone()) {
        Some((value, tight)) => is_assigned_secret(&value, &text[name], kind, tight).then_some(value),
        None => told(text, name.clone(), kind).or_else(|| told_before(text, name.start, kind)),
    }
}

/// The value that code, a file or a command line gives to `name`, and whether it is written as in a
/// shell, where a bare word is text and not a variable.
fn assigned(text: &str, name: Range<usize>) -> Option<(Value<'_>, bool)> {
    let (before, word, rest) = (&text[..name.start], &text[name.clone()], head(&text[name.end..], 96));
    let value_at = |after: &str| {
        let after = after.trim_start_matches([' ', '\t', '\u{3000}']);
        let after = after.strip_prefix("** ").unwrap_or(after);
        // The prefix of a string literal: b"…", r"…".
        let after =
            after.strip_prefix(['b', 'r', 'u']).filter(|s| s.starts_with(['"', '\''])).unwrap_or(after);
        Value::at(text, name.end + rest.len() - after.len())
    };
    let closed = rest.trim_start_matches(['"', '\'', '`', '\\', ']', '*']);
    let spaced = closed.trim_start_matches([' ', '\t']);
    let quoted_odd =
        |after| Some((value_at(after), false)).filter(|(value, _)| value.quoted && value.is_odd());

    if let Some(after) = ["===", "!==", "==", "!="].iter().find_map(|sign| spaced.strip_prefix(sign)) {
        return quoted_odd(after);
    }
    if let Some(after) = [":=", "=>", "?=", "=", "＝"].iter().find_map(|sign| spaced.strip_prefix(sign)) {
        let shell = word.starts_with('-')
            || !word.bytes().any(|b| b.is_ascii_lowercase())
            || before.ends_with(['?', '&', ';']);
        return Some((value_at(after), shell && rest.starts_with('=') && !after.starts_with(' ')));
    }
    if let Some(after) = spaced.strip_prefix([':', '：']).filter(|after| !after.starts_with(':')) {
        let typed = after.trim_start_matches(|c: char| c.is_ascii_alphabetic() || " &'<>[]|".contains(c));
        let initial = typed.strip_prefix("= ").map(value_at).filter(|value| value.quoted);
        let next_line = after
            .trim_start_matches([' ', '\r', '|', '>', '-'])
            .strip_prefix('\n')
            .map(|line| value_at(line.trim_start()));
        let alone = next_line.filter(|value| value.is_odd() && ends_line(value.after));
        return Some((initial.or(alone).unwrap_or_else(|| value_at(after)), false));
    }
    if let Some(after) = rest.strip_prefix('>').filter(|_| before.ends_with('<')) {
        return Some((value_at(after), true)).filter(|(value, _)| value.after.starts_with("</"));
    }
    if let Some(after) = ["value:", "value="].iter().find_map(|field| closed.trim_start().strip_prefix(field))
    {
        return Some((value_at(after), false));
    }
    if let Some(after) =
        rest.strip_prefix('(').or(closed.strip_prefix(',').filter(|_| closed.len() < rest.len()))
    {
        return quoted_odd(after);
    }
    let value = value_at(rest);
    let next_flag = value.after.starts_with(" -");
    (word.starts_with("--") && rest.starts_with(' ') && !value.text.starts_with('-'))
        .then(|| (next_flag || (ends_line(value.after) && !is_description(value.text)), value))
        .map(|(tight, value)| (value, tight))
}

fn is_assigned_secret(value: &Value, name: &str, kind: Name, tight: bool) -> bool {
    if kind <= Name::Token || !value.is_literal() {
        return is_evident(value, kind);
    }
    let text = value.text;
    if value.quoted || tight {
        // A label or a field's own name: "Wrong password", ACCESS_TOKEN = "access_token".
        let in_name = |part: &str| name_parts(name).any(|other| other.eq_ignore_ascii_case(part));
        let label = (text.contains(' ') && name_parts(text).any(in_name)) || text.chars().any(is_han);
        return text.len() >= 3 && text.trim() == text && !label && !name_parts(text).all(in_name);
    }
    let words = text.bytes().all(|b| b.is_ascii_lowercase() || b == b'-') || is_phrase(text);
    value.is_odd() || (words && text.len() >= 6 && ends_line(value.after) && !is_description(text))
}

/// Whether `value` is a secret on its own looks, given a name of this kind somewhere before it.
fn is_evident(value: &Value, kind: Name) -> bool {
    let text = value.text;
    let letters = text.bytes().any(|b| b.is_ascii_alphabetic());
    value.is_odd()
        && match kind {
            Name::Password => text.len() >= 6 || letters,
            Name::Secret => text.len() >= 8,
            Name::Token => {
                text.len() >= 8
                    && letters
                    && (is_random(text) || (has_free_digits(text) && !is_style_name(text)))
            }
            Name::Vague => text.len() >= 20 && is_random(text) && !is_id(text),
        }
}

/// The secret that the sentence goes on to tell after `name`: "for staging is hunter2", "改成 hunter2".
fn told(text: &str, name: Range<usize>, kind: Name) -> Option<Value<'_>> {
    const LINKS: [&str; 8] = ["→", "是", "为", "為", "成", "：", ":", "="];
    let rest = &text[name.end..];
    let unquoted = rest.strip_prefix("'s").unwrap_or(rest.trim_start_matches(['*', '`', '"', '\'']));
    let mut linked = rest.starts_with("'s ");
    let mut at = text.len() - unquoted.len();
    for step in 0..8 {
        let gap = take_while(head(&text[at..], 48), |c| is_han(c) || " \t:：=()（）|→".contains(c));
        let words = gap.trim_end_matches([' ', '\t', '了']);
        linked = LINKS.iter().any(|link| words.ends_with(link)) || (linked && words.is_empty());
        let value = Value::at(text, at + gap.len());
        let attached = gap.chars().all(|c| c.is_ascii_punctuation()) && !text[..at].ends_with(is_han);
        let other_subject = OTHER_SUBJECTS.iter().any(|word| gap.contains(word));
        if value.text.is_empty() || attached || other_subject || text[value.start..].starts_with(MARKER) {
            return None;
        }
        let adjacent = step == 0 && matches!(gap, "" | " " | " | ");
        // PASSWORD 'words' in SQL, 口令“words”.
        let names_quotation = adjacent
            && value.quoted
            && (!text[name.clone()].contains(char::is_lowercase) || text[name.clone()].ends_with("phrase"));
        let plain = (linked || names_quotation) && kind == Name::Password && is_plain_password(&value);
        if plain
            || ((linked || adjacent)
                && is_evident(&value, kind)
                && (is_random(value.text) || !is_measure(&value)))
        {
            return Some(value);
        }
        // "The password bug is…" is about a bug.
        if step == 0
            && !gap.contains(is_han)
            && !gap.contains(['(', '（'])
            && !listed(CONNECTING_WORDS, value.text)
        {
            return None;
        }
        linked = listed("is was be as -> =>", value.text)
            || (value.text == "to" && changes(text, value.start))
            || (linked && listed("now just still simply set changed", value.text));
        at = text.len() - value.after.len();
    }
    None
}

/// The password in "hunter2 is the password" or "use hunter2 as my password".
fn told_before(text: &str, name_start: usize, kind: Name) -> Option<Value<'_>> {
    let before = tail(&text[..name_start], 96).strip_suffix(' ').filter(|_| kind == Name::Password)?;
    let mut words = before.rsplit(' ').skip_while(|word| listed("the my our a new admin root db", word));
    words.next().filter(|link| listed("is as", link) || (*link == "for" && before.ends_with(" the")))?;
    let start = name_start - 1 - before.len() + before.rfind(words.next()?)?;
    Some(Value::at(text, start)).filter(|value| value.text.len() >= 6 && value.is_odd() && !is_measure(value))
}

/// Whether `value` can only be a password, although it is made of words.
fn is_plain_password(value: &Value) -> bool {
    let (text, after) = (value.text, value.after);
    let last = ends_line(after.trim_start_matches(['.', '。'])) || after.starts_with(". ");
    let word = text.bytes().all(|b| b.is_ascii_alphabetic()) && text.len() >= if last { 6 } else { 18 };
    value.is_literal() && (is_phrase(text) || ((value.quoted || word) && !is_description(text)))
}

/// Four or more words run together, none of which says what a variable holds.
fn is_phrase(text: &str) -> bool {
    text.bytes().all(|b| b.is_ascii_alphabetic() || b == b'-')
        && name_parts(text).count() >= 4
        && !name_parts(text).any(|part| classify(part, "").is_some())
}

/// "至少 128 位", "12-character".
fn is_measure(value: &Value) -> bool {
    value.after.trim_start().starts_with(['位', '个', '天', '秒'])
        || name_parts(value.text)
            .any(|part| listed("bit byte bytes char chars character digit day days", part))
}

/// A design token such as `gray-100`.
fn is_style_name(text: &str) -> bool {
    text.rsplit_once(['-', '.']).is_some_and(|(words, shade)| {
        matches!(shade.as_bytes(), [b'1'..=b'9', b'0'] | [b'1'..=b'9', _, b'0']) && !has_free_digits(words)
    })
}

/// Whether the sentence before `at` is about giving something a new value.
fn changes(text: &str, at: usize) -> bool {
    name_parts(tail(&text[..at], 80)).any(|word| {
        listed("set sets reset change changed update updated rotate rotated defaults switched", word)
    })
}

pub(super) fn is_description(word: &str) -> bool {
    listed(DESCRIPTIONS, word)
        || ["ed", "ing", "able", "ible", "ly", "ion"].iter().any(|end| word.ends_with(end))
}

pub(super) fn ends_line(after: &str) -> bool {
    let after = head(after, 16).trim_start_matches([' ', '\t']);
    after.is_empty() || after.starts_with(['\n', '\r', '#', '`']) || after.starts_with("\\n")
}
