//! Looks for any of a list of words and phrases.

use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

/// Words and phrases, separated by `|`. English ones match whole words, in any letter case.
pub(crate) struct Cues {
    list: &'static str,
    finder: OnceLock<AhoCorasick>,
}

impl Cues {
    pub const fn new(list: &'static str) -> Self {
        Self { list, finder: OnceLock::new() }
    }

    /// Where each cue in `text` starts.
    pub fn positions(&self, text: &str) -> impl Iterator<Item = usize> {
        let finder = self.finder.get_or_init(|| {
            let cues = self.list.split('|').flat_map(|cue| [cue.to_owned(), cue.replace('\'', "’")]);
            let mut builder = AhoCorasick::builder();
            builder.ascii_case_insensitive(true).kind(Some(AhoCorasickKind::ContiguousNFA));
            builder.build(cues).expect("the cues are few")
        });
        let is_word = |at: Option<usize>| {
            at.and_then(|at| text.as_bytes().get(at)).is_some_and(|&b| b.is_ascii_alphanumeric() || b == b'_')
        };
        let splits_a_word = move |at: usize| is_word(at.checked_sub(1)) && is_word(Some(at));
        finder
            .find_overlapping_iter(text)
            .filter(move |cue| !splits_a_word(cue.start()) && !splits_a_word(cue.end()))
            .map(|cue| cue.start())
    }

    pub fn occur_in(&self, text: &str) -> bool {
        self.positions(text).next().is_some()
    }

    /// Whether `text` starts with a cue.
    pub fn open(&self, text: &str) -> bool {
        self.positions(crate::scan::head(text, 40)).any(|start| start == 0)
    }
}
