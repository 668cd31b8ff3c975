//! The two transports, as bare as each other, so that no library's own cost is measured.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

pub trait Wire: Send {
    fn frame(&self, message: &Value) -> String;

    fn send(&mut self, frame: &str) -> Result<()>;

    /// The next message from the host.
    fn receive(&mut self) -> Result<String>;
}

pub struct Shim {
    process: Child,
    answers: BufReader<ChildStdout>,
}

pub struct Endpoint {
    pub address: String,
    pub token: String,
}

pub struct Http {
    stream: BufReader<TcpStream>,
    headers: String,
    messages: VecDeque<String>,
}

impl Shim {
    pub fn start(command: &mut Command) -> Result<Self> {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        Ok(Self { answers: BufReader::new(process.stdout.take().context("no stdout")?), process })
    }
}

impl Wire for Shim {
    fn frame(&self, message: &Value) -> String {
        format!("{message}\n")
    }

    fn send(&mut self, frame: &str) -> Result<()> {
        Ok(self.process.stdin.as_mut().context("no stdin")?.write_all(frame.as_bytes())?)
    }

    fn receive(&mut self) -> Result<String> {
        line(&mut self.answers)
    }
}

impl Drop for Shim {
    fn drop(&mut self) {
        // Waiting closes its stdin, at which it leaves.
        let _ = self.process.wait();
    }
}

impl Http {
    pub fn connect(Endpoint { address, token }: &Endpoint, version: &str) -> Result<Self> {
        let stream = TcpStream::connect(address)?;
        stream.set_nodelay(true)?;
        let headers = format!(
            "Host: {address}\r\nAuthorization: Bearer {token}\r\nMcp-Protocol-Version: {version}\r\n\
             Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\n"
        );
        Ok(Self { stream: BufReader::new(stream), headers, messages: VecDeque::new() })
    }

    /// A body of this length, or else in chunks.
    fn body(&mut self, length: Option<u64>) -> Result<String> {
        let mut body = Vec::new();
        if let Some(length) = length {
            self.stream.by_ref().take(length).read_to_end(&mut body)?;
        } else {
            loop {
                let chunk = u64::from_str_radix(&line(&mut self.stream)?, 16)?;
                self.stream.by_ref().take(chunk).read_to_end(&mut body)?;
                line(&mut self.stream)?;
                if chunk == 0 {
                    break;
                }
            }
        }
        Ok(String::from_utf8(body)?)
    }
}

impl Wire for Http {
    fn frame(&self, message: &Value) -> String {
        let (mut headers, body) = (self.headers.clone(), message.to_string());
        for (header, value) in [("Mcp-Method", &message["method"]), ("Mcp-Name", &message["params"]["name"])]
        {
            headers.extend(value.as_str().map(|value| format!("{header}: {value}\r\n")));
        }
        format!("POST /mcp HTTP/1.1\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len())
    }

    fn send(&mut self, frame: &str) -> Result<()> {
        self.stream.get_mut().write_all(frame.as_bytes())?;
        let status = line(&mut self.stream)?;
        let mut length = None;
        loop {
            match line(&mut self.stream)?.split_once(' ') {
                Some(("content-length:", value)) => length = Some(value.parse()?),
                Some(("mcp-session-id:", id)) => self.headers += &format!("Mcp-Session-Id: {id}\r\n"),
                Some(_) => {}
                None => break,
            }
        }
        let body = self.body(length)?;
        ensure!(status.starts_with("HTTP/1.1 2"), "{status}: {body}");
        // It is one message, or a stream of events.
        let lines = body.lines().map(|line| line.trim_start_matches("data: "));
        self.messages = lines.filter(|line| line.starts_with('{')).map(Into::into).collect();
        Ok(())
    }

    fn receive(&mut self) -> Result<String> {
        self.messages.pop_front().context("the response held no answer")
    }
}

fn line(stream: &mut impl BufRead) -> Result<String> {
    Ok(stream.lines().next().context("the host hung up")??)
}
