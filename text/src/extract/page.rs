//! The body as it is being filled: the chosen sentences, and how they are laid out.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::place::Placer;
use crate::frame::defuse;
use crate::literal::literals;
use crate::reading::{Cues, Layout, Reading, Sentence, Term};
use crate::scan::listed;
use crate::section::{Language, Section};
use crate::{Message, Role};

/// After this many sentences have overflowed the page, it counts as full.
const MOST_MISFITS: usize = 12;

/// How much of a list comes with the words that lead to it.
const LISTED_BYTES: usize = 140;

/// Why a sentence is on the page.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reason {
    Opening,
    Merit,
    Ending,
}

/// Consecutive sentences of one message, shown as they were written.
struct Bullet {
    sentences: Range<usize>,
    section: Section,
    reason: Reason,
}

pub(super) struct Page<'a> {
    source: &'a [Message<'a>],
    reading: &'a Reading<'a>,
    placer: Placer<'a>,
    language: Language,
    notes: Vec<&'static str>,
    chosen: BTreeMap<usize, (Section, Reason)>,
    /// The chosen sentences in the order in which they came, so that the last can be taken back.
    order: Vec<usize>,
    files: Vec<&'a str>,
    excerpts: bool,
}

impl<'a> Page<'a> {
    pub fn new(
        source: &'a [Message<'a>],
        reading: &'a Reading<'a>,
        language: Language,
        note: Option<&'static str>,
    ) -> Self {
        let (placer, notes) = (Placer::new(reading), note.into_iter().collect());
        Self {
            source,
            reading,
            placer,
            language,
            notes,
            chosen: BTreeMap::new(),
            order: Vec::new(),
            files: Vec::new(),
            excerpts: false,
        }
    }

    /// Takes all of `sentences` if they fit, and else none.
    pub fn try_whole(&mut self, sentences: impl Iterator<Item = usize>, budget: usize) -> bool {
        let mut size = 0;
        for index in sentences {
            size += self.reading.sentences[index].text.chars().count();
            if size > budget {
                break;
            }
            self.add(index, Reason::Merit);
        }
        let fits = size <= budget && self.size() <= budget;
        if !fits {
            self.chosen.clear();
            self.order.clear();
        }
        fits
    }

    /// Says that the page holds only a part, where there is room to.
    pub fn start_excerpts(&mut self, budget: usize) {
        self.excerpts = true;
        self.notes.push(self.language.pick("Excerpts, oldest first.", "以下为原文摘录，按时间排序。"));
        if budget < 400 {
            self.notes.clear();
        }
    }

    /// Takes the first of `sentences` that fit in `room`, for the start or the end of the overview.
    pub fn pin(&mut self, sentences: impl Iterator<Item = usize>, ending: bool, room: usize) {
        let mut size = 0;
        for (nth, index) in sentences.enumerate() {
            size += self.reading.sentences[index].text.chars().count();
            if size > if nth == 0 { room * 2 } else { room } {
                break;
            }
            self.add(index, if ending { Reason::Ending } else { Reason::Opening });
        }
    }

    pub fn list_files(&mut self, files: Vec<&'a str>, room: usize) {
        self.files = within(files, room);
    }

    /// Takes the `ranked` sentences that fit and that say something new, best first.
    pub fn fill(&mut self, ranked: &[usize], budget: usize) {
        let mut covered = FxHashSet::<Term>::default();
        let mut size = self.size();
        let mut misfits = 0;
        for &index in ranked {
            if misfits == MOST_MISFITS {
                break;
            }
            let sentence = &self.reading.sentences[index];
            let terms = self.reading.terms(sentence);
            let is_new = |term: &&Term| !covered.contains(*term);
            let is_value = |&term: &Term| {
                self.reading.vocabulary.has_digit(term) || self.reading.vocabulary.frequency(term) <= 2
            };
            let known = terms.iter().filter(is_new).count() * 4 <= terms.len()
                && !terms.iter().filter(is_new).any(is_value);
            let binding =
                sentence.rule_strength() > 0 || sentence.cues.intersects(Cues::DECISION | Cues::REVERSAL);
            if self.chosen.contains_key(&index)
                || (known && !binding)
                || size + sentence.text.chars().count() > budget
            {
                continue;
            }
            let before = self.order.len();
            for index in self.with_context(index) {
                self.add(index, Reason::Merit);
            }
            match self.size() {
                grown if grown <= budget => {
                    size = grown;
                    covered.extend(terms);
                }
                _ => {
                    self.take_back(before);
                    misfits += 1;
                }
            }
        }
        // Under a very small budget the pinned sentences alone can be too much.
        while self.size() > budget && !self.order.is_empty() {
            self.take_back(self.order.len() - 1);
        }
    }

    pub fn render(&self) -> String {
        if self.chosen.is_empty() {
            return String::new();
        }
        let mut bullets = self.bullets();
        // The overview opens with how the work began and ended.
        bullets.sort_by_key(|bullet| bullet.section != Section::Overview || bullet.reason == Reason::Merit);
        let mut blocks = Vec::from_iter((!self.notes.is_empty()).then(|| self.notes.join(" ")));
        for section in Section::ALL {
            let own = bullets.iter().filter(|bullet| bullet.section == section);
            let mut lines: Vec<String> = own.map(|bullet| self.line(bullet)).collect();
            if section == Section::References && !self.files.is_empty() {
                lines.push(format!(
                    "- {}{}",
                    self.language.pick("Most named: ", "常提到的文件："),
                    self.files.join(", ")
                ));
            }
            if !lines.is_empty() {
                blocks.push(format!("## {}\n{}", section.title(self.language), lines.join("\n")));
            }
        }
        defuse(&blocks.join("\n\n")).into_owned()
    }

    fn size(&self) -> usize {
        self.render().chars().count()
    }

    fn add(&mut self, index: usize, reason: Reason) {
        if !self.chosen.contains_key(&index) {
            let section = match self.placer.section(index) {
                Section::Done | Section::Superseded if reason == Reason::Opening => Section::Overview,
                section => section,
            };
            self.chosen.insert(index, (section, reason));
            self.order.push(index);
        }
    }

    fn take_back(&mut self, keep: usize) {
        for index in self.order.drain(keep..) {
            self.chosen.remove(&index);
        }
    }

    /// The sentence, with a short neighbour that it cannot be understood without, or that completes it.
    fn with_context(&self, index: usize) -> Range<usize> {
        let sentences = &self.reading.sentences;
        if sentences[index].cues.contains(Cues::LEAD_IN) {
            let lead = &sentences[index];
            let items = sentences[index + 1..].iter().take_while(|item| {
                item.message == lead.message
                    && item.layout == Layout::Item
                    && item.end() - lead.end() <= LISTED_BYTES
            });
            return index..index + 1 + items.take_while(|item| !item.cues.contains(Cues::LEAD_IN)).count();
        }
        // A message of a sentence or two was written as one thought.
        let message = sentences[index].message;
        if self.source[message].text.len() <= 90 {
            let whole = sentences.partition_point(|s| s.message < message)
                ..sentences.partition_point(|s| s.message <= message);
            if !sentences[whole.clone()]
                .iter()
                .any(|s| s.cues.intersects(Cues::LEAD_IN | Cues::VENTING | Cues::NOW) || s.is_cheer())
            {
                return whole;
            }
        }
        let is_short = |sentence: &Sentence, bytes| {
            sentence.text.len() <= bytes && !sentence.cues.intersects(Cues::NOW | Cues::INTENT)
        };
        let needs_previous = self.leans_back(&sentences[index]) && is_short(&sentences[index - 1], 100);
        let completes = |next: &Sentence| self.leans_back(next) && is_short(next, 50) && !next.is_cheer();
        let completed = sentences.get(index + 1).is_some_and(completes);
        index - usize::from(needs_previous)..index + 1 + usize::from(completed)
    }

    fn leans_back(&self, sentence: &Sentence) -> bool {
        sentence.continues
            && sentence.cues.contains(Cues::BACKWARD)
            && self.reading.terms(sentence).len() <= 4
    }

    fn bullets(&self) -> Vec<Bullet> {
        let mut bullets: Vec<Bullet> = Vec::new();
        for (&index, &(section, reason)) in &self.chosen {
            let sentence = &self.reading.sentences[index];
            let adjacent = |last: &&mut Bullet| {
                last.sentences.end == index && self.reading.sentences[index - 1].message == sentence.message
            };
            if let Some(last) = bullets.last_mut().filter(adjacent) {
                let aside = section == Section::Overview
                    && !sentence.cues.intersects(Cues::COMMAND | Cues::QUESTION | Cues::INTENT);
                let sets_up = last.section == Section::Overview
                    && last.sentences.len() == 1
                    && self.leans_back(sentence);
                let same = last.section == section
                    && (sentence.continues || (section == Section::Overview && !self.excerpts));
                // A list or a code block stays with the words that lead to it.
                let led = self.reading.sentences[last.sentences.start].cues.contains(Cues::LEAD_IN);
                let listed = (led || !self.excerpts)
                    && matches!(sentence.layout, Layout::Item | Layout::Code)
                    && last.section != Section::Rules
                    && (section == last.section || !matches!(section, Section::Rules | Section::Open));
                if same || listed || (sentence.continues && aside) || sets_up {
                    last.sentences.end += 1;
                    last.section = if sets_up { section } else { last.section };
                    continue;
                }
            }
            bullets.push(Bullet { sentences: index..index + 1, section, reason });
        }
        bullets.retain(|bullet| !is_pleasantry(self.text(bullet)));
        // Among excerpts, a statement that is there for its values is a reference.
        for bullet in bullets.iter_mut().filter(|bullet| self.excerpts && bullet.reason == Reason::Merit) {
            let cues = self.reading.sentences[bullet.sentences.start].cues;
            let states =
                !cues.intersects(Cues::COMMAND | Cues::INTENT | Cues::HEDGE | Cues::DUTY | Cues::QUESTION);
            if bullet.section == Section::Overview && states && literals(self.text(bullet)).next().is_some() {
                bullet.section = Section::References;
            }
        }
        bullets
    }

    fn text(&self, bullet: &Bullet) -> &'a str {
        let sentences = &self.reading.sentences[bullet.sentences.clone()];
        let (first, last) = (&sentences[0], &sentences[sentences.len() - 1]);
        &self.source[first.message].text[first.start..last.end()]
    }

    fn line(&self, bullet: &Bullet) -> String {
        let first = &self.reading.sentences[bullet.sentences.start];
        // Indented, a message's own lines and headings cannot pass for ours.
        let text = self.text(bullet);
        // What a colon led to is not here.
        let text =
            text.strip_suffix([':', '：']).unwrap_or(text).replace('\n', "\n  ").replace("\n  \n", "\n\n");
        if bullet.section == Section::Rules {
            return format!("- \"{text}\"");
        }
        let planned = bullet.section == Section::Done
            && !self.reading.sentences[bullet.sentences.clone()].iter().any(Sentence::is_done);
        let speaker = match (first.role, bullet.reason) {
            (Role::User, Reason::Ending) => self.language.pick("User, at the end: ", "用户（最后）："),
            (Role::Assistant, Reason::Ending) => self.language.pick("Agent, at the end: ", "助手（最后）："),
            (Role::User, Reason::Opening) => self.language.pick("User, at the start: ", "用户（开头）："),
            (Role::User, _) if planned => self.language.pick("User, beforehand: ", "用户（此前）："),
            (Role::Assistant, _) if planned => self.language.pick("Agent, beforehand: ", "助手（此前）："),
            (Role::User, _) => self.language.pick("User: ", "用户："),
            (Role::Assistant, _) => self.language.pick("Agent: ", "助手："),
        };
        let next = self.reading.sentences.get(bullet.sentences.end);
        let list_goes_on = first.cues.contains(Cues::LEAD_IN)
            && bullet.sentences.len() > 1
            && !self.chosen.contains_key(&bullet.sentences.end)
            && next.is_some_and(|next| next.message == first.message && next.layout == Layout::Item);
        let text = if list_goes_on { text + " …" } else { text };
        let block = first.layout == Layout::Code && text.starts_with("```");
        if block { format!("- {}\n  {text}", speaker.trim_end()) } else { format!("- {speaker}{text}") }
    }
}

/// Praise or thanks and no more. A bare "yes" is an answer, and stays.
fn is_pleasantry(text: &str) -> bool {
    let words = text.trim_end_matches(['.', '!', '。', '！']);
    listed("nice perfect great excellent cool awesome thanks 不错 很好 谢谢 太好了", words)
}

/// The first of `items` that fit in `room` as a list.
fn within(items: Vec<&str>, mut room: usize) -> Vec<&str> {
    items
        .into_iter()
        .take_while(|item| room.checked_sub(item.len() + ", ".len()).map(|left| room = left).is_some())
        .collect()
}
