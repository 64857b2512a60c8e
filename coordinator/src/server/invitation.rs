//! The lines that `coordinator invite` prints. Each contains a token.

use url::form_urlencoded;

use crate::output::shell_quote;
use crate::store::Endpoint;

/// The shell command that starts a worker for this coordinator.
pub fn worker_command(endpoint: &Endpoint, token: &str) -> String {
    let pin_flag = match &endpoint.pin {
        Some(pin) => format!(" --pin {pin}"),
        None => String::new(),
    };
    format!(
        "TUNEFARM_TOKEN={} worker --coordinator {}{pin_flag} --allow-programs",
        shell_quote(token),
        shell_quote(&endpoint.url)
    )
}

/// The URL that opens the web page with the view token, or with the token for its controls.
pub fn web_page_url(endpoint: &Endpoint, token: &str) -> String {
    let mut query = form_urlencoded::Serializer::new(String::new());
    query.append_pair("token", token);
    format!("{}/?{}", endpoint.url, query.finish())
}
