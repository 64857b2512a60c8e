//! The failures of an experiment's bots, and the trials that could not be played.

use maud::{Markup, html};

use crate::model::Summary;
use crate::output::failures::name;
use crate::server::web::games::games_url;
use crate::server::web::layout::Target;
use crate::server::web::stderr::stderr_box;
use crate::server::web::text::count;
use crate::store::Selection;

/// It shows each side's first failure, which stays in its place while more games fail. A file
/// cannot link to the other failures, so it has the `latest` of them.
pub fn section(summary: &Summary, latest: Markup, target: Target) -> Markup {
    let status = &summary.status;
    let list_url = games_url(&status.experiment, Selection::Failed, None);
    html! {
        section #failures {
            @if !summary.failures.is_empty() {
                h2 { "Failures" }
                .card {
                    p {
                        "A bot failed in " (count(status.failed_games)) " games."
                        @if target == Target::Server { " " a href=(list_url) { "The list" } " has the stderr of each." }
                    }
                    @for side in &summary.failures {
                        details id={"first-failure-" (side.side.as_deref().unwrap_or_default())} open {
                            summary { strong { (name(side, status)) } " failed in " (count(side.games)) ", first with: " (side.failure) }
                            (stderr_box(side.stderr.as_deref().unwrap_or_default()))
                        }
                    }
                    @if target == Target::File { p { "These are the latest:" } (latest) }
                }
            }
            @if status.set_aside_trials > 0 {
                p.card { (count(status.set_aside_trials)) " trials could not be played. The SQL view set_aside_trials says why." }
            }
        }
    }
}
