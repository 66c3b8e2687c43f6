//! Where transcripts are cut.

use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
use sideband_models::cuts::by_content;

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn parts_cover_everything_fit_and_could_not_be_joined(lengths in vec(1..120_usize, 1..60)) {
        let entries: Vec<String> = lengths.iter().map(|length| "字".repeat(*length)).collect();
        let bounds = [vec![0], by_content(&entries, 100)].concat();
        let chars = |start: usize, end: usize| lengths[start..end].iter().sum::<usize>();
        prop_assert_eq!(bounds.last(), Some(&entries.len()));
        prop_assert!(bounds.windows(2).all(|part| part[1] == part[0] + 1 || chars(part[0], part[1]) <= 100));
        prop_assert!(bounds.windows(3).all(|pair| chars(pair[0], pair[2]) > 100));
    }
}
