//! Our handlers in Codex's `hooks.json`, and the approvals that Codex has recorded for them.
//!
//! An approval names a handler by its position, so nothing here moves one of the user's.

use std::path::Path;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use serde_json::Value;
use sideband_text::json::mend_surrogates;

use super::edit::Edit;
use super::splice::{indentation, line_start, splice};
use super::{json, split, toml};
use crate::Error;

/// Where a handler is: `hooks[event][group].hooks[index]`.
pub(crate) struct Position {
    event: String,
    group: usize,
    index: usize,
}

/// A `hooks.json`, and how to know our handlers in it.
#[derive(Clone, Copy)]
pub(crate) struct HooksFile<'a> {
    pub path: &'a Path,
    pub is_own: fn(&Value) -> bool,
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

impl HooksFile<'_> {
    /// `text` in which our handlers are those of `groups`, each of which has one. With none it has none of ours.
    pub(crate) fn change(&self, text: &str, groups: &[(String, Value)]) -> Result<String, Error> {
        let (bom, body) = split(text);
        let mut changed = body.to_owned();
        while let Some(next) = self.next_edit(&changed, groups)? {
            changed = next;
        }
        Ok(if changed == body { text.into() } else { [bom, &changed].concat() })
    }

    pub(crate) fn own_positions(&self, text: &str) -> Result<Vec<Position>, Error> {
        Ok(self.positions(&self.events(split(text).1)?))
    }

    /// Codex's `config.toml` without its approvals of the handlers at `positions` in this file.
    pub(crate) fn forget_approvals(
        &self,
        config: &Path,
        text: &str,
        positions: &[Position],
    ) -> Result<String, Error> {
        let (bom, body) = split(text);
        let Some(Value::Object(state)) = toml::read(config, body, &["hooks", "state"])? else {
            return Ok(text.into());
        };
        let is_own = |key: &&String| {
            positions.iter().any(|position| {
                let file = key.strip_suffix(&position.approval_suffix());
                file.is_some_and(|file| crate::real_file(file.as_ref()) == crate::real_file(self.path))
            })
        };
        let removal = |keys| Edit { keys, value: None };
        let mut edits: Vec<_> =
            state.keys().filter(is_own).map(|key| removal(vec!["hooks", "state", key.as_str()])).collect();
        if edits.is_empty() {
            return Ok(text.into());
        }
        if edits.len() == state.len() {
            edits.push(removal(vec!["hooks", "state"]));
        }
        Ok([bom, &toml::apply(config, body, &edits)?].concat())
    }

    fn events(&self, text: &str) -> Result<Value, Error> {
        Ok(json::read(self.path, text, &["hooks"])?.unwrap_or_default())
    }

    fn positions(&self, events: &Value) -> Vec<Position> {
        let mut positions = Vec::new();
        for (event, groups) in events.as_object().into_iter().flatten() {
            for (group, handlers) in items(groups).iter().enumerate() {
                let own = items(&handlers["hooks"])
                    .iter()
                    .enumerate()
                    .filter(|(_, handler)| (self.is_own)(handler));
                positions.extend(own.map(|(index, _)| Position { event: event.clone(), group, index }));
            }
        }
        positions
    }

    /// `text` one edit nearer to `groups`, or nothing once it is there.
    fn next_edit(&self, text: &str, groups: &[(String, Value)]) -> Result<Option<String>, Error> {
        let events = self.events(text)?;
        let own = self.positions(&events);
        let first_of = |event: &str| own.iter().find(|position| position.event == event);
        for (event, group) in groups {
            if !(self.is_own)(&group["hooks"][0]) {
                return Err(Error::unusable(self.path, "Sideband would not know its own hook there again"));
            }
            let Some(position) = first_of(event) else {
                return self.append(text, &events, event, group).map(Some);
            };
            if events[event][position.group]["hooks"][position.index] != group["hooks"][0] {
                let (list, _) = self.list(text, event, Some(position.group))?;
                return Ok(Some(splice(
                    text,
                    vec![(list[position.index].clone(), group["hooks"][0].to_string())],
                )));
            }
        }
        let is_wanted = |position: &&Position| {
            groups.iter().any(|(event, _)| *event == position.event)
                && first_of(&position.event).is_some_and(|first| std::ptr::eq(first, *position))
        };
        own.iter()
            .rfind(|position| !is_wanted(position))
            .map(|position| self.remove(text, &events, position))
            .transpose()
    }

    fn append(&self, text: &str, events: &Value, event: &str, group: &Value) -> Result<String, Error> {
        match &events[event] {
            Value::Array(groups) if !groups.is_empty() => {}
            Value::Array(_) | Value::Null => {
                let edit =
                    Edit { keys: vec!["hooks", event], value: Some(Value::Array(vec![group.clone()])) };
                return json::apply(self.path, text, &[edit]);
            }
            _ => return Err(Error::unusable(self.path, format!("{event} must hold a JSON list"))),
        }
        let (list, _) = self.list(text, event, None)?;
        let last = &list[list.len() - 1];
        let indent = indentation(text, last.start);
        let starts_line = line_start(text, last.start) + indent.len() == last.start;
        let gap = if starts_line { format!("\n{indent}") } else { " ".into() };
        Ok(splice(text, vec![(last.end..last.end, format!(",{gap}{group}"))]))
    }

    /// Takes out the handler, and whatever is there only to hold it.
    fn remove(&self, text: &str, events: &Value, position: &Position) -> Result<String, Error> {
        let Position { event, group, index } = position;
        let groups = items(&events[event]);
        // A group before others stays, even if empty: they would move up, and lose their approval.
        let takes_group = items(&groups[*group]["hooks"]).len() == 1 && group + 1 == groups.len();
        if takes_group && groups.len() == 1 {
            let is_only_event = events.as_object().is_some_and(|events| events.len() == 1);
            let keys = if is_only_event { vec!["hooks"] } else { vec!["hooks", event] };
            return json::apply(self.path, text, &[Edit { keys, value: None }]);
        }
        let (list, inside) = self.list(text, event, Some(*group).filter(|_| !takes_group))?;
        let at = if takes_group { *group } else { *index };
        let range = match (at.checked_sub(1), list.get(at + 1)) {
            (Some(previous), _) => list[previous].end..list[at].end,
            (None, Some(next)) => list[at].start..next.start,
            (None, None) => inside,
        };
        Ok(splice(text, vec![(range, String::new())]))
    }

    /// The spans of an event's groups, or of one group's handlers, and the span between the list's brackets.
    fn list(&self, text: &str, event: &str, group: Option<usize>) -> Result<(Vec<Span>, Span), Error> {
        fn list_at<'a, 'b>(value: &'a ast::Value<'b>, key: &str) -> Option<&'a ast::Array<'b>> {
            json::property(value.as_object()?, key)?.value.as_array()
        }
        let parsable = mend_surrogates(text);
        let root = json::parse(self.path, &parsable)?;
        let find = || {
            let groups = list_at(&json::property(root.as_ref()?.as_object()?, "hooks")?.value, event)?;
            let list = group.map_or(Some(groups), |group| list_at(groups.elements.get(group)?, "hooks"))?;
            let spans: Vec<_> = list.elements.iter().map(|item| item.start()..item.end()).collect();
            Some((spans, list.start() + 1..list.end() - 1))
        };
        find().ok_or_else(|| Error::unusable(self.path, format!("Sideband cannot edit {event} there")))
    }
}

type Span = std::ops::Range<usize>;

impl Position {
    /// What follows the file's path in an approval's key, such as `:user_prompt_submit:0:0`.
    fn approval_suffix(&self) -> String {
        let mut event = String::new();
        for letter in self.event.chars() {
            if letter.is_uppercase() && !event.is_empty() {
                event.push('_');
            }
            event.extend(letter.to_lowercase());
        }
        format!(":{event}:{}:{}", self.group, self.index)
    }
}
