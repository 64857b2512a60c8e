//! The key `preset`, and the crates of a Rust source.

use std::fs;

use tunefarm_bot_core::catalog::Catalog;
use tunefarm_runner::LIBRARIES_SCRIPT;

use super::loading::request_with_files;
use crate::config::{BotSpec, Bundle, CompareOptions, Overrides, Request};

const CPP: &[u8] = b"int N = 1; // tune 0..2";
const RUST: &[u8] = b"use rand::Rng;\nconst N: u8 = 1; // tune 0..2";

fn load(text: &str) -> Result<Request, String> {
    let files = [("bot.cpp", CPP), ("old.cpp", CPP), ("bot.rs", RUST)];
    let text = format!("game = 'tron'\n{text}");
    request_with_files(&files, text, Overrides::default())
}

/// Whether each bot is built with an `-O` flag, and the memory limit.
fn summary(request: &Request) -> (Vec<bool>, u64) {
    let definition = &request.definition;
    let programs = definition.programs();
    let is_optimised = programs.map(|it| it.build.iter().any(|word| word.starts_with("-O")));
    (is_optimised.collect(), definition.limits.memory_mb)
}

#[test]
fn a_preset_replaces_only_defaults_and_applies_to_opponents() {
    let bots = "bot = 'bot.cpp'\nopponents.train = ['old.cpp', 'bot.rs', \
        { source = 'bot.cpp', build = 'g++ -std=c++20 -O2 -pthread -o bot -x c++ {source}' }]";
    assert_eq!(summary(&load(bots).unwrap()), (vec![true; 4], 1024));
    let with_preset = format!("preset = 'CodinGame'\n{bots}");
    let expected = vec![false, false, true, true];
    assert_eq!(summary(&load(&with_preset).unwrap()), (expected, 768));
    let with_limit = load(&format!("{with_preset}\nlimits.memory_mb = 99"));
    assert_eq!(summary(&with_limit.unwrap()).1, 99);
    let error = load(&format!("preset = 'codinggame'\n{bots}")).unwrap_err();
    assert!(
        error.contains("tune.toml:2") && error.contains("`codingame`"),
        "{error}"
    );
}

#[test]
fn both_sides_of_a_comparison_get_the_preset_of_a_setting_or_of_one_side() {
    let catalog = Catalog::built_in();
    let folder = tempfile::tempdir().unwrap();
    let path = format!("{}/new.cpp", folder.path().display());
    fs::write(&path, CPP).unwrap();
    let source = || BotSpec::from_name(&catalog, &path, &path).unwrap().unwrap();
    let file = |text: &str| {
        let file = load(&format!("{text}\nbot = 'bot.cpp'")).unwrap();
        BotSpec::from_file(&catalog, "a", "a", file, &mut Bundle::default()).unwrap()
    };
    let compare = |sides: [BotSpec; 2], settings: &[&str]| {
        let options = CompareOptions {
            game: Some("tron".to_owned()),
            settings: settings.iter().map(|&it| it.to_owned()).collect(),
            ..CompareOptions::default()
        };
        summary(&Request::comparison(&catalog, sides, Bundle::default(), &options).unwrap())
    };
    let preset = "preset='codingame'";
    let as_in_contest = (vec![false, false], 768);
    assert_eq!(compare([source(), source()], &[]), (vec![true, true], 1024));
    assert_eq!(compare([source(), file("")], &[preset]), as_in_contest);
    assert_eq!(compare([source(), file(preset)], &[]), as_in_contest);
    assert_eq!(compare([file(preset), file("")], &[]).0, [false, true]);
}

#[test]
fn an_experiment_resumes_whichever_crates_it_was_stored_with() {
    let with_crates = |script: &str| {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(LIBRARIES_SCRIPT);
        fs::create_dir(path.parent().unwrap()).unwrap();
        fs::write(path, script).unwrap();
        let mut request = load("bot = 'bot.rs'").unwrap();
        let bot = &mut request.definition.bot;
        assert_eq!(bot.missing_crates()[0].name, "rand");
        bot.add_crates(folder.path(), &mut request.bundle).unwrap();
        assert_eq!(bot.missing_crates(), []);
        request
    };
    let today = with_crates("today");
    for stored in [load("bot = 'bot.rs'").unwrap(), with_crates("earlier")] {
        let definition = &stored.definition;
        let budget =
            today.budget_to_resume(definition, &stored.file_settings, stored.budget, false);
        assert_eq!(budget, Ok(stored.budget));
        assert_eq!(today.definition_to_resume(definition), *definition);
    }
}
