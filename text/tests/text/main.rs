//! The text crate through its public functions.

mod compose;
mod extract;
mod frame;
mod paste;
mod prompt;
mod properties;
mod reasoning;
mod rules;
mod search;

use sideband_text::{Message, Role};

fn user(text: &str) -> Message<'_> {
    Message { role: Role::User, text }
}

fn assistant(text: &str) -> Message<'_> {
    Message { role: Role::Assistant, text }
}

/// The texts of `turns` ordinary turns about a parser, the user's and the assistant's in turn.
fn small_talk(turns: usize) -> Vec<String> {
    let rng = &mut fastrand::Rng::with_seed(1);
    let mut part = || rng.choice(["lexer", "parser", "printer", "resolver", "checker", "loader"]).unwrap();
    let turn = |turn| {
        let (one, other) = (part(), part());
        [
            format!("Look at how the {one} calls the {other} in step {turn}."),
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
