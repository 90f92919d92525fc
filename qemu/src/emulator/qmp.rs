//! QEMU's machine protocol: a line of JSON each way.

use std::io::{self, BufRead, BufReader, PipeWriter, Write};
use std::process::Command;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::{Value, json};

const REPLY_TIMEOUT: Duration = Duration::from_secs(30);

/// Our end of the connection.
pub struct Qmp {
    requests: PipeWriter,
    replies: Receiver<io::Result<String>>,
}

impl Qmp {
    /// Makes `qemu` speak QMP on its standard streams.
    pub fn attach(qemu: &mut Command) -> Result<Self> {
        let ((stdin, requests), (printed, stdout)) = (io::pipe()?, io::pipe()?);
        qemu.args(["-qmp", "stdio"]).stdin(stdin).stdout(stdout);
        // A read from a pipe cannot time out, so a thread does it. It ends with QEMU.
        let (sender, replies) = mpsc::channel();
        let pass_on = move || BufReader::new(printed).lines().try_for_each(|it| sender.send(it));
        thread::Builder::new().spawn(pass_on)?;
        Ok(Self { requests, replies })
    }

    /// Runs a command. The outer error is a broken connection, the inner one QEMU's refusal.
    pub fn execute(&mut self, command: &str, arguments: Value) -> Result<Result<Value, String>> {
        let request = format!("{}\n", json!({ "execute": command, "arguments": arguments }));
        self.requests.write_all(request.as_bytes())?;
        // The greeting and events come between the replies.
        loop {
            let line = self.replies.recv_timeout(REPLY_TIMEOUT).context("the monitor is silent")?;
            let reply: Value = serde_json::from_str(&line?)?;
            if let Some(value) = reply.get("return") {
                return Ok(Ok(value.clone()));
            }
            if let Some(refusal) = reply["error"]["desc"].as_str() {
                return Ok(Err(refusal.to_owned()));
            }
        }
    }
}
