//! Keeps a result within what a host passes on to its model whole.
//!
//! Codex and Claude Code show their model the value and not the text, so the value too says what is left.

use std::num::NonZeroUsize;

use serde::Serialize;
use serde_json::json;
use sideband_events::{Address, Budget};
use sideband_projections::Refusal;

use super::tool::ToolResult;

fn budget() -> Budget {
    Address::Agent(String::new()).budget()
}

/// Cuts `text` into pages that each fit a result, at a line's end where one is near. There is at least one.
pub(super) fn pages(text: &str) -> Vec<&str> {
    let (mut pages, mut rest) = (Vec::new(), text);
    loop {
        let mut end = rest.floor_char_boundary(budget().limit());
        loop {
            let cost = budget().cost(&rest[..end]);
            if cost <= budget().limit() {
                break;
            }
            end = rest.floor_char_boundary(end * budget().limit() / cost);
        }
        if end == rest.len() {
            pages.push(rest);
            return pages;
        }
        let line_end = rest[..end].rfind('\n').map(|at| at + 1).filter(|at| *at > end / 4 * 3);
        let (page, after) = rest.split_at(line_end.unwrap_or(end));
        pages.push(page);
        rest = after;
    }
}

/// Which page of a text a result holds.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub page: usize,
    pub pages: usize,
}

/// Replaces `text` with the page that was asked for, or its first.
pub(super) fn cut_to_page(
    text: &mut Option<String>,
    page: Option<NonZeroUsize>,
) -> Result<Position, Refusal> {
    let all = pages(text.as_deref().unwrap_or_default());
    let position = Position { page: page.map_or(1, NonZeroUsize::get), pages: all.len() };
    let Some(page) = all.get(position.page - 1).map(ToString::to_string) else {
        return Err(Refusal::InvalidArguments { why: format!("page: the last is {}", position.pages) });
    };
    if let Some(text) = text {
        *text = page;
    }
    Ok(position)
}

impl ToolResult {
    /// Tells the model what to do for the rest.
    pub(super) fn with_next(mut self, next: String) -> Self {
        self.text += &format!("\n\n{next}");
        self.value["next"] = next.into();
        self
    }

    /// Says where the result stands in a text of several pages. `call` names the call that gives a page.
    pub(super) fn with_position(mut self, position: Position, call: impl FnOnce(usize) -> String) -> Self {
        let Position { page, pages } = position;
        if pages > 1 {
            self.value["page"] = page.into();
            self.value["pages"] = pages.into();
        }
        if page == pages {
            return self;
        }
        self.with_next(format!("This is page {page} of {pages}. For the next, call {}.", call(page + 1)))
    }
}

/// Drops the end of a list that would not fit, and gives how many items that was.
pub(super) fn cut_to_fit<T: Serialize>(items: &mut Vec<T>) -> usize {
    let mut size = 0;
    let fits = |item: &&T| {
        size += json!(item).to_string().len() + 1;
        size <= budget().limit()
    };
    let kept = items.iter().take_while(fits).count();
    items.drain(kept..).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_fit_and_lose_nothing() {
        for unit in ["a", "汉", "😀", "\"\n", "\u{1}", "a line of words\n"] {
            for count in [0, 1, 31_998, 31_999, 100_000] {
                let text = unit.repeat(count);
                let pages = pages(&text);
                assert_eq!(pages.concat(), text);
                assert!(pages.iter().all(|page| json!(page).to_string().len() <= 32_000));
                assert!(pages.len() <= 1 + json!(text).to_string().len() / 24_000);
            }
        }
    }
}
