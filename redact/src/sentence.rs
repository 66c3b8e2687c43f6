//! Where a sentence puts a name's value: "the password for staging is …", "use … as the password", 密码是….

use crate::assignment::Lists;
use crate::looks::{is_description, is_id, is_random};
use crate::name::{Kind, Name, Place, is_phrase};
use crate::scan::{QUOTES, ends_line, head, is_cjk, listed, name_parts, offset, strip_any, tail, take_while};
use crate::value::Value;

/// What can follow a name that is the subject of its sentence. "The password bug is…" is about a bug.
const CONNECTING_WORDS: &str = "is are was be as to for of on in at from i we you it it's that here which now has \
    will should used set changed reset - -> => ist es est";
/// What a Chinese sentence that starts with 密码 can be about, other than the password.
const OTHER_SUBJECTS: [&str; 10] =
    ["长度", "接口", "工单", "规则", "字段", "文件", "算法", "页面", "策略", "变量"];
const CHANGES: &str = "set sets reset change changed update updated rotate rotated defaults switched";

pub(crate) fn find<'a>(name: &Name<'a>, lists: &mut Lists, found: &mut Vec<&'a str>) {
    let value = after_name(name, lists, found).or_else(|| before_name(name));
    found.extend(value.into_iter().flat_map(|value| name.with_others(value)));
}

/// Walks a few words on from the name, to the first that a verb or a colon links to it.
fn after_name<'a>(name: &Name<'a>, lists: &mut Lists, found: &mut Vec<&'a str>) -> Option<Value<'a>> {
    let mut linked = name.after.starts_with("'s ");
    let mut rest =
        name.after.strip_prefix("'s").unwrap_or(name.after.trim_start_matches(['*', '`', '"', '\'']));
    let is_heading = name.lead().split([' ', '\t']).filter(|word| word.contains(char::is_alphabetic)).count()
        < 2
        && !name.lead().contains([',', ';']);
    for step in 0..10 {
        let gap = take_while(head(rest, 48), |c| is_cjk(c) || " \t,:=()（）→—–".contains(c));
        let words = gap.trim_end_matches([' ', '\t', '了']);
        linked = words.ends_with(['→', '—', '–', '是', '为', '為', '成', 'は', '는', ':', '='])
            || (linked && words.is_empty());
        let value = Value::read(&rest[gap.len()..]);
        if OTHER_SUBJECTS.iter().any(|subject| gap.contains(subject)) {
            return None;
        }
        if value.text.is_empty() {
            if linked || (step == 0 && is_heading && ends_line(rest)) {
                lists.read(name, &rest[gap.len()..], found);
            }
            return None;
        }
        // `password(x)` and `token:12` are no sentences.
        if gap.chars().all(|c| c.is_ascii_punctuation()) && name.word.is_ascii() {
            return None;
        }
        let adjacent = step == 0 && gap.trim().is_empty() && name.word != "pin";
        // PASSWORD 'words' in SQL, 口令“words”, and a line of `.netrc`.
        let introduced = adjacent
            && ((value.quoted && (!name.word.contains(char::is_lowercase) || name.word.ends_with("phrase")))
                || name.lead().starts_with("machine "));
        let plain = (linked || introduced)
            && name.kind == Kind::Password
            && !name.doubtful
            && is_plain_password(&value);

        if plain || ((linked || adjacent) && name.holds(&value, Place::Near) && !is_measure(&value)) {
            return Some(value);
        }
        if step == 0
            && !gap.contains(is_cjk)
            && !gap.contains(['(', '（'])
            && !listed(CONNECTING_WORDS, value.text)
        {
            return None;
        }
        let changes = || {
            name_parts(tail(name.before, 48))
                .chain(name_parts(&name.after[..offset(name.after, rest)]))
                .any(|word| listed(CHANGES, word))
        };
        linked = listed("is are was be as it's - -> => ist es est", value.text)
            || (value.text == "to" && changes())
            || (linked && listed("now just still simply set changed", value.text));
        rest = value.after;
    }
    None
}

/// "hunter2 is the password", "use hunter2 as my password".
fn before_name<'a>(name: &Name<'a>) -> Option<Value<'a>> {
    let before = name.lead().strip_suffix(' ').filter(|_| name.kind >= Kind::Token)?;
    let mut words =
        before.rsplit(' ').skip_while(|word| listed("the my our your a new admin root db api", word));
    words.next().filter(|link| listed("is as", link) || (*link == "for" && before.ends_with(" the")))?;
    let value = Value::read(&before[offset(before, words.next()?)..]);
    let ends_phrase =
        !name.after.starts_with(' ') || head(name.after, 32).split(' ').nth(1).is_some_and(is_description);
    (ends_phrase && name.holds(&value, Place::Loose) && !is_measure(&value)).then_some(value)
}

/// The password after a name that stands for both halves of a login: `creds: ann / …`, `auth=("ann", "…")`.
pub(crate) fn after_user<'a>(name: &Name<'a>) -> Option<Value<'a>> {
    let word = name_parts(name.word).last().unwrap_or("");
    let is_credentials =
        listed("cred creds credential credentials", word) || (word.is_empty() && name.kind == Kind::Login);
    if !is_credentials && name.kind != Kind::Login && !word.eq_ignore_ascii_case("auth") {
        return None;
    }
    // "The login for staging is ann:…".
    let subject =
        name.after.strip_prefix(" for ").and_then(|rest| Some(&rest[head(rest, 32).find([' ', ':'])?..]));
    let rest = subject.unwrap_or(name.after);
    let linked = strip_any(rest, &[" is ", " are ", " with ", " as "]);
    let rest = linked.unwrap_or(rest);
    let gap = take_while(head(rest, 32), |c| is_cjk(c) || " :=(*".contains(c));
    let start = rest[gap.len()..].trim_start_matches(QUOTES);
    let user = take_while(head(start, 128), |c| c.is_ascii_alphanumeric() || "_-.@".contains(c));
    if user.is_empty() {
        return None;
    }
    // `vault login TOKEN`.
    if word == "login" && gap == " " && user.len() >= 20 && is_random(user) && !is_id(user) {
        return Some(Value::read(start));
    }
    let after = start[user.len()..].trim_start_matches(QUOTES);
    let mark = take_while(after, |c| " /:,".contains(c));
    let value = Value::read(&after[mark.len()..]);
    let announced = is_credentials || linked.is_some() || gap.contains(':');
    let odd = value.text.len() >= 6 && value.text.contains(char::is_alphabetic) && value.is_odd();
    let is_password = match mark {
        "," | ", " => gap.ends_with('(') && value.quoted && odd,
        "/" | ":" => announced && odd && (is_random(value.text) || !value.text.contains(['/', '.', ':'])),
        " / " => announced && (odd || (is_credentials && is_plain_password(&value))),
        _ => false,
    };
    is_password.then_some(value)
}

/// Whether `value` can only be a password, although it is made of words.
fn is_plain_password(value: &Value) -> bool {
    let (text, after) = (value.text, value.after);
    let last = ends_line(after.trim_start_matches(['.', '。'])) || after.starts_with(". ");
    let word = text.bytes().all(|b| b.is_ascii_alphabetic()) && text.len() >= if last { 6 } else { 18 };
    (is_phrase(text) || ((value.quoted || word) && !is_description(text))) && value.is_literal()
}

/// "至少 128 位", "12-character".
fn is_measure(value: &Value) -> bool {
    let unit = value.after.trim_start().starts_with(['位', '个', '天', '秒'])
        || name_parts(value.text)
            .any(|part| listed("bit byte bytes char chars character digit day days", part));
    unit && !is_random(value.text)
}
