//! What holds for any text. The text is a soup of the pieces that the rules react to.

use fastrand::Rng;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sideband_redact::{MARKER, printable, redact};

use crate::samples::{AROUND_VALUES, KEYS, PIECES, leaks, make};

fn soup() -> impl Strategy<Value = String> {
    let piece = prop::sample::select(PIECES.split('¦').collect::<Vec<_>>()).prop_map(str::to_owned);
    prop::collection::vec(prop_oneof![20 => piece, 1 => any::<char>().prop_map(String::from)], 0..40)
        .prop_map(|pieces| pieces.concat())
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
    fn what_stays_is_the_original_bytes_in_order(text in soup()) {
        let text = format!("start\n{text}");
        let clean = redact(&text).text;
        prop_assert!(clean.starts_with("start"));
        let mut rest = text.as_str();
        for kept in clean.split(MARKER) {
            rest = rest.split_once(kept).expect("kept text is in the original").1;
        }
    }

    #[test]
    fn a_key_goes_whatever_surrounds_it(before in soup(), after in soup(), shape in prop::sample::select(KEYS), seed: u64) {
        let key = make(shape, &mut Rng::with_seed(seed));
        let text = format!("{before} {key} {after}");
        prop_assert!(!leaks(&redact(&text).text, &key), "{}", key);
    }

    #[test]
    fn a_named_value_goes_whatever_lines_surround_it(before in soup(), after in soup(), line in prop::sample::select(AROUND_VALUES), seed: u64) {
        let value = make("{a10}{d3}{a10}", &mut Rng::with_seed(seed));
        let text = format!("{before}\n{}\n{after}", line.replace('§', &value));
        prop_assert!(!leaks(&redact(&text).text, &value), "{}", value);
    }

    #[test]
    fn printable_text_has_no_control_code_and_stays_so(text in soup()) {
        let clean = printable(&text);
        prop_assert!(!clean.contains(|c: char| c.is_control() && c != '\n' && c != '\t'));
        prop_assert_eq!(&printable(&clean), &clean);
    }
}
