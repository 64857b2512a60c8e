//! Tries a CodinGame referee, and says how its games will be played.

use anyhow::{Context, Result};
use tunefarm_bot_core::game::Seed;
use tunefarm_runner::{CodinGameFindings, CodinGameSettings, GameOutcome};

use super::build::Preflight;
use super::diagnostic::Diagnostic;
use super::lockstep::check_lockstep;
use super::probe::{MIN_SAMPLE_GAMES, Probe, with_stand_in_bot};
use crate::config::PLAYERS;

/// `init` gives up on a bot whose games are longer than this, and leaves it to `check`.
const MAX_QUICK_GAME_SECONDS: f64 = 10.0;

impl Preflight {
    /// Guesses the number of players, from the numbers with which the referee finishes a game.
    pub fn find_player_count(&self) -> Result<usize> {
        let definition = with_stand_in_bot(&self.request.definition, &["true"]);
        let runner = self.runner(&self.tuning_setup(definition))?;
        let referee = runner
            .codingame_referee()
            .context("it is another kind of referee")?;
        let try_with = |players: usize| referee.replay(Seed(1), players, "", &self.stop);
        let asks_last_seat = |players: usize| {
            let steps = try_with(players)
                .into_iter()
                .flat_map(|replay| replay.steps);
            steps
                .filter_map(|step| step.exchange)
                .any(|asked| asked.seat == players - 1 && asked.prompt.line_count > 0)
        };
        let (least, most) = PLAYERS.into_inner();
        let mut more = least + 1..=most;
        if let Err(error) = try_with(least) {
            return Ok(more
                .find(|&players| try_with(players).is_ok())
                .ok_or(error)?);
        }
        // A game for three may also run with two, but it breaks with four.
        let is_limit = |&players: &usize| {
            players < most && asks_last_seat(players) && try_with(players + 1).is_err()
        };
        Ok(more.find(is_limit).unwrap_or(least))
    }

    /// Plays a few games, and returns what they show. It fails if they are slow.
    pub fn try_codingame_quickly(&self) -> Result<Vec<Diagnostic>> {
        let mut definition = self.request.definition.clone();
        definition.limits.game_seconds = MAX_QUICK_GAME_SECONDS;
        let probe = Probe::new(self, &definition)?;
        let start = definition.parameters.start();
        let games = (1..=MIN_SAMPLE_GAMES).map(|seed| probe.play(seed, &start));
        let sample: Vec<GameOutcome> = games.collect::<Result<_>>()?;
        let mut diagnostics = check_referee(&probe, &sample);
        diagnostics.push(check_lockstep(&sample, &definition));
        Ok(diagnostics)
    }
}

/// What the games of `sample`, which `probe` has played, have shown. It is empty for other referees.
pub fn check_referee(probe: &Probe, sample: &[GameOutcome]) -> Vec<Diagnostic> {
    let Some(findings) = probe.codingame_findings() else {
        return Vec::new();
    };
    let league = match findings.league {
        Some(league) if league < *CodinGameSettings::LEAGUES.end() => format!("league {league}"),
        _ => "the highest league".to_owned(),
    };
    let mode = describe_mode(findings);
    let rules = if findings.is_league_guessed {
        Diagnostic::warning(format!(
            "all leagues start alike, so the highest cannot be found: if the game has leagues, \
             set `league` under [referee] to the last one; {mode}"
        ))
    } else {
        Diagnostic::ok(format!("the referee plays {league}; {mode}"))
    };
    vec![rules, check_seed(findings, sample)]
}

fn describe_mode(findings: CodinGameFindings) -> &'static str {
    match (findings.is_isolated, findings.runs_viewer) {
        (false, false) => "games reuse its classes, and leave out the viewer's work",
        (false, true) => "games reuse its classes, and its rules need the viewer's work",
        (true, _) => "each game loads its classes anew, which is slower",
    }
}

fn check_seed(findings: CodinGameFindings, sample: &[GameOutcome]) -> Diagnostic {
    if !findings.is_repeatable {
        Diagnostic::warning(
            "the referee does not follow its seed alone, so games cannot be paired, and more \
             games are needed; `isolate = false` under [referee] makes them cheaper, if the referee \
             keeps nothing from one game to the next",
        )
    } else if sample.iter().all(|game| game.moves == sample[0].moves) {
        Diagnostic::warning(
            "the bot made the same moves with every seed, so more games may tell nothing new; \
             make its first moves random, or name several opponents",
        )
    } else {
        Diagnostic::ok("the referee follows the seed, and plays as it does in a fresh JVM")
    }
}
