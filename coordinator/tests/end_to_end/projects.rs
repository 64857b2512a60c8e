//! Bots as they are written: unmarked, with tables, and in several files.

use crate::farm::{Farm, run};
use crate::programs::DUEL;

const REFEREE: [&str; 4] = [
    "--protocol",
    "cgarena",
    "--referee",
    "sh duel.sh {SEED} {PLAYERS}",
];

/// Runs `init` for a bot in `folder`, whose referee wants a number near 70.
fn init(farm: &Farm, folder: &str, arguments: &str) -> String {
    farm.write(&format!("{folder}/duel.sh"), DUEL);
    run(farm.coordinator(arguments.split(' ')).args(REFEREE)).ok()
}

#[test]
fn an_unmarked_bot_of_several_files_goes_from_suggest_to_apply() {
    let farm = Farm::new();
    let (_database, _) = farm.start_database();
    let main = "#include <stdio.h>\n#include \"lib/eval.h\"\nint main(void) { printf(\"%d\\n\", evaluate(2)); }\n";
    let header = "#define SIDES 2\r\nstatic const int WEIGHTS[SIDES] = {8, 10};\r\nint evaluate(int walls);\r\n";
    let code = "#include \"eval.h\"\nint evaluate(int walls) { return WEIGHTS[0] + WEIGHTS[1] + 4 * walls; }\n";
    let files = [
        ("bot/main.c", main),
        ("bot/lib/eval.h", header),
        ("bot/lib/eval.c", code),
    ];
    files.iter().for_each(|(name, text)| farm.write(name, text));

    let listed = farm.run("init bot/main.c --suggest").ok();
    assert!(
        listed.contains("lib/eval.h:2  WEIGHTS[1]") && listed.contains("add --write"),
        "{listed}"
    );
    assert!(files.iter().all(|(name, text)| farm.read(name) == *text));
    let written = init(&farm, "bot", "init bot/main.c --suggest --write");
    assert!(
        written.contains("tunes evaluate.walls, WEIGHTS[0], WEIGHTS[1]."),
        "{written}"
    );
    let checked = farm.run("check bot/main.toml").ok();
    assert!(checked.contains("3 of 3 parameters were seen"), "{checked}");

    let tune = |flags: &str| {
        run(&mut farm.listening(format!("--experiment bot/main.toml --json {flags}").trim())).json()
    };
    let result = tune("--games 100 --verify-games 60");
    assert_eq!(result["verdict"], "better");
    farm.run("apply main").ok();
    let values = &result["values"];
    let table = format!("{{{}, {}}};", values["WEIGHTS[0]"], values["WEIGHTS[1]"]);
    let marked = format!("{table}  // tune x0.25..x2.5");
    assert_eq!(
        farm.read("bot/lib/eval.h"),
        header.replace("{8, 10};", &marked)
    );
    assert!(
        farm.read("bot/lib/eval.c")
            .contains(&format!("+ {} * walls", values["evaluate.walls"]))
    );
    assert_eq!(farm.read("bot/main.c"), main);
    assert!(
        farm.run("best main --format cpp")
            .ok()
            .contains(&format!("int WEIGHTS[2] = {table}"))
    );

    // The relative ranges have moved with the literals, but that is no new revision.
    assert_eq!(tune("--verify-games 62")["verifications"][1]["games"], 62);
    farm.sql("UPDATE tunefarm_data.attempts SET elo = -30, verdict = 'worse'");
    farm.write(
        "bot/lib/eval.h",
        header.replace("{8, 10};", "{8, 10};  // tune"),
    );
    farm.run("apply main").fails(2, "pass --force");
    farm.run("apply main --force").ok();
    assert!(farm.read("bot/lib/eval.h").contains(&table));
    farm.sql("UPDATE tunefarm_data.attempts SET elo = 30");
    farm.write(
        "bot/lib/eval.h",
        header.replace("{8, 10};", "{1, 10};  // tune"),
    );
    farm.run("apply main").fails(2, "bot/lib/eval.h:2");
}

#[test]
fn a_cargo_project_is_built_by_cargo() {
    let farm = Farm::new();
    farm.write(
        "crab/Cargo.toml",
        "[package]\nname = \"my-bot\"\nedition = \"2021\"\n[workspace]\n",
    );
    farm.write(
        "crab/src/bin/bot/main.rs",
        "mod eval;\nfn main() { println!(\"{}\", eval::AIM); }",
    );
    farm.write(
        "crab/src/bin/bot/eval.rs",
        "pub const AIM: u8 = 20; // tune",
    );
    farm.write("crab/target/debug/build/old.rs", "fn main() {} // tune 1-2");
    assert!(
        init(&farm, "crab", "init crab/Cargo.toml")
            .contains("Wrote crab/crab.toml, which tunes AIM.")
    );
    assert!(
        farm.read("crab/crab.toml")
            .contains(r#"files = ["Cargo.toml","src"]"#)
    );
    let checked = farm.run("check crab/crab.toml").ok();
    assert!(checked.contains("1 of 1 parameters were seen"), "{checked}");
}

#[test]
fn a_folder_with_several_programs_needs_its_main_source_named() {
    let farm = Farm::new();
    farm.write(
        "two/new.py",
        "from weights import *\nif __name__ == '__main__': print(攻撃 + 防御)",
    );
    farm.write("two/old.py", "if __name__ == '__main__': print(1)");
    farm.write("two/weights.py", "攻撃 = 20  # tune\n防御 = 30  # tune");
    farm.run("init two --game tron")
        .fails(2, "several programs: new.py, old.py");
    init(&farm, "two", "init two --main new.py");
    let file = farm
        .read("two/two.toml")
        .replace("# run = \"python3", "run = \"/usr/bin/python3 -S");
    farm.write("two/two.toml", file);
    let checked = farm.run("check two/two.toml").ok();
    assert!(checked.contains("2 of 2 parameters were seen"), "{checked}");
}

#[test]
fn packed_copies_older_versions_and_tests_are_no_part_of_a_bot() {
    let farm = Farm::new();
    let main =
        "class Player { public static void main(String[] a) { System.out.println(Game.AIM); } }\n";
    let game = "class Game {\nstatic final int AIM = 20; // tune\n}\n";
    farm.write("java/Player.java", main);
    farm.write("java/Game.java", game);
    farm.write("java/Packed.java", format!("{main}{game}"));
    farm.write(
        "java/Game_test.java",
        "class Checks { int a = 1; // tune\n}",
    );
    farm.write("java/old/Bronze.java", main.replace("Player", "Bronze"));
    farm.write(
        "java/tests/GameTest.java",
        "class GameTest { int a = 1; // tune\n}",
    );
    for (path, file) in [("java", "java.toml"), ("java/Player.java", "Player.toml")] {
        let written = farm.run(&format!("init {path} --game tron")).ok();
        assert!(written.contains("which tunes AIM."), "{written}");
        let file = farm.read(&format!("java/{file}"));
        assert!(
            file.contains(r#"files = ["Game.java"]"#) && file.contains("' Game.java\""),
            "{file}"
        );
    }
}

#[test]
fn the_result_of_a_list_is_written_as_lists_and_as_code_that_compiles() {
    let farm = Farm::new();
    let (_database, _) = farm.start_database();
    farm.write("duel.sh", DUEL);
    farm.write(
        "bot.sh",
        "echo $((TUNE_BONUS_0__0_ + TUNE_BONUS_0__1_ + TUNE_HELD))",
    );
    let list = "Bonus[0][0], int, 10, 0, 30, 2.5, 0.002\nBonus[0][1], int, 20, 0, 30, 2.5, 0.004\n\
        Held, int, 7, 0, 20, 0, 0.002\n1st, float, 0.5, 0.5, 0.5, 0, 0\ntype[0], int, 1, 0, 2, 0, 0\n\
        gap[1], int, 2, 0, 2, 0, 0\n攻撃, int, 3, 0, 9, 0, 0\n防御, int, 4, 0, 9, 0, 0\n";
    farm.write("list.txt", list);
    let file = "parameters_file = 'list.txt'\nbot.run = 'sh bot.sh'\n\
        referee = { protocol = 'cgarena', command = 'sh duel.sh {SEED} {PLAYERS}' }";
    farm.write("tune.toml", file);
    let flags = "--games 60 --verify-games 20 --optimizer spsa --json";
    let values =
        &run(&mut farm.listening(&format!("--experiment tune.toml {flags}"))).json()["values"];
    assert_eq!(
        farm.sql("SELECT DISTINCT parameters -> 'Held' FROM game_results"),
        ["7"]
    );

    let best = |format: &str| farm.run(&format!("best tune --format {format}")).ok();
    let bonus = &values["Bonus[0][1]"];
    let rest = "Bonus[0][1] + TYPE[0] + GAP_1 + HELD";
    farm.write(
        "a.cpp",
        best("cpp") + &format!("static_assert({rest} == {bonus} + 10 && P_1ST == 0.5);"),
    );
    farm.write(
        "a.rs",
        best("rust") + &format!("const _: () = assert!({rest} == {bonus} + 10 && P_1ST == 0.5);"),
    );
    farm.write(
        "a.py",
        best("python") + &format!("assert {rest} == {bonus} + 10 and P_1ST == 0.5"),
    );
    let compile =
        "g++ -fsyntax-only a.cpp && rustc --crate-type lib --emit metadata a.rs && python3 a.py";
    run(farm.command("sh").args(["-c", compile])).ok();

    assert!(best("openbench").contains(&format!(
        "Bonus[0][1], int, {bonus}, 0, 30, 2.5, 0.004\nHeld, int, 7, 7, 7, 0,"
    )));
    for format in [
        "fishtest",
        "fishtest-result",
        "openbench",
        "weather-factory",
    ] {
        let written = best(format);
        farm.write("list.txt", &written);
        farm.run(&format!("submit tune.toml --name {format}")).ok();
        let again = farm.run(&format!("best {format} --format json")).json();
        assert_eq!(&again["start"], values, "{written}");
    }
}

/// These need `cmake`, and a `python3` with pandas and Optuna.
mod toolchains {
    use super::{Farm, init, run};
    use crate::farm::coordinator_binary;

    #[test]
    #[ignore = "needs pandas and Optuna"]
    fn the_manuals_python_examples_run() {
        let farm = Farm::new();
        let (_database, url) = farm.start_database();
        let tune = "--experiment olymbits-weights --games 30 --verify-games 6";
        run(&mut farm.listening(tune)).ok();
        let _server = farm.serve("--local-workers 1");
        let checks = [
            "assert len(best) == 10 and games.trial.nunique() > 1 and len(games) == 90\n\
             assert games.step_bonus.nunique() > 1 and games.score.max() > 0",
            "assert len({trial.value for trial in study.trials}) > 1\n\
             assert all(0 <= trial.value <= 1 for trial in study.trials)",
        ];
        let examples: Vec<&str> = include_str!("../../../docs/python.md")
            .split("```python\n")
            .skip(1)
            .collect();
        assert_eq!(examples.len(), checks.len());
        let folder = coordinator_binary().parent().unwrap().display();
        for (example, check) in examples.iter().zip(checks) {
            let code = example
                .split("```")
                .next()
                .unwrap()
                .replace("n_trials=30", "n_trials=4");
            let mut python = farm.command("python3");
            python.env(
                "PATH",
                format!("{folder}:{}", std::env::var("PATH").unwrap()),
            );
            run(python
                .env("DATABASE_URL", &url)
                .args(["-c", &(code + check)]))
            .ok();
        }
    }

    #[test]
    #[ignore = "needs CMake"]
    fn a_cmake_project_is_built_by_cmake() {
        let farm = Farm::new();
        let manifest = "cmake_minimum_required(VERSION 3.10)\nproject(Duel CXX)\n\
            add_executable(${PROJECT_NAME} src/main.cpp)\ninclude_directories(include)\n\
            add_subdirectory(tests)";
        farm.write(
            "duel/tests/CMakeLists.txt",
            "add_executable(checks main.cpp)",
        );
        farm.write("duel/tests/main.cpp", "int main() {}");
        farm.write("duel/CMakeLists.txt", manifest);
        farm.write(
            "duel/src/main.cpp",
            "#include <cstdio>\n#include <aim.h>\nint main() { printf(\"%d\\n\", AIM); }",
        );
        farm.write("duel/include/aim.h", "constexpr int AIM = 20; // tune");
        init(&farm, "duel", "init duel");
        let checked = farm.run("check duel/duel.toml").ok();
        assert!(checked.contains("1 of 1 parameters were seen"), "{checked}");
    }
}
