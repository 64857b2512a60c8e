//! Plays a ranking in rounds: when all matches of one have ended, their results choose the next.
//!
//! Every step starts from what is stored, so the command may be killed at any moment.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Result, anyhow};
use tracing::warn;
use tunefarm_cli::input::BadInput;
use tunefarm_cli::text::{describe, printable_lines};
use tunefarm_tuning::ranking::{Allowance, Misfit, Ranking};

use crate::config::{PriorityOptions, Request};
use crate::model::{ExperimentState, MatchStatus, StoredRanking};
use crate::output::ranking::{RankingProgress, describe_leader, format_score};
use crate::output::shell_quote;
use crate::store::Database;

pub const POLL_INTERVAL: Duration = Duration::from_millis(200);
/// A worker keeps four setups ready. With more matches at once, it would prepare them again and again.
const MAX_OPEN_MATCHES: usize = 3;

enum Step {
    Wait,
    /// A new round is stored, and its matches can be submitted at once.
    Continue,
    End(Result<()>),
}

pub struct Rounds<'a> {
    database: &'a Database,
    name: &'a str,
    share: PriorityOptions,
    /// The matches that this command has submitted. Submitting resumes one that is paused or failed.
    submitted: BTreeSet<i32>,
    /// How many matches had ended when the ratings were last stored.
    rated_matches: usize,
    /// Who led then.
    standing: String,
    progress: RankingProgress,
}

impl<'a> Rounds<'a> {
    pub fn new(database: &'a Database, name: &'a str, share: PriorityOptions) -> Self {
        Self {
            database,
            name,
            share,
            submitted: BTreeSet::new(),
            rated_matches: 0,
            standing: "no ratings yet".to_owned(),
            progress: RankingProgress::new(),
        }
    }

    /// Plays until the budget is spent. An outage of any length does not end it.
    pub async fn play(mut self) -> Result<()> {
        let mut is_in_outage = false;
        loop {
            let step = self.step().await;
            let was_in_outage = std::mem::replace(&mut is_in_outage, step.is_err());
            match step {
                Ok(Step::End(result)) => return result,
                Ok(Step::Continue) => continue,
                Err(error) if error.is::<BadInput>() => return Err(error),
                Err(error) if !was_in_outage => {
                    let (name, cause) = (self.name, describe(error.as_ref()));
                    warn!("cannot go on with `{name}`, and will keep trying: {cause}");
                }
                Ok(Step::Wait) | Err(_) => {}
            }
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    }

    async fn step(&mut self) -> Result<Step> {
        let Some(budget) = self.database.attend_ranking(self.name).await? else {
            return Ok(Step::End(Err(anyhow!("`{}` was deleted", self.name))));
        };
        let mut matches = self.database.ranking_matches(self.name).await?;
        let games: u64 = matches.iter().map(|it| it.games).sum();
        let all_matches = matches.len();
        matches.retain(|it| it.state != Some(ExperimentState::Finished));
        let ended = all_matches - matches.len();
        if matches.is_empty() || ended != self.rated_matches {
            let Some(ranking) = self.database.stored_ranking(self.name).await? else {
                return Ok(Step::Continue);
            };
            let fit = self.rate(&ranking).await?;
            self.rated_matches = ended;
            if matches.is_empty() {
                return self.begin_round(&ranking, &fit).await;
            }
        }
        matches.truncate(MAX_OPEN_MATCHES);
        for open in &matches {
            let is_due = match open.state {
                _ if !self.submitted.contains(&open.number) => true,
                // Another command for this ranking pauses its matches when it is interrupted.
                None | Some(ExperimentState::Paused) => true,
                // A coordinator runs only what was requested after it started.
                Some(ExperimentState::Stopped) => self.database.endpoint().await?.is_some(),
                Some(ExperimentState::Failed | ExperimentState::Cancelled) => {
                    return Ok(Step::End(Err(self.failure(open))));
                }
                Some(_) => false,
            };
            if is_due {
                self.submit(open).await?;
            }
        }
        let activity = self.obstacle(&matches[0]).await?;
        let activity = activity.as_ref().unwrap_or(&self.standing);
        self.progress.show(games, budget, activity);
        Ok(Step::Wait)
    }

    /// Why a match makes no progress.
    async fn obstacle(&self, open: &MatchStatus) -> Result<Option<String>> {
        if open.note.is_some() {
            return Ok(open.note.clone());
        }
        let progress = self.database.progress(&open.experiment).await?;
        let has_no_workers = progress.is_some_and(|it| it.phase_goal > 0 && it.threads == 0);
        Ok(has_no_workers.then(|| "waiting for workers".to_owned()))
    }

    async fn submit(&mut self, open: &MatchStatus) -> Result<()> {
        let ranking = self.database.stored_ranking(self.name).await?;
        if let Some(request) = ranking.and_then(|it| Request::for_match(&it, open, self.share)) {
            self.database.submit(&request).await?;
            self.submitted.insert(open.number);
        }
        Ok(())
    }

    /// Fits the ratings to the matches that have ended, and stores them.
    async fn rate(&mut self, ranking: &StoredRanking) -> Result<Ranking> {
        let tallies = self.database.pair_tallies(ranking).await?;
        let fit = Ranking::fit(ranking.bots.len(), &tallies);
        let misfit = fit.misfit().map(|it| describe_misfit(ranking, it));
        self.database.store_ratings(ranking, &fit, misfit).await?;
        if let Some(&leader) = fit.order().first() {
            let chance = fit.chances_of_being_best()[leader];
            self.standing = describe_leader(&ranking.bots[leader].name, chance);
        }
        Ok(fit)
    }

    async fn begin_round(&self, ranking: &StoredRanking, fit: &Ranking) -> Result<Step> {
        let newcomers = ranking.newcomers.iter();
        let newcomers: Vec<usize> = newcomers.filter_map(|it| ranking.position(it)).collect();
        let allowance = Allowance {
            games: ranking.games,
            games_left: ranking.games_left,
            step: ranking.definition.games_per_rotation(),
        };
        let round = fit.next_round(&newcomers, allowance);
        self.database.store_round(ranking, &round).await?;
        Ok(match round[..] {
            [] => Step::End(Ok(())),
            _ => Step::Continue,
        })
    }

    fn failure(&self, failed: &MatchStatus) -> anyhow::Error {
        let MatchStatus { a, b, note, .. } = failed;
        let cause = note.as_deref().unwrap_or("it was cancelled");
        let message = format!(
            "the match of {a} (side A) against {b} (side B) failed: {cause}\n\
             The same command tries it again, and `rank --name {} --remove BOT` goes on without a bot.",
            shell_quote(self.name)
        );
        anyhow!(printable_lines(&message))
    }
}

fn describe_misfit(ranking: &StoredRanking, misfit: Misfit) -> String {
    format!(
        "{} scored {} against {}, where the ratings predict {}. One rating for each bot does not \
         describe these results, so read the pairs too.",
        ranking.bots[misfit.a].name,
        format_score(misfit.score),
        ranking.bots[misfit.b].name,
        format_score(misfit.predicted)
    )
}
