//! `[sandbox]` and a referee's habits: the keys that may change when an experiment is resumed.

use std::fs;

use tunefarm_bot_core::catalog::Catalog;

use super::loading::{HEAD, load, request};
use crate::config::{Overrides, Request};

fn with_referee(protocol: &str, keys: &str) -> Result<Request, String> {
    let file = format!(
        "bot.run = 'bot'\nparameters.x = {{ start = 1, min = 0, max = 2 }}
        [referee]\nprotocol = '{protocol}'\ncommand = 'referee'\n{keys}"
    );
    request(file, Overrides::default())
}

#[test]
fn sandbox_paths_become_absolute() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap();
    for name in ["bot", "books"] {
        fs::create_dir(root.join(name)).unwrap();
    }
    let file = root.join("bot/tune.toml");
    let keys =
        "[sandbox]\nread = ['../books/', '.', '~', '~/my nets', '/opt//x/./y/']\nwrite = 'logs'";
    fs::write(&file, format!("{HEAD}{keys}")).unwrap();
    let request = Request::load(&Catalog::built_in(), &file, Overrides::default());
    let definition = request.unwrap().unwrap().definition;
    let home = dirs::home_dir().unwrap();
    let (root, home) = (root.display(), home.display());
    assert_eq!(
        definition.options.paths.read,
        [
            format!("{root}/books"),
            format!("{root}/bot"),
            format!("{home}"),
            format!("{home}/my nets"),
            "/opt/x/y".to_owned()
        ]
    );
    assert_eq!(definition.options.paths.write, [format!("{root}/bot/logs")]);
    assert_eq!(definition.min_protocol(), 2);
}

#[test]
fn a_wrong_path_or_habit_is_refused_at_its_line() {
    let many = format!("sandbox = {{ read = {:?} }}", ["/a"; 101]);
    for (result, cause) in [
        (load("[sandbox]\nread = ['']"), "the path is empty"),
        (load("[sandbox]\nread = [3]"), "`read` must be text"),
        (load("[sandbox]\nreads = '/a'"), "did you mean `read`?"),
        (load("[sandbox]\nwrite = '~ann/a'"), "your own home folder"),
        (load("[sandbox]\nwrite = \"/a\\u0000\""), "cannot be used"),
        (
            request(format!("{many}\n{HEAD}"), Overrides::default()),
            "more than 100 paths",
        ),
        (
            with_referee("brutaltester", "negative_is_failure = 'loss'"),
            "true or false",
        ),
        (
            with_referee("brutaltester-old", "negative_is_failure = false"),
            "prints no scores",
        ),
    ] {
        let error = result.unwrap_err();
        assert!(
            error.contains(cause) && error.contains("tune.toml:"),
            "{cause}: {error}"
        );
    }
    let mut remote = load("").unwrap();
    remote.definition.options.paths.read.push("a".to_owned());
    assert!(remote.check().is_err());
}

#[test]
fn only_an_unusual_habit_needs_a_newer_worker() {
    for (protocol, keys, version) in [
        ("brutaltester", "", 1),
        ("brutaltester", "negative_is_failure = true", 1),
        ("brutaltester", "negative_is_failure = false", 2),
        ("brutaltester-old", "pass_seed = true", 1),
    ] {
        let definition = with_referee(protocol, keys).unwrap().definition;
        assert_eq!(definition.min_protocol(), version, "{keys}");
    }
}

#[test]
fn a_resumed_experiment_takes_new_paths_and_keeps_what_a_probe_found() {
    let mut first = with_referee("brutaltester-old", "").unwrap();
    first.definition.options.referee.reads_seed_line = Some(false);
    first.definition.seed = 7;
    let again = with_referee("brutaltester-old", "[sandbox]\nread = '/a'").unwrap();
    let budget =
        again.budget_to_resume(&first.definition, &first.file_settings, first.budget, false);
    assert_eq!(budget, Ok(first.budget));
    let mut expected = first.definition.clone();
    expected.options.paths.read.push("/a".to_owned());
    assert_eq!(again.definition_to_resume(&first.definition), expected);
}
