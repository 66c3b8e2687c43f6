//! Reads what a command printed.

/// The first job id in `text`.
#[track_caller]
pub fn job_id(text: &str) -> String {
    let start = text.find("sb-").unwrap_or_else(|| panic!("no job id in {text:?}"));
    text[start..start + 39].into()
}

/// What stands between a capsule's tags.
#[track_caller]
pub fn body(capsule: &str) -> &str {
    capsule.split_once("<sideband_capsule>\n").unwrap().1.rsplit_once("\n</sideband_capsule>").unwrap().0
}

#[track_caller]
pub fn says(text: &str, words: &str) {
    assert!(text.contains(words), "{words:?} is not in {text:?}");
}
