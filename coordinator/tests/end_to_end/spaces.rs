//! Spaces with constraints, and with more parameters than are stored with each trial.

use rustix::process::Signal;

use crate::farm::{Farm, run, start};

const CONSTRAINED: &str = r#"
constraints = ["low < high", "bonus only if style == wild"]
[referee]
protocol = "brutaltester"
command = "sh referee.sh"
pass_seed = false
[bot]
run = "sh bot.sh"
[parameters]
low = { start = 2, min = 0, max = 20, type = "int" }
high = { start = 18, min = 0, max = 20, type = "int" }
bonus = { start = 1, min = 0, max = 4, type = "int" }
style = { choices = ["calm", "wild"] }
[tuning]
games = 300
[verify]
games = 60
"#;

/// It would score best with `low` above `high`. It notes each such game in a file that it may write.
const CONSTRAINED_BOT: &str = r#"
[ $TUNE_LOW -lt $TUNE_HIGH ] && { [ $TUNE_STYLE = wild ] || [ $TUNE_BONUS = 1 ]; } || echo broken >>LOG
[ $TUNE_STYLE = wild ] || TUNE_BONUS=0
echo $((30 + TUNE_LOW - TUNE_HIGH + TUNE_BONUS))
"#;

#[test]
fn no_game_and_no_result_breaks_a_constraint() {
    let farm = Farm::new();
    let (_database, _) = farm.start_database();
    let log = farm.folder.path().join("broken.txt");
    farm.write("broken.txt", "");
    farm.write("referee.sh", "$2 </dev/null; $4 </dev/null");
    farm.write(
        "bot.sh",
        CONSTRAINED_BOT.replace("LOG", log.to_str().unwrap()),
    );
    let file = format!("{CONSTRAINED}[sandbox]\nwrite = [\"broken.txt\"]");
    farm.write("rules.toml", &file);
    let checked = farm.run("check rules.toml").ok();
    assert!(checked.contains("4 of 4 parameters"), "{checked}");
    let text = run(&mut farm.listening("--experiment rules.toml --in-flight 4")).ok();
    assert!(text.contains("rules: better"), "{text}");
    assert_eq!(farm.read("broken.txt"), "");
    let value = |name: &str| {
        farm.count(&format!(
            "SELECT value FROM best_parameters WHERE parameter = '{name}'"
        ))
    };
    assert!((1..=4).contains(&(value("high") - value("low"))), "{text}");

    farm.write("rules.toml", file.replace("low < high", "low <= 20"));
    farm.run("submit rules.toml").fails(2, "constraints: ");
    run(&mut farm.listening("--experiment rules.toml --name free --in-flight 4")).ok();
    assert!(farm.read("broken.txt").contains("broken"));
}

/// A Tron bot that writes one of its values, and then goes left.
const LARGE: &str = r#"
game = "tron"
parameters_file = "list.txt"
[bot]
run = "sh bot.sh"
[tuning]
games = 120
[verify]
games = 8
"#;
const LARGE_BOT: &str = r#"
grep -o '"w4095": *[-0-9.e]*' tune.json >&2
exit 1
"#;

#[test]
fn the_vectors_of_a_large_space_are_not_stored_but_can_be_given_again() {
    let farm = Farm::new();
    let (_database, _) = farm.start_database();
    let list: String = (0..4096)
        .map(|index| format!("w{index}, float, 0.5, 0, 1, 0.1, 0.002\n"))
        .collect();
    farm.write("list.txt", list);
    farm.write("bot.sh", LARGE_BOT);
    farm.write("large.toml", format!("{LARGE}[limits]\nmax_failures = 1"));
    let command = "--experiment large.toml";
    for games in [10, 40] {
        let tuning = start(&mut farm.listening(command));
        farm.wait_for_games("large", games);
        let log = tuning.stop(Signal::INT).stderr;
        assert!(!log.contains("optimiser has changed"), "{log}");
        assert!(!log.contains("nothing in the bot"), "{log}");
    }
    // Each game's stderr has the value that the bot got.
    let played = |phase: &str| {
        let rows = farm.sql(&format!(
            "SELECT game_id || ' ' || seat || ' ' || substring(stderr, ': *([-0-9.e]+)') FROM game_results
             WHERE phase = '{phase}' AND side = 'A' AND stderr <> '' ORDER BY trial DESC LIMIT 1"
        ));
        <[String; 3]>::try_from(rows[0].split(' ').map(String::from).collect::<Vec<_>>()).unwrap()
    };
    let replay = |[game, seat, _]: &[String; 3]| {
        farm.run(&format!("replay large {game} --seat {seat} --stderr"))
    };
    let tuning_game = played("tune");
    assert_ne!(tuning_game[2], "0.5");
    assert!(replay(&tuning_game).ok().contains(&tuning_game[2]));

    // This is how the trials look to an optimiser that an upgrade has changed.
    farm.sql("UPDATE tunefarm_data.trials SET vectors_hash = 0");
    replay(&tuning_game).fails(2, "the optimiser that chose them has changed");
    farm.sql("DELETE FROM tunefarm_data.snapshots");
    let output = run(&mut farm.listening(command));
    assert!(
        output.stderr.contains("optimiser has changed"),
        "{}",
        output.stderr
    );
    let text = output.ok();
    assert!(
        text.contains("Of 4096 parameters") && text.lines().count() < 100,
        "{text}"
    );
    assert_eq!(
        farm.count("SELECT count(a) + count(b) FROM tunefarm_data.trials"),
        0
    );
    assert_eq!(
        farm.run("best large --format openbench")
            .ok()
            .lines()
            .count(),
        4096
    );
    let [game, seat, value] = played("verify");
    assert_eq!(
        farm.sql(&format!("SELECT parameters ->> 'w4095' FROM game_results WHERE (game_id, seat) = ({game}, {seat})")),
        [value]
    );
}
