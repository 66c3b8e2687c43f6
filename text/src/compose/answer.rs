//! Takes a model's answer apart, however loosely it kept to the shape that was asked for.

use crate::section::{Language, Section};

/// Other titles that models give to the user's rules.
const RULE_TITLES: [&str; 12] = [
    "rules",
    "user rules",
    "the user's rules",
    "users rules",
    "standing rules",
    "user constraints",
    "user's constraints",
    "user instructions",
    "规则",
    "用户规则",
    "用户要求",
    "用户的要求",
];

#[derive(Default)]
pub(super) struct Answer {
    /// Everything but the rules, as it was written.
    pub summary: String,
    /// The lines under the heading of the rules, without their bullets.
    pub rules: Vec<String>,
    /// The text under the heading of what is superseded.
    pub superseded: String,
}

impl Answer {
    pub fn parse(text: &str) -> Self {
        let mut answer = Self::default();
        let (mut section, mut fenced) = (None, false);
        for line in unwrapped(text).lines() {
            fenced ^= line.trim_start().starts_with("```");
            let mut content = line;
            if let Some((titled, rest)) = heading(line).filter(|_| !fenced) {
                (section, content) = (titled, rest);
            }
            if section == Some(Section::Rules) {
                answer.rules.extend(
                    Some(without_bullet(content)).filter(|rule| says_something(rule)).map(str::to_owned),
                );
                continue;
            }
            if section == Some(Section::Superseded) {
                answer.superseded += content;
            }
            answer.summary += line;
            answer.summary.push('\n');
        }
        answer.summary.truncate(answer.summary.trim_end().len());
        answer
    }
}

/// The answer without a code fence around the whole of it.
fn unwrapped(text: &str) -> &str {
    let text = text.trim();
    let inner = ["```markdown\n", "```md\n", "```\n#"].iter().find(|fence| text.starts_with(**fence));
    inner.and_then(|_| text.split_once('\n')?.1.strip_suffix("```")).unwrap_or(text)
}

/// If `line` is a heading: its section, where it is one of ours, and any text after the title.
fn heading(line: &str) -> Option<(Option<Section>, &str)> {
    let line = line.trim_end();
    let (label, rest) = line.split_once([':', '：']).unwrap_or((line, ""));
    let title = label.split(['(', '（']).next().unwrap_or(label);
    let title = title.trim_matches(|c: char| !c.is_alphabetic()).to_lowercase().replace('’', "'");
    let is_titled = |section: &Section| {
        [Language::English, Language::Chinese]
            .iter()
            .any(|&language| section.title(language).eq_ignore_ascii_case(&title))
            || (*section == Section::Rules && RULE_TITLES.contains(&title.as_str()))
    };
    let rest = rest.trim_start_matches(['*', ' ']);
    let is_item = line.starts_with([' ', '-']) || line.starts_with("* ");
    let section = Section::ALL.into_iter().find(is_titled).filter(|_| !is_item);
    let bare = rest.is_empty()
        && (line.starts_with("**") || label.len() < line.len())
        && !is_item
        && label.len() < 40;
    (section.is_some() || line.starts_with('#') || bare).then_some((section, rest))
}

fn without_bullet(line: &str) -> &str {
    let line = line.trim();
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = ["- ", "* ", "• ", "> ", ". ", ") "].iter().find_map(|mark| unnumbered.strip_prefix(mark));
    rest.unwrap_or(line).trim_start()
}

fn says_something(rule: &str) -> bool {
    let words = rule.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    let nothing = ["", "none", "n/a", "none stated", "none given", "no rules", "无", "暂无", "没有"];
    !nothing.contains(&words.as_str())
}
