//! Chooses one of a file's conversations, and never guesses.

use sideband_events::snapshot::{Message, Role};

use super::error::{Candidate, Error, quote};

const MAX_LISTED: usize = 20;
const MIN_ID_PREFIX: usize = 6;

/// What a conversation can be chosen by, besides its number.
#[derive(Clone, Default)]
pub struct Label {
    pub id: Option<String>,
    pub title: Option<String>,
}

/// The chosen conversation's index and, if there are several, its lasting name. `messages` is only called to
/// describe the candidates of a refusal.
pub fn choose(
    labels: &[Label],
    choice: Option<&str>,
    messages: impl Fn(usize) -> Option<Vec<Message>>,
) -> Result<(usize, Option<String>), Error> {
    let all: Vec<_> = (0..labels.len()).collect();
    let select =
        |test: &dyn Fn(usize) -> bool| all.iter().copied().filter(|index| test(*index)).collect::<Vec<_>>();
    let describe = |indices: &[usize]| {
        let listed = indices.iter().take(MAX_LISTED);
        listed.map(|index| candidate(*index, &labels[*index], messages(*index).unwrap_or_default())).collect()
    };
    let choice = choice.map(|choice| choice.trim().to_lowercase());
    let matching = match &choice {
        None => all.clone(),
        Some(choice) => match choice.strip_prefix('#').and_then(|number| number.parse::<usize>().ok()) {
            Some(number) => select(&|index| index + 1 == number),
            None => select(&|index| matches(index, &labels[index], choice)),
        },
    };
    match (&matching[..], choice) {
        _ if labels.is_empty() => Err(Error::Empty),
        ([index], _) => {
            let name = || labels[*index].id.clone().unwrap_or_else(|| format!("#{}", index + 1));
            Ok((*index, (labels.len() > 1).then(name)))
        }
        ([], Some(choice)) => {
            let near = select(&|index| lowercase(&labels[index].title).contains(&choice));
            let listed = if near.is_empty() { &all } else { &near };
            Err(Error::NoSuchConversation { total: listed.len(), candidates: describe(listed) })
        }
        (_, Some(_)) => {
            Err(Error::AmbiguousChoice { total: matching.len(), candidates: describe(&matching) })
        }
        (_, None) => {
            Err(Error::SeveralConversations { total: matching.len(), candidates: describe(&matching) })
        }
    }
}

fn matches(index: usize, label: &Label, choice: &str) -> bool {
    let id = lowercase(&label.id);
    let is_id = id == choice || (choice.len() >= MIN_ID_PREFIX && id.starts_with(choice));
    !choice.is_empty() && (is_id || lowercase(&label.title) == choice || choice.parse() == Ok(index + 1))
}

fn lowercase(text: &Option<String>) -> String {
    text.as_deref().unwrap_or_default().trim().to_lowercase()
}

fn candidate(index: usize, label: &Label, messages: Vec<Message>) -> Candidate {
    Candidate {
        number: index + 1,
        id: label.id.as_deref().map(quote),
        title: label.title.as_deref().map(quote),
        first_prompt: messages
            .iter()
            .find(|message| message.role == Role::User)
            .map(|message| quote(&message.text)),
    }
}
