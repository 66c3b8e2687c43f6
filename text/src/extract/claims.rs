//! The order in which the parts of a conversation claim the room.
//!
//! Each part first gets up to a share of it, so that one long message cannot crowd out the rest. What is then
//! left goes round again in the same order.

use std::ops::Range;

use super::choice::Choice;
use crate::Role;
use crate::cues::Cues;
use crate::literal::literals;
use crate::passage::Passage;

/// Words with which people lay down a standing instruction, or lift one. They only rank.
static FIRM: Cues = Cues::new(
    "never|always|don't|dont|do not|must|mustn't|only|avoid|prefer|rather|make sure|remember|rule|every|whenever|\
    when you|before you|unless|from now|going forward|off limits|stick to|leave|\
    you may|go ahead|feel free|allowed|is fine|no longer|anymore|revert|undo|scratch that|forget|\
    不要|不能|不许|不准|不得|不可|别|禁止|严禁|勿|必须|务必|一律|始终|永远|每次|只|仅|统一|记住|以后|可以了|撤销|回滚|算了",
);
static MILD: Cues = Cues::new(
    "no|not|nothing|without|keep|stop|use|each|any|all|before|until|should|has to|have to|now|instead|actually|\
    不|所有|保持|注意|之前|可以|现在|改",
);

/// A passage or a reply of fewer bytes, such as "Good question." or "the second", says little by itself.
const BARE: usize = 100;
/// The requests just before the latest often say what it means, whatever their wording.
const RECENT_REQUESTS: usize = 2;

/// The indexes of one message's passages.
type Span = Range<usize>;

pub(super) fn take_in_order(choice: &mut Choice, passages: &[Passage]) {
    let mut end = 0;
    let messages: Vec<Span> = (passages.chunk_by(|one, next| one.position == next.position))
        .map(|message| {
            end += message.len();
            end - message.len()..end
        })
        .collect();
    let is_answer = |message: &Span| passages[message.start].role == Role::Assistant;
    // These three are newest first.
    let requests: Vec<&Span> = messages.iter().rev().filter(|message| !is_answer(message)).collect();
    let answers: Vec<&Span> = messages.iter().rev().take_while(|message| is_answer(message)).collect();
    let reports: Vec<&Span> = (messages.windows(2).rev())
        .filter(|pair| is_answer(&pair[0]) && !is_answer(&pair[1]))
        .map(|pair| &pair[0])
        // A turn that was interrupted ends on "Let me look:", which reports nothing.
        .filter(|message| !passages[message.end - 1].text.ends_with([':', '：']))
        .collect();
    let mut last_words = answers.first().into_iter().chain(reports.first()).copied();
    let (last_answer, answer_before) = (last_words.next(), last_words.next());
    let recent = requests.iter().skip(1).take(RECENT_REQUESTS).flat_map(|request| (*request).clone());
    let recent: Vec<usize> = recent.filter(|&index| passages[index].role == Role::User).collect();
    let typed = typed_by_worth(passages);

    let latest = typed_first(passages, requests.first().copied());
    let opening = typed_first(passages, requests.last().copied());
    // After planning, a conversation opens with the agent's plan.
    let plan = messages.first().filter(|first| is_answer(first)).cloned().unwrap_or_default();
    // No report is shown without the later ones, which may correct it.
    let gists = || reports.iter().flat_map(|report| gist(passages, report));

    // 1. The latest request and the latest answers, with the report that the request replies to.
    choice.take_run(latest.iter().copied(), 0.3);
    choice.take_run(ends_first(last_answer), 0.45);
    choice.take_run(answers.iter().flat_map(|answer| (*answer).clone().rev()), 0.08);
    choice.take_run(ends_first(answer_before), 0.1);
    // 2. The opening request.
    choice.take_run(opening.iter().copied().chain(plan.clone()), 0.2);
    // 3. What else the user typed.
    choice.take_any(recent, 0.06);
    choice.take_any(typed.iter().copied(), 0.5);
    // 4. The closing reports.
    choice.take_run(gists(), 0.18);

    choice.take_run(latest, 1.0);
    choice.take_run(ends_first(last_answer), 1.0);
    choice.take_run(opening, 1.0);
    choice.take_any(typed, 1.0);
    choice.take_run(gists(), 1.0);
    choice.take_run(ends_first(answer_before), 1.0);
    choice.take_run(plan, 0.3);
    choice.take_run(reports.iter().flat_map(|report| (*report).clone()), 1.0);
    choice.take_run((0..passages.len()).rev().filter(|&index| passages[index].role == Role::Assistant), 1.0);
}

/// What was typed in a request, and then the ends of what was pasted, which is often the task itself.
fn typed_first(passages: &[Passage], request: Option<&Span>) -> Vec<usize> {
    const MOST_PASTED: usize = 3;
    let (typed, pasted): (Vec<usize>, Vec<usize>) =
        ends_first(request).partition(|&index| passages[index].role == Role::User);
    typed.into_iter().chain(pasted.into_iter().take(MOST_PASTED)).collect()
}

/// A message's passages from both ends inwards. The start gives its subject, and the end its outcome.
fn ends_first(message: Option<&Span>) -> impl Iterator<Item = usize> + use<> {
    let mut rest = message.cloned().unwrap_or_default();
    (0..).map_while(move |nth| if nth % 2 == 1 { rest.next_back() } else { rest.next() })
}

/// How a report starts and, if it ends by asking, the question and its options, which the reply refers to.
fn gist(passages: &[Passage], report: &Span) -> impl Iterator<Item = usize> + use<> {
    let start = report.clone().take(if passages[report.start].text.len() < BARE { 2 } else { 1 });
    let question = report.clone().rev().take(3).find(|&index| passages[index].text.contains(['?', '？']));
    // "Which approach?" follows its options.
    let question = question.map(|index| {
        index.saturating_sub(usize::from(passages[index].text.len() < BARE / 2)).max(report.start)
    });
    let is_replied_to = passages[report.end].text.len() < BARE;
    start.chain(question.filter(|_| is_replied_to).unwrap_or(report.end)..report.end)
}

/// The typed passages, by their points for each byte, and the newest first among equals. Firm wording scores
/// four, an exact value two and mild wording one; a question scores a quarter.
fn typed_by_worth(passages: &[Passage]) -> Vec<usize> {
    let mut typed: Vec<usize> =
        (0..passages.len()).rev().filter(|&index| passages[index].role == Role::User).collect();
    // Apart from the rest of its message, a line such as "Low Severity" is a scrap.
    typed.retain(|&index| {
        let Passage { text, position, .. } = passages[index];
        let has_more =
            passages.get(index + 1).is_some_and(|next| next.position == position && next.role == Role::User);
        !has_more
            || text.len() > 16
            || !text.ends_with(|c: char| c.is_ascii_alphabetic())
            || FIRM.occur_in(text)
    });
    typed.sort_by_cached_key(|&index| {
        let text = passages[index].text;
        let has_value = literals(text).any(|(literal, _)| literal.len() > 1);
        let points = 4 * usize::from(FIRM.occur_in(text))
            + 2 * usize::from(has_value)
            + usize::from(MILD.occur_in(text));
        let only_asks = text.ends_with(['?', '？']) && !text.contains(". ") && !text.contains('。');
        std::cmp::Reverse(points * if only_asks { 1_000 } else { 4_000 } / (text.len() + 2 * BARE))
    });
    typed
}
