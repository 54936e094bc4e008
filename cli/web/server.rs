//! A server for one person's browser: loopback only, one request and one thread per connection.
//! It has no way to send a file; all that it says comes from its caller.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::thread;
use std::time::Duration;

use serde::Serialize;

/// Browsers send the cookies of every other program on localhost too.
const LONGEST_HEAD: usize = 64 << 10;
const MOST_HEADERS: usize = 100;
/// How long a silent connection is kept.
const PATIENCE: Duration = Duration::from_secs(10);
const COMMON_HEADERS: &str = "Connection: close\r\n\
    Allow: GET, HEAD\r\n\
    Cache-Control: no-store\r\n\
    Content-Security-Policy: frame-ancestors 'none'\r\n\
    Cross-Origin-Resource-Policy: same-origin\r\n\
    X-Content-Type-Options: nosniff\r\n";

#[derive(Clone, Copy)]
pub(crate) enum StatusCode {
    Ok,
    BadRequest,
    Forbidden,
    NotFound,
    MethodNotAllowed,
}

impl StatusCode {
    fn line(self) -> &'static str {
        match self {
            Self::Ok => "200 OK",
            Self::BadRequest => "400 Bad Request",
            Self::Forbidden => "403 Forbidden",
            Self::NotFound => "404 Not Found",
            Self::MethodNotAllowed => "405 Method Not Allowed",
        }
    }
}

pub(crate) struct Response {
    status: StatusCode,
    content_type: &'static str,
    body: String,
}

impl Response {
    pub(crate) fn page(html: String) -> Self {
        Self { status: StatusCode::Ok, content_type: "text/html; charset=utf-8", body: html }
    }

    /// `{"value": ...}`
    pub(crate) fn value(value: &impl Serialize) -> Self {
        Self::json(StatusCode::Ok, &serde_json::json!({ "value": value }))
    }

    /// `{"error": "..."}`
    pub(crate) fn error(status: StatusCode, message: &str) -> Self {
        Self::json(status, &serde_json::json!({ "error": message }))
    }

    fn json(status: StatusCode, body: &serde_json::Value) -> Self {
        Self { status, content_type: "application/json", body: body.to_string() }
    }

    fn send(&self, stream: &mut TcpStream, with_body: bool) -> io::Result<()> {
        let (status, content_type, length) =
            (self.status.line(), self.content_type, self.body.len());
        let body = if with_body { self.body.as_str() } else { "" };
        let message = format!(
            "HTTP/1.1 {status}\r\nContent-Type: {content_type}\r\nContent-Length: {length}\r\n\
             {COMMON_HEADERS}\r\n{body}"
        );
        stream.write_all(message.as_bytes())
    }
}

pub(crate) struct Server {
    listener: TcpListener,
    port: u16,
}

impl Server {
    /// Port 0 picks a free one.
    pub(crate) fn bind(port: u16) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        Ok(Self { port: listener.local_addr()?.port(), listener })
    }

    pub(crate) fn url(&self) -> String {
        format!("http://127.0.0.1:{}/", self.port)
    }

    /// Answers each path that is asked for, until the process ends.
    pub(crate) fn serve(&self, answer: impl Fn(&str) -> Response + Sync) {
        let answer = &answer;
        thread::scope(|scope| {
            for stream in self.listener.incoming() {
                // A connection that fails concerns only its client.
                let started = stream.and_then(|stream| {
                    thread::Builder::new().spawn_scoped(scope, move || self.talk(stream, answer))
                });
                if started.is_err() {
                    // Out of threads or files: let some connections end.
                    thread::sleep(Duration::from_millis(100));
                }
            }
        });
    }

    fn talk(&self, mut stream: TcpStream, answer: &impl Fn(&str) -> Response) -> io::Result<()> {
        stream.set_read_timeout(Some(PATIENCE))?;
        stream.set_write_timeout(Some(PATIENCE))?;
        let mut head = Vec::new();
        let response = loop {
            let mut chunk = [0; 4096];
            match stream.read(&mut chunk)? {
                0 => return Err(ErrorKind::UnexpectedEof.into()),
                count => head.extend(&chunk[..count]),
            }
            let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
            let mut request = httparse::Request::new(&mut headers);
            match request.parse(&head) {
                Ok(httparse::Status::Complete(_)) => break self.respond(&request, answer),
                Ok(httparse::Status::Partial) if head.len() < LONGEST_HEAD => {}
                _ => {
                    break Response::error(
                        StatusCode::BadRequest,
                        "malformed or oversized request",
                    );
                }
            }
        };
        response.send(&mut stream, !head.starts_with(b"HEAD "))?;
        // Closing with input unread would reset the connection, and could lose the answer.
        stream.shutdown(Shutdown::Write)?;
        io::copy(&mut stream.take(1 << 20), &mut io::sink()).map(drop)
    }

    fn respond(
        &self,
        request: &httparse::Request<'_, '_>,
        answer: &impl Fn(&str) -> Response,
    ) -> Response {
        let values = |name: &'static str| {
            let headers = request.headers.iter();
            let named = headers.filter(move |header| header.name.eq_ignore_ascii_case(name));
            named.map(|header| String::from_utf8_lossy(header.value))
        };
        // The Host check stops a site whose name has been pointed at 127.0.0.1.
        let own_host = values("Host").count() == 1 && values("Host").all(|host| self.is_own(&host));
        let own_origin = values("Origin")
            .all(|origin| origin.strip_prefix("http://").is_some_and(|host| self.is_own(host)));
        if !(own_host && own_origin) {
            return Response::error(StatusCode::Forbidden, &format!("open {}", self.url()));
        }
        match (request.method, request.path) {
            (Some("GET" | "HEAD"), Some(target)) => {
                answer(target.split_once('?').map_or(target, |(path, _)| path))
            }
            _ => Response::error(StatusCode::MethodNotAllowed, "only GET and HEAD are answered"),
        }
    }

    fn is_own(&self, host: &str) -> bool {
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        port == self.port.to_string()
            && (name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost"))
    }
}
