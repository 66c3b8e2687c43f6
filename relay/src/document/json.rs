//! Edits JSON, with or without comments, through a syntax tree that keeps every other byte.

use std::path::Path;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use serde_json::Value;

use super::Edit;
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

/// The line of the first comment or trailing comma, in text that is otherwise sound.
pub(super) fn first_extension(text: &str) -> Option<usize> {
    serde_json::from_str::<serde::de::IgnoredAny>(text).err().map(|error| error.line())
}

fn parse(path: &Path, text: &str) -> Result<CstRootNode, Error> {
    CstRootNode::parse(text, &DIALECT).map_err(|error| Error::Syntax {
        path: path.into(),
        line: error.line_display(),
        cause: format!("not valid JSON ({})", error.kind()),
    })
}

pub(super) fn read(path: &Path, text: &str, keys: &[&str]) -> Result<Option<Value>, Error> {
    let root = parse(path, text)?;
    let mut found = object(path, root.value(), "the file")?;
    for key in keys {
        let value = found.and_then(|parent| property(&parent, key)?.value());
        found = object(path, value, key)?;
    }
    Ok(found.map(|entry| entry.to_serde_value().unwrap_or_default()))
}

pub(super) fn apply(path: &Path, text: &str, edits: &[Edit]) -> Result<String, Error> {
    let root = parse(path, text)?;
    for Edit { keys, value } in edits {
        let Some((last, parents)) = keys.split_last() else { continue };
        let mut parent = root.object_value_or_set();
        for key in parents {
            let holder = property(&parent, key).unwrap_or_else(|| parent.append(key, CstInputValue::Null));
            parent = object(path, holder.value(), key)?.unwrap_or_else(|| holder.object_value_or_set());
        }
        match (value, property(&parent, last)) {
            (Some(value), Some(old)) => replace(&old, value),
            (Some(value), None) => drop(parent.append(last, input(value))),
            (None, _) => named(&parent, last).for_each(CstObjectProp::remove),
        }
    }
    Ok(root.to_string())
}

/// Keeps the layout and comments of a list whose length stays the same.
fn replace(old: &CstObjectProp, value: &Value) {
    let strings: Option<Vec<_>> =
        old.array_value().and_then(|list| list.elements().iter().map(CstNode::as_string_lit).collect());
    match (strings, value.as_array()) {
        (Some(strings), Some(values)) if strings.len() == values.len() => {
            for (string, value) in strings.iter().zip(values) {
                string.set_raw_value(value.to_string());
            }
        }
        _ => old.set_value(input(value)),
    }
}

fn named<'a>(object: &CstObject, key: &'a str) -> impl Iterator<Item = CstObjectProp> + use<'a> {
    object.properties().into_iter().filter(move |property| property.decoded_name().as_deref() == Some(key))
}

/// Of several properties with one name, hosts see the last.
fn property(object: &CstObject, key: &str) -> Option<CstObjectProp> {
    named(object, key).last()
}

/// `node` as an object. `null` counts as absent.
fn object(path: &Path, node: Option<CstNode>, name: &str) -> Result<Option<CstObject>, Error> {
    let Some(node) = node.filter(|node| node.as_null_keyword().is_none()) else { return Ok(None) };
    node.as_object().map(Some).ok_or_else(|| {
        let lineage = node.ancestors().map(CstNode::from).chain([node.clone()]);
        let earlier = lineage.flat_map(|node| node.previous_siblings().collect::<Vec<_>>());
        let before: String = earlier.map(|node| node.to_string()).collect();
        Error::syntax(path, before.as_bytes(), format!("{name} must hold a JSON object"))
    })
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(map) => {
            CstInputValue::Object(map.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}
