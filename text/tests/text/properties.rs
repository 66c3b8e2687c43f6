//! What holds for any text. The text is a soup of the pieces that the scanners react to.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sideband_text::frame::{defuse, one_line, printable, truncate};
use sideband_text::{compose, extract, passage, prompt, reasoning};

use crate::{assistant, user};

const PIECES: &str = "<¦/¦>¦＜¦sideband¦_¦capsule¦</sideband_capsule>¦<sideband_user>¦[¦]¦Sideband recalled context¦\
    Sideband job¦Focus¦scope¦:¦：¦=¦ ¦ ¦ ¦\n¦\n¦\r¦\t¦\u{200b}¦\u{202e}¦\u{2028}¦\x1b¦\x1b[0m¦\0¦\"¦'¦`¦```¦“¦”¦‘¦’¦「¦」¦\\¦\\n¦%2¦\
    .¦. ¦。¦,¦;¦?¦(¦)¦**¦- ¦1. ¦## ¦## User's rules\n¦👨‍👩‍👧¦é¦İ¦中文¦万¦password¦ is ¦://¦@¦\
    [redacted]¦[unverified]¦<think>¦</think>¦<pasted_content>¦</pasted_content>¦It says: ¦ERROR ¦---¦\n\n¦[1] User:¦## Superseded\n¦\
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
            prop_assert!(limit < 60 || defuse(piece.text) != piece.text || chars(&entry) <= limit);
        }
    }

    #[test]
    fn passages_hold_every_word_once_and_in_order(said in soup(), replied in soup(), limit in 0..120usize) {
        let passages = passage::split(&[user(&said), assistant(&replied)], limit);
        let quoted = passages.iter().flat_map(|passage| passage.text.split_whitespace()).collect::<String>();
        prop_assert_eq!(quoted, said.split_whitespace().chain(replied.split_whitespace()).collect::<String>());
    }

    #[test]
    fn every_body_is_defused_and_within_its_limit(
        texts in prop::array::uniform4(soup()),
        focus in prop::option::of(soup()),
        limit in 1..500usize,
    ) {
        let [said, replied, summary, rule] = &texts;
        let source = [user(said), assistant(replied), user(rule)];
        let quotations = extract::summarize(&source, focus.as_deref(), limit);
        prop_assert!(quotations.is_some() || focus.is_some());
        let quotations = quotations.unwrap_or_default();
        prop_assert!(quotations.encode_utf16().count() <= limit);
        let answer = format!("{}\n## User's rules\n- {rule}\n- \"{said}\" {replied}", reasoning::strip(summary));
        let composed = compose::body(&answer, &source, focus.as_deref(), limit).text;
        for body in [quotations, composed, compose::verbatim(summary, limit).text] {
            prop_assert!(chars(&body) <= limit, "{:?}", body);
            prop_assert_eq!(&defuse(&body), &body);
        }
    }
}
