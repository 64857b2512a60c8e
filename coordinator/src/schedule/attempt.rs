//! One attempt to show that the tuned vector is better than the start vector, or a bot better than
//! its rival. The number of games is fixed before the attempt, unless its budget is automatic or a
//! sequential test ends it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tunefarm_tuning::looks::{Conclusion, Looks};
use tunefarm_tuning::sequential::{Decision, Sequential, Test};
use tunefarm_tuning::space::Vector;
use tunefarm_tuning::stats::{Estimate, Tally, Verdict, error_rate};
use tunefarm_tuning::trial::{Outcome, TrialFormat};

use crate::model::{Budget, Definition, Phase, PhaseBudget, Trial, TuningEnd};

/// A sequential test stops at a moment that depends on the results, which makes an ordinary
/// interval too narrow. So if the test's decision does not imply a verdict, the interval must
/// exclude zero at this much stricter error rate.
const SEQUENTIAL_ERROR_RATE: f64 = 0.001;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GameCounts {
    /// Trials proposed, including those that were set aside.
    pub trials: u64,
    /// Games proposed, without those that were set aside.
    pub proposed: u64,
    /// Games whose results have been absorbed.
    pub absorbed: u64,
}

impl GameCounts {
    /// Whether at least `budget` games were proposed, and all of them were absorbed.
    pub fn is_complete(self, budget: u64) -> bool {
        self.proposed >= budget && self.absorbed == self.proposed
    }
}

/// The games that decide the verdict, or the games against one held-out opponent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Series {
    /// In games.
    pub budget: u64,
    pub games: GameCounts,
    tally: Tally,
    /// The trials that were set aside. They may be just those that one side would have lost.
    #[serde(default)]
    pub missing: u64,
}

impl Series {
    fn new(budget: u64) -> Self {
        Self {
            budget,
            games: GameCounts::default(),
            tally: Tally::default(),
            missing: 0,
        }
    }

    fn estimate(&self, trial_format: TrialFormat, error_rate: f64) -> Estimate {
        self.tally
            .estimate_with_missing(self.missing, trial_format, error_rate)
    }

    fn needs_trials(&self) -> bool {
        self.games.proposed < self.budget
    }
}

/// The estimate during an attempt. It is for charts only, and has no effect on the verdict.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InterimEstimate {
    pub attempt: u32,
    pub games: u64,
    pub estimate: Estimate,
    /// The log-likelihood ratio of a sequential test.
    pub llr: Option<f64>,
}

/// An attempt's result for one player count, or against one held-out opponent.
pub struct Detail<'a> {
    pub players: Option<usize>,
    pub opponent: Option<&'a str>,
    pub tally: Tally,
    pub estimate: Estimate,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    /// Attempts are numbered from 1.
    #[serde(rename = "attempt")]
    pub number: u32,
    /// The attempt's number among those that are not void. The error rate halves each time it grows.
    #[serde(rename = "level")]
    counted_number: u32,
    pub is_void: bool,
    /// The verification budget when the attempt began.
    #[serde(rename = "allowance")]
    pub budget: PhaseBudget,
    /// Replaces the turn time of the definition's verification clock.
    #[serde(default)]
    pub turn_ms: Option<f64>,
    #[serde(default)]
    pub tuning_end: Option<TuningEnd>,
    /// Under an automatic budget, the main series' own budget grows from one look to the next.
    #[serde(default)]
    looks: Option<Looks>,
    /// Why the last look was the last.
    #[serde(default)]
    pub conclusion: Option<Conclusion>,
    /// The vector that is being verified.
    pub vector: Vector,
    /// The number of tuning games that led to `vector`.
    pub tune_games: u64,
    /// The games that decide the verdict.
    pub main: Series,
    pub sequential: Option<Sequential>,
    /// Once a trial is missing: the sequential test if A lost all missing trials, and if it won them.
    #[serde(default)]
    sequential_extremes: Option<[Sequential; 2]>,
    #[serde(rename = "contest")]
    pub trial_format: TrialFormat,
    /// The main series split by player count. It is empty if the experiment has only one count.
    by_players: BTreeMap<usize, Tally>,
    #[serde(default)]
    missing_by_players: BTreeMap<usize, u64>,
    /// Each held-out opponent's name and series. A series has half as many games as the main one.
    holdouts: Vec<(String, Series)>,
}

impl Attempt {
    /// `games` is the longest length of the main series, which the caller has worked out from `budget`.
    pub fn new(
        definition: &Definition,
        previous: Option<&Self>,
        vector: Vector,
        tune_games: u64,
        budget: Budget,
        games: u64,
    ) -> Self {
        let counted_number = previous.map_or(1, |previous| {
            previous.counted_number + u32::from(!previous.is_void)
        });
        let mut by_players: BTreeMap<usize, Tally> = definition
            .players
            .iter()
            .map(|&players| (players, Tally::default()))
            .collect();
        if by_players.len() == 1 {
            by_players.clear();
        }
        let sequential = definition.sequential_test().map(|test| {
            let share = error_rate(counted_number) / error_rate(1);
            Sequential::new(Test {
                alpha: test.alpha * share,
                beta: test.beta * share,
                ..test
            })
        });
        let looks = (budget.verify.is_auto).then(|| {
            Looks::new(
                definition.games_per_trial(),
                games,
                error_rate(counted_number),
            )
        });
        let first_look = looks.as_ref().and_then(|looks| looks.after(0));
        // Under an automatic budget, these games are planned when the main series has ended.
        let holdout_games = if looks.is_some() {
            0
        } else {
            games.div_ceil(2)
        };
        let holdouts = definition.opponents.holdout.iter();
        Self {
            number: previous.map_or(1, |previous| previous.number + 1),
            counted_number,
            is_void: false,
            budget: budget.verify,
            turn_ms: budget.verify_turn_ms,
            tuning_end: None,
            looks,
            conclusion: None,
            vector,
            tune_games,
            main: Series::new(first_look.unwrap_or(games)),
            sequential,
            sequential_extremes: None,
            missing_by_players: BTreeMap::new(),
            trial_format: definition.trial_format(),
            by_players,
            holdouts: holdouts
                .map(|bot| (bot.name.clone(), Series::new(holdout_games)))
                .collect(),
        }
    }

    fn all_series(&self) -> impl Iterator<Item = &Series> {
        let holdouts = self.holdouts.iter().map(|(_, series)| series);
        [&self.main].into_iter().chain(holdouts)
    }

    /// The series that the trials of `phase` belong to.
    pub fn series_mut(&mut self, phase: Phase) -> &mut Series {
        match phase.holdout() {
            Some(index) => {
                let (_, series) = &mut self.holdouts[index];
                series
            }
            None => &mut self.main,
        }
    }

    /// The phase of the next trial. `None` if all trials have been proposed.
    pub fn next_phase(&self) -> Option<Phase> {
        let index = self.all_series().position(Series::needs_trials)?;
        Some(Phase::Verify {
            attempt: self.number,
            holdout: index.checked_sub(1),
        })
    }

    /// Adds a trial's result. Returns an interim estimate about a hundred times in an attempt.
    pub fn absorb(&mut self, trial: &Trial, outcome: Outcome) -> Option<InterimEstimate> {
        if trial.phase.holdout().is_none()
            && let Some(tally) = self.by_players.get_mut(&trial.players)
        {
            tally.add(outcome);
        }
        let games_before = self.main.games.absorbed;
        let series = self.series_mut(trial.phase);
        series.games.absorbed += u64::from(outcome.games);
        series.tally.add(outcome);
        let extremes = self.sequential_extremes.iter_mut().flatten();
        for sequential in self.sequential.iter_mut().chain(extremes) {
            sequential.add(outcome);
        }
        self.look();
        let games = self.main.games.absorbed;
        // If the length is not known, the spacing grows with the games played.
        let spacing = if self.sequential.is_some() || self.looks.is_some() {
            (games / 64).max(16).next_power_of_two()
        } else {
            self.main.budget.div_ceil(100)
        };
        let is_due = games / spacing > games_before / spacing;
        let is_last = games > games_before && (self.is_finished() || self.conclusion.is_some());
        (is_due || is_last).then(|| InterimEstimate {
            attempt: self.number,
            games,
            estimate: self
                .main
                .estimate(self.trial_format, self.main_error_rate()),
            llr: self.sequential.as_ref().map(Sequential::llr),
        })
    }

    /// When all trials up to a look have their results, ends the main series or extends it. Waiting
    /// for all of them keeps short games, which arrive first, from biasing the look.
    fn look(&mut self) {
        let main = &mut self.main;
        let is_due = self.conclusion.is_none() && main.games.is_complete(main.budget);
        let Some(looks) = self.looks.as_ref().filter(|_| is_due) else {
            return;
        };
        self.conclusion = looks.conclusion(main.tally, main.missing, self.trial_format);
        if self.conclusion.is_none() {
            main.budget = looks.after(main.games.absorbed).unwrap_or(main.budget);
        } else {
            for (_, series) in &mut self.holdouts {
                series.budget = main.games.absorbed.div_ceil(2);
            }
        }
    }

    /// Whether an automatic budget has ended the attempt before its limit.
    pub fn has_enough_games(&self) -> bool {
        self.conclusion.is_some_and(|it| it != Conclusion::Limit)
    }

    /// The error rate at which the intervals of the main series are computed.
    fn main_error_rate(&self) -> f64 {
        self.looks
            .as_ref()
            .map_or(self.error_rate(), Looks::error_rate)
    }

    /// Notes that a trial was set aside.
    pub fn add_missing(&mut self, trial: &Trial) {
        self.series_mut(trial.phase).missing += 1;
        if trial.phase.holdout().is_none() {
            *self.missing_by_players.entry(trial.players).or_default() += 1;
            self.add_missing_to_sequential(trial.games());
        }
    }

    /// Counts the missing trials of a main series that was stored in format 1, which has no such count.
    pub fn recount_missing(&mut self, open_trials: u64, games_per_trial: u64) {
        let known = self.main.tally.trials() + open_trials + self.main.missing;
        for _ in known..self.main.games.trials {
            self.main.missing += 1;
            self.add_missing_to_sequential(games_per_trial);
        }
    }

    fn add_missing_to_sequential(&mut self, games: u64) {
        if let Some(sequential) = &self.sequential {
            let copies = || [sequential.clone(), sequential.clone()];
            let [worst, best] = self.sequential_extremes.get_or_insert_with(copies);
            worst.add(Outcome::head_to_head(games as u32, [0, 0, 2]));
            best.add(Outcome::head_to_head(games as u32, [2, 0, 0]));
        }
    }

    /// Counts the games of all series.
    pub fn absorbed_games(&self) -> u64 {
        self.all_series().map(|series| series.games.absorbed).sum()
    }

    /// Counts the games of all series.
    pub fn planned_games(&self) -> u64 {
        self.all_series()
            .map(|series| series.budget.max(series.games.proposed))
            .sum()
    }

    /// The length of the main series: as planned, or as played if a sequential test has ended it.
    pub fn games(&self) -> u64 {
        let absorbed = self.main.games.absorbed;
        if self.decision().is_some() {
            absorbed
        } else {
            self.main.budget.max(absorbed)
        }
    }

    /// The decision of a sequential test, once it holds whichever way the missing trials went.
    pub fn decision(&self) -> Option<Decision> {
        let decision = self.sequential.as_ref()?.decision();
        let mut extremes = self.sequential_extremes.iter().flatten();
        decision.filter(|_| extremes.all(|extreme| extreme.decision() == decision))
    }

    pub fn is_finished(&self) -> bool {
        self.is_void
            || self.decision().is_some()
            || self
                .all_series()
                .all(|series| series.games.is_complete(series.budget))
    }

    pub fn error_rate(&self) -> f64 {
        error_rate(self.counted_number)
    }

    /// The gain in Elo, its interval and the verdict. It is `None` until the attempt has finished,
    /// so that nobody can stop at a lucky moment.
    pub fn final_estimate(&self) -> Option<Estimate> {
        if !self.is_finished() {
            return None;
        }
        let mut estimate = self
            .main
            .estimate(self.trial_format, self.main_error_rate());
        if let Some(sequential) = &self.sequential {
            let [elo0, elo1] = sequential.test.bounds.elos();
            let strict_rate = SEQUENTIAL_ERROR_RATE * self.error_rate() / error_rate(1);
            estimate.verdict = match self.decision() {
                Some(Decision::H1) if elo0 >= 0.0 => Verdict::Better,
                Some(Decision::H0) if elo1 <= 0.0 => Verdict::Worse,
                _ => self.main.estimate(self.trial_format, strict_rate).verdict,
            };
        }
        Some(estimate)
    }

    /// About how many games the next attempt would need, if this one was inconclusive.
    pub fn games_to_settle(&self) -> Option<u64> {
        if self.sequential.is_some() || self.final_estimate()?.verdict != Verdict::Inconclusive {
            return None;
        }
        let next_rate = error_rate(self.counted_number + 1);
        // A new attempt will miss the same share of its trials, so the lead must survive both extremes.
        let [worst, best] = self.main.tally.extremes(self.main.missing);
        let elo = |tally: Tally| tally.estimate(self.trial_format, next_rate).elo.0;
        let tally = if elo(worst) > 0.0 {
            worst
        } else if elo(best) < 0.0 {
            best
        } else {
            return None;
        };
        let games = tally.games_to_settle(self.trial_format, next_rate)?;
        Some(games.max(self.games() + 1))
    }

    /// There are no details until the attempt has finished.
    pub fn details(&self) -> impl Iterator<Item = Detail<'_>> {
        let by_players = self.by_players.iter().map(|(&players, &tally)| Detail {
            players: Some(players),
            opponent: None,
            tally,
            estimate: tally.estimate_with_missing(
                self.missing_by_players.get(&players).copied().unwrap_or(0),
                self.trial_format,
                self.main_error_rate(),
            ),
        });
        let holdouts = self.holdouts.iter().map(|(name, series)| Detail {
            players: None,
            opponent: Some(name),
            tally: series.tally,
            estimate: series.estimate(TrialFormat::AgainstPool, self.error_rate()),
        });
        by_players
            .chain(holdouts)
            .filter(|detail| self.is_finished() && detail.tally.games() > 0)
    }
}
