//! A warm JVM plays the same games as a fresh one.

use tokio_util::sync::CancellationToken;
use tunefarm_bot_core::game::Seed;

use crate::experiment::{Experiment, Running, scores};

#[test]
fn two_to_four_bots_get_the_seed_the_highest_league_and_the_settings() {
    let note = "a=b \\n # é😀";
    let mut experiment = Experiment::new(&[("a note", note)]);
    experiment.settings.league = None;
    let running = experiment.start();
    for aims in [&["9", "3"][..], &["9", "3", "9"], &["9", "3", "9", "9"]] {
        let game = running.play(5, aims);
        let scores = scores(&game);
        assert_eq!(scores.len(), aims.len());
        assert!(scores[1] >= 120.0 && scores[0] < 120.0, "{game:?}");
        // Java's generator draws 487 first with this seed.
        let first_move = game.moves.unwrap().lines().next().unwrap().to_owned();
        assert_eq!(first_move, format!("0 9 0 3 487 {note}"));
    }
    assert_eq!(running.referee().findings().league, Some(3));
}

#[test]
fn each_habit_gets_the_cheapest_mode_that_gives_the_games_of_a_fresh_jvm() {
    for (habit, is_isolated, runs_viewer) in [
        ("", false, false),
        ("static-counter", false, false),
        ("viewer-draws", false, true),
        ("static-object", true, false),
    ] {
        let experiment = Experiment::new(&[("habit", habit)]);
        let game = |running: &Running, seed: i64| {
            let game = running.play(seed, &["1", "2"]);
            (scores(&game), game.moves)
        };
        let warm = experiment.start();
        let games: Vec<_> = (1..=7).map(|seed| game(&warm, seed)).collect();
        let found = warm.referee().findings();
        let mode = (found.is_isolated, found.runs_viewer, found.is_repeatable);
        assert_eq!(mode, (is_isolated, runs_viewer, true), "{habit}");
        assert_eq!(warm.jvm_count(), 1);
        for seed in [2, 7] {
            let mut fresh = Experiment::new(&[("habit", habit)]);
            fresh.settings.isolate = Some(true);
            assert_eq!(
                games[seed as usize - 1],
                game(&fresh.start(), seed),
                "{habit}"
            );
        }
    }
}

#[test]
fn a_referee_with_an_unseeded_generator_is_found_and_still_plays() {
    let running = Experiment::new(&[("habit", "unseeded")]).start();
    assert_eq!(running.failures(1, &["1", "2"]), ["", ""]);
    let found = running.referee().findings();
    assert!(!found.is_repeatable && found.is_isolated, "{found:?}");
}

#[test]
fn threads_share_one_jvm_but_no_static_field() {
    let running = Experiment::new(&[("habit", "static-counter")]).start();
    let expected = running.play(1, &["1", "2"]).moves;
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                for _ in 0..8 {
                    assert_eq!(running.play(1, &["1", "2"]).moves, expected);
                }
            });
        }
    });
    assert_eq!(running.jvm_count(), 1);
    assert!(!running.referee().findings().is_isolated);
}

#[test]
fn the_moves_of_a_game_give_it_again_with_the_viewers_data() {
    let mut experiment = Experiment::new(&[("engine", "grace")]);
    experiment.bot = vec!["sh", "-c", "read _; echo 3; [ $TUNE_AIM = 0 ] || yes 2"];
    let running = experiment.start();
    let game = running.play(4, &["1", "0"]);
    let (moves, stop) = (game.moves.clone().unwrap(), CancellationToken::new());
    let replay = running.referee().replay(Seed(4), 2, &moves, &stop).unwrap();
    assert_eq!(replay.scores, scores(&game));
    assert_eq!(replay.scores[1], -1.0);
    let last_view = &replay.steps.last().unwrap().frame.view;
    assert!(
        last_view.ends_with(&format!("{{\"score\":{}}}}}", replay.scores[0])),
        "{last_view}"
    );
    assert!(
        replay
            .steps
            .iter()
            .filter_map(|step| step.exchange.as_ref())
            .any(|exchange| exchange.seat == 1 && exchange.answer.is_none())
    );
}
