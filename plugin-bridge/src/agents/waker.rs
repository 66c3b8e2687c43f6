//! Starts a turn in an open conversation, with one fixed line. The prompt hook brings the capsules.

use std::{
    process::{Command, Stdio},
    rc::Rc,
    time::Duration,
};

use async_trait::async_trait;
use sideband_actors::ports::{HostError, HostResult, Wake, Waker};
use sideband_events::HostKind;
use sideband_hosts::own_words::WAKE_LINE;
use tokio::time::{sleep, timeout};

use super::homes::Homes;

const QUEUE_PATIENCE: Duration = Duration::from_secs(30);
/// A new engine takes up its wakes a moment before the client that started it says hello.
const HELLO_PATIENCE: Duration = Duration::from_secs(2);

pub(super) struct WakeLine {
    pub kind: HostKind,
    pub homes: Rc<Homes>,
}

#[async_trait(?Send)]
impl Waker for WakeLine {
    fn is_repeatable(&self) -> bool {
        false
    }

    async fn set_wake(&self, wake: Wake) -> HostResult<()> {
        // Claude Code's mod finds the wake in the store.
        if !wake.wanted || self.kind != HostKind::Codex {
            return Ok(());
        }
        let home = self.homes.open_in(self.kind, &wake.conversation).await?;
        let home = home.ok_or_else(|| refused("the conversation has been closed"))?;
        let environment =
            timeout(HELLO_PATIENCE, eventually(|| self.homes.environment(&home))).await.map_err(refused)?;
        let mut queue = Command::new("codex")
            .args(["queue", "--thread", &wake.conversation, "--message", WAKE_LINE])
            .env_clear()
            .envs(environment.iter())
            .env("CODEX_HOME", &home.path)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .map_err(refused)?;
        if timeout(QUEUE_PATIENCE, eventually(|| queue.try_wait().transpose())).await.is_err() {
            queue.kill().map_err(refused)?;
        }
        let status = queue.wait().map_err(refused)?;
        if status.success() { Ok(()) } else { Err(refused(status)) }
    }
}

async fn eventually<T>(mut probe: impl FnMut() -> Option<T>) -> T {
    loop {
        if let Some(found) = probe() {
            return found;
        }
        sleep(Duration::from_millis(20)).await;
    }
}

fn refused(why: impl ToString) -> HostError {
    HostError::Refused(why.to_string())
}
