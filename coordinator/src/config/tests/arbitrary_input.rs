//! No input makes the parsers panic.

use proptest::prelude::*;
use tunefarm_bot_core::catalog::Catalog;

use super::lists::SAMPLES;
use super::loading::{request, request_with_files, with_list};
use crate::config::{BotSpec, Overrides, Request};

const FULL: &str = r#"name = "all"
players = [2, 3]
priority = -1
parameters_file = "list.txt"
[referee]
protocol = "psyleague"
command = "sh bot.py %P1% '%P2%'"
[bot]
run = ["python3", "bot.py"]
[parameters]
a = { min = -1 }
b = { choices = ["x", 2, true], start = "x" }
c = { start = true }
[opponents]
train = ["bot.py", { run = "./old", name = "old" }]
[limits]
max_failures = 0.1
[tuning]
time = "1h 30m"
[verify.clock]
kind = "wall"
"#;

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]
    #[test]
    fn damaged_files_and_arbitrary_bytes_are_read_or_refused(
        damage in prop::collection::vec((any::<usize>(), any::<u8>()), 0..4),
        noise in prop::collection::vec(any::<u8>(), 0..60),
        side in "(olymbits-beam|bot.py|\\PC{0,3}):?(width|turn_ms|\\PC{0,3})=?[-0-9e.,]{0,6}",
    ) {
        let mut bytes = [FULL.as_bytes(), b"a, int, 1, 0, 2, 1, 0.1"].concat();
        let length = bytes.len();
        for &(index, byte) in &damage {
            bytes[index % length] = byte;
        }
        let (file, list) = bytes.split_at(FULL.len());
        let read = request_with_files(&[("list.txt", list), ("bot.py", b"")], file, Overrides::default());
        prop_assert!(read.is_ok() || !damage.is_empty(), "{read:?}");
        if let Ok(request) = read {
            let sent: Request = serde_json::from_str(&serde_json::to_string(&request).unwrap()).unwrap();
            prop_assert_eq!(sent.definition, request.definition);
        }
        prop_assert!(request(&noise, Overrides::default()).is_err() && with_list(&noise).is_err());
        for name in BotSpec::possible_names(&side) {
            let _ = BotSpec::from_name(&Catalog::built_in(), &side, name);
        }
    }
}

proptest! {
    // `PROPTEST_CASES` makes the run longer.
    #[test]
    fn a_damaged_list_is_read_or_refused(
        index in 0..SAMPLES.len(),
        damage in prop::collection::vec((any::<usize>(), prop_oneof![any::<u8>(), 32..59_u8, Just(b'\n')]), 0..6),
        cut in 0..600_usize,
    ) {
        let mut list = SAMPLES[index].as_bytes().to_vec();
        let length = list.len();
        for (index, byte) in damage {
            list[index % length] = byte;
        }
        list.truncate(cut);
        match with_list(&list) {
            Ok(request) => prop_assert!(request.definition.parameters.dimensions() > 0),
            Err(error) => prop_assert!(error.contains("list.txt") || error.contains("no parameters"), "{error}"),
        }
    }
}
