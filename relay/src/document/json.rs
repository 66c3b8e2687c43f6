//! Edits JSON, with or without comments, by splicing at the positions that `jsonc_parser` reports.
//!
//! Its own editing would spread one-line objects over several lines and drop blank ones.

use std::path::Path;

use jsonc_parser::ast::{self, Object, ObjectProp};
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use serde_json::Value;
use sideband_text::json::mend_surrogates;

use super::edit::Edit;
use super::splice::{Splice, indentation, line_start, print, replace, splice};
use crate::Error;

/// JSON with comments and trailing commas. No host reads more.
const DIALECT: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// The first line of `text` that is not plain JSON.
pub(super) fn first_extension(text: &str) -> Option<usize> {
    serde_json::from_str::<serde::de::IgnoredAny>(text).err().map(|error| error.line())
}

pub(super) fn parse<'a>(path: &Path, text: &'a str) -> Result<Option<ast::Value<'a>>, Error> {
    let parsed = parse_to_ast(text, &CollectOptions::default(), &DIALECT).map_err(|error| {
        Error::unparsable(path, text, error.range().start, "JSON", &error.kind().to_string())
    })?;
    Ok(parsed.value)
}

/// Of several properties with one name, hosts see the last.
pub(super) fn property<'a, 'b>(object: &'a Object<'b>, key: &str) -> Option<&'a ObjectProp<'b>> {
    object.properties.iter().rfind(|property| property.name.as_str() == key)
}

/// The parsed text, for errors and for its layout.
struct Source<'a> {
    path: &'a Path,
    text: &'a str,
    root: Option<ast::Value<'a>>,
}

pub(super) fn read(path: &Path, text: &str, keys: &[&str]) -> Result<Option<Value>, Error> {
    let text = mend_surrogates(text);
    let source = Source { path, text: &text, root: parse(path, &text)? };
    Ok(source.find(keys)?.map(|entry| ast::Value::Object(entry.clone()).into()))
}

pub(super) fn apply(path: &Path, text: &str, edits: &[Edit]) -> Result<String, Error> {
    let (mut sets, removals): (Vec<_>, Vec<_>) = edits.iter().partition(|edit| edit.value.is_some());
    let mut text = text.to_owned();
    loop {
        let parsable = mend_surrogates(&text);
        let source = Source { path, text: &parsable, root: parse(path, &parsable)? };
        // Removals go first and one at a time, since neighbours share commas.
        let removal = removals.iter().find_map(|edit| source.remove(&edit.keys).transpose());
        text = match removal {
            Some(splices) => splice(&text, splices?),
            None if sets.is_empty() => break,
            // The next round only proves that the result still parses.
            None => splice(&text, source.set(&std::mem::take(&mut sets))?),
        };
    }
    Ok(text)
}

impl<'a> Source<'a> {
    /// `value` as an object. `null` counts as absent.
    fn object<'b>(&self, value: &'b ast::Value<'a>, name: &str) -> Result<Option<&'b Object<'a>>, Error> {
        match value {
            ast::Value::Object(object) => Ok(Some(object)),
            ast::Value::NullKeyword(_) => Ok(None),
            _ => {
                let before = &self.text.as_bytes()[..value.start()];
                Err(Error::syntax(self.path, before, format!("{name} must hold a JSON object")))
            }
        }
    }

    fn find(&self, keys: &[&str]) -> Result<Option<&Object<'a>>, Error> {
        let Some(root) = &self.root else { return Ok(None) };
        keys.iter().try_fold(self.object(root, "the file")?, |parent, key| {
            parent
                .and_then(|parent| property(parent, key))
                .map_or(Ok(None), |found| self.object(&found.value, key))
        })
    }

    fn set(&self, edits: &[&Edit]) -> Result<Vec<Splice>, Error> {
        let first = self.find(&[])?.and_then(|root| root.properties.first());
        let step = first.and_then(|first| self.own_line(first)).unwrap_or("  ");
        let layout = Layout { indent: Some(String::new()), step };
        match &self.root {
            Some(root) => self.set_in(root, "the file", edits, 0, &layout),
            None => {
                let end = self.text.len();
                let gap = if line_start(self.text, end) < end { "\n" } else { "" };
                Ok(vec![(end..end, format!("{gap}{}\n", layout.object(edits, 0)))])
            }
        }
    }

    /// Applies `edits` to `value`, which their first `depth` keys lead to.
    fn set_in(
        &self,
        value: &ast::Value<'a>,
        name: &str,
        edits: &[&Edit],
        depth: usize,
        layout: &Layout,
    ) -> Result<Vec<Splice>, Error> {
        let span = |value: &ast::Value| value.start()..value.end();
        if let Some(new) = leaf(edits, depth) {
            return Ok(replace(
                span(value),
                value.as_array().map(|list| list.elements.iter().map(span).collect()),
                new,
            ));
        }
        let Some(object) = self.object(value, name)? else {
            return Ok(vec![(span(value), layout.object(edits, depth))]);
        };
        let (mut splices, mut missing) = (Vec::new(), Vec::new());
        for group in groups(edits, depth) {
            let key = group[0].keys[depth];
            match property(object, key) {
                Some(found) => splices.extend(self.set_in(
                    &found.value,
                    key,
                    group,
                    depth + 1,
                    &self.layout(object, found, layout),
                )?),
                None => missing.extend(group),
            }
        }
        if !missing.is_empty() {
            splices.extend(self.append(object, &missing, depth, layout));
        }
        Ok(splices)
    }

    /// Adds properties in the manner of the object's last one.
    fn append(&self, object: &Object, edits: &[&Edit], depth: usize, outer: &Layout) -> Vec<Splice> {
        let insert = |at: usize, new: String| (at..at, new);
        let brace = object.end() - 1;
        let after_comments = self.text[..brace].trim_end().len();
        let Some(last) = object.properties.last() else {
            let is_spread = self.text[after_comments..brace].contains('\n');
            let close = if is_spread { String::new() } else { outer.break_or("") };
            let inner = outer.inner();
            let at = if outer.indent.is_some() { after_comments } else { object.start() + 1 };
            return vec![insert(at, inner.break_or("") + &inner.properties(edits, depth) + &close)];
        };
        let layout = self.layout(object, last, outer);
        let new = layout.break_or(" ") + &layout.properties(edits, depth);
        match (&layout.indent, self.comma_after(last)) {
            (None, _) => vec![insert(last.end(), format!(",{new}"))],
            (Some(_), None) => vec![insert(last.end(), ",".into()), insert(after_comments, new)],
            (Some(_), Some(_)) => vec![insert(after_comments, new + ",")],
        }
    }

    /// Cuts out the last property at `keys`, with one comma and the space that it stood in.
    fn remove(&self, keys: &[&str]) -> Result<Option<Vec<Splice>>, Error> {
        let Some((key, parents)) = keys.split_last() else { return Ok(None) };
        let Some(object) = self.find(parents)? else { return Ok(None) };
        let Some(found) = property(object, key) else { return Ok(None) };
        let previous = object.properties.iter().rfind(|other| other.start() < found.start());
        let comma = self.comma_after(found).or_else(|| self.comma_after(previous?));

        let (before, after) = (&self.text[..found.start()], &self.text[found.end()..]);
        let ends_line = after.trim_start_matches([' ', '\t', ',']).starts_with(['\r', '\n']);
        let range = if before.trim_end().len() == object.start() + 1 && after.trim_start().starts_with('}') {
            object.start() + 1..object.end() - 1
        } else if ends_line && self.own_line(found).is_some() {
            let above = &before[..line_start(self.text, found.start()) - 1];
            above.trim_end_matches('\r').len()..found.end()
        } else {
            before.trim_end_matches([' ', '\t']).len()..found.end()
        };
        let ranges = comma.map(|at| at..at + 1).into_iter().chain(Some(range));
        Ok(Some(ranges.map(|range| (range, String::new())).collect()))
    }

    fn comma_after(&self, property: &ObjectProp) -> Option<usize> {
        let mut rest = self.text[property.end()..].trim_start();
        while let Some(comment) = rest.strip_prefix('/') {
            let (_, after) = match comment.strip_prefix('*') {
                Some(block) => block.split_once("*/")?,
                None => comment.split_once(['\r', '\n'])?,
            };
            rest = after.trim_start();
        }
        rest.starts_with(',').then(|| self.text.len() - rest.len())
    }

    /// The indentation of a property that starts its line.
    fn own_line(&self, property: &ObjectProp) -> Option<&str> {
        let indent = indentation(self.text, property.start());
        (line_start(self.text, property.start()) + indent.len() == property.start()).then_some(indent)
    }

    /// The layout of `object` around `property`.
    fn layout<'b>(&self, object: &Object, property: &ObjectProp, outer: &Layout<'b>) -> Layout<'b> {
        let is_spread = line_start(self.text, property.start()) > object.start();
        Layout {
            indent: is_spread.then(|| indentation(self.text, property.start()).into()),
            step: outer.step,
        }
    }
}

/// The edits that share their key at `depth`. They come grouped.
fn groups<'a, 'b>(edits: &'a [&'b Edit<'b>], depth: usize) -> impl Iterator<Item = &'a [&'b Edit<'b>]> {
    edits.chunk_by(move |one, next| one.keys[depth] == next.keys[depth])
}

/// The value to set, if `depth` keys are all that `edits` have.
fn leaf<'a>(edits: &[&'a Edit], depth: usize) -> Option<&'a Value> {
    edits.first().filter(|edit| edit.keys.len() == depth)?.value.as_ref()
}

/// How new text is laid out: on lines with this indentation or, with none, all on one line.
struct Layout<'a> {
    indent: Option<String>,
    step: &'a str,
}

impl Layout<'_> {
    fn inner(&self) -> Self {
        Self { indent: self.indent.clone().map(|indent| indent + self.step), step: self.step }
    }

    fn break_or(&self, space: &str) -> String {
        self.indent.as_ref().map_or(space.into(), |indent| format!("\n{indent}"))
    }

    fn object(&self, edits: &[&Edit], depth: usize) -> String {
        let inner = self.inner();
        format!("{{{}{}{}}}", inner.break_or(""), inner.properties(edits, depth), self.break_or(""))
    }

    fn properties(&self, edits: &[&Edit], depth: usize) -> String {
        let properties = groups(edits, depth).map(|group| {
            let value = leaf(group, depth + 1).map_or_else(|| self.object(group, depth + 1), print);
            format!("\"{}\": {value}", group[0].keys[depth])
        });
        properties.collect::<Vec<_>>().join(&format!(",{}", self.break_or(" ")))
    }
}
