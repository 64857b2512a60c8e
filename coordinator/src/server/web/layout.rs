//! The HTML that all pages share: the document, links and tables.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use url::form_urlencoded;

use super::text::now;

const STYLE: &str = concat!(
    include_str!("assets/style.css"),
    include_str!("assets/replay.css")
);
const SCRIPT: &str = concat!(
    include_str!("assets/page.js"),
    include_str!("assets/board.js"),
    include_str!("assets/viewer.js"),
    include_str!("assets/replay.js")
);
const ICON: &str = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E%3Cpath d='M1 13l4-6 3 3 7-8' fill='none' stroke='%232563eb' stroke-width='2.5'/%3E%3C/svg%3E";

/// Where a page goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    /// The coordinator serves the page.
    Server,
    /// The page is saved as a file. It has no links to other pages, and does not update.
    File,
}

pub struct Page {
    pub title: String,
    /// The contents of `<main>`. An update changes only the nodes that differ, and matches elements by their ids.
    pub main: Markup,
    /// Whether the page updates by itself.
    pub is_live: bool,
}

impl Page {
    pub fn document(&self, target: Target) -> String {
        let is_served = target == Target::Server;
        // All text is escaped. The policy is a second defence, and it blocks requests to other hosts.
        let nonce = format!("{:032x}", rand::random::<u128>());
        let policy = format!(
            "default-src 'none'; img-src data:; connect-src 'self'; frame-src 'self'; base-uri 'none'; form-action 'none'; style-src 'nonce-{nonce}'; script-src 'nonce-{nonce}'"
        );
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta http-equiv="Content-Security-Policy" content=(policy);
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (self.title) " · Tunefarm" }
                    link rel="icon" href=(ICON);
                    style nonce=(nonce) { (PreEscaped(STYLE)) }
                }
                body.stale[!is_served] {
                    header {
                        strong { "Tunefarm" }
                        @if is_served {
                            nav { a href="./" { "Experiments" } a href="workers" { "Workers" } }
                        } @else {
                            span.faint { "Written on " time { (now()) } }
                        }
                    }
                    #messages { p #contact role="status" {} p #answer role="alert" {} }
                    main data-live[is_served && self.is_live] { (self.main) }
                    script nonce=(nonce) { (PreEscaped(SCRIPT)) }
                }
            }
        };
        // Control characters are replaced, because a report may be printed to a terminal.
        page.into_string().replace("\r\n", "\n").replace(
            |character: char| character.is_control() && !"\n\t".contains(character),
            "\u{fffd}",
        )
    }
}

/// The relative URL of a page about an experiment. `extra` is added to the query string.
pub fn page_url(path: &str, experiment: &str, extra: &[(&str, String)]) -> String {
    let mut query = form_urlencoded::Serializer::new(String::new());
    query.append_pair("name", experiment).extend_pairs(extra);
    format!("{path}?{}", query.finish())
}

/// A table with one cell for each heading. On a narrow screen, each row becomes a paragraph in
/// which the cells carry their headings. The first cell names the row.
pub fn list<const N: usize>(
    headings: [&str; N],
    rows: impl Iterator<Item = [Markup; N]>,
) -> Markup {
    let rows = html! {
        @for cells in rows {
            tr {
                @for (heading, cell) in headings.iter().zip(cells) {
                    td.number[heading.starts_with('#')] data-heading=(heading.trim_start_matches('#')) { (cell) }
                }
            }
        }
    };
    html! { .list { (table(&headings, rows)) } }
}

/// A table that scrolls if it is too wide. A heading that starts with `#` marks a column of numbers.
pub fn table(headings: &[&str], rows: Markup) -> Markup {
    html! {
        .scroll {
            table {
                thead { tr { @for heading in headings { th.number[heading.starts_with('#')] { (heading.trim_start_matches('#')) } } } }
                tbody { (rows) }
            }
        }
    }
}
