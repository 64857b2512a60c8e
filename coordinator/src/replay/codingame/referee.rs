//! Gives a game's stored moves to its CodinGame referee, in the sandbox.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;

use anyhow::{Context, Result, anyhow, ensure};
use tunefarm_bot_core::game::Seed;
use tunefarm_cli::input::BadInput;
use tunefarm_runner::{
    CannotBuild, CodinGameReferee, CodinGameReplay, Program, SetupOptions, is_jar_name,
};

use super::turns::split_into_turns;
use super::{Viewer, ViewerFiles};
use crate::replay::StoredGame;
use crate::replay::frames::Frame;
use crate::replay::moves::KEPT_MOVES_HELP;
use crate::replay::programs::run_blocking;
use crate::store::{Game, GameRecord};

/// `program` is the referee of `stored`, and `names` has the name of each seat.
pub async fn replay(
    stored: &StoredGame,
    program: Program,
    options: SetupOptions,
    record: &GameRecord,
    names: &[String],
) -> Result<(Vec<Frame>, Viewer)> {
    let moves = record.moves.clone();
    let moves = moves
        .ok_or_else(|| BadInput::new("this game's moves were not kept").help(KEPT_MOVES_HELP))?;
    let cache = stored.cache_with(&[&program], &BTreeMap::new()).await?;
    let (game, names) = (record.game.clone(), names.to_vec());
    run_blocking(move |stop| {
        let built = cache.prepare_with(&program, &options, stop);
        let built = built.map_err(explain_missing_java)?;
        let paths = program.files.iter().map(|it| built.folder().join(&it.path));
        let jars = paths.filter(|path| is_jar_name(path)).map(File::open);
        let files = ViewerFiles::read(jars.collect::<io::Result<Vec<File>>>()?);
        let referee = CodinGameReferee::confined(&program, &built, cache, &options);
        let played = referee.replay(Seed(game.seed), game.sides.len(), &moves, stop);
        let played = played.context(
            "the referee failed on the stored moves, as it may if it does not follow its seed alone",
        )?;
        check_scores(&played, &game)?;
        let (frames, views) = split_into_turns(played, &names)?;
        Ok((frames, Viewer { views, files }))
    })
    .await
}

fn explain_missing_java(error: anyhow::Error) -> anyhow::Error {
    match error.downcast_ref() {
        Some(missing @ CannotBuild::Missing(_)) => anyhow!(
            BadInput::new(format!(
                "a replay runs the referee on this machine, but {missing}"
            ))
            .help("install Java on the coordinator's machine")
        ),
        _ => error,
    }
}

fn check_scores(played: &CodinGameReplay, game: &Game) -> Result<()> {
    ensure!(
        played.scores == game.scores,
        BadInput::new(format!(
            "the replay ends with the scores {:?}, but worker {} reported {:?}",
            played.scores, game.worker, game.scores
        ))
        .help(
            "a referee that does not follow its seed alone cannot be replayed; \
             `check` says whether this one does"
        )
    );
    Ok(())
}
