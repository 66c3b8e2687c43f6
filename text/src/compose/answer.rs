//! Takes a model's answer apart, however loosely it kept to the shape that was asked for.

use crate::scan::{head, list_item, listed};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    Rules,
    Superseded,
    Other,
}

#[derive(Default)]
pub(super) struct Answer {
    /// Everything but the rules, as it was written.
    pub summary: String,
    /// The items under the heading of the rules, without their bullets.
    pub rules: Vec<String>,
    /// The lines under the heading of what is superseded.
    pub superseded: Vec<String>,
}

impl Answer {
    pub fn parse(text: &str) -> Self {
        let mut answer = Self::default();
        let mut rule_lines = Vec::new();
        let (mut section, mut fenced, mut under_an_item) = (Section::Other, false, false);
        for line in unwrapped(text).lines() {
            fenced ^= line.trim_start().starts_with("```");
            let mut content = line;
            if let Some((titled, rest)) = heading(line).filter(|_| !fenced) {
                (section, content, under_an_item) = (titled, rest, list_item(line).is_some());
            } else if under_an_item
                && list_item(line).is_some_and(|item| head(item, 32).contains([':', '：']))
            {
                // Where the headings are bullets, the next bullet with a label is the next heading.
                section = Section::Other;
            }
            if section == Section::Rules {
                rule_lines.push(content);
                continue;
            }
            if section == Section::Superseded {
                answer.superseded.push(content.to_owned());
            }
            answer.summary += line;
            answer.summary.push('\n');
        }
        answer.summary = answer.summary.trim().to_owned();
        answer.rules = items(&rule_lines);
        answer
    }
}

/// The answer without a code fence around the whole of it.
fn unwrapped(text: &str) -> &str {
    let text = text.trim();
    let inner = ["```markdown\n", "```md\n", "```\n#"].iter().find(|fence| text.starts_with(**fence));
    inner.and_then(|_| text.split_once('\n')?.1.strip_suffix("```")).unwrap_or(text)
}

/// If `line` is a heading: its section, and any text after the title.
fn heading(line: &str) -> Option<(Section, &str)> {
    let line = line.trim_end();
    let (label, rest) = line.split_once([':', '：']).unwrap_or((line, ""));
    let title = label.split(['(', '（']).next().unwrap_or(label);
    let title = title.trim_matches(|c: char| !c.is_alphabetic()).to_lowercase().replace('’', "'");
    let rest = rest.trim_start_matches(['*', ' ']);
    let is_item = line.starts_with([' ', '-']) || line.starts_with("* ");
    let is_bare = rest.is_empty() && (line.starts_with("**") || label.len() < line.len()) && label.len() < 40;
    let others = "overview|decisions|done|open|files and references|概述|决定|已完成|待办|文件与参考";
    let section = if names_the_users_rules(&title) && !(is_item && title.starts_with("rule")) {
        Section::Rules
    } else if title == "superseded" || title == "已取代" {
        Section::Superseded
    } else if line.starts_with('#')
        || (!is_item && (is_bare || others.split('|').any(|other| other == title)))
    {
        Section::Other
    } else {
        return None;
    };
    Some((section, rest))
}

/// "User's rules", and the like: "Rules", "Standing instructions", "Constraints from the user", 用户要求.
fn names_the_users_rules(title: &str) -> bool {
    let is_noun = |word| listed("rule rules constraints instructions preferences requirements", word);
    let is_owner = |word| listed("user user's users users' standing", word);
    let words = || title.split([' ', '&', '/', ',']).filter(|word| !word.is_empty());
    let in_english = words()
        .all(|word| is_noun(word) || is_owner(word) || listed("the from of by and", word))
        && words().any(is_noun)
        && words().any(|word| is_owner(word) || word == "rules");
    let in_chinese = title
        .strip_prefix("用户")
        .is_some_and(|rest| listed("规则 要求 约束 指令 偏好", rest.trim_start_matches('的')));
    in_english || in_chinese || title == "规则"
}

/// One item for each rule. An indented remark joins the rule above it, and a line that ends in a colon joins
/// each rule below it, since either can say where a rule holds.
fn items(lines: &[&str]) -> Vec<String> {
    let mut items: Vec<String> = Vec::new();
    let mut lead = ("", 0);
    let mut last_indent = usize::MAX;
    for line in lines.iter().filter(|line| line.contains(char::is_alphanumeric)) {
        let indent = line.len() - line.trim_start().len();
        let text = line.trim().trim_start_matches("> ");
        let text = list_item(text).unwrap_or(text);
        match items.last_mut() {
            _ if text.trim_end_matches('*').ends_with([':', '：']) => {
                (lead, last_indent) = ((text, indent), usize::MAX)
            }
            Some(item) if indent > last_indent && !text.starts_with(['"', '“', '「']) => {
                *item += &format!(" {text}")
            }
            _ => {
                items.push(if indent > lead.1 {
                    format!("{} {text}", lead.0).trim().into()
                } else {
                    text.into()
                });
                last_indent = indent;
            }
        }
    }
    items
}
