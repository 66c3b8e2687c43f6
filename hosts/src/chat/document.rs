//! JSON that is decoded only as far as it is needed, with errors that name a line.

use std::{fmt, path::Path};

use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, Visitor},
};
use serde_json::value::RawValue;

use super::error::{Error, Problem, quote};
use crate::{
    folders::has_extension,
    json::{self, Text},
};

/// Whether `text` is meant as JSON. Broken JSON must be refused, since as plain text it would be sent whole, with
/// its system prompt, reasoning and tool output.
pub fn is_json(path: &Path, text: &str) -> bool {
    if ["json", "jsonl", "ndjson"].iter().any(|extension| has_extension(path, extension)) || opens_json(text)
    {
        return true;
    }
    // Copied from a chat or a page, with its fence or a comment.
    let is_wrapping = |line: &&str| {
        line.trim().is_empty() || ["```", "//", "#"].iter().any(|mark| line.trim().starts_with(mark))
    };
    let wrapping: usize = text.split_inclusive('\n').take_while(is_wrapping).map(str::len).sum();
    !has_extension(path, "md") && opens_json(&text[wrapping..]) && text.contains("\"role\"")
}

/// Prose can open with a bracket too: a link, a time, a check box, a template.
fn opens_json(text: &str) -> bool {
    let rest = text.trim_start_matches(|char: char| char == '[' || char.is_whitespace());
    let Some(fields) = rest.strip_prefix('{') else { return rest.trim_end() == "]" };
    let fields = fields.trim_start();
    let after_bare_name = fields.trim_start_matches(|char: char| char.is_ascii_alphanumeric() || char == '_');
    fields.starts_with(['"', '\'', '“', '}', '/']) || after_bare_name.starts_with(':')
}

pub struct Document<'a> {
    text: &'a str,
}

impl<'a> Document<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text }
    }

    /// The values at the top, or the items of the one list that is there. If the first value shows that a program
    /// appends to the file, a half-written last line is left out.
    pub fn values(&self, is_log: impl Fn(&'a RawValue) -> bool) -> Result<Vec<&'a RawValue>, Error> {
        let mut values: Vec<&RawValue> = Vec::new();
        for value in serde_json::Deserializer::from_str(self.text).into_iter() {
            match value {
                Ok(value) => values.push(value),
                Err(error) if error.is_eof() && values.first().is_some_and(|first| is_log(first)) => break,
                Err(error) => return Err(self.syntax_error(&error)),
            }
        }
        Ok(match values[..] {
            [only] => list(only).unwrap_or(values),
            _ => values,
        })
    }

    /// Names the slips that people make when they paste or edit JSON, which serde words as its own expectations.
    fn syntax_error(&self, error: &serde_json::Error) -> Error {
        let text = self.text;
        // At the end of the input, serde counts the blank lines after the last value.
        let (line, column) = (error.line().min(text.trim_end().lines().count()).max(1), error.column());
        let offset =
            text.split_inclusive('\n').take(line - 1).map(str::len).sum::<usize>() + column.saturating_sub(1);
        let (before, found) = text.split_at(text.floor_char_boundary(offset));
        let message = error.to_string();
        let in_serdes_words = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        let cause = match found.chars().next() {
            _ if error.is_eof() => in_serdes_words,
            Some('`') => "a Markdown fence; remove it",
            Some('/' | '#') => "a comment; remove it",
            Some('}' | ']') if before.trim_end().ends_with(',') => "a trailing comma; remove it",
            Some('\'' | '“' | '”') => "JSON takes straight double quotes only",
            _ => in_serdes_words,
        };
        Error::InvalidJson { line, column, cause: cause.into() }
    }

    pub fn error(&self, at: &RawValue, problem: Problem) -> Error {
        let offset = at.get().as_ptr().addr() - self.text.as_ptr().addr();
        Error::At { line: self.text[..offset].matches('\n').count() + 1, problem }
    }

    /// `expected` says what else was expected, if it is no object.
    pub fn object(&self, value: &'a RawValue, expected: &'static str) -> Result<Object<'a>, Error> {
        let object = Object::of(value).ok_or_else(|| self.error(value, Problem::Expected(expected)))?;
        // Two messages that lack the braces between them look like this, and one would be lost.
        match object.fields.windows(2).find(|pair| *pair[0].0 == *pair[1].0) {
            Some(pair) => Err(self.error(value, Problem::DuplicateField(quote(&pair[0].0)))),
            None => Ok(object),
        }
    }
}

pub fn list(value: &RawValue) -> Option<Vec<&RawValue>> {
    value.get().starts_with('[').then(|| json::decode(Some(value)))?
}

pub fn string(value: &RawValue) -> Option<Text<'_>> {
    value.get().starts_with('"').then(|| json::decode(Some(value)))?
}

/// A JSON object whose values are not decoded yet.
pub struct Object<'a> {
    pub value: &'a RawValue,
    /// Sorted by name.
    pub fields: Vec<(Text<'a>, &'a RawValue)>,
}

impl<'a> Object<'a> {
    pub fn of(value: &'a RawValue) -> Option<Self> {
        let Fields(mut fields) = value.get().starts_with('{').then(|| json::decode(Some(value)))??;
        fields.sort_by(|(a, _), (b, _)| a.0.cmp(&b.0));
        Some(Self { value, fields })
    }

    fn field(&self, name: &str) -> Option<&'a RawValue> {
        let index = self.fields.binary_search_by(|(found, _)| (**found).cmp(name)).ok()?;
        Some(self.fields[index].1)
    }

    /// Whether the field is there, even as `null`.
    pub fn has(&self, name: &str) -> bool {
        self.field(name).is_some()
    }

    /// SDKs write every field that they know, and `null` where it does not apply.
    pub fn get(&self, name: &str) -> Option<&'a RawValue> {
        self.field(name).filter(|value| value.get() != "null")
    }

    pub fn first(&self, names: &[&str]) -> Option<&'a RawValue> {
        names.iter().find_map(|name| self.get(name))
    }

    pub fn string(&self, name: &str) -> Option<Text<'a>> {
        string(self.get(name)?)
    }

    pub fn list(&self, name: &str) -> Option<Vec<&'a RawValue>> {
        list(self.get(name)?)
    }

    pub fn object(&self, name: &str) -> Option<Self> {
        Self::of(self.get(name)?)
    }

    pub fn is(&self, name: &str, text: &str) -> bool {
        self.string(name).as_deref() == Some(text)
    }

    pub fn is_true(&self, name: &str) -> bool {
        self.get(name).is_some_and(|value| value.get() == "true")
    }

    /// The first of these fields that is a string or a number.
    pub fn name(&self, names: &[&str]) -> Option<String> {
        let value = self.first(names)?;
        let number = || value.get().parse::<i64>().ok().map(|number| number.to_string());
        string(value).map(String::from).or_else(number).filter(|name| !name.is_empty())
    }
}

struct Fields<'a>(Vec<(Text<'a>, &'a RawValue)>);

impl<'de> Deserialize<'de> for Fields<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct FieldsVisitor;
        impl<'de> Visitor<'de> for FieldsVisitor {
            type Value = Fields<'de>;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Fields<'de>, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Fields)
            }
        }
        deserializer.deserialize_map(FieldsVisitor)
    }
}
