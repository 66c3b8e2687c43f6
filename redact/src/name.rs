//! Names that hold secrets, and which values such a name makes secret.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use crate::looks::{has_free_digits, is_description, is_id, is_location, is_prose, is_random, is_slug};
use crate::scan::{
    ends_line, head, is_cjk, is_name_char, last_line, listed, name_parts, searcher, strip_any, tail,
};
use crate::value::Value;

/// What a name holds, from the least to the most telling.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    /// `login`: a user and a password.
    Login,
    /// A PIN or a one-time code.
    Digits,
    /// `key`, `auth`: a secret only if the value looks generated.
    Vague,
    /// `token`: also a word of parsers and themes.
    Token,
    /// `apiKey`, `CLIENT_SECRET`.
    Secret,
    Password,
}

/// How sure the syntax is that a value belongs to a name, and is data.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Place {
    /// Somewhere in the name's expression or block: a label such as `prod-db-2` is no secret.
    Loose,
    /// Beside the name: the value must look like a secret.
    Near,
    /// Assigned where a bare word could be a variable: plain words count if quoted, or last on the line.
    Field,
    /// Assigned where everything is data, as in a shell.
    Data,
}

/// Every English name has one of these in it.
const STEMS: &str = "pass pw secret token key auth cred sig login psk pin otp code senha _pat";
const OTHER_LANGUAGES: [(Kind, &str); 4] = [
    (Kind::Password, "密码,密碼,口令,パスワード,비밀번호,пароль,Пароль,contraseña,mot de passe"),
    (Kind::Secret, "密钥,秘钥,私钥,金鑰,密鑰,令牌,凭证,凭据,授权码"),
    (Kind::Digits, "验证码,驗證碼"),
    (Kind::Login, "账号,帐号,账户,帳號"),
];

/// Words before `key`, `token` or `pass` that settle whether it is a secret.
const SECRET_QUALIFIERS: &str = "api secret access private signing encryption master auth app account license \
    client subscription admin service shared refresh bearer bot session personal security";
const OTHER_KEYS: &str = "public pub cache primary foreign sort partition idempotency row object host map s \
    publishable";
const OTHER_TOKENS: &str = "page next continuation cancellation sync max";
const OTHER_PASSES: &str = "two first second render by one single multi tests";
/// nginx's names for where a request goes.
const DIRECTIVES: &str = "proxy_pass fastcgi_pass uwsgi_pass scgi_pass grpc_pass memcached_pass";

/// Words after the secret's own that change nothing: `SECRET_KEY_BASE`.
const SAME_THING: &str = "prod production dev test staging live base b value val str string data plain old new \
    confirm confirmation";
/// Words after it that make the name one of a fact about the secret: `PASSWORD_MIN_LENGTH`.
pub(crate) const OTHER_THING: &str = "id ids name names file path dir url uri endpoint env var ref arn type kind \
    format length len min max size count limit usage ttl expiry expires expiration timeout at date age policy \
    pattern regex rules hint label prompt placeholder message error text title field input header param prefix \
    algorithm alg method mode version provider store address hash digest fingerprint reset required enabled \
    user username description stdin";

pub(crate) struct Name<'a> {
    pub word: &'a str,
    pub before: &'a str,
    pub after: &'a str,
    pub kind: Kind,
    /// An unknown word follows the secret's own, as in `tokenBudget`, so the name may be about something else.
    pub doubtful: bool,
    pub plural: bool,
}

/// The cues, and the kind of each that is a whole name.
static CUES: LazyLock<(AhoCorasick, Vec<Option<Kind>>)> = LazyLock::new(|| {
    let whole = OTHER_LANGUAGES
        .iter()
        .flat_map(|&(kind, words)| words.split(',').map(move |word| (word, Some(kind))));
    let (cues, kinds): (Vec<_>, _) = STEMS.split(' ').map(|stem| (stem, None)).chain(whole).unzip();
    (searcher(cues), kinds)
});

/// The names in `text`, in order.
pub(crate) fn all(text: &str) -> impl Iterator<Item = Name<'_>> {
    let (cues, kinds) = &*CUES;
    let mut read_until = 0;
    cues.find_iter(text).filter_map(move |cue| {
        if let Some(kind) = kinds[cue.pattern()] {
            let (before, word, after) = (&text[..cue.start()], &text[cue.range()], &text[cue.end()..]);
            return Some(Name { word, before, after, kind, doubtful: false, plural: false });
        }
        if cue.start() < read_until {
            return None;
        }
        let lead = tail(&text[..cue.start()], 64);
        let start = cue.start() - (lead.len() - lead.trim_end_matches(is_name_char).len());
        // A dot joins the words of a setting's name too: `db.password.replica`.
        let goes_on = |at: usize| match text.as_bytes()[at] {
            b'.' => text[at + 1..].starts_with(|c: char| c.is_ascii_lowercase()),
            byte => is_name_char(char::from(byte)),
        };
        read_until = (cue.end()..text.len()).find(|&at| !goes_on(at)).unwrap_or(text.len());
        let word = Some(&text[start..read_until]).filter(|word| word.len() <= 128)?;
        Name::classify(&text[..start], word, &text[read_until..])
    })
}

impl<'a> Name<'a> {
    /// Judges `word` by the last of its parts that says what it holds.
    fn classify(before: &'a str, word: &'a str, after: &'a str) -> Option<Self> {
        let spaced = tail(before, 16).strip_suffix([' ', '.']);
        let mut qualifier = spaced.and_then(|lead| lead.rsplit(|c| !is_name_char(c)).next()).unwrap_or("");
        let variable = word.contains('_') && !word.contains(char::is_lowercase);
        let mut name = None;
        for (nth, part) in name_parts(word).filter(|part| !part.as_bytes()[0].is_ascii_digit()).enumerate() {
            let singular = part.strip_suffix(['s', 'S']).filter(|rest| !rest.ends_with(['s', 'S']));
            if let Some(kind) = kind_of(singular.unwrap_or(part), qualifier, variable) {
                let plural = singular.is_some();
                let doubtful = plural && kind != Kind::Password;
                name = Some((nth, Name { word, before, after, kind, doubtful, plural }));
            } else if let Some((cue_at, known)) = name.as_mut().filter(|_| !listed(SAME_THING, part)) {
                // `DB_PASSWORD_REPLICA=` is still a password, where `PASSWORD_ENCODER=` is not.
                known.doubtful |=
                    !(variable && *cue_at > 0 && known.kind == Kind::Password && after.starts_with('='));
                if known.kind <= Kind::Vague || listed(OTHER_THING, part) {
                    name = None;
                }
            }
            qualifier = part;
        }
        let (_, mut name) = name?;
        let is_directive = listed(DIRECTIVES, word) && !after.trim_start().starts_with(['=', ':', '"']);
        if is_directive || (word.contains('.') && is_location(word)) {
            return None;
        }
        // Alone, `pass` is mostly a verb or the result of a test.
        if word.eq_ignore_ascii_case("pass") && !name.follows_user() {
            let assigned = after.trim_start_matches([' ', '"', '\'']).starts_with('=')
                || (word == "pass" && (after.starts_with([':', '"', '\'']) || after.starts_with(" is ")));
            name.kind = assigned.then_some(Kind::Token)?;
        }
        Some(name)
    }

    fn follows_user(&self) -> bool {
        let field = |word: &str| listed("user username login email", word.trim_matches(['"', '\'', '*']));
        let mut fields = tail(self.before, 64).split([':', '=']).rev().skip(1);
        fields.any(|lead| lead.split_whitespace().next_back().is_some_and(field))
    }

    /// `first`, and the others that a plural name lists after it.
    pub fn with_others(&self, first: Value<'a>) -> impl Iterator<Item = &'a str> {
        let next = |last: &Value<'a>| {
            let start = strip_any(last.after, &[", and ", ", ", " and ", " or "]).filter(|_| self.plural)?;
            Some(Value::read(start)).filter(|value| self.holds(value, Place::Loose))
        };
        std::iter::successors(Some(first), next).take(32).map(|value| value.text)
    }

    /// What stands before the name on its line.
    pub fn lead(&self) -> &'a str {
        last_line(self.before, 160)
    }

    /// Whether `value`, at such a place, is the secret that this name speaks of.
    pub fn holds(&self, value: &Value, place: Place) -> bool {
        let place = if self.doubtful { Place::Loose } else { place };
        let text = head(value.text, 160);
        let is_word = || {
            let words = text.bytes().skip(1).all(|b| b.is_ascii_lowercase() || b == b'-') || is_phrase(text);
            words && text.len() >= 6 && ends_line(value.after) && !is_description(text)
        };
        let plain_counts = self.kind >= Kind::Secret
            && match place {
                Place::Loose | Place::Near => false,
                Place::Field => value.quoted || is_word(),
                Place::Data => true,
            };
        value.is_marker()
            || self.is_evident(value, place)
            || (plain_counts && text.len() >= 3 && !self.is_label(text) && value.is_literal())
    }

    /// Whether `value` is a secret by its own looks.
    fn is_evident(&self, value: &Value, place: Place) -> bool {
        let text = head(value.text, 160);
        let letters = text.bytes().any(|b| b.is_ascii_alphabetic());
        let unlike_label = || letters && text.len() >= 6 && !is_slug(text);
        let fits = match self.kind {
            Kind::Login => false,
            Kind::Digits => (4..=8).contains(&text.len()) && text.bytes().all(|b| b.is_ascii_digit()),
            Kind::Vague => text.len() >= 20 && is_random(text) && !is_id(text),
            Kind::Token if place == Place::Loose => is_random(text) && !is_id(text),
            Kind::Token => text.len() >= 8 && unlike_label(),
            Kind::Secret => text.len() >= if value.quoted { 6 } else { 8 },
            Kind::Password => text.len() >= 6 || letters,
        };
        fits && (place != Place::Loose || unlike_label()) && value.is_odd()
    }

    /// Text for people, or the field's own name: "Wrong password", `ACCESS_TOKEN = "access_token"`.
    fn is_label(&self, text: &str) -> bool {
        let in_name = |part: &str| name_parts(self.word).any(|own| own.eq_ignore_ascii_case(part));
        let sentence = text.contains(' ')
            && text.starts_with(char::is_uppercase)
            && (is_prose(text) || (name_parts(text).any(in_name) && !has_free_digits(text)));
        sentence || text.trim() != text || text.contains(is_cjk) || name_parts(text).all(in_name)
    }
}

fn kind_of(part: &str, qualifier: &str, variable: bool) -> Option<Kind> {
    let ends = |endings: &str| endings.split(' ').any(|end| tail(part, end.len()).eq_ignore_ascii_case(end));
    let is = |words| listed(words, part);
    if ends("password passwd passphrase passcode passwort pwd")
        || is("pw psk requirepass masterauth storepass keypass dbpass senha")
    {
        Some(Kind::Password)
    } else if ends("secret apikey secretkey accesskey privatekey appkey authtoken accesstoken") {
        Some(Kind::Secret)
    } else if is("pass") {
        (!listed(OTHER_PASSES, qualifier)).then_some(Kind::Password)
    } else if (is("key") || ends("token")) && listed(SECRET_QUALIFIERS, qualifier) {
        Some(Kind::Secret)
    } else if is("key") {
        (!listed(OTHER_KEYS, qualifier)).then_some(if variable { Kind::Token } else { Kind::Vague })
    } else if ends("token") {
        (!listed(OTHER_TOKENS, qualifier)).then_some(if variable { Kind::Secret } else { Kind::Token })
    } else if is("cred credential") || matches!(part, "AUTH" | "PAT") {
        Some(Kind::Token)
    } else if is("auth sig signature") {
        Some(Kind::Vague)
    } else if is("pin otp") || (is("code") && listed("verification sms pin otp", qualifier)) {
        Some(Kind::Digits)
    } else {
        is("login authenticate").then_some(Kind::Login)
    }
}

/// Four or more words run together, none of which says what a variable holds.
pub(crate) fn is_phrase(text: &str) -> bool {
    text.bytes().all(|b| b.is_ascii_alphabetic() || b == b'-')
        && name_parts(text).count() >= 4
        && name_parts(text).all(|part| kind_of(part, "", false).is_none())
}
