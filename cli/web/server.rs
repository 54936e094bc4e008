//! A server for one person's browser, on loopback only. It sends no files: every answer comes from
//! the caller's routes.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::net::{Ipv4Addr, TcpListener};

use anyhow::Context;
use axum::Router;
use axum::body::to_bytes;
use axum::extract::Request;
use axum::http::header::{CONTENT_TYPE, HOST, ORIGIN};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use tokio::runtime;

use crate::terminal::failure;

/// Of a request, in bytes.
const BODY_LIMIT: usize = 1 << 20;
/// In this header a page names what it shows. Another command may have the port by now.
const SUBJECT: &str = "sphyl-subject";
const JSON: &str = "application/json";
const LOOPBACK_HOSTS: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];
const COMMON_HEADERS: [(&str, &str); 5] = [
    ("connection", "close"),
    ("cache-control", "no-store"),
    ("content-security-policy", "frame-ancestors 'none'"),
    ("cross-origin-resource-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

pub(crate) type Reply = Result<Response, HttpError>;

/// `{"value": ...}`
pub(crate) fn reply(value: &impl Serialize) -> Reply {
    let value = serde_json::to_string(value)?;
    Ok(([(CONTENT_TYPE, JSON)], format!("{{\"value\":{value}}}")).into_response())
}

/// `{"error": "..."}`
pub(crate) struct HttpError(StatusCode, String);

impl HttpError {
    pub(crate) fn not_found(message: impl Into<String>) -> Self {
        Self(StatusCode::NOT_FOUND, message.into())
    }
}

impl<E: Into<anyhow::Error>> From<E> for HttpError {
    fn from(error: E) -> Self {
        let error = error.into();
        let status = match failure::is_bad_input(&error) {
            true => StatusCode::BAD_REQUEST,
            false => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self(status, format!("{error:#}"))
    }
}

impl IntoResponse for HttpError {
    fn into_response(self) -> Response {
        let body = serde_json::json!({ "error": self.1 }).to_string();
        (self.0, [(CONTENT_TYPE, JSON)], body).into_response()
    }
}

/// A short text that stands for a value, for as long as this build of Sphyl serves it.
pub(crate) fn digest(value: &impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    (env!("CARGO_PKG_VERSION"), value).hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// Refuses a page whose subject is not served here, which makes it reload. A script names none.
pub(crate) fn only_for_subject(
    routes: Router,
    is_served: impl Fn(&str) -> bool + Clone + Send + Sync + 'static,
) -> Router {
    // The page of another command asks for paths that this one lacks.
    let routes = routes.fallback(async || HttpError::not_found("there is no such page"));
    routes.layer(middleware::from_fn(move |request: Request, next: Next| {
        let subject = request.headers().get(SUBJECT).map(|it| it.to_str().unwrap_or_default());
        let is_stale = subject.is_some_and(|subject| !is_served(subject));
        async move {
            let stale = || HttpError(StatusCode::CONFLICT, "this page is out of date".into());
            if is_stale { Err(stale()) } else { Ok(next.run(request).await) }
        }
    }))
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
        listener.set_nonblocking(true)?;
        Ok(Self { port: listener.local_addr()?.port(), listener })
    }

    pub(crate) fn url(&self) -> String {
        format!("http://127.0.0.1:{}/", self.port)
    }

    /// Answers until the process ends. Each request has a thread, so a handler may block.
    pub(crate) fn serve(self, routes: Router) -> anyhow::Result<()> {
        let app = routes
            .layer(middleware::from_fn(run_blocking))
            .layer(middleware::from_fn(check_body))
            .layer(middleware::from_fn(check_sender))
            .layer(middleware::map_response(finish));
        let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
        Ok(runtime.block_on(async {
            axum::serve(tokio::net::TcpListener::from_std(self.listener)?, app).await
        })?)
    }
}

/// The Host check stops a site whose name has been pointed at 127.0.0.1. Any port passes, since a
/// tunnel may have another. The Origin check stops other sites' scripts, on loopback too.
async fn check_sender(headers: HeaderMap, request: Request, next: Next) -> Reply {
    let is_loopback = |host: &&str| {
        let with_port = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
        let name = with_port.map_or(*host, |(name, _)| name);
        LOOPBACK_HOSTS.iter().any(|known| name.eq_ignore_ascii_case(known))
    };
    let hosts: Vec<_> = headers.get_all(HOST).iter().collect();
    let host = if let [host] = hosts[..] { host.to_str().ok().filter(is_loopback) } else { None };
    let refuse = |message: &str| HttpError(StatusCode::FORBIDDEN, message.into());
    let host = host.ok_or_else(|| refuse("open this page as 127.0.0.1 or localhost"))?;
    let own = format!("http://{host}");
    if !headers.get_all(ORIGIN).iter().all(|it| it.as_bytes().eq_ignore_ascii_case(own.as_bytes()))
    {
        return Err(refuse(&format!("only pages of {own} are answered")));
    }
    Ok(next.run(request).await)
}

/// No other site's form can send JSON, and no other site's script may without asking.
async fn check_body(request: Request, next: Next) -> Reply {
    let (head, body) = request.into_parts();
    // A browser reads no answer until it has sent all, so a body is read on past the limit.
    let body = to_bytes(body, 16 * BODY_LIMIT).await.ok().filter(|it| it.len() <= BODY_LIMIT);
    let Some(body) = body else {
        let message = format!("that is more than {} MiB", BODY_LIMIT >> 20);
        return Err(HttpError(StatusCode::PAYLOAD_TOO_LARGE, message));
    };
    let content_type = head.headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let media_type = content_type.and_then(|value| value.split(';').next()).map(str::trim);
    if head.method == Method::POST && !body.is_empty() && media_type != Some(JSON) {
        return Err(HttpError(
            StatusCode::UNSUPPORTED_MEDIA_TYPE,
            format!("a POST must be {JSON}"),
        ));
    }
    Ok(next.run(Request::from_parts(head, body.into())).await)
}

async fn run_blocking(request: Request, next: Next) -> Reply {
    let runtime = runtime::Handle::current();
    Ok(tokio::task::spawn_blocking(move || runtime.block_on(next.run(request))).await?)
}

/// Adds the common headers, and gives axum's own refusals the form of ours.
async fn finish(mut response: Response) -> impl IntoResponse {
    let status = response.status();
    if !status.is_success() && response.headers().get(CONTENT_TYPE).is_none_or(|it| it != JSON) {
        let reason = status.canonical_reason().unwrap_or_default();
        response = HttpError(status, reason.to_lowercase()).into_response();
    }
    (COMMON_HEADERS, response)
}
