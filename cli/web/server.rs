//! A server for one person's browser: loopback only, one request and one thread per connection.
//! It has no way to send a file; all that it says comes from its caller.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::thread;
use std::time::Duration;

use anyhow::Context;
use serde::Serialize;

/// Browsers send the cookies of every other program on localhost too.
const LONGEST_HEAD: usize = 64 << 10;
/// Of a POST.
const LONGEST_BODY: usize = 1 << 20;
const MOST_HEADERS: usize = 100;
/// How long a silent connection is kept.
const PATIENCE: Duration = Duration::from_secs(10);
const COMMON_HEADERS: &str = "Connection: close\r\n\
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
    LengthRequired,
    TooLarge,
    UnsupportedType,
    ServerError,
}

impl StatusCode {
    fn line(self) -> &'static str {
        match self {
            Self::Ok => "200 OK",
            Self::BadRequest => "400 Bad Request",
            Self::Forbidden => "403 Forbidden",
            Self::NotFound => "404 Not Found",
            Self::MethodNotAllowed => "405 Method Not Allowed",
            Self::LengthRequired => "411 Length Required",
            Self::TooLarge => "413 Content Too Large",
            Self::UnsupportedType => "415 Unsupported Media Type",
            Self::ServerError => "500 Internal Server Error",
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
        match serde_json::to_string(value) {
            Ok(value) => Self::json(StatusCode::Ok, format!("{{\"value\":{value}}}")),
            Err(error) => Self::error(StatusCode::ServerError, &error.to_string()),
        }
    }

    /// `{"error": "..."}`
    pub(crate) fn error(status: StatusCode, message: &str) -> Self {
        Self::json(status, serde_json::json!({ "error": message }).to_string())
    }

    fn json(status: StatusCode, body: String) -> Self {
        Self { status, content_type: "application/json", body }
    }

    fn send(&self, stream: &mut TcpStream, with_body: bool, allowed: &str) -> io::Result<()> {
        let (status, content_type, length) =
            (self.status.line(), self.content_type, self.body.len());
        let body = if with_body { self.body.as_str() } else { "" };
        let message = format!(
            "HTTP/1.1 {status}\r\nContent-Type: {content_type}\r\nContent-Length: {length}\r\n\
             Allow: {allowed}\r\n{COMMON_HEADERS}\r\n{body}"
        );
        stream.write_all(message.as_bytes())
    }
}

/// Takes a path, and the body if the request is a POST.
type Answer<'a> = dyn Fn(&str, Option<&[u8]>) -> Response + Sync + 'a;

struct Service<'a> {
    takes_posts: bool,
    answer: &'a Answer<'a>,
}

pub(crate) struct Server {
    listener: TcpListener,
    port: u16,
}

impl Server {
    /// Listens on the port of a `--port` flag, where 0 picks a free one. Without the flag, it takes
    /// the usual port, or a free one if that is taken.
    pub(crate) fn on(port: Option<u16>, usual: u16) -> anyhow::Result<Self> {
        match port {
            Some(port) => Self::bind(port).with_context(|| {
                format!("cannot listen on port {port} (--port 0 picks a free one)")
            }),
            None => {
                Self::bind(usual).or_else(|_| Self::bind(0)).context("cannot listen on 127.0.0.1")
            }
        }
    }

    fn bind(port: u16) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        Ok(Self { port: listener.local_addr()?.port(), listener })
    }

    pub(crate) fn url(&self) -> String {
        format!("http://127.0.0.1:{}/", self.port)
    }

    /// Answers each path that is asked for, until the process ends.
    pub(crate) fn serve(&self, answer: impl Fn(&str) -> Response + Sync) {
        self.listen(&Service { takes_posts: false, answer: &|path, _| answer(path) });
    }

    /// The same, with the JSON body of each POST.
    pub(crate) fn serve_with_posts(&self, answer: impl Fn(&str, Option<&[u8]>) -> Response + Sync) {
        self.listen(&Service { takes_posts: true, answer: &answer });
    }

    fn listen(&self, service: &Service<'_>) {
        thread::scope(|scope| {
            for stream in self.listener.incoming() {
                // A connection that fails concerns only its client.
                let started = stream.and_then(|stream| {
                    thread::Builder::new().spawn_scoped(scope, move || self.talk(stream, service))
                });
                if started.is_err() {
                    // Out of threads or files: let some connections end.
                    thread::sleep(Duration::from_millis(100));
                }
            }
        });
    }

    fn talk(&self, mut stream: TcpStream, service: &Service<'_>) -> io::Result<()> {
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
                Ok(httparse::Status::Complete(length)) => {
                    break self.respond(&request, head[length..].chain(&mut stream), service)?;
                }
                Ok(httparse::Status::Partial) if head.len() < LONGEST_HEAD => {}
                _ => {
                    break Response::error(
                        StatusCode::BadRequest,
                        "malformed or oversized request",
                    );
                }
            }
        };
        let allowed = if service.takes_posts { "GET, HEAD, POST" } else { "GET, HEAD" };
        response.send(&mut stream, !head.starts_with(b"HEAD "), allowed)?;
        // Closing with input unread would reset the connection, and could lose the answer.
        stream.shutdown(Shutdown::Write)?;
        io::copy(&mut stream.take(16 * LONGEST_BODY as u64), &mut io::sink()).map(drop)
    }

    fn respond(
        &self,
        request: &httparse::Request<'_, '_>,
        mut rest: impl Read,
        service: &Service<'_>,
    ) -> io::Result<Response> {
        let refuse = |status, message: &str| Ok(Response::error(status, message));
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
            return refuse(StatusCode::Forbidden, &format!("open {}", self.url()));
        }
        let path = request.path.and_then(|target| target.split('?').next()).unwrap_or_default();
        match request.method {
            Some("GET" | "HEAD") => return Ok((service.answer)(path, None)),
            Some("POST") if service.takes_posts => {}
            _ => return refuse(StatusCode::MethodNotAllowed, "that method is not answered here"),
        }

        // No other site's form can send this type, and no other site's script may without asking.
        let is_json =
            |value: &str| value.split(';').next().is_some_and(|it| it.trim() == "application/json");
        if !values("Content-Type").any(|value| is_json(&value)) {
            return refuse(StatusCode::UnsupportedType, "a POST must be application/json");
        }
        let lengths: Vec<_> = values("Content-Length").map(|value| value.parse::<u64>()).collect();
        match lengths[..] {
            [Ok(length)] if length > LONGEST_BODY as u64 => refuse(
                StatusCode::TooLarge,
                &format!("that is more than {} MiB", LONGEST_BODY >> 20),
            ),
            [Ok(length)] if values("Transfer-Encoding").count() == 0 => {
                let mut body = vec![0; length as usize];
                rest.read_exact(&mut body)?;
                Ok((service.answer)(path, Some(&body)))
            }
            _ => refuse(StatusCode::LengthRequired, "a POST needs one Content-Length"),
        }
    }

    fn is_own(&self, host: &str) -> bool {
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        port == self.port.to_string()
            && (name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost"))
    }
}
