//! Finds the tokens that must be copied exactly: URLs, paths, identifiers and numbers.

use std::ops::Range;

use crate::scan::{listed, runs};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Url,
    Path,
    Identifier,
    Number,
}

const EXTENSIONS: &str = "rs ts tsx js jsx mjs cjs py go java kt swift rb php c h cc cpp hpp cs sh sql md txt json \
    jsonl yaml yml toml xml html css scss vue svelte lock env ini cfg conf csv log pem proto tf png svg pdf db gz zip";
const TOP_FOLDERS: &str = "src lib bin test tests docs packages crates app apps scripts config dist feature feat \
    fix hotfix release origin";

/// Words that are spelt like a literal.
const WORDS: &str = "e.g i.e a.k.a p.s u.s a.m p.m ph.d node.js javascript typescript github gitlab postgresql mysql \
    mongodb graphql macos ios devops websocket websockets openai deepseek powershell oauth i18n a11y e2e k8s 24/7";

/// Each literal of `text`, without the punctuation around it.
pub(crate) fn literals(text: &str) -> impl Iterator<Item = (Range<usize>, Kind)> {
    let mut url_end = 0;
    runs(text, |b| b.is_ascii_alphanumeric() || b"_-./\\:@~#$%,".contains(&b)).filter_map(move |run| {
        let run_text = &text[run.clone()];
        if run.start < url_end
            || run_text.bytes().skip(1).all(|b| b.is_ascii_lowercase())
                && run_text.as_bytes()[0].is_ascii_alphabetic()
        {
            return None;
        }
        if let Some(scheme_end) = run_text.find("://") {
            let start = run.start
                + run_text[..scheme_end].trim_end_matches(|c: char| c.is_ascii_alphanumeric()).len();
            let rest = &text[start..];
            let url = rest
                .split(|c: char| !c.is_ascii_graphic() || "\"'`<>()[]".contains(c))
                .next()
                .unwrap_or(rest);
            url_end = start + url.len();
            return Some((
                start..start + url.trim_end_matches(['.', ',', ';', ':', '!', '?', '*']).len(),
                Kind::Url,
            ));
        }
        let token = run_text.trim_start_matches([',', ':']);
        let start = run.end - token.len();
        let token = token.trim_end_matches(['.', ',', ':', '-', '\\']);
        Some((start..start + token.len(), kind_of(token)?))
    })
}

pub(crate) fn kind_of(token: &str) -> Option<Kind> {
    let bytes = token.as_bytes();
    let inner = token.trim_matches(|c: char| !c.is_ascii_alphanumeric());
    let digits = bytes.iter().filter(|b| b.is_ascii_digit()).count();
    let rooted = ["/", "./", "../", "~/"].iter().any(|root| token.starts_with(root)) || token.contains('\\');
    let nested = token.split_once('/').is_some_and(|(top, rest)| {
        rest.is_empty() || (listed(TOP_FOLDERS, top) && (rest.contains(['/', '-', '_']) || top == "src"))
    });
    let hump = bytes.windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    let number = inner.trim_start_matches(['v', 'V']).starts_with(|c: char| c.is_ascii_digit())
        && inner.trim_start_matches(['v', 'V']).split(['-', '/']).all(|piece| {
            let unit = piece.trim_start_matches(|c: char| c.is_ascii_digit() || ".,:%".contains(c));
            unit.bytes().all(|b| b.is_ascii_alphabetic())
        });
    let is_colour = token.starts_with('#') && digits < inner.len();
    let kind = if inner.is_empty() {
        return None;
    } else if number && !(has_extension(token) || rooted || is_colour) {
        Kind::Number
    } else if rooted || nested || has_extension(token) {
        Kind::Path
    } else if hump
        || digits > 0
        || inner.contains(['_', '.', '@'])
        || inner.contains("::")
        || token.starts_with("--")
    {
        Kind::Identifier
    } else {
        return None;
    };
    (kind == Kind::Number && token != "24/7" || !listed(WORDS, inner)).then_some(kind)
}

pub(crate) fn has_extension(token: &str) -> bool {
    let file = token.trim_end_matches(|c: char| c.is_ascii_digit() || c == ':' || c == '-');
    file.rsplit_once('.').is_some_and(|(stem, extension)| {
        stem != "console" && stem != "process" && listed(EXTENSIONS, extension)
    })
}
