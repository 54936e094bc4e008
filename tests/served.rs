//! A command that serves a page, and plain HTTP requests to it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::Value;

use crate::sandbox::Sandbox;

/// A running `sphyl view` or `sphyl breed`, which is killed when this is dropped.
pub(crate) struct Served {
    process: Child,
    pub(crate) host: String,
}

impl Served {
    pub(crate) fn start(sandbox: &Sandbox, arguments: &str) -> Self {
        let arguments: Vec<&str> = arguments.split(' ').chain(["--port", "0"]).collect();
        let mut command = sandbox.command(&arguments);
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut url = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut url).unwrap();
        assert!(url.starts_with("http://"), "{arguments:?} gave no address");
        Self { process, host: url.replace("http://", "").replace("/\n", "") }
    }

    /// The status and body of the answer to a request's head.
    pub(crate) fn ask(&self, head: &str) -> (u16, String) {
        self.send(head, "")
    }

    pub(crate) fn send(&self, head: &str, body: &str) -> (u16, String) {
        let answer = self.whole_answer(head, body);
        (answer[9..12].parse().unwrap(), answer.split_once("\r\n\r\n").unwrap().1.into())
    }

    pub(crate) fn whole_answer(&self, head: &str, body: &str) -> String {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        answer
    }

    pub(crate) fn get(&self, path: &str) -> (u16, String) {
        self.ask(&format!("GET {path} HTTP/1.1\r\nHost: {}", self.host))
    }

    pub(crate) fn value(&self, path: &str) -> Value {
        serde_json::from_str::<Value>(&self.get(path).1).unwrap()["value"].take()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
