//! A conversation as sentences, each with its terms and the signs of its mood.

mod cues;
mod split;
mod terms;

use std::ops::Range;

use rustc_hash::FxHashSet;

pub(crate) use self::cues::Cues;
pub(crate) use self::split::Layout;
pub(crate) use self::terms::{Term, Vocabulary};
use crate::scan::is_han;
use crate::{Message, Role};

pub(crate) struct Sentence<'a> {
    pub text: &'a str,
    pub role: Role,
    /// The index of its message, and where it starts there.
    pub message: usize,
    pub start: usize,
    pub layout: Layout,
    pub cues: Cues,
    /// Whether it follows the sentence before it on the same line.
    pub continues: bool,
    /// Whether the same speaker says the same again later.
    pub repeated: bool,
    terms: Range<usize>,
}

pub(crate) struct Reading<'a> {
    pub sentences: Vec<Sentence<'a>>,
    pub vocabulary: Vocabulary,
    terms: Vec<Term>,
}

impl<'a> Reading<'a> {
    pub fn new(source: &[Message<'a>]) -> Self {
        let (mut sentences, mut terms, mut vocabulary) =
            (Vec::<Sentence>::new(), Vec::new(), Vocabulary::new());
        let mut words = String::new();
        for (index, message) in source.iter().enumerate() {
            // What a line such as "Never touch these:" says of the list under it.
            let mut heading = Cues::empty();
            for piece in split::sentences(message.text) {
                let text = &message.text[piece.range.clone()];
                terms::spell_out(text, &mut words);
                let mut cues = cues::of(text, &words);
                if piece.layout != Layout::Item {
                    let introduces = piece.layout == Layout::Heading || cues.contains(Cues::LEAD_IN);
                    heading = if introduces { cues & Cues::INHERITED } else { Cues::empty() };
                } else if message.role == Role::User || !cues.intersects(Cues::INHERITED) {
                    cues |= heading;
                }
                // "Done! The footer is now grey." reports in its second sentence.
                let reports =
                    |last: &Sentence| last.cues.contains(Cues::DONE) && last.text.len() <= "Reverted!".len();
                if piece.continues && message.role == Role::Assistant && sentences.last().is_some_and(reports)
                {
                    cues |= Cues::DONE;
                }
                let first = terms.len();
                vocabulary.add(&words, &mut terms);
                sentences.push(Sentence {
                    text,
                    role: message.role,
                    message: index,
                    start: piece.range.start,
                    layout: piece.layout,
                    cues,
                    continues: piece.continues,
                    repeated: false,
                    terms: first..terms.len(),
                });
            }
        }
        let mut said = FxHashSet::default();
        for sentence in sentences.iter_mut().rev() {
            sentence.repeated = !said.insert((sentence.role == Role::User, sentence.text));
        }
        let different = sentences.iter().filter(|sentence| !sentence.repeated);
        vocabulary.count(different.map(|sentence| &terms[sentence.terms.clone()]));
        Self { sentences, vocabulary, terms }
    }

    /// The distinct terms of a sentence, in ascending order.
    pub fn terms(&self, sentence: &Sentence) -> &[Term] {
        &self.terms[sentence.terms.clone()]
    }

    /// How many of `terms` the sentence has.
    pub fn shared(&self, sentence: &Sentence, terms: &[Term]) -> usize {
        let own = self.terms(sentence);
        terms.iter().filter(|term| own.binary_search(term).is_ok()).count()
    }
}

impl Sentence<'_> {
    /// Whether this is a whole sentence: not a fragment, a comment in code or a line of a log.
    pub fn is_whole(&self) -> bool {
        let text = self.text.trim_end_matches(['"', '”', '」', ')', '*', '\'']);
        let starts = || text.starts_with(|c: char| c.is_uppercase() || is_han(c)) && !text.contains('\\');
        text.ends_with(['.', '。', '！'])
            && !text.ends_with("...")
            && (self.layout != Layout::Code || starts())
    }

    /// Whether the user wrote this, rather than pasted it.
    pub fn is_typed_by_user(&self) -> bool {
        self.role == Role::User && (self.layout != Layout::Code || self.is_whole())
    }

    /// Whether this is the agent's exclamation, as in "Try it out!".
    pub fn is_cheer(&self) -> bool {
        self.role == Role::Assistant && self.text.ends_with('!')
    }

    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// How clearly this is worded as a standing instruction: from 0, not at all, to 3.
    pub fn rule_strength(&self) -> u8 {
        let has = |cues| self.cues.intersects(cues);
        let asks = has(Cues::QUESTION) && !(has(Cues::STANDING | Cues::MANNER) && has(Cues::WISH));
        let pasted = self.layout == Layout::Code && !self.is_whole();
        let reports = has(Cues::COMPLAINT | Cues::PAST | Cues::HEDGE)
            || (self.role == Role::Assistant && has(Cues::DONE));
        if asks || pasted || self.terms.is_empty() {
            0
        } else if has(Cues::BAN) || (has(Cues::STANDING) && has(Cues::COMMAND | Cues::DUTY | Cues::WISH)) {
            3
        } else if has(Cues::STANDING | Cues::LIMIT) {
            2 - u8::from(reports) - u8::from(has(Cues::COMPLAINT))
        } else if has(Cues::COMMAND | Cues::WISH | Cues::DUTY | Cues::MANNER)
            && has(Cues::GENERAL | Cues::CONTRAST)
        {
            2 - u8::from(has(Cues::NOW)) - u8::from(has(Cues::HEDGE))
        } else if has(Cues::UNIVERSAL | Cues::MANNER) && !reports {
            2 - u8::from(has(Cues::NOW))
        } else {
            let conditional =
                self.cues.contains(Cues::GENERAL | Cues::ADDRESS) && !has(Cues::NOW | Cues::INTENT);
            let contrasts = has(Cues::CONTRAST) && self.text.len() < 64;
            u8::from((has(Cues::DUTY) || contrasts || conditional) && !reports)
        }
    }

    /// Whether this reports work as finished, rather than wishing, planning or denying it.
    pub fn is_done(&self) -> bool {
        let unreal = Cues::OPEN
            | Cues::INTENT
            | Cues::QUESTION
            | Cues::HEDGE
            | Cues::DUTY
            | Cues::WISH
            | Cues::COMPLAINT;
        let denials = [
            "n't ", "not ", "never ", "once ", "Once ", "when ", "When ", "if ", "If ", "Still ", "没", "未",
        ];
        self.cues.contains(Cues::DONE)
            && !self.cues.intersects(unreal)
            && !denials.iter().any(|word| self.text.contains(word))
    }

    pub fn is_users_rule(&self) -> bool {
        self.role == Role::User && self.rule_strength() > 0
    }
}
