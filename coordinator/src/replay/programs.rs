//! Builds the programs of a stored game on this machine, from the files in the database.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use tokio_util::sync::CancellationToken;
use tunefarm_cli::input::BadInput;
use tunefarm_cli::text::printable_lines;
use tunefarm_runner::{
    BotCode, BuildCache, BuiltProgram, CannotBuild, ClockSettings, Contestant, Digest, Program,
};
use tunefarm_tuning::optimizers::Comparison;
use tunefarm_tuning::space::Vector;

use super::StoredGame;
use crate::model::PhaseSetup;

/// The program of one seat, as it played.
pub struct SeatProgram {
    pub program: Program,
    pub built: BuiltProgram,
    pub clock: ClockSettings,
    pub(super) cache: Arc<BuildCache>,
    values: Vec<(String, String)>,
}

impl SeatProgram {
    /// The name and the value of each parameter.
    pub fn values(&self) -> Vec<(&str, &str)> {
        let values = self.values.iter();
        values.map(|(name, text)| (&name[..], &text[..])).collect()
    }
}

impl StoredGame {
    /// The setup that the game's worker got, and the contestant in each seat.
    pub(super) fn line_up(&self) -> Result<(PhaseSetup, Vec<Contestant>)> {
        let (name, definition, game) = (&self.experiment, &self.definition, &self.record.game);
        let comparison = Comparison {
            a: Vector(self.record.a.clone()),
            b: Vector(self.record.b.clone()),
            ticket: 0,
            seed_group: None,
        };
        let phase = match game.attempt {
            None => PhaseSetup::tuning(name, definition),
            Some(_) => PhaseSetup::verifying(name, definition, &comparison.a),
        };
        let opponents = definition.opponents.all().map(|bot| bot.name.as_str());
        let sides: Vec<&str> = ["A", "B"].into_iter().chain(opponents).collect();
        let contestants = phase.contestants(&comparison, &Vec::from_iter(0..sides.len() - 2));
        let of_side = |side: &String| {
            let index = sides.iter().position(|known| known == side)?;
            contestants.get(index).cloned()
        };
        let seats: Option<Vec<Contestant>> = game.sides.iter().map(of_side).collect();
        Ok((phase, seats.context("the game has an unknown side")?))
    }

    pub async fn build_seat(&self, seat: usize) -> Result<SeatProgram> {
        let (mut phase, mut seats) = self.line_up()?;
        let contestant = seats.swap_remove(seat);
        let bot = phase.setup.bots.swap_remove(contestant.bot);
        let BotCode::Program(program) = bot.code else {
            bail!("seat {seat} has no program");
        };
        let cache = self.cache_with(&[&program], &phase.sources).await?;
        run_blocking(move |stop| {
            let built = cache.prepare_with(&program, &phase.options, stop);
            Ok(SeatProgram {
                built: built.map_err(explain_failed_build)?,
                program,
                clock: bot.clock,
                cache,
                values: bot.parameters.into_iter().zip(contestant.texts).collect(),
            })
        })
        .await
    }

    /// Opens the cache, and adds the files of `programs` that it lacks. A file comes from `sources`,
    /// or else from the database.
    pub(super) async fn cache_with(
        &self,
        programs: &[&Program],
        sources: &BTreeMap<Digest, Arc<[u8]>>,
    ) -> Result<Arc<BuildCache>> {
        let settings = (self.cache)()?;
        let cache = BuildCache::open(&settings.folder, settings.megabytes)?;
        for program in programs {
            for file in cache.missing_files(program) {
                let mut copy = cache.temp_file()?;
                if let Some(source) = sources.get(&file.digest) {
                    copy.write_all(source)?;
                } else {
                    let mut index = 0;
                    while let Some(chunk) = self.database.file_chunk(file.digest, index).await? {
                        copy.write_all(&chunk)?;
                        index += 1;
                    }
                }
                let stored = cache.store(file.digest, copy);
                stored.with_context(|| format!("cannot copy {}", file.path.as_str()))?;
            }
        }
        Ok(Arc::new(cache))
    }
}

/// Runs `work` on another thread. If this future is dropped, the token makes `work` end its programs.
pub(super) async fn run_blocking<T: Send + 'static>(
    work: impl FnOnce(&CancellationToken) -> Result<T> + Send + 'static,
) -> Result<T> {
    let stop = CancellationToken::new();
    let _stop_on_drop = stop.clone().drop_guard();
    tokio::task::spawn_blocking(move || work(&stop)).await?
}

pub(super) fn explain_failed_build(error: anyhow::Error) -> anyhow::Error {
    match error.downcast_ref::<CannotBuild>() {
        Some(failure) => anyhow!(BadInput::new(format!(
            "this machine cannot build the game's programs: {}",
            printable_lines(&failure.to_string())
        ))),
        None => error,
    }
}
