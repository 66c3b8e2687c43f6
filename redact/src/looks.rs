//! What a piece of text looks like, whatever names it: generated, a placeholder, code, a path or prose.

use crate::scan::{head, listed, name_parts, strip_any, take_while};

/// Words that make a value an example.
const PLACEHOLDER_WORDS: &str =
    "your yours here example placeholder changeme todo tbd dummy redacted enter insert replace";

/// Whole values that stand for a secret, or for its absence.
const STAND_INS: &str = "password passwd pass pwd pw secret token key apikey value string null none nil \
    undefined true false yes no empty required optional unverified n/a";

/// Words that an expression has, and a password does not.
const CODE_WORDS: &str = "self this os process env config cfg settings req request args options data form \
    props state var secrets password secret token key";

/// Terms whose digits are no sign of a secret, such as `sha256` and `Ed25519`.
const TERMS: &str = "base sha md aes rsa utf uint int float argon pbkdf oauth hs rs es ed http ipv win x \
    curve secp chacha poly pkcs varchar bytes";
const TERM_NUMBERS: &str = "1 2 4 5 6 8 16 20 32 64 128 255 256 384 509 512 1305 2048 4096 25519";

const EXTENSIONS: &str = "pem key crt cer der pub p8 p12 pfx jks gpg asc enc json yaml yml toml ini conf env txt \
    md xml csv log db sql sh js mjs ts tsx jsx py go rs rb java kt cs php html vue";

/// What is said of a password, or its type, where the password itself could stand.
const DESCRIPTIONS: &str = "incorrect correct wrong invalid valid weak strong short long blank secure insecure \
    safe unsafe unknown different same identical hidden visible right fine okay good bad set unset reset sent \
    known lost gone there below above mandatory necessary sensitive private public plaintext cleartext random \
    kept shown given taken written forgotten stolen boolean number integer object bytes text varchar binary \
    never always default input field config args options params data hash bcrypt environment inherit write read \
    important obsolete ready present absent confidential temporary elsewhere broken header headers scheme tokens \
    error mismatch";

const FUNCTION_WORDS: &str = "a an the is are was be been must should can cannot will not no of to for in on at \
    by as from with and or if when it its this that what which see use ask has have you we i";

/// Whether `text` reads as a password with little around it to say so: `hunter2`, `p@ss`.
pub(crate) fn is_odd(text: &str) -> bool {
    // At the start a symbol is a sigil (`&str`, `@scope`), and at the end it is punctuation.
    const SYMBOLS: [char; 8] = ['!', '@', '#', '$', '%', '^', '&', '*'];
    let symbol = text.trim_start_matches(SYMBOLS).trim_end_matches(['!', '*']).contains(SYMBOLS);
    text.len() >= 4
        && !text.contains(|c: char| c.is_whitespace() || (c.len_utf8() > 2))
        && (symbol || has_free_digits(text) || is_random(text))
}

/// Whether `text` has digits that are not part of a term.
pub(crate) fn has_free_digits(text: &str) -> bool {
    let mut previous = "";
    name_parts(text).any(|part| {
        let word = std::mem::replace(&mut previous, part);
        part.as_bytes()[0].is_ascii_digit()
            && !(listed(TERMS, word) && listed(TERM_NUMBERS, part) && (word.len() > 1 || part.len() > 2))
            && !(listed("u i f v", word) && text.trim_matches('_').len() <= 4)
    })
}

/// Whether `text` looks generated: some long stretch of it keeps changing between cases and digits.
pub(crate) fn is_random(text: &str) -> bool {
    head(text, 160).split(|c: char| !c.is_ascii_alphanumeric()).any(|piece| {
        if piece.len() < 10 {
            return false;
        }
        let is_word = |part: &str| {
            let vowels = part.bytes().filter(|b| b"aeiouyAEIOUY".contains(b)).count();
            let hex = part.bytes().all(|b| b.is_ascii_hexdigit());
            (part.len() >= 3 && vowels * 6 >= part.len() && !hex) || listed("is to or of by", part)
        };
        let in_words: usize = name_parts(piece).filter(|part| is_word(part)).map(str::len).sum();
        let parts = name_parts(piece).count();
        let has_only_terms = || piece.contains(char::is_numeric) && !has_free_digits(piece) && parts < 6;
        ((parts >= 4 && in_words * 5 < piece.len() * 3) || (piece.len() >= 20 && parts * 3 >= piece.len()))
            && !has_only_terms()
    })
}

/// Whether `text` is a commit hash or a UUID.
pub(crate) fn is_id(text: &str) -> bool {
    let groups = || text.split('-').map(str::len);
    text.bytes().all(|b| b.is_ascii_hexdigit() || b == b'-')
        && (groups().eq([40]) || groups().eq([8, 4, 4, 4, 12]))
}

/// Whether `text` is an example, a mask, or a variable that holds the secret.
pub(crate) fn is_placeholder(text: &str) -> bool {
    let masked =
        ["xxxx", "XXXX", "***", "...", "…", "${", "{{", "$(", "#{"].iter().any(|mask| text.contains(mask));
    let is_name = |name: &str| name.bytes().all(|b| b.is_ascii_alphanumeric() || b"_:.".contains(&b));
    let shouts = !text.bytes().any(|b| b.is_ascii_lowercase());
    // `$DB_PASS2` and `$password1` are variables, and `$uperS3cret99` is not.
    let variable = text.strip_prefix(['$', '%']).map(|name| name.trim_end_matches('%')).is_some_and(|name| {
        let unnumbered = name.strip_suffix(|c: char| c.is_ascii_digit()).unwrap_or(name);
        is_name(name) && (shouts || name.contains('_') || !has_free_digits(unnumbered))
    });
    let constant =
        shouts && text.contains('_') && is_name(text) && text.matches(char::is_numeric).count() < 2;
    let example = name_parts(text).any(|part| listed(PLACEHOLDER_WORDS, part)) && !has_free_digits(text);
    !text.bytes().any(|b| b.is_ascii_alphanumeric() && !b.eq_ignore_ascii_case(&b'x'))
        || listed(STAND_INS, text)
        || ((masked || variable || constant || example || text.starts_with("%(")) && !is_random(text))
}

/// Whether `text` says where something is: a URL, a path, a file, or a host and port.
pub(crate) fn is_location(text: &str) -> bool {
    let is_number = |text: &str| text.parse::<u16>().is_ok();
    let is_host = |host: &str| host == "localhost" || host.contains('.') || is_number(host);
    let address = text.rsplit_once(':').is_some_and(|(host, port)| is_host(host) && is_number(port))
        || text.parse::<std::net::Ipv4Addr>().is_ok();
    let file = text.split(':').next().and_then(|path| path.rsplit_once('.'));
    let rooted = strip_any(text, &["/", "./", "../", "~/", "C:\\", "$HOME/", "unix:", "arn:"]).is_some();
    let path =
        (rooted || text.matches('/').count() > 1) && !text.contains(['!', '@', '#', '%', '&', '+', '=']);
    // A generated key can start with a slash too.
    let named = text.split('/').filter(|part| part.len() > 2 && part.bytes().all(|b| b.is_ascii_lowercase()));
    address
        || text.contains("://")
        || file.is_some_and(|(_, extension)| listed(EXTENSIONS, extension))
        || (path && (!is_random(text) || named.count() > 1))
}

/// Whether an unquoted value is an option, a call, an index, a member, a generic type, a pattern or a link.
pub(crate) fn is_code(text: &str) -> bool {
    let has_syntax =
        ["](", "![", "[a-z", "[A-Z", "/^", "().", "this."].iter().any(|syntax| text.contains(syntax));
    if (has_syntax && !is_random(text))
        || text.starts_with("&[")
        || (text.starts_with("0x") && text.len() <= 10)
    {
        return true;
    }
    let option = text.starts_with("--") || (text.starts_with('-') && text.len() < 8);
    let text = text.trim_start_matches(['&', '*', '!', '(', '@', ':', '$']);
    let name = take_while(text, |c| c.is_ascii_alphanumeric() || c == '_');
    let rest = &text[name.len()..];
    let member = strip_any(rest, &["::", "->", "?.", "!.", "."]);
    let expression = !text.starts_with(|c: char| c.is_ascii_digit() || "[{<".contains(c))
        && !rest.contains(['#', '@', '%', '^', '~'])
        && (rest.trim_start_matches('!').starts_with(['(', '[', '<', '{'])
            || member.is_some_and(|member| !member.starts_with(|c: char| c.is_ascii_digit())));
    // `Sword.Fish2` and `Sw0rd(Fish)9` have their digits where a password does.
    let numbered = has_free_digits(text)
        && !text.contains(['_', ':'])
        && (text.trim_end_matches('!').ends_with(|c: char| c.is_ascii_digit())
            || name_parts(name).count() > 2)
        && text.as_bytes().windows(2).any(|pair| pair[0].is_ascii_alphabetic() && pair[1].is_ascii_digit())
        && !name_parts(text).any(|part| listed(CODE_WORDS, part));
    (option || (expression && !numbered)) && !is_random(text)
}

/// Whether `text` is words and small numbers joined into a label: `gray-100`, `db_password_v2`, `OPS-2291`.
pub(crate) fn is_slug(text: &str) -> bool {
    let is_plain = |piece: &str| {
        let word = piece.trim_end_matches(|c: char| c.is_ascii_digit());
        let most_digits = if word.is_empty() { 4 } else { 2 };
        !word.contains(|c: char| !c.is_ascii_alphabetic()) && piece.len() - word.len() <= most_digits
    };
    let pieces = text.split(['-', '_', '.', '/', ':']);
    pieces.clone().count() > 1 && pieces.clone().all(is_plain) && !is_random(text)
}

pub(crate) fn is_description(word: &str) -> bool {
    listed(DESCRIPTIONS, word)
        || listed(FUNCTION_WORDS, word)
        || ["ed", "ing", "able", "ible", "ly", "ion"].iter().any(|end| word.ends_with(end))
}

/// Whether several words are a remark, and not a passphrase.
pub(crate) fn is_prose(text: &str) -> bool {
    let words = text.split(' ');
    words.clone().any(|word| listed(FUNCTION_WORDS, word))
        || words.clone().filter(|word| is_description(word)).count() * 2 >= words.count()
}
