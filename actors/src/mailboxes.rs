//! One mailbox for each conversation, Room or job. Its messages are handled one at a time and in order, while
//! other mailboxes go on. An empty one takes no memory.

use std::{
    cell::RefCell,
    collections::{BTreeMap, VecDeque},
    fmt::Display,
    rc::Rc,
};

use crate::{
    background::{Background, report},
    error::Result,
};

pub(crate) trait Recipient: Sized + 'static {
    type Key: Clone + Ord + Display;
    type Message;

    async fn handle(mailboxes: &Rc<Mailboxes<Self>>, key: &Self::Key, message: Self::Message) -> Result<()>;

    /// Whether handling `queued` will do all that `new` asks for.
    fn covers(queued: &Self::Message, new: &Self::Message) -> bool;
}

pub(crate) struct Mailboxes<R: Recipient> {
    pub recipient: R,
    background: Background,
    /// A key is here for as long as a task works through its messages.
    queues: RefCell<BTreeMap<R::Key, VecDeque<R::Message>>>,
}

impl<R: Recipient> Mailboxes<R> {
    pub fn new(recipient: R, background: Background) -> Rc<Self> {
        Rc::new(Self { recipient, background, queues: RefCell::default() })
    }

    pub fn post(self: &Rc<Self>, key: R::Key, message: R::Message) {
        let mut queues = self.queues.borrow_mut();
        if let Some(queue) = queues.get_mut(&key) {
            if !queue.iter().any(|queued| R::covers(queued, &message)) {
                queue.push_back(message);
            }
            return;
        }
        queues.insert(key.clone(), VecDeque::from([message]));
        let mailboxes = self.clone();
        self.background.spawn(&key.to_string(), async move {
            while let Some(message) = mailboxes.take(&key) {
                report(R::handle(&mailboxes, &key, message).await);
            }
            Ok(())
        });
    }

    /// Posts after a pause, during which the mailbox goes on with its other messages.
    pub fn post_after(self: &Rc<Self>, pause: std::time::Duration, key: R::Key, message: R::Message) {
        let mailboxes = self.clone();
        self.background.spawn(&key.to_string(), async move {
            tokio::time::sleep(pause).await;
            mailboxes.post(key, message);
            Ok(())
        });
    }

    fn take(&self, key: &R::Key) -> Option<R::Message> {
        let mut queues = self.queues.borrow_mut();
        let message = queues.get_mut(key)?.pop_front();
        if message.is_none() {
            queues.remove(key);
        }
        message
    }
}
