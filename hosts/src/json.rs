//! The JSON shapes that the hosts' records share.

use std::{borrow::Cow, fmt, ops::Deref};

use serde::{
    Deserialize, Deserializer,
    de::{self, IgnoredAny, SeqAccess, Visitor},
};
use serde_json::value::RawValue;

use crate::lines::Line;

/// A JSON string. Half an emoji, as JavaScript can leave it, becomes a replacement character.
#[derive(Default)]
pub struct Text<'a>(pub Cow<'a, str>);

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl From<Text<'_>> for String {
    fn from(text: Text) -> Self {
        text.0.into_owned()
    }
}

fn well_formed(bytes: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(bytes) {
        Ok(text) => text.into(),
        // serde_json gives a lone surrogate as three bytes, and each would be replaced.
        Err(_) => String::from_utf8_lossy(bytes).replace("\u{FFFD}\u{FFFD}\u{FFFD}", "\u{FFFD}").into(),
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Text<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct TextVisitor;
        impl<'de> Visitor<'de> for TextVisitor {
            type Value = Text<'de>;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a string")
            }

            fn visit_borrowed_bytes<E: de::Error>(self, bytes: &'de [u8]) -> Result<Text<'de>, E> {
                Ok(Text(well_formed(bytes)))
            }

            fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Text<'de>, E> {
                Ok(Text(well_formed(bytes).into_owned().into()))
            }
        }
        deserializer.deserialize_bytes(TextVisitor)
    }
}

/// A part of a message: text, a tool call, a tool's result, or something that is never read.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Block<'a> {
    pub r#type: Text<'a>,
    pub text: Option<Text<'a>>,
    pub id: Option<Text<'a>>,
    pub name: Option<Text<'a>>,
    pub input: Option<&'a RawValue>,
    pub tool_use_id: Option<Text<'a>>,
    pub content: Option<&'a RawValue>,
    pub is_error: Option<bool>,
}

/// A list of blocks. A string stands for one text block.
#[derive(Default)]
pub struct Content<'a>(pub Vec<Block<'a>>);

impl Content<'_> {
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let is_text = |block: &&Block| matches!(&*block.r#type, "text" | "Text" | "input_text");
        self.0.iter().filter(is_text).filter_map(|block| block.text.as_deref())
    }

    pub fn text(&self) -> String {
        self.texts().collect::<Vec<_>>().join("\n")
    }

    /// The text of content that was left undecoded; empty if it has another shape.
    pub fn text_of(content: Option<&RawValue>) -> String {
        decode::<Content>(content).unwrap_or_default().text()
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Content<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct ContentVisitor;
        impl<'de> Visitor<'de> for ContentVisitor {
            type Value = Content<'de>;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a string or a list of blocks")
            }

            fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Content<'de>, E> {
                let text = Some(Text(well_formed(bytes).into_owned().into()));
                Ok(Content(vec![Block { r#type: Text("text".into()), text, ..Block::default() }]))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, blocks: A) -> Result<Content<'de>, A::Error> {
                Vec::deserialize(de::value::SeqAccessDeserializer::new(blocks)).map(Content)
            }
        }
        // Asked for bytes, serde_json takes a list too, and lets a lone surrogate pass.
        deserializer.deserialize_bytes(ContentVisitor)
    }
}

/// For `deserialize_with`: tells `null` from no field.
pub fn nullable<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Option<Option<T>>, D::Error> {
    Deserialize::deserialize(deserializer).map(Some)
}

/// A value that matters only if it has the expected shape.
pub fn decode<'a, T: Deserialize<'a>>(value: Option<&'a RawValue>) -> Option<T> {
    serde_json::from_str(value?.get()).ok()
}

/// Whether the line is a record that its host has not finished writing, or was killed while writing. The hosts
/// skip such a line themselves. Other broken JSON was edited, and skipping it would lose a message in silence.
pub fn is_torn(line: Line) -> bool {
    let is_json = |bytes| serde_json::from_slice::<IgnoredAny>(bytes);
    let bytes = line.bytes.trim_ascii();
    let Err(error) = is_json(bytes) else { return false };
    // After a kill, the next record can follow on the same line. The parser stops at most a few bytes into it.
    let next_record_starts = error.column().saturating_sub(6)..error.column().min(bytes.len());
    let is_followed =
        || next_record_starts.into_iter().any(|at| bytes[at] == b'{' && is_json(&bytes[at..]).is_ok());
    let is_cut_short = error.is_eof() || !bytes.ends_with(b"}") || is_followed();
    // A crash of the machine can leave zeros in a record's place.
    bytes.starts_with(b"\0") || (bytes.starts_with(b"{") && (is_cut_short || bytes.contains(&0)))
}
