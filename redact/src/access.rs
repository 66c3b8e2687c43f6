//! Credentials at a fixed place: in a URL, an HTTP header, a command line or an SQL statement.

use std::ops::Range;

use super::named;
use super::value::{Value, is_literal, is_random};
use crate::scan::{head, listed, tail, take_while};

/// `scheme://user:password@host`, or a token in the user's place.
pub(super) fn url(text: &str, cue: Range<usize>, found: &mut Vec<Range<usize>>) -> usize {
    if !head(&text[cue.end..], 400).contains('@') {
        return cue.end;
    }
    let address = take_while(head(&text[cue.end..], 400), |c| c.is_ascii_graphic() && !"\"'`".contains(c));
    let Some(first_at) = address.find('@') else { return cue.end };
    // A password typed into a URL may hold a raw `@` or `/`, and a user name may be an e-mail address.
    let host_end = address[first_at..].find(['/', '?', ',']).map_or(address.len(), |len| first_at + len);
    let user_info = &address[..address[..host_end].rfind('@').unwrap_or(first_at)];
    let end = cue.end + user_info.len();
    match user_info.split_once(':') {
        Some((user, password)) if !user.contains(['/', '[']) => {
            let port = take_while(password, |c| c.is_ascii_digit());
            let is_port =
                (1..=5).contains(&port.len()) && password[port.len()..].starts_with(['/', '?', ',']);
            if !is_port && is_literal(password) {
                found.push(end - password.len()..end);
                return end;
            }
        }
        None if user_info.len() >= 20 && !user_info.contains('/') && is_random(user_info) => {
            found.push(cue.end..end)
        }
        _ => {}
    }
    cue.end
}

/// The end of a chat webhook's URL, which is all that it takes to post there.
pub(super) fn webhook(text: &str, cue: Range<usize>, found: &mut Vec<Range<usize>>) -> usize {
    let value = Value::at(text, cue.end);
    if value.text.len() >= 24 && value.is_odd() { value.report(found) } else { cue.end }
}

/// `user:password@tcp(host)`, as Go's MySQL driver takes it.
pub(super) fn data_source(text: &str, cue: Range<usize>, found: &mut Vec<Range<usize>>) -> usize {
    let user_info = tail(&text[..cue.start], 160).rsplit([' ', '\n', '"', '\'', '`']).next().unwrap_or("");
    if let Some((_, password)) = user_info.split_once(':').filter(|(_, password)| is_literal(password)) {
        found.push(cue.start - password.len()..cue.start);
    }
    cue.end
}

/// `Authorization: <scheme> <credentials>`, and `Bearer <token>` anywhere.
pub(super) fn authorization(text: &str, cue: Range<usize>, found: &mut Vec<Range<usize>>) -> usize {
    let is_header = !text[cue.clone()].ends_with(' ');
    let gap = take_while(head(&text[cue.end..], 16), |c| " \"'`\\]:=,：".contains(c));
    if is_header && gap.is_empty() {
        return cue.end;
    }
    let mut value = Value::at(text, cue.end + gap.len());
    let has_scheme = is_header && listed("bearer basic token bot apikey key negotiate ntlm", value.text);
    if has_scheme {
        if !value.after.starts_with(' ') {
            return cue.end;
        }
        value = Value::at(text, value.start + value.text.len() + 1);
    }
    let encoded = value.is_literal()
        && if has_scheme {
            value.text.len() >= 6 && !named::is_description(value.text)
        } else {
            !is_header && value.text.len() >= 24
        };
    if encoded || (value.text.len() >= if has_scheme { 6 } else { 10 } && value.is_odd()) {
        return value.report(found);
    }
    cue.end
}

/// The values in a `Cookie` or `Set-Cookie` header that could identify a session.
pub(super) fn cookies(text: &str, cue: Range<usize>, found: &mut Vec<Range<usize>>) -> usize {
    let gap = take_while(head(&text[cue.end..], 8), |c| " \"':=".contains(c));
    if !gap.contains([':', '=', '"', '\'']) {
        return cue.end;
    }
    let mut at = cue.end + gap.len();
    loop {
        let name = take_while(head(&text[at..], 64), |c| c.is_ascii_alphanumeric() || "_-.".contains(c));
        if name.is_empty() || !text[at + name.len()..].starts_with('=') {
            return at;
        }
        let value = Value::at(text, at + name.len() + 1);
        let secret =
            (value.text.len() >= 8 && value.is_odd()) || (named::is_secret_name(name) && value.is_literal());
        at = if secret && !listed("expires domain path max-age", name) {
            value.report(found)
        } else {
            value.start + value.text.len()
        };
        at += take_while(head(&text[at..], 4), |c| c == ';' || c == ' ').len();
    }
}

/// `mysql -pPASSWORD`, `sshpass -p PASSWORD`, `curl -u user:PASSWORD`, `IDENTIFIED BY 'PASSWORD'`.
pub(super) fn command(text: &str, cue: Range<usize>, found: &mut Vec<Range<usize>>) -> usize {
    let before = tail(&text[..cue.start], 160);
    let line = before.rsplit(['|', ';', '&']).next().unwrap_or(before);
    let line = line
        .rfind('\n')
        .filter(|&at| !line[..at].ends_with('\\') && !line.contains("\\\n"))
        .map_or(line, |at| &line[at..]);
    let runs = |programs: &[&str]| programs.iter().any(|program| line.contains(program));
    let gap = take_while(head(&text[cue.end..], 4), |c| c == ' ' || c == '=').len();
    let at = match &text[cue.clone()] {
        " -p" if gap == 0 && runs(&["mysql", "mariadb", "7z "]) => Some(cue.end),
        " -p" if line.ends_with("sshpass") || runs(&[" login", "mongo"]) => Some(cue.end + gap),
        " -P" if runs(&["zip ", "mosquitto_", "sqlcmd"]) || line.ends_with("zip") => Some(cue.end + gap),
        " -w " if runs(&["ldap"]) => Some(cue.end + gap),
        " --body" if runs(&["secret set"]) => Some(cue.end + gap),
        " -U" if runs(&["smbclient", "rpcclient"]) => {
            let pair = Value::at(text, cue.end + gap);
            pair.text.find('%').map(|sign| pair.start + sign + 1)
        }
        " -a " if runs(&["redis-cli"]) => Some(cue.end + gap),
        " -u" | " --user" if runs(&["curl"]) => {
            let pair = Value::at(text, cue.end + gap);
            pair.text.find(':').map(|colon| pair.start + colon + 1)
        }
        word if word.eq_ignore_ascii_case("identified ") => {
            let clause = head(&text[cue.end..], 48);
            clause.to_ascii_lowercase().find("by '").map(|at| cue.end + at + "by ".len())
        }
        _ => None,
    };
    match at.map(|at| Value::at(text, at)) {
        Some(value) if value.is_literal() && !value.text.starts_with('-') => value.report(found),
        _ => cue.start,
    }
}
