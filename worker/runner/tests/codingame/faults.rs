//! Failures of bots, of the referee and of its JVM.

use tokio_util::sync::CancellationToken;
use tunefarm_bot_core::game::Seed;

use crate::experiment::{Experiment, scores};

#[test]
fn a_bot_that_crashes_or_is_disqualified_fails_with_its_stderr() {
    let mut experiment = Experiment::new(&[]);
    let script = "echo \"I am $TUNE_AIM\" >&2; [ $TUNE_AIM = crash ] && exit 7; yes $TUNE_AIM";
    experiment.bot = vec!["sh", "-c", script];
    let game = experiment.start().play(1, &["crash", "3", "three"]);
    let failures: Vec<_> = game.seats.iter().map(|it| it.failure.as_deref()).collect();
    let crash = "crash: its output ended (exit status: 7)";
    assert_eq!(
        failures,
        [
            Some(crash),
            None,
            Some("disqualified: Invalid number: three")
        ]
    );
    assert_eq!(game.seats[0].stderr, "I am crash\n");
    assert_eq!(game.seats[2].stderr, "I am three\n");
    assert!(scores(&game)[1] >= 120.0);
}

#[test]
fn a_referee_that_throws_hangs_or_exits_costs_one_new_jvm_and_no_game() {
    let expected = Experiment::new(&[]).start().play(13, &["1", "2"]);
    for habit in ["throw", "hang", "exit"] {
        let mut experiment = Experiment::new(&[("habit", habit)]);
        if habit == "hang" {
            experiment.limits.game_seconds = 6.0;
        }
        let running = experiment.start();
        running.play(1, &["1", "2"]);
        assert_eq!(
            running.play(13, &["1", "2"]).seats,
            expected.seats,
            "{habit}"
        );
        running.play(2, &["1", "2"]);
        assert_eq!(running.jvm_count(), 2, "{habit}");
        assert!(!running.referee().findings().runs_viewer, "{habit}");
    }
}

#[test]
fn a_referee_that_leaks_gets_a_new_jvm_and_loses_no_game() {
    let mut experiment = Experiment::new(&[("habit", "leak")]);
    experiment.java = "java -Xmx100m";
    let running = experiment.start();
    for seed in 1..=30 {
        assert_eq!(running.failures(seed, &["1", "2"]), ["", ""]);
    }
    assert!(
        (2..=4).contains(&running.jvm_count()),
        "{}",
        running.jvm_count()
    );
}

#[test]
fn a_referee_that_cannot_play_is_an_error_with_its_cause_and_no_result() {
    let error = |experiment: &Experiment| {
        let error = experiment.start().try_play(1, &["1", "2"]).unwrap_err();
        error.to_string()
    };
    let thrown = error(&Experiment::new(&[("habit", "always-throw")]));
    assert!(
        thrown.contains("IllegalStateException: a bug in the rules"),
        "{thrown}"
    );

    let mut experiment = Experiment::new(&[]);
    experiment.settings.league = None;
    experiment.java = "java -Dleast.players=3";
    let expected = "with 2 players and the seed 1, the referee ended the game before the first turn\ntoo few players";
    assert_eq!(error(&experiment), expected);

    experiment.java = "java -Xmx1k";
    let ended = error(&experiment);
    assert!(
        ended.contains("the referee's JVM ended") && ended.contains("heap"),
        "{ended}"
    );
}

#[test]
fn a_tooltip_never_turns_a_tie_into_a_loss_but_bots_that_are_all_out_have_failed() {
    let running = Experiment::new(&[("habit", "warns")]).start();
    assert_eq!(running.failures(1, &["3", "3"]), ["", ""]);
    let failures = running.failures(1, &["x", "y"]);
    assert!(
        failures.iter().all(|it| it.starts_with("disqualified")),
        "{failures:?}"
    );
}

#[test]
fn a_bot_whose_failure_makes_the_referee_throw_loses_and_gets_no_second_game() {
    let mut experiment = Experiment::new(&[("habit", "needs-answers")]);
    experiment.bot = vec!["sh", "-c", "[ $TUNE_AIM = 3 ] && yes 3"];
    let running = experiment.start();
    let game = running.play(1, &["3", "0"]);
    assert_eq!(scores(&game), [0.0, -1.0]);
    assert!(game.seats[1].failure.as_ref().unwrap().starts_with("crash"));
    assert_eq!(running.jvm_count(), 1);

    let (moves, stop) = (game.moves.as_ref().unwrap(), CancellationToken::new());
    let replay = running.referee().replay(Seed(1), 2, moves, &stop).unwrap();
    assert_eq!(replay.scores, scores(&game));
}

#[test]
fn a_game_in_which_the_referee_catches_an_exception_is_checked() {
    let running = Experiment::new(&[("habit", "catches")]).start();
    for seed in 1..=7 {
        assert!(scores(&running.play(seed, &["3", "3"]))[0] >= 120.0);
        assert_eq!(running.referee().findings().runs_viewer, seed == 7);
    }
}
