//! What `compare` shows before it has a verdict.

use rustix::process::Signal;

use crate::farm::{Farm, coordinator_binary, start};

/// A test between such close bounds needs far more games than these tests play.
const COMPARE: &str =
    "compare olymbits-beam olymbits-beam:turn_ms=0.005 --turn-ms 0.01 --elo1 0.01 --name duel";

#[test]
fn a_comparison_shows_its_results_while_it_runs_and_after_ctrl_c() {
    let farm = Farm::new();
    let (_database, _) = farm.start_database();
    let comparison = start(&mut farm.listening(&format!("{COMPARE} --json")));
    comparison.wait_for_log(" left, ");
    comparison.wait_for_log(" won, ");
    let output = comparison.stop(Signal::INT);
    assert_eq!(output.stdout, "");
    let log = output.fails(130, "the same command resumes");
    let live = log.lines().find(|line| line.contains(" won, ")).unwrap();
    for part in [
        " Elo (",
        ", LLR ",
        " (-2.94 to 2.94), ",
        " games, 0.01 ms turns against 0.005 ms, ",
    ] {
        assert!(live.contains(part), "{live}");
    }
    let sums = "SELECT format('In %s games of 0.01 ms turns against 0.005 ms; A has %s won; %s drawn; %s lost; ', \
                    count(DISTINCT a.game_id), count(*) FILTER (WHERE a.rank < b.rank), \
                    count(*) FILTER (WHERE a.rank = b.rank), count(*) FILTER (WHERE a.rank > b.rank)) \
                FROM game_results a JOIN game_results b USING (game_id) WHERE (a.side, b.side) = ('A', 'B')";
    let sums = farm.sql(sums).concat().replace(';', ",");
    let expected = format!("duel: unfinished, so this is no verdict. {sums}");
    assert!(log.contains(&expected), "{expected}\n{log}");

    let _server = farm.serve("--local-workers 0");
    let mut remote = farm.command(coordinator_binary());
    remote.args(["--coordinator", &farm.address]);
    let remote = start(remote.args(COMPARE.split(' ')));
    remote.wait_for_log(" won, ");
    remote.stop(Signal::INT).fails(130, &expected);
}
