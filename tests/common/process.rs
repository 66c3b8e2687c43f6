//! A command while it runs, and what it left.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Output, Stdio},
    sync::mpsc,
    thread,
};

use serde_json::Value;

use super::{reading::job_id, waiting::LIMIT};

/// Sends a signal, such as `INT`. A process that has gone is no error.
pub fn signal(process: u32, name: &str) {
    Command::new("/bin/sh").arg("-c").arg(format!("kill -s {name} {process}")).output().unwrap();
}

/// A command with both outputs on pipes. It is killed if it is dropped unfinished.
pub struct Running(Option<Child>);

impl Running {
    pub fn start(command: &mut Command) -> Self {
        Self(Some(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()))
    }

    pub fn child(&mut self) -> &mut Child {
        self.0.as_mut().unwrap()
    }

    /// The id that a `send --to` prints before it waits for the job.
    #[track_caller]
    pub fn queued_job(&mut self) -> String {
        let mut line = String::new();
        BufReader::new(self.child().stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        assert!(!line.is_empty(), "{:?}", Self(self.0.take()).finish());
        job_id(&line)
    }

    #[track_caller]
    pub fn finish(mut self) -> Ran {
        let (child, (sender, output)) = (self.0.take().unwrap(), mpsc::channel());
        let process = child.id();
        thread::spawn(move || sender.send(child.wait_with_output().unwrap()).is_ok());
        let Ok(output) = output.recv_timeout(LIMIT) else {
            signal(process, "KILL");
            panic!("the command never ended");
        };
        output.into()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Ran {
    #[track_caller]
    pub fn of(command: &mut Command) -> Self {
        Running::start(command).finish()
    }

    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{self:?}");
        self.stdout
    }

    /// Standard error of a run that failed with `code`.
    #[track_caller]
    pub fn fails(self, code: i32) -> String {
        assert_eq!(self.code, Some(code), "{self:?}");
        self.stderr
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok()).unwrap()
    }
}
