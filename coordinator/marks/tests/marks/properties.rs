//! What holds for every vector, and for every input.

use std::ops::Range;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use regex::Regex;
use tunefarm_marks::{Kind, Mark, Marked, Syntax, suggest};

use crate::constants::{CPP, PYTHON, RUST};
use crate::languages::{SOURCES, parse};

const ALL: Range<usize> = 0..SOURCES.len() + 3;
/// Pieces that change a source's structure, for damage that single bytes seldom do.
const PIECES: [&str; 16] = [
    " // tune\n",
    " # tune\n",
    " /* tune 0..9 */",
    " // tune keep | +-1\n",
    " // tune turn_ms\n",
    "const ",
    "#define ",
    " = ",
    "-1",
    "[",
    "]",
    "{",
    "}",
    "(",
    "\r",
    "\u{a0}é",
];

fn sample(index: usize) -> (&'static str, &'static str) {
    let released = [("bot.cpp", CPP), ("bot.rs", RUST), ("bot.py", PYTHON)];
    SOURCES.into_iter().chain(released).nth(index).unwrap()
}

/// `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make a run longer, and different.
fn config(cases: u32) -> ProptestConfig {
    match std::env::var_os("PROPTEST_CASES") {
        Some(_) => ProptestConfig::default(),
        None => ProptestConfig {
            cases,
            rng_seed: RngSeed::Fixed(1),
            ..ProptestConfig::default()
        },
    }
}

/// The text without its numbers, signs and bools, and without the spaces and brackets that a sign may need.
fn without_literals(text: &[u8]) -> String {
    static LITERAL: std::sync::LazyLock<Regex> = std::sync::LazyLock::new(|| {
        Regex::new(r"\.?\b[0-9](?:e-|\.[0-9]|[\w'])*|[Tt]rue|[Ff]alse|[-() ]").unwrap()
    });
    LITERAL
        .replace_all(str::from_utf8(text).unwrap(), "")
        .into_owned()
}

fn summary(marks: &[Mark]) -> Vec<(&str, Kind, usize)> {
    marks
        .iter()
        .map(|it| (&it.name[..], it.kind, it.line))
        .collect()
}

#[test]
fn the_start_values_give_back_the_same_bytes_however_the_file_was_saved() {
    for (name, text) in ALL.map(sample) {
        let clean = parse(&[(name, text)]);
        let unix = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        for saved in [
            format!("\u{feff}{unix}"),
            unix.replace('\n', "\r\n"),
            unix.replace('\n', "\r"),
            unix + "\n\n",
        ] {
            let marked = parse(&[(name, &saved)]);
            assert_eq!(summary(&marked.marks), summary(&clean.marks), "{saved}");
            assert_eq!(
                marked.with_values(|mark| Some(mark.value), None),
                saved.as_bytes()
            );
        }
    }
}

proptest! {
    #![proptest_config(config(260))]
    #[test]
    fn any_vector_changes_only_literals_and_is_read_back(index in ALL, shares in prop::collection::vec(0.0..=1.0_f64, 60)) {
        let (name, text) = sample(index);
        let marked = parse(&[(name, text)]);
        let value = |mark: &Mark| {
            let position = marked.marks.iter().position(|it| it.name == mark.name).unwrap();
            let value = mark.min + shares[position] * (mark.max - mark.min);
            if mark.kind == Kind::Float { value } else { value.round() }
        };
        let applied = marked.with_values(|mark| Some(value(mark)), None);
        prop_assert_eq!(without_literals(&applied), without_literals(text.as_bytes()));
        let again = parse(&[(name, str::from_utf8(&applied).unwrap())]);
        prop_assert_eq!(summary(&again.marks), summary(&marked.marks));
        for (old, new) in marked.marks.iter().zip(&again.marks) {
            prop_assert_eq!(new.value, old.as_written(value(old)), "{}", old.name);
        }
    }
}

proptest! {
    #![proptest_config(config(600))]
    #[test]
    fn damaged_sources_are_read_or_refused(
        index in ALL,
        damage in prop::collection::vec((0..4000_usize, any::<u8>()), 0..6),
        insertions in prop::collection::vec((0..4000_usize, 0..PIECES.len()), 0..4),
        cut in 0..4000_usize,
    ) {
        let (name, text) = sample(index);
        let syntax = Syntax::of(name).unwrap();
        let mut text = text.as_bytes().to_vec();
        let length = text.len();
        for (index, byte) in damage {
            text[index % length] = byte;
        }
        for (index, piece) in insertions {
            text.splice(index % length..index % length, PIECES[piece].bytes());
        }
        text.truncate(cut);
        if let Ok(marked) = Marked::parse_files((syntax, &text), &[]) {
            prop_assert_eq!(marked.with_values(|mark| Some(mark.value), None), &text[..]);
            marked.with_values(|mark| Some(mark.min), Some(5.0));
            marked.tunable(|_| true, |_| None, Some(5.0));
            syntax.commands(&text);
        }
        let unmarked: Vec<u8> = text.iter().map(|&byte| if byte == b'u' { b'v' } else { byte }).collect();
        if let Ok(suggestion) = suggest((syntax, &unmarked), &[]) {
            prop_assert!(suggestion.texts[0].len() >= unmarked.len());
        }
    }
}
