//! The keys of an experiment file, and its errors.

use tunefarm_bot_core::catalog::Catalog;
use tunefarm_runner::{ClockKind, ClockSettings};

use super::loading::{HEAD, load, request, request_with_files};
use crate::config::{Overrides, Request, built_in_names};
use crate::model::{Budget, PhaseBudget};

fn clock(kind: ClockKind, turn_ms: Option<f64>, margin_ms: f64) -> ClockSettings {
    ClockSettings {
        kind,
        turn_ms,
        margin_ms,
    }
}

#[test]
fn every_built_in_experiment_loads_under_its_name_in_any_case() {
    for name in built_in_names() {
        let typed = name.to_uppercase();
        let request = Request::load(&Catalog::built_in(), typed.as_ref(), Overrides::default());
        assert_eq!(request.unwrap().unwrap().name, name);
    }
}

#[test]
fn a_game_and_a_bot_are_enough() {
    let request = load("").unwrap();
    let definition = &request.definition;
    assert_eq!(request.name, "tune");
    assert_eq!(
        (&definition.players, definition.opening_moves),
        (&vec![3], 3)
    );
    assert_eq!(
        definition.parameters.parameters().len(),
        definition.bot.values.len()
    );
    assert_eq!(definition.clock, clock(ClockKind::Virtual, Some(0.2), 0.0));
    assert_eq!(
        request.budget,
        Budget::new(PhaseBudget::games(6000), PhaseBudget::games(1800))
    );
}

#[test]
fn a_file_reads_the_same_in_any_encoding_letter_case_and_line_ending() {
    let clean = format!(
        "{HEAD}# café\n[parameters]\ntie_value = {{ scale = \"linear\" }}\n[tuning]\noptimizer = \"spsa\"\ngames = 600\n"
    );
    let utf16 = format!("\u{feff}{clean}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let variants: [Vec<u8>; 8] = [
        format!("\u{feff}{clean}").into(),
        clean.replace('\n', "\r\n").into(),
        clean.replace('\n', "\r").into(),
        clean.replace('\n', " \n\n").into(),
        clean.replace(' ', "\u{a0}").into(),
        clean.to_uppercase().into(),
        clean.chars().map(|c| c as u8).collect(),
        utf16,
    ];
    let expected = request(&clean, Overrides::default()).unwrap();
    for variant in variants {
        let request = request(&variant, Overrides::default()).unwrap();
        assert_eq!(
            (request.definition, request.budget),
            (expected.definition.clone(), expected.budget)
        );
    }
}

#[test]
fn a_misspelt_parameter_is_shown_with_its_line_and_the_right_name() {
    let expected = "unknown parameter `medal_ofset`\n  --> tune.toml:5:1\n 5 | medal_ofset = {}\n   : ^^^^^^^^^^^\nhelp: did you mean `medal_offset`?";
    assert_eq!(
        load("[parameters]\nmedal_ofset = {}").unwrap_err(),
        expected
    );
}

#[test]
fn every_mistake_names_its_cause_its_line_and_a_fix() {
    for (section, line, cause) in [
        (
            "parameters",
            "tie_value = { min = 1, max = 1 }",
            "`min` (1) is not below `max` (1)",
        ),
        (
            "parameters",
            "tie_value = { start = 7 }",
            "`start` (7) is outside",
        ),
        (
            "parameters",
            "tie_value = { max = nan }",
            "`max` must be a finite number",
        ),
        (
            "parameters",
            "tie_value = { max = 1e300 }",
            "`max` is not a finite number of at most",
        ),
        (
            "parameters",
            "tie_value = { scale = \"log\" }",
            "a log scale cannot reach zero",
        ),
        (
            "parameters",
            "tie_value = { scale = \"cubic\" }",
            "unknown scale `cubic`",
        ),
        (
            "parameters",
            "tie_value = { maks = 1 }",
            "unknown key `maks`",
        ),
        ("parameters", "tie_value = 1", "`tie_value` must be a table"),
        ("parameters", "width = { min = 0 }", "`width` cannot be 0"),
        (
            "parameters",
            "width = { min = 1.5 }",
            "`min` is not a whole number",
        ),
        (
            "parameters",
            "width = { type = \"float\" }",
            "`width` is a whole number",
        ),
        (
            "tuning",
            "games = 0",
            "`games` must be a whole number from 1 to",
        ),
        ("tuning", "games = \"many\"", "expected `auto`, or a number"),
        ("tuning", "optimizer = \"spas\"", "unknown optimizer `spas`"),
        ("tuning", "games 5", "not valid TOML"),
        (
            "verify",
            "games = -6",
            "`games` must be a whole number from 1 to",
        ),
        ("verify", "game = 6", "did you mean `games`?"),
        (
            "clock",
            "kind = \"sundial\"",
            "choose from virtual, cpu, wall",
        ),
        (
            "opponents",
            "train = [\"tron-maxn\"]",
            "tron-maxn plays tron, not olymbits",
        ),
        (
            "opponents",
            "holdout = \"olymbits-gredy\"",
            "did you mean `olymbits-greedy`?",
        ),
        (
            "opponents",
            "train = [\"olymbits-greedy\"]\nholdout = [\"OLYMBITS-GREEDY\"]",
            "is an opponent twice",
        ),
        ("clock", "turn_ms = 0", "`turn_ms` cannot be 0"),
        ("clock", "margin_ms = 5", "the virtual clock has no margin"),
    ] {
        let error = load(&format!("[{section}]\n{line}")).unwrap_err();
        let location = format!("--> tune.toml:{}:", 4 + line.lines().count());
        let snippet = format!("| {}\n", line.lines().last().unwrap());
        let parts = [cause, &location, &snippet, "\nhelp: "];
        assert!(
            parts.iter().all(|part| error.contains(part)),
            "{line}: {error}"
        );
    }
    for (text, cause) in [
        (String::new(), "`game` is missing"),
        ("game = \"olymbit\"".to_owned(), "did you mean `olymbits`?"),
        ("game = \"olymbits\"".to_owned(), "no bot is named"),
        (
            HEAD.replace("beam", "bean"),
            "did you mean `olymbits-beam`?",
        ),
        (HEAD.replace("beam", "random"), "has no parameters"),
        (format!("opening_moves = 0\n{HEAD}"), "from 1 to 20"),
        (format!("players = 2\n{HEAD}"), "from 3 to 3"),
        (format!("name = \"\"\n{HEAD}"), "name cannot be used"),
        (
            format!("GAME = \"olymbits\"\n{HEAD}"),
            "`game` is given twice",
        ),
        (format!("{HEAD}[clok]"), "did you mean `clock`?"),
        ("#".repeat(2 << 20), "larger than the limit"),
    ] {
        let error = request(text, Overrides::default()).unwrap_err();
        assert!(
            error.contains(cause) && error.contains("tune.toml"),
            "{cause}: {error}"
        );
    }
}

#[test]
fn verification_takes_what_it_does_not_say_from_the_tuning_clock() {
    let wall = |turn_ms, margin_ms| clock(ClockKind::Wall, turn_ms, margin_ms);
    for (text, expected) in [
        (
            "[clock]\nturn_ms = 0.1",
            clock(ClockKind::Virtual, Some(0.1), 0.0),
        ),
        (
            "[verify]\nturn_ms = 5",
            clock(ClockKind::Virtual, Some(5.0), 0.0),
        ),
        (
            "[clock]\nturn_ms = 0.1\n[verify.clock]\nkind = \"wall\"",
            wall(None, 50.0),
        ),
        (
            "[clock]\nkind = \"wall\"\nmargin_ms = 9\n[verify]\nclock = { turn_ms = 7 }",
            wall(Some(7.0), 9.0),
        ),
    ] {
        assert_eq!(load(text).unwrap().definition.verify_clock, expected);
    }
}

#[test]
fn files_past_the_limit_are_refused_without_being_read() {
    let huge = tempfile::NamedTempFile::new().unwrap();
    huge.as_file().set_len(1 << 40).unwrap();
    let file = format!(
        "game = \"tron\"\n[bot]\nrun = \"./bot\"\nfiles = [{:?}]",
        huge.path()
    );
    assert!(
        request(file, Overrides::default())
            .unwrap_err()
            .contains("past the limit of 512 MB")
    );
}

#[test]
fn a_mistake_that_involves_several_keys_or_a_source_shows_its_line() {
    let files: [(&str, &[u8]); 2] = [
        ("bot.py", b"DEPTH = 2  # tune 1..9\n"),
        ("bad.py", b"\nDEPTH = 20  # tune 1..9\n"),
    ];
    let program = "game = \"tron\"\nbot = \"bot.py\"\n";
    for (text, cause, line) in [
        (
            format!("{HEAD}[clock]\nkind = \"cpu\""),
            "the cpu clock is for programs",
            "5 | kind",
        ),
        (
            format!("{program}[verify.clock]\nkind = \"virtual\""),
            "by the virtual clock",
            "4 | kind",
        ),
        (
            format!("players = {:?}\n{program}", [2; 101]),
            "has 101 entries",
            "1 | players",
        ),
        (
            program.replace("bot.py", "bad.py"),
            "bad.py:2",
            "2 | DEPTH = 20",
        ),
    ] {
        let error = request_with_files(&files, text, Overrides::default()).unwrap_err();
        assert!(error.contains(cause) && error.contains(line), "{error}");
    }
}

#[test]
fn a_request_from_another_machine_is_refused_with_its_cause() {
    let refusal = |damage: fn(&mut Request)| {
        let mut request = load("").unwrap();
        damage(&mut request);
        request.check().unwrap_err().to_string()
    };
    for (error, cause) in [
        (
            refusal(|it| it.definition.players = vec![]),
            "has 0 entries",
        ),
        (
            refusal(|it| it.definition.players = vec![5]),
            "cannot have 5 players",
        ),
        (
            refusal(|it| it.definition.clock.turn_ms = Some(0.0)),
            "`turn_ms` cannot be 0",
        ),
        (
            refusal(|it| it.definition.in_flight = Some(0)),
            "--in-flight cannot be 0",
        ),
        (
            refusal(|it| it.definition.optimizer = "sgd".into()),
            "unknown optimizer",
        ),
        (
            refusal(|it| it.budget.verify = PhaseBudget::games(0)),
            "budget for verification",
        ),
        (
            refusal(|it| it.overrides.share.weight = Some(0.0)),
            "weight cannot be 0",
        ),
    ] {
        assert!(error.contains(cause), "{error}");
    }
}
