//! Credentials at a fixed place in a format: a URL, an HTTP header, or a line of a password file.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use crate::looks::{is_description, is_placeholder, is_random};
use crate::name::{self, Kind};
use crate::scan::{QUOTES, head, is_name_char, last_line, listed, searcher, strip_any, take_while};
use crate::value::Value;

/// The secret that a cue leads to.
type Rule = for<'a> fn(&Cue<'a>) -> Option<&'a str>;

struct Cue<'a> {
    before: &'a str,
    /// The cue, and all that follows.
    onward: &'a str,
    after: &'a str,
}

const RULES: [(&[&str], Rule); 6] = [
    (&["://"], url),
    (&["@tcp("], data_source),
    (&["hooks.slack.com/services/", "/api/webhooks/", "/bot/v2/hook/"], webhook),
    (&["authorization", "bearer "], authorization),
    (&["$apr1$", "$2a$", "$2b$", "$2y$", "$argon2", ":$1$", ":$5$", ":$6$", ":$y$", ":{sha}"], password_hash),
    (&[":5432:", ":6432:"], pgpass),
];

static CUES: LazyLock<(AhoCorasick, Vec<Rule>)> = LazyLock::new(|| {
    let (cues, rules): (Vec<_>, _) =
        RULES.iter().flat_map(|&(cues, rule)| cues.iter().map(move |&cue| (cue, rule))).unzip();
    (searcher(cues), rules)
});

pub(crate) fn find<'a>(text: &'a str, found: &mut Vec<&'a str>) {
    let (cues, rules) = &*CUES;
    for cue in cues.find_iter(text) {
        let (before, onward) = text.split_at(cue.start());
        found.extend(rules[cue.pattern()](&Cue { before, onward, after: &text[cue.end()..] }));
    }
    cookies(text, found);
}

fn is_password(text: &str) -> bool {
    Value { text, quoted: true, after: "" }.is_literal()
}

/// `scheme://user:password@host`, or a token in the user's place.
fn url<'a>(cue: &Cue<'a>) -> Option<&'a str> {
    let first_at = head(cue.after, 2048).find('@')?;
    let address =
        take_while(head(cue.after, first_at + 160), |c| c.is_ascii_graphic() && c != '"' && c != '`');
    // A password typed into a URL may hold a raw `@` or `/`, and a user name may be an e-mail address.
    let host_end =
        address.get(first_at..)?.find(['/', '?', ',', '\'']).map_or(address.len(), |len| first_at + len);
    let (user_info, _) = address[..host_end].rsplit_once('@')?;
    let (user, password) = user_info.split_once(':').unwrap_or((user_info, ""));
    let port = take_while(password, |c| c.is_ascii_digit());
    let is_port = (1..=5).contains(&port.len()) && password[port.len()..].starts_with(['/', '?', ',', '\'']);
    if user.contains(['/', '[']) || is_port {
        return None;
    }
    let is_token = user.len() >= 20 && is_random(user) && matches!(password, "" | "x-oauth-basic");
    if is_token { Some(user) } else { is_password(password).then_some(password) }
}

/// `user:password@tcp(host)`, as Go's MySQL driver takes it.
fn data_source<'a>(cue: &Cue<'a>) -> Option<&'a str> {
    let (_, password) = last_line(cue.before, 160).rsplit([' ', '"', '\'', '`']).next()?.split_once(':')?;
    is_password(password).then_some(password)
}

/// The end of a chat webhook's URL, which is all that it takes to post there.
fn webhook<'a>(cue: &Cue<'a>) -> Option<&'a str> {
    let path = Value::read(cue.after).text;
    (path.len() >= 24 && path.contains(char::is_numeric) && !is_placeholder(path)).then_some(path)
}

/// `Authorization: <scheme> <credentials>`, and `Bearer <token>` anywhere.
fn authorization<'a>(cue: &Cue<'a>) -> Option<&'a str> {
    let is_header = cue.onward.starts_with(['a', 'A']);
    let gap = take_while(head(cue.after, 16), |c| " \"'`]:=,>".contains(c) && is_header);
    let mut rest = &cue.after[gap.len()..];
    let scheme = Value::read(rest);
    let has_scheme =
        is_header && listed("bearer basic token bot apikey api-key key negotiate ntlm ssws", scheme.text);
    if has_scheme {
        rest = scheme.after.strip_prefix(' ')?;
    }
    // `"Bearer " + "…"`.
    let value = Value::read(
        strip_any(rest, &["\" + ", "' + "]).filter(|rest| rest.starts_with(QUOTES)).unwrap_or(rest),
    );
    let is_secret = match value.text.len() {
        6.. if has_scheme => value.is_literal() && !is_description(value.text),
        24.. if !is_header => value.is_literal() && !value.text.contains(' '),
        10.. => value.is_odd() && (!is_header || gap.contains([':', '=', ','])),
        _ => false,
    };
    is_secret.then_some(value.text)
}

/// The values in a `Cookie` or `Set-Cookie` header that could identify a session.
fn cookies<'a>(mut rest: &'a str, found: &mut Vec<&'a str>) {
    static COOKIE: LazyLock<AhoCorasick> = LazyLock::new(|| searcher(["cookie"]));
    while let Some(cue) = COOKIE.find(rest) {
        let gap = take_while(head(&rest[cue.end()..], 8), |c| " \"':=".contains(c));
        rest = &rest[cue.end() + gap.len()..];
        if gap.trim().is_empty() {
            continue;
        }
        loop {
            let name = take_while(head(rest, 64), |c| is_name_char(c) || c == '.');
            let Some(start) = rest[name.len()..].strip_prefix('=') else { break };
            let value = Value::read(start);
            let is_secret = (value.text.len() >= 8 && value.is_odd())
                || (name::all(name).any(|name| name.kind >= Kind::Token) && value.is_literal());
            found.extend((is_secret && !listed("expires domain path max-age", name)).then_some(value.text));
            rest = value
                .after
                .trim_start_matches(|c: char| c.is_ascii_graphic() && c != ';' && !QUOTES.contains(&c));
            rest = rest.trim_start_matches([';', ' ']);
        }
    }
}

/// A password's hash, as in `.htpasswd` or `/etc/shadow`, which can be cracked at leisure.
fn password_hash<'a>(cue: &Cue<'a>) -> Option<&'a str> {
    let start = cue.onward.trim_start_matches(':');
    let hash = take_while(head(start, 160), |c| c.is_ascii_alphanumeric() || "$./+=,{}".contains(c));
    (hash.len() >= 26 && is_random(hash)).then(|| hash.trim_end_matches([',', '}']))
}

/// A line of `.pgpass`: `host:5432:database:user:…`.
fn pgpass<'a>(cue: &Cue<'a>) -> Option<&'a str> {
    let mut rest = cue.after;
    for _ in ["database", "user"] {
        let field = take_while(head(rest, 64), |c| is_name_char(c) || c == '*');
        rest = rest[field.len()..].strip_prefix(':').filter(|_| !field.starts_with(char::is_numeric))?;
    }
    let value = Value::read(rest);
    value.is_literal().then_some(value.text)
}
