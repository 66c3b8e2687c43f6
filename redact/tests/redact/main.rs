mod places;
mod properties;
mod samples;

use fastrand::Rng;
use sideband_redact::redact;

use crate::samples::{harmless, leaks, make, secrets};

#[test]
fn every_kind_of_secret_goes_and_is_counted_once() {
    for (text, secret) in secrets(&mut Rng::with_seed(1)) {
        let clean = redact(&text);
        assert!(!leaks(&clean.text, &secret) && clean.count == 1, "{text:?} gave {clean:?}");
    }
}

#[test]
fn hashes_placeholders_and_code_stay() {
    for text in harmless(&mut Rng::with_seed(1)) {
        assert_eq!(redact(&text).text, text);
    }
}

#[test]
fn the_text_around_a_secret_stays() {
    let value = make("{a10}42", &mut Rng::with_seed(2));
    for text in [
        "postgres://app:§@db.example.test:5432/main",
        "https://example.test/?api_key=§&page=2",
        "{\"password\": \"§\", \"user\": \"ann\"}",
        "Server=db;Password=§;User Id=sa",
        "Authorization: Basic §\nAccept: */*",
        "(the password is §).",
        "数据库的密码是§，端口是5432。",
        "密码§别告诉别人",
        "| password | § |",
        "headers.set(\"X-Api-Key\", \"§\");",
        "if (password === '§') {",
    ] {
        assert_eq!(redact(&text.replace('§', &value)).text, text.replace('§', "[redacted]"));
    }
}

#[test]
fn a_password_of_plain_words_goes_where_its_place_is_clear() {
    for (text, words) in [
        ("POSTGRES_PASSWORD=§", "swordfish"),
        ("password: §\nuser: ann", "swordfish"),
        ("The wifi password is §.", "swordfish"),
        ("密码是§。", "swordfish"),
        ("密码是§", "20270102"),
        ("passphrase = \"§\"", "seven blue herons"),
        ("the passphrase is \"§\"", "seven blue herons"),
        ("the password is §, keep it safe", "seven-blue-herons-fly"),
        ("ALTER USER app WITH PASSWORD '§';", "swordfish"),
        ("password: §", "Sword.Fish2"),
        ("Authorization: Bearer §", "abcdefghijklmnop"),
        ("https://hooks.slack.com/services/§", "T01/B02/made0up0for0this0test"),
        ("creds: ann / §", "swordfish"),
        ("the PIN is §.", "4821"),
        ("验证码§，五分钟有效", "482193"),
        ("全角ＯＫ，密码是§。", "ｆｉｓｈ４２"),
        ("password: §", "/Fish4!2x"),
        ("DB_PASSWORD=§", "[fish42x"),
        ("amqp://guest:§@mq/vhost", "a@b#c"),
    ] {
        assert_eq!(redact(&text.replace('§', words)).text, text.replace('§', "[redacted]"));
    }
}

#[test]
fn output_that_stops_inside_a_secret_leaks_none_of_it() {
    let rng = &mut Rng::with_seed(3);
    let begin = format!("Here it is:\n-----BEGIN {} KEY-----\n", "PRIVATE");
    let key = make("MII{a61}\n{a64}\n{a64}", rng);
    for end in 4..key.len() {
        assert_eq!(
            redact(&format!("{begin}{}", &key[..end])).text.trim_end(),
            "Here it is:\n[redacted]",
            "at {end}"
        );
    }
    for shape in ["sk-{h16}", "ghp_{a18}", "eyJhbGciOiJIUzI1NiJ9.eyJ{a9}"] {
        assert_eq!(redact(&make(shape, rng)).text, "[redacted]");
    }
}

#[test]
fn a_key_without_its_first_or_last_line_goes_and_the_prose_stays() {
    let key = make("{a64}\n{a64}\n{a22}==", &mut Rng::with_seed(4));
    let line = |edge| format!("-----{edge} RSA {} KEY-----", "PRIVATE");
    let text = format!("{}\n{key}\n\nWhy does this fail?", line("BEGIN"));
    assert_eq!(redact(&text).text, "[redacted]\n\nWhy does this fail?");
    assert_eq!(
        redact(&format!("it ends so:\n{key}\n{}\nok?", line("END"))).text,
        "it ends so:\n[redacted]\nok?"
    );
}

#[test]
fn a_key_that_someone_redacted_in_part_goes_whole() {
    let text = format!("-----BEGIN {} KEY-----\n[redacted]\n{{a64}}\n{{a64}}", "PRIVATE");
    assert_eq!(redact(&make(&text, &mut Rng::with_seed(7))).text, "[redacted]");
}

#[test]
fn a_key_glued_to_a_word_and_a_password_hash_go() {
    let rng = &mut Rng::with_seed(8);
    for (before, shape) in
        [("mykey", "sk-{h32}"), ("use", "ghp_{a36}"), ("id", "AKIA{u16}"), ("ann:", "$apr1${a8}${a22}")]
    {
        assert_eq!(redact(&format!("{before}{}", make(shape, rng))).text, format!("{before}[redacted]"));
    }
}

#[test]
fn a_secret_at_the_end_of_a_long_chain_of_names_goes() {
    let value = make("{a10}42", &mut Rng::with_seed(9));
    let text = format!("{}&password={value}", "token=".repeat(3000));
    assert!(!redact(&text).text.contains(&value));
}

#[test]
fn a_colour_code_inside_a_key_does_not_hide_it() {
    let text = make("found: \x1b[01;31msk-\x1b[m{h32}", &mut Rng::with_seed(5));
    assert_eq!(redact(&text).text, "found: [redacted]");
}

#[test]
fn a_secret_longer_than_any_window_goes_whole() {
    for shape in ["token={a5000}", "password=\"{a5000}\"", "Authorization: Bearer {a5000}"] {
        assert!(redact(&make(shape, &mut Rng::with_seed(6))).text.len() < 40, "{shape}");
    }
}
