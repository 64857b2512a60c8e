//! An optimiser's proposals and saved state may change only together with its version.

use std::collections::VecDeque;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use sha2::{Digest, Sha256};
use tunefarm_tuning::optimizers::{Entry, OPTIMIZERS, Optimizer, refit_now};
use tunefarm_tuning::space::{Kind, Parameter, Scale, Space, Vector};
use tunefarm_tuning::trial::{Measurement, Outcome};

/// The name of each optimiser, its version, and the digest of that version.
const DIGESTS: [(&str, u32, &str); 3] = [
    ("auto", 4, "efaf79cbabad5523"),
    ("spsa", 1, "86aa5babdd8c7dae"),
    ("cma", 2, "59002bd8531a580d"),
];
const TRIALS: u64 = 4000;
const TRIALS_IN_FLIGHT: usize = 32;

/// Has a parameter of every kind. The first two ranges go from `-bound` to `bound`.
fn space(bound: f64) -> Space {
    let parameters = vec![
        Parameter::new("float", 1.0, -bound, bound),
        Parameter {
            kind: Kind::Int,
            ..Parameter::new("int", 1.0, -bound, bound)
        },
        Parameter {
            scale: Scale::Log,
            c_end: Some(0.8),
            r_end: Some(0.004),
            ..Parameter::new("log", 1.0, 0.01, 100.0)
        },
        Parameter::choice("choice", 0, ["a", "b", "c"].map(String::from).to_vec()),
        Parameter::boolean("bool", false),
        Parameter::new("fixed", 3.0, 3.0, 3.0),
    ];
    Space::try_from(parameters).unwrap()
}

fn elo(Vector(x): &Vector) -> f64 {
    let square = |value: f64| value * value;
    -25.0 * square(x[0] + 1.0) - 25.0 * square(x[1] - 3.0) - 100.0 * square(libm::log10(x[2]) - 1.0)
        + [0.0, 30.0, -30.0][x[3] as usize]
        + 10.0 * x[4]
}

/// Hashes every proposal of a fixed run, and the state and recommendation at several points.
fn hash_run(entry: &Entry, space: &Space, hash: &mut Sha256) {
    let mut optimizer = (entry.start)(space.clone(), 7, 2 * TRIALS);
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut open = VecDeque::new();
    for trial in 1..=TRIALS {
        while open.len() < TRIALS_IN_FLIGHT {
            let comparison = optimizer.propose().unwrap();
            hash.update(serde_json::to_vec(&comparison).unwrap());
            open.push_back(comparison);
        }
        let played = open.remove(rng.random_range(0..4_u32) as usize).unwrap();
        let chance = 1.0 / (1.0 + libm::exp10((elo(&played.b) - elo(&played.a)) / 400.0));
        let wins = (0..2).filter(|_| rng.random_bool(chance)).count() as u32;
        let measurement = Measurement {
            score_margin: Some((f64::from(wins) + chance - 1.5) / 4.0),
            ..Outcome::head_to_head(2, [wins, 0, 2 - wins]).into()
        };
        optimizer.absorb_measurement(&played, measurement);
        refit_now(optimizer.as_mut(), Optimizer::refit);
        if trial % 1000 == 0 {
            refit_now(optimizer.as_mut(), Optimizer::final_refit);
            let mut saved = optimizer.save().unwrap();
            saved.sort_all_objects();
            hash.update(saved.to_string());
            hash.update(serde_json::to_vec(&optimizer.recommendation()).unwrap());
            optimizer = (entry.start)(space.clone(), 7, 2 * TRIALS);
            optimizer.restore(saved).unwrap();
        }
    }
}

fn digest(entry: &Entry) -> String {
    let mut hash = Sha256::new();
    // The second space is far too wide, which makes `auto` narrow its steps and start again.
    for bound in [4.0, 400.0] {
        hash_run(entry, &space(bound), &mut hash);
    }
    // With this many parameters, `auto` has another model.
    if entry.name == "auto" {
        let mut parameters = space(4.0).parameters().to_vec();
        parameters.resize(60, Parameter::new("idle", 0.5, 0.0, 1.0));
        hash_run(entry, &parameters.try_into().unwrap(), &mut hash);
    }
    let bytes = hash.finalize();
    bytes[..8]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

#[test]
fn proposals_and_saved_state_change_only_with_the_version() {
    assert_eq!(OPTIMIZERS.len(), DIGESTS.len());
    let digests: Vec<String> = OPTIMIZERS.iter().map(digest).collect();
    for ((entry, digest), (name, version, expected)) in OPTIMIZERS.iter().zip(&digests).zip(DIGESTS)
    {
        assert_eq!(entry.name, name);
        assert_eq!(
            digest, expected,
            "The proposals or the saved state of `{name}` changed. Raise its `VERSION`, so that \
             stored runs restart from their trials. Then put the new version and digest in `DIGESTS`: {digests:?}"
        );
        assert_eq!((entry.start)(space(4.0), 7, 2).version(), version, "{name}");
    }
}
