//! Passwords that a command takes without a name: `mysql -p…`, `curl -u ann:…`, `echo … | docker login`.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use self::Argument::{After, Joined, Last, Operand, Piped, Sql};
use crate::scan::{BREAKS, QUOTES, head, is_name_char, last_line, listed, searcher, strip_any, take_while};
use crate::value::Value;

/// Which argument holds the password.
#[derive(Clone, Copy)]
enum Argument {
    /// The value of one of these options.
    After(&'static [&'static str]),
    /// The same, if no space parts them: `-p shop` names a database.
    Joined(&'static [&'static str]),
    /// The nth that is not an option.
    Operand(usize),
    /// The last, if an option has this letter.
    Last(char),
    /// The string after `BY`.
    Sql,
    /// The first, if a program that asks for a password reads it.
    Piped,
}

/// How a program's name starts, its argument, and what parts a user from the password in that.
const COMMANDS: [(&[&str], Argument, Option<char>); 14] = [
    (&["mysql", "mariadb", "7z"], Joined(&["-p"]), None),
    (&["mongo", "login"], After(&["-p"]), None),
    (&["zip", "unzip", "mosquitto_", "sqlcmd", "ipmitool"], After(&["-P"]), None),
    (&["ldap"], After(&["-w"]), None),
    (&["redis-cli", "valkey-cli"], After(&["-a"]), None),
    (&["secret set"], After(&["--body", "-b"]), None),
    (&["curl"], After(&["--user", "--proxy-user", "-u"]), Some(':')),
    (&["smbclient", "rpcclient"], After(&["-U"]), Some('%')),
    (&["sshpass"], After(&["-p"]), None),
    (&["convertto-securestring", "sqlplus"], Operand(0), Some('/')),
    (&["net user", "rabbitmqctl add_user", "rabbitmqctl change_password"], Operand(1), None),
    (&["htpasswd"], Last('b'), None),
    (&["identified"], Sql, None),
    (&["echo", "printf"], Piped, None),
];

static PROGRAMS: LazyLock<(AhoCorasick, Vec<usize>)> = LazyLock::new(|| {
    let rows = COMMANDS.iter().enumerate();
    let (programs, rows): (Vec<_>, _) =
        rows.flat_map(|(row, (programs, ..))| programs.iter().map(move |&program| (program, row))).unzip();
    (searcher(programs), rows)
});

pub(crate) fn find<'a>(text: &'a str, found: &mut Vec<&'a str>) {
    let (programs, rows) = &*PROGRAMS;
    for program in programs.find_iter(text) {
        let (_, argument, separator) = COMMANDS[rows[program.pattern()]];
        let lead = last_line(&text[..program.start()], 16);
        let rest = &text[program.end()..];
        let rest = &rest[take_while(head(rest, 16), |c| is_name_char(c) || c == '.').len()..];
        // In `docker run --name mongo -p …` the options are another program's.
        if lead.ends_with(is_name_char) || lead.ends_with("-name ") || !rest.starts_with(' ') {
            continue;
        }
        let Some(mut value) = password(argument, &arguments(rest)) else { continue };
        match (separator.and_then(|separator| value.text.split_once(separator)), argument) {
            (Some((_, password)), After(_)) => value.text = password,
            (None, After(_)) if separator.is_some() => continue,
            // `ann/…@database`.
            (Some((_, login)), _) if !value.quoted => {
                value.text = login.rsplit_once('@').map_or(login, |(password, _)| password)
            }
            _ => {}
        }
        found.extend(value.is_literal().then_some(value.text));
    }
}

/// The text from the start of each argument on, up to the end of the command.
fn arguments(mut rest: &str) -> Vec<&str> {
    let mut arguments = Vec::new();
    while arguments.len() < 32 && rest.starts_with(' ') {
        rest = rest.trim_start_matches(' ');
        rest =
            rest.strip_prefix('\\').and_then(|rest| rest.strip_prefix(BREAKS)).map_or(rest, str::trim_start);
        if rest.is_empty() || rest.starts_with(['|', ';', '&', '>', '#', '`']) || rest.starts_with(BREAKS) {
            break;
        }
        arguments.push(rest);
        rest = if rest.starts_with(QUOTES) { Value::read(rest).after } else { &rest[word(rest).len()..] };
    }
    arguments
}

fn word(text: &str) -> &str {
    take_while(head(text, 256), |c| !c.is_whitespace())
}

fn password<'a>(argument: Argument, arguments: &[&'a str]) -> Option<Value<'a>> {
    let mut operands = arguments.iter().filter(|text| !text.starts_with('-')).map(|text| Value::read(text));
    match argument {
        After(options) | Joined(options) => {
            let (nth, rest) = arguments
                .iter()
                .enumerate()
                .find_map(|(nth, text)| Some((nth, strip_any(text, options)?)))?;
            // So many plain words in a row are a sentence, or another command.
            let strayed = arguments[..nth]
                .windows(3)
                .any(|words| words.iter().all(|text| word(text).bytes().all(|b| b.is_ascii_alphabetic())));
            let spaced = matches!(argument, After(_)) && rest.starts_with([' ', '=']);
            let value = Value::read(if spaced { &rest[1..] } else { rest });
            let port = spaced && options == ["-p"] && value.text.parse::<u16>().is_ok() && nth > 0;
            (!strayed && !port && !value.text.starts_with('-')).then_some(value)
        }
        Operand(nth) => operands.nth(nth).filter(|value| value.quoted || value.is_odd()),
        Last(letter) => {
            let batch = arguments.iter().any(|text| text.starts_with('-') && word(text).contains(letter));
            operands.next_back().filter(|_| batch)
        }
        Sql => {
            let by = arguments.iter().take(3).position(|text| word(text).eq_ignore_ascii_case("by"))?;
            let start = arguments.get(by + 1)?;
            Some(Value::read(start)).filter(|value| {
                start.starts_with('\'') || (arguments[by].starts_with("BY") && value.is_odd())
            })
        }
        Piped => {
            let mut value = operands.find(|value| !value.text.starts_with("%s"))?;
            let reader = head(value.after, 160).trim_start_matches(' ').strip_prefix('|')?;
            let words: Vec<&str> = take_while(reader, |c| !"|;&\n`".contains(c)).split_whitespace().collect();
            let asks =
                words.iter().take(3).any(|word| listed("login passwd chpasswd kinit cryptsetup", word))
                    || words.iter().any(|word| listed("--password-stdin --with-token --passphrase-fd", word))
                    || words.starts_with(&["sudo", "-S"]);
            if words.contains(&"chpasswd") {
                value.text = value.text.split_once(':')?.1;
            }
            (asks && !listed("grep rg sed awk tee", words[0]) && value.text.len() > 1).then_some(value)
        }
    }
}
