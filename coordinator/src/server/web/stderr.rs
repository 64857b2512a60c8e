//! Shows what a bot or a compiler wrote.

use console::strip_ansi_codes;
use maud::{Markup, html};

/// Removes colours and other codes for a terminal. `worker referee` passes them on escaped.
fn plain(text: &str) -> String {
    strip_ansi_codes(&text.replace("\\u{1b}[", "\u{1b}[")).into_owned()
}

/// The box opens at its end, where the error is.
pub fn stderr_box(stderr: &str) -> Markup {
    let text = plain(stderr);
    html! { .stderr tabindex="0" { pre { @if text.trim().is_empty() { "Nothing on stderr." } @else { (text.trim_end()) } } } }
}

/// A note or a warning. It may contain a compiler's output, whose first error matters most.
pub fn warning_box(text: &str) -> Markup {
    html! { pre.warning { (plain(text)) } }
}
