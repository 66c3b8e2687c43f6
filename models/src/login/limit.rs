//! Tells a plan's usage limit, which lasts hours, from a rate limit, which is worth waiting for. Both are a 429.

const PHRASES: [&str; 5] =
    ["usage limit", "hit your", "quota exceeded", "out of credits", "out of extra usage"];

pub(super) fn is_usage_limit(message: &str) -> bool {
    let message = message.to_lowercase();
    PHRASES.iter().any(|phrase| message.contains(phrase))
}
