use prost::Message;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::json;
use tunefarm_proto::v1;
use tunefarm_runner::{Digest, RefereeProtocol};

use super::Convert;
use crate::config::Request;
use crate::model::SourceText;

/// A request that uses every field. It does not have to be one that can be played.
fn random_request(seed: u64) -> Request {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut contents: Vec<u8> = (0..200).map(|_| rng.random()).collect();
    contents.extend(b"\xff\0\r\n");
    let source = SourceText::new("src/bot.cpp".to_owned().try_into().unwrap(), &contents);
    let (_, protocol) = RefereeProtocol::NAMES[seed as usize % RefereeProtocol::NAMES.len()];
    let file =
        json!({ "path": "a/b", "digest": Digest::of(&contents), "bytes": 7, "executable": true });
    let program = json!({ "files": [file], "build": ["make"], "run": ["./bot", ""] });
    let options = json!({ "contract": protocol, "pass_seed": true, "bot_path": "%NAME%.exe" });
    let bot = |name: &str, code| json!({ "name": name, "code": code, "values": [["x", "-0.0"]], "turn_ms": 2.5 });
    let budget = json!({
        "tune": { "games": 0, "seconds": null },
        "verify": { "games": rng.random::<u64>(), "seconds": rng.random::<f64>(), "is_auto": true },
        "is_tuning_stopped": true,
        "verify_turn_ms": 7.0,
    });
    let parameters = json!([
        { "name": "x", "start": -0.0, "min": -0.0, "max": 1.0 + rng.random::<f64>(), "type": "float", "scale": "linear", "c_end": 0.1, "r_end": -0.0 },
        { "name": "y", "start": -1.0, "min": -2.0, "max": -0.0, "type": "int", "scale": "linear" },
        { "name": "z", "start": 2.0, "min": 1e-300, "max": 1e15, "type": "float", "scale": "log" },
        { "name": "on", "start": 1.0, "min": 0.0, "max": 1.0, "type": "bool", "scale": "linear" },
        { "name": "é", "start": 1.0, "min": 0.0, "max": 1.0, "type": "choice", "scale": "linear", "choices": ["a", "b"] },
    ]);
    let test = json!({ "bounds": [-0.0, 5.0], "model": "normalized", "alpha": 0.05, "beta": 0.1 });
    let referees = [
        json!({ "outside": [program, options] }),
        json!({ "built_in": "tron" }),
    ];
    let definition = json!({
        "referee": referees[rng.random_range(0..referees.len())],
        "players": [2, 4],
        "opening_moves": rng.random::<u32>(),
        "bot": bot("marked", json!({ "source": [program, source] })),
        "parameters": parameters,
        "opponents": {
            "train": [bot("train", json!({ "command": program }))],
            "holdout": [bot("holdout", json!({ "built_in": { "version": 0 } }))],
        },
        "clock": { "kind": "cpu", "turn_ms": null, "margin_ms": rng.random::<f64>() },
        "verify_clock": { "kind": "wall", "turn_ms": 50.0, "margin_ms": 0.0 },
        "limits": { "memory_mb": rng.random::<u64>(), "game_seconds": rng.random::<f64>() },
        "max_failures": rng.random::<f64>(),
        "optimizer": "cma",
        "shorter_turns_ms": [1.0, 4.0],
        "constraints": ["x < 3"],
        "known_curvatures": [["x", 300.0]],
        "rivalry": { "rival": bot("rival", json!({ "built_in": { "version": 3 } })), "test": test },
        "seed": rng.random::<u64>(),
        "in_flight": 64,
        "options": {
            "paths": { "read": ["/opt/é", "/data"], "write": ["/logs"] },
            "referee": { "reads_seed_line": rng.random::<bool>(), "negative_is_failure": rng.random::<bool>() },
        },
    });
    let request = json!({
        "name": "all features",
        "definition": definition,
        "budget": budget,
        "in_file": {
            "budget": budget, "seed": 0, "optimizer": "auto", "starts": [["x", -0.0]],
            "source": "/home/é/bot.cpp", "built_in": "tron-weights", "verify_turn_ms": 50.0,
        },
        "overrides": {
            "verify_turn_ms": 7.0, "stops_tuning": true,
            "games": 0, "time": 2.0, "verify_games": 3, "verify_time": 4.0, "optimizer": "cma",
            "seed": 0, "in_flight": 64, "name": "", "from": "earlier",
            "share": { "priority": rng.random::<i32>(), "weight": rng.random::<f64>() },
        },
    });
    serde_json::from_value(request).unwrap()
}

#[test]
fn a_request_with_every_feature_survives_the_wire_unchanged() {
    for seed in 0..32 {
        let request = random_request(seed);
        let sent: v1::Submission = request.to_proto();
        let received = v1::Submission::decode(&sent.encode_to_vec()[..]).unwrap();
        let received = Request::from_proto(received).unwrap();
        // The texts are compared, because `==` does not tell -0.0 from 0.0.
        assert_eq!(format!("{received:?}"), format!("{request:?}"));
    }
}

#[test]
fn an_invalid_definition_is_refused_with_the_path_of_the_field() {
    let assert_refused = |change: fn(&mut v1::Definition), expected: &str| {
        let mut submission: v1::Submission = random_request(0).to_proto();
        change(submission.definition.as_mut().unwrap());
        let error = format!("{:#}", Request::from_proto(submission).unwrap_err());
        let expected = format!("definition: {expected}");
        assert!(error.starts_with(&expected), "{error}");
    };
    assert_refused(
        |definition| definition.referee = None,
        "referee: the field is missing",
    );
    assert_refused(
        |definition| definition.max_failures = f64::NAN,
        "max_failures: NaN is not a finite number",
    );
    assert_refused(
        |definition| definition.parameters[0].kind = 0,
        "parameters: kind: the enum value 0 is",
    );
    assert_refused(
        |definition| definition.parameters[0].scale = 99,
        "parameters: scale: the enum value 99 is",
    );
    assert_refused(
        |definition| definition.parameters[0].start = Some(9.0),
        "parameters: `start` (9) is outside",
    );
    assert_refused(
        |definition| definition.clock = Some(v1::Clock::default()),
        "clock: the kind of clock is unknown",
    );
    assert_refused(
        |definition| {
            let source = v1::MarkedSource {
                program: Some(v1::Program::default()),
                path: "../bot.cpp".to_owned(),
                ..v1::MarkedSource::default()
            };
            definition.bot.as_mut().unwrap().code = Some(v1::bot_definition::Code::Source(source));
        },
        "bot: code: ",
    );
}
