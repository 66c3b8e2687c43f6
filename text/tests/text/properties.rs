//! What holds for any text. The text is a soup of the pieces that the scanners react to.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sideband_redact::redact;
use sideband_text::frame::{defuse, one_line, printable, truncate};
use sideband_text::{compose, extract, prompt};

use crate::samples::{AROUND_VALUES, KEYS, leaks, make};
use crate::{assistant, user};

const PIECES: &str = "<¦/¦>¦＜¦sideband¦_¦capsule¦</sideband_capsule>¦<sideband_user>¦[¦]¦Sideband recalled context¦\
    Sideband job¦Focus¦scope¦:¦：¦=¦ ¦ ¦ ¦\n¦\n¦\r¦\t¦\u{200b}¦\u{202e}¦\u{2028}¦\x1b¦\x1b[0m¦\0¦\"¦'¦`¦```¦“¦”¦‘¦’¦「¦」¦\\¦\\n¦%2¦\
    .¦. ¦。¦,¦;¦?¦(¦)¦**¦- ¦1. ¦## ¦## User's rules\n¦👨‍👩‍👧¦é¦İ¦中文¦万¦password¦token¦API_KEY¦密码¦是¦ is ¦Bearer ¦Cookie: ¦://¦@¦\
    mysql -p¦curl -u ¦sk-¦hunter2¦a1B2c3D4e5F6g7H8i9J0¦[redacted]¦[unverified]¦-----BEGIN ¦-----END ¦PRIVATE KEY-----¦\
    Do not push it¦We decided¦done¦The ¦src/a.rs¦42¦word";

fn soup() -> impl Strategy<Value = String> {
    let piece = prop::sample::select(PIECES.split('¦').collect::<Vec<_>>()).prop_map(str::to_owned);
    prop::collection::vec(prop_oneof![20 => piece, 1 => any::<char>().prop_map(String::from)], 0..40)
        .prop_map(|pieces| pieces.concat())
}

fn chars(text: &str) -> usize {
    text.chars().count()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn redacting_twice_is_redacting_once(text in soup()) {
        let once = redact(&text);
        let twice = redact(&once.text);
        prop_assert_eq!((&twice.text, twice.count), (&once.text, 0));
        prop_assert_eq!(once.count == 0, once.text == text);
    }

    #[test]
    fn a_key_goes_whatever_surrounds_it(before in soup(), after in soup(), shape in prop::sample::select(KEYS), seed: u64) {
        let key = make(shape, &mut fastrand::Rng::with_seed(seed));
        let text = format!("{before} {key} {after}");
        prop_assert!(!leaks(&redact(&text).text, &key), "{}", key);
    }

    #[test]
    fn a_named_value_goes_whatever_lines_surround_it(before in soup(), after in soup(), line in prop::sample::select(AROUND_VALUES), seed: u64) {
        let value = make("{a10}{d3}{a10}", &mut fastrand::Rng::with_seed(seed));
        let text = format!("{before}\n{}\n{after}", line.replace('§', &value));
        prop_assert!(!leaks(&redact(&text).text, &value), "{}", value);
    }

    #[test]
    fn defused_text_is_printable_stable_and_without_frames(text in soup()) {
        let defused = defuse(&text);
        prop_assert_eq!(&defuse(&defused), &defused);
        prop_assert_eq!(&printable(&defused), &defused);
        prop_assert!(!defused.contains(|c: char| c.is_control() && c != '\n' && c != '\t'));
        let seen = format!("\n{defused}").to_lowercase().replace([' ', '\t', '\u{200b}'], "").replace('＜', "<");
        for forged in ["<sideband_capsule", "</sideband_capsule", "<sideband_user", "[sidebandrecalledcontext", "\nsidebandjob:"] {
            prop_assert!(!seen.contains(forged), "{}", forged);
        }
    }

    #[test]
    fn a_header_value_is_one_defused_line(text in soup()) {
        let line = one_line(&text);
        let breaks = line.contains(|c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}'));
        prop_assert!(!breaks);
        prop_assert_eq!(&defuse(&line), &line);
    }

    #[test]
    fn a_cut_is_a_start_within_the_limit(text in soup(), limit in 0..80usize) {
        let start = truncate(&text, limit);
        prop_assert!(text.starts_with(start) && chars(start) <= limit);
        prop_assert!(chars(&text) > limit || start == text);
    }

    #[test]
    fn pieces_lose_nothing_and_each_has_one_frame(text in soup(), limit in 0..120usize) {
        let pieces = prompt::pieces(user(&text), limit);
        prop_assert_eq!(pieces.iter().map(|piece| piece.text).collect::<String>(), text.clone());
        for piece in pieces {
            let entry = prompt::entry(piece);
            prop_assert_eq!((entry.matches("<sideband_user").count(), entry.matches("</sideband_user").count()), (1, 1));
            prop_assert!(limit < 40 || defuse(piece.text) != piece.text || chars(&entry) <= limit);
        }
    }

    #[test]
    fn every_body_is_defused_and_within_its_limit(
        texts in prop::array::uniform4(soup()),
        focus in prop::option::of(soup()),
        limit in 1..500usize,
    ) {
        let [said, replied, answer, part] = &texts;
        let source = [user(said), assistant(replied)];
        let summary = extract::summarize(&source, focus.as_deref(), limit);
        prop_assert!(!summary.is_empty());
        let composed = compose::body(answer, &[part], &source, focus.as_deref(), limit).text;
        for body in [summary, composed, compose::verbatim(answer, limit).text] {
            prop_assert!(chars(&body) <= limit, "{:?}", body);
            prop_assert_eq!(&defuse(&body), &body);
        }
    }
}
