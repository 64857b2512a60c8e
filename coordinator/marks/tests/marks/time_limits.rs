//! The marks `tune turn_ms` and `tune first_turn_ms`.

use tunefarm_marks::{Language, Marked};

fn at(turn_ms: f64, language: Language, text: &str) -> String {
    let marked = Marked::parse(language, text.as_bytes()).unwrap();
    String::from_utf8(marked.with_values(|_| None, Some(turn_ms))).unwrap()
}

#[test]
fn a_limit_is_set_in_its_own_unit() {
    use Language::{Cpp, Python, Rust};
    for (language, line, old, new, unit) in [
        (Cpp, "const int THINK = #;", "95", "5", ""),
        (Cpp, "const double THINK = #;", "0.095", "0.005", ""),
        (Cpp, "const double THINK_MS = #;", "0.5", "5.0", ""),
        (Cpp, "const double THINK = #;", "0.5", "5.0", " ms"),
        (
            Cpp,
            "const double THINK = #;",
            "1.0",
            "0.005",
            " (seconds): a remark",
        ),
        (Cpp, "const int MAX_S = #;", "95", "5", " is the limit"),
        (Cpp, "const long limitUs = #;", "4000", "5000", ""),
        (Cpp, "#define LIMIT #", "95000", "5000", ""),
        (
            Cpp,
            "const long long LIMIT = #LL;",
            "95'000'000",
            "5000000",
            "",
        ),
        (
            Cpp,
            "const auto LIMIT2 = std::chrono::milliseconds(#);",
            "42",
            "5",
            "",
        ),
        (
            Cpp,
            "std::chrono::microseconds limit{#};",
            "4200",
            "5000",
            "",
        ),
        (Cpp, "while (now() - t0 < #ms) {", "42", "5", ""),
        (Cpp, "auto limit = #us;", "900", "5000", ""),
        (
            Rust,
            "const T: Duration = Duration::from_millis(#);",
            "95",
            "5",
            "",
        ),
        (
            Rust,
            "let t = Duration::from_secs_f64(#);",
            "1.5",
            "0.005",
            "",
        ),
        (Python, "if time.time() - start > #:", "0.045", "0.005", ""),
    ] {
        let comment = if language == Python { "#" } else { "//" };
        let (before, after) = line.rsplit_once('#').unwrap();
        let text = |number: &str| format!("{before}{number}{after}  {comment} tune turn_ms{unit}");
        assert_eq!(at(5.0, language, &text(old)), text(new));
    }
}

#[test]
fn a_line_with_two_numbers_or_none_is_refused() {
    for line in ["int limit = 2 * 45;", "wait(1,2);", "int limit = other;"] {
        let text = format!("{line} // tune turn_ms");
        let error = Marked::parse(Language::Cpp, text.as_bytes()).unwrap_err();
        assert!(
            error.message.contains("exactly one number"),
            "{line}: {error}"
        );
    }
}

#[test]
fn the_first_turn_shrinks_in_proportion_and_never_grows() {
    let text = |first: u32, later: &str| {
        format!("FIRST = {first}  # tune first_turn_ms\nLATER = {later}  # tune turn_ms")
    };
    assert_eq!(
        at(5.0, Language::Python, &text(950, "0.095")),
        text(50, "0.005")
    );
    assert_eq!(
        at(200.0, Language::Python, &text(950, "0.095")),
        text(950, "0.2")
    );
    let alone = "FIRST = 950  # tune first_turn_ms";
    assert_eq!(at(5.0, Language::Python, alone), alone.replace("950", "5"));
}

#[test]
fn an_integer_tells_the_time_that_it_really_gets() {
    let text = b"A = 95  # tune turn_ms\nB = 95000  # tune turn_ms";
    let turns = Marked::parse(Language::Python, text).unwrap().turns;
    assert_eq!(
        [turns[0].ms_when_set_to(0.4), turns[1].ms_when_set_to(0.4)],
        [1.0, 0.4]
    );
}
