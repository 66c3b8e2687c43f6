//! The text crate through its public functions.

mod compose;
mod extract;
mod frame;
mod prompt;
mod properties;
mod reasoning;
mod samples;

use sideband_text::{Message, Role};

fn user(text: &str) -> Message<'_> {
    Message { role: Role::User, text }
}

fn assistant(text: &str) -> Message<'_> {
    Message { role: Role::Assistant, text }
}

/// The text under a heading of a body.
fn section<'a>(body: &'a str, title: &str) -> &'a str {
    let (_, rest) =
        body.split_once(&format!("## {title}\n")).unwrap_or_else(|| panic!("no {title} in:\n{body}"));
    rest.split("\n## ").next().unwrap()
}

/// The texts of `turns` ordinary turns about a parser, the user's and the assistant's in turn.
fn small_talk(turns: usize) -> Vec<String> {
    let rng = &mut fastrand::Rng::with_seed(1);
    let mut part = || rng.choice(["lexer", "parser", "printer", "resolver", "checker", "loader"]).unwrap();
    let turn = |turn| {
        let (one, other) = (part(), part());
        [
            format!("Now look at how the {one} calls the {other} in step {turn}."),
            format!(
                "The {one} hands its tokens to the {other}, which builds the tree for step {turn}. Let me read on."
            ),
        ]
    };
    (0..turns).flat_map(turn).collect()
}

fn in_turns(texts: &[String]) -> Vec<Message<'_>> {
    texts
        .iter()
        .enumerate()
        .map(|(index, text)| if index % 2 == 0 { user(text) } else { assistant(text) })
        .collect()
}
