//! Checks who may see the web page and the metrics, and who may use the page's controls.

use std::net::IpAddr;

use axum::extract::{Query, Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use axum_extra::extract::cookie::{Cookie, CookieJar, SameSite};
use serde::Deserialize;

use super::response::error_page;
use crate::server::auth::{Role, Tokens, control_token};

/// `page.js` sends this header with each use of a control.
const CONTROL_HEADER: &str = "tunefarm-control";
/// A reverse proxy adds one of these, and its requests come from loopback whoever sent them.
const PROXY_HEADERS: [&str; 3] = ["forwarded", "x-forwarded-for", "x-real-ip"];

/// What a request may do. The access check adds it to the request's extensions.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    View,
    Control,
}

#[derive(Clone)]
pub struct WebAuth {
    pub tokens: Tokens,
    /// Whether the coordinator listens on a loopback address.
    pub is_loopback: bool,
    pub is_tls: bool,
    pub port: u16,
}

#[derive(Deserialize)]
struct TokenQuery {
    token: String,
}

impl WebAuth {
    /// A browser shares cookies between all ports of a host, so the name contains the port.
    fn cookie_name(&self) -> String {
        format!("tunefarm{}", self.port)
    }

    fn cookie(&self, token: String) -> Cookie<'static> {
        Cookie::build((self.cookie_name(), token))
            .path("/")
            .http_only(true)
            .same_site(SameSite::Lax)
            .secure(self.is_tls)
            .build()
    }

    fn access_of_token(&self, token: &[u8]) -> Option<Access> {
        if self.tokens.gives_controls(token) {
            return Some(Access::Control);
        }
        self.tokens
            .matches(Role::View, token)
            .then_some(Access::View)
    }

    /// The most that the request's cookie, its bearer token or its place on loopback gives.
    fn access(&self, request: &Request) -> Option<Access> {
        let headers = request.headers();
        let cookies = CookieJar::from_headers(headers);
        let cookie = cookies.get(&self.cookie_name());
        let cookie = cookie.map(|cookie| cookie.value().as_bytes());
        let bearer = headers.get(header::AUTHORIZATION);
        let bearer = bearer.and_then(|value| value.as_bytes().strip_prefix(b"Bearer "));
        let is_proxied = PROXY_HEADERS.iter().any(|&name| headers.contains_key(name));
        let local = if is_proxied {
            Access::View
        } else {
            Access::Control
        };
        let local = (self.is_loopback && has_loopback_host(request)).then_some(local);
        let tokens = cookie.into_iter().chain(bearer);
        let given = tokens.filter_map(|token| self.access_of_token(token));
        given.chain(local).max()
    }
}

pub async fn require_view_access(
    State(auth): State<WebAuth>,
    mut request: Request,
    next: Next,
) -> Response {
    if let Ok(Query(TokenQuery { token })) = Query::try_from_uri(request.uri())
        && let Some(access) = auth.access_of_token(token.as_bytes())
    {
        let token = match access {
            Access::View => token,
            Access::Control => control_token(auth.tokens.get(Role::Admin)),
        };
        // The token moves from the URL into a cookie, so that no link or screenshot shows it.
        let cookies = CookieJar::new().add(auth.cookie(token));
        return (cookies, Redirect::to("./")).into_response();
    }
    if let Some(access) = auth.access(&request) {
        request.extensions_mut().insert(access);
        next.run(request).await
    } else if auth.is_loopback {
        error_page(
            StatusCode::FORBIDDEN,
            "Unknown host name",
            "Open this page as localhost, or by the address that `coordinator invite --view` prints.",
        )
    } else {
        error_page(
            StatusCode::UNAUTHORIZED,
            "The view token is needed",
            "Open the address that `coordinator invite --view` prints on the coordinator's machine.",
        )
    }
}

/// Whether a page of this coordinator sent the request, or a program that is no browser.
///
/// A browser sends its cookie with another site's requests too, and reaches loopback for any site.
/// But it lets that site add a header only if this server agrees, which it never does. Browsers
/// also say themselves where a request comes from.
pub fn is_from_own_page(headers: &HeaderMap) -> bool {
    let site = headers.get("sec-fetch-site");
    headers.contains_key(CONTROL_HEADER) && site.is_none_or(|site| site == "same-origin")
}

/// This check prevents DNS rebinding, in which another web site points its own host name at
/// 127.0.0.1, and its scripts may then read this page.
fn has_loopback_host(request: &Request) -> bool {
    let from_header = || {
        let host = request.headers().get(header::HOST)?;
        Authority::try_from(host.as_bytes()).ok()
    };
    let Some(authority) = request.uri().authority().cloned().or_else(from_header) else {
        return false;
    };
    let host = authority.host().trim_matches(['[', ']']);
    host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}
