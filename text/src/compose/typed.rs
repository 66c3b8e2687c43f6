//! Finds a model's quotation among the sentences that the user typed.

use std::ops::Range;

use memchr::memmem;

use super::quotes::{enclosed, squeeze};
use crate::cues::Cues;
use crate::scan::{list_item, sentences};
use crate::{Message, Role, code, paste, search};

/// Fewer bytes of letters than these are found anywhere.
pub(super) const SHORTEST_QUOTATION: usize = 5;

/// A line that leads up to a list says something about its items if it has one of these.
static LIMITING: Cues = Cues::new(
    "never|not|don't|dont|avoid|stop|forbidden|banned|off limits|in|when|if|only|until|unless|while|before|after|\
    不|别|禁止|严禁|在|时|仅|只",
);
/// A sentence that starts with one of these limits the one before it.
static EXCEPTING: Cues =
    Cues::new("except|unless|until|but|only in|only for|only when|only if|除非|除了|但|仅限|直到");

struct Sentence<'a> {
    text: &'a str,
    /// Counts the stretches of typed text, which a paste or the end of a message closes.
    stretch: usize,
    /// Where it lies in [`Typed::letters`].
    letters: Range<usize>,
    /// The line that leads up to its list, if it is in one.
    lead: Option<&'a str>,
}

/// What the user typed, ready to be searched. Sentences go by their index.
#[derive(Default)]
pub(super) struct Typed<'a> {
    sentences: Vec<Sentence<'a>>,
    /// The letters and digits of the sentences.
    pub letters: String,
    /// The parts of `letters` that the user put in quotation marks or backticks.
    quoted: Vec<Range<usize>>,
    pasted_letters: String,
}

impl<'a> Typed<'a> {
    pub fn new(source: &[Message<'a>]) -> Self {
        let mut typed = Self::default();
        for message in source.iter().filter(|message| message.role == Role::User) {
            for (role, stretch) in paste::stretches(*message) {
                match role {
                    Role::User => typed.add(&message.text[stretch]),
                    _ => typed.pasted_letters += &squeeze(&message.text[stretch]),
                }
            }
        }
        typed
    }

    fn add(&mut self, text: &'a str) {
        let (mut read, mut letters) = (0, self.letters.len());
        for span in enclosed(text) {
            let start = letters + squeeze(&text[read..span.start]).len();
            (read, letters) = (span.end, start + squeeze(&text[span]).len());
            self.quoted.push(start..letters);
        }
        let stretch = self.sentences.len();
        let (mut lead, mut in_list) = (None, false);
        for range in sentences(text) {
            let sentence = &text[range.clone()];
            let item = list_item(sentence);
            let starts_a_line = text[..range.start].trim_end_matches(' ').ends_with('\n');
            in_list = item.is_some() || (in_list && !starts_a_line);
            if !in_list {
                lead = Some(sentence).filter(|lead| lead.ends_with([':', '：']) && LIMITING.occur_in(lead));
            }
            let text = item.unwrap_or(sentence);
            self.letters += &squeeze(&sentence[..sentence.len() - text.len()]);
            let start = self.letters.len();
            self.letters += &squeeze(text);
            let letters = start..self.letters.len();
            self.sentences.push(Sentence { text, stretch, letters, lead: lead.filter(|_| in_list) });
        }
    }

    /// The sentences in which the user last typed `words` as their own, if possible as whole sentences.
    pub fn find(&self, words: &str) -> Option<Range<usize>> {
        let wanted = Some(squeeze(words)).filter(|wanted| wanted.len() >= SHORTEST_QUOTATION)?;
        let places = memmem::find_iter(self.letters.as_bytes(), &wanted).filter_map(|start| {
            let end = start + wanted.len();
            let first = self.sentences.partition_point(|sentence| sentence.letters.end <= start);
            let last =
                self.sentences.partition_point(|sentence| sentence.letters.start < end).checked_sub(1)?;
            let is_quoted = code::covers(&self.quoted, start) && code::covers(&self.quoted, end - 1);
            let (opening, closing) = (self.sentences.get(first)?, &self.sentences[last]);
            let is_whole = opening.letters.start == start && closing.letters.end == end;
            (!is_quoted && first <= last && opening.stretch == closing.stretch)
                .then_some((is_whole, first, last))
        });
        places.max().map(|(_, first, last)| first..last + 1)
    }

    /// Whether `words` are in something that the user pasted or quoted.
    pub fn is_foreign(&self, words: &str) -> bool {
        let wanted = squeeze(words);
        let in_a_quotation = |start| code::covers(&self.quoted, start);
        wanted.len() >= SHORTEST_QUOTATION
            && (self.pasted_letters.contains(&wanted)
                || memmem::find_iter(self.letters.as_bytes(), &wanted).any(in_a_quotation))
    }

    /// The user's own sentence that is most like `words`.
    pub fn closest(&self, words: &str) -> Option<usize> {
        let best = search::rank(self.sentences.iter().map(|sentence| sentence.text), words).first()?.index;
        let letters = &self.sentences[best].letters;
        (!code::covers(&self.quoted, letters.start.midpoint(letters.end))).then_some(best)
    }

    pub fn sentence(&self, index: usize) -> &str {
        self.sentences[index].text
    }

    /// The sentences on one line, with what the user said just before or after them to limit them.
    pub fn in_context(&self, range: Range<usize>) -> String {
        let first = &self.sentences[range.start];
        let exception = (self.sentences.get(range.end))
            .filter(|next| next.stretch == first.stretch && EXCEPTING.open(next.text));
        let said = self.sentences[range].iter().chain(exception).map(|sentence| sentence.text);
        let words: Vec<&str> = first.lead.into_iter().chain(said).flat_map(str::split_whitespace).collect();
        words.join(" ").replace("。 ", "。")
    }
}
