//! Named constants in the three languages of release 0.1.0, through its functions.

use tunefarm_marks::{Kind, Language, Marked};

use crate::program;

pub const CPP: &str = "\u{feff}#include <cstdio>\r
const double WALL = 0.5;\t// tune -3..6\r
constexpr float Tiny = -1e-3f; // TUNE -1 .. 1: a remark\r
static const unsigned long long BEAM = 1'000ULL; /* tune 50..8000 log */\r
#define BONUS (-2) // tune -5..5\r
#define RATE 1 // tune 0..2.5\r
const double WHOLE = 3; // tune 0..9\r
constexpr bool FAST = false; // tune\r
struct Search { \r
  static constexpr int DEPTH = 0x10; // tune 1..40\r
  float braces{0.25}; // tune 0..1\r
};\r
const int THINK_MS = 95; // tune turn_ms\r
// const int OLD = 1; // tune 0..2\r
const char* text = R\"x(\" // tune 0..1\r
)x\"; // tune this later\r
int main() {\r
  static int local = 7; // tune 1..9\r
  printf(\"%g %g %llu %d %g %g %d %d %g %d %d\", WALL, Tiny, BEAM, 1-BONUS, 1.0 * RATE, WHOLE / 2, FAST, Search::DEPTH, Search().braces, local, THINK_MS);\r
}";

pub const RUST: &str = r##"#![allow(static_mut_refs)]
const WALL: f64 = 0.5; // tune -3..6
mod inner {
    pub(crate) const BEAM: usize = 1_000; // tune 50..8000 (log)
}
static TINY: f32 = -1e-3_f32; // tune -1..1
static mut LOOSE: i32 = 4; // tune 0..9
const FAST: bool = false; // tune
const THINK_MS: u64 = 95; // tune turn_ms
/* /* nested */ const OLD: u8 = 1; // tune 0..2
*/
fn first<'a>(text: &'a str) -> &'a str { let _ = ('"', r#"" // tune 0..1"#); text }
fn main() {
    let local = 7; // tune 1..9
    let share = 0.25; // tune 0..1
    print!("{WALL} {} {} {} {FAST} {} {share} {THINK_MS}{}", inner::BEAM, TINY.abs(), unsafe { LOOSE }, [0; 9][..local].len(), first(""));
}"##;

pub const PYTHON: &str = "from __future__ import annotations
'''
OLD = 1  # tune 0..2
'''
WALL = .5  # tune -3..6
BEAM: int = 1_000  # tune 50..8000, log
rate = 1  # tune 0..2 float
FAST = False  # tune
THINK_MS = 95  # tune turn_ms
class Bot:
\tdef __init__(self):
\t\tself.depth = -4  # tune -9..9
print(WALL, BEAM, rate, FAST, Bot().depth, THINK_MS, end='#'[:0])
";

fn output(language: Language, text: &[u8], environment: &[(String, String)]) -> String {
    let name = match language {
        Language::Cpp => "my bot.cpp",
        Language::Rust => "my bot.rs",
        Language::Python => "my bot.py",
    };
    program::output(&[(name, text.to_vec())], environment)
}

/// Checks that the program prints `expected`, both when the values come from the environment and
/// when they are written as literals.
fn check(language: Language, text: &str, values: &[f64], expected: &str) {
    let marked = Marked::parse(language, text.as_bytes()).unwrap();
    assert_eq!(marked.marks.len(), values.len());
    assert!(marked.marks.iter().all(|mark| mark.is_used));
    let pairs = || marked.marks.iter().zip(values);
    let environment: Vec<_> = pairs()
        .map(|(mark, &value)| program::variable(mark, value))
        .collect();
    assert_eq!(
        output(
            language,
            &marked.tunable(|_| true, |_| None, Some(7.5)),
            &environment
        ),
        expected
    );
    let value = |mark: &tunefarm_marks::Mark| {
        pairs()
            .find(|(other, _)| other.name == mark.name)
            .map(|(_, &value)| value)
    };
    assert_eq!(
        output(language, &marked.with_values(value, Some(7.5)), &[]),
        expected
    );
    assert_eq!(
        marked.with_values(|mark| Some(mark.value), None),
        text.as_bytes()
    );
}

#[test]
fn cpp_constants_of_every_form_are_tuned_and_applied() {
    let values = [-2.0, 0.25, 64.0, -3.0, 1.5, 5.0, 1.0, 33.0, 0.5, 2.0];
    check(
        Language::Cpp,
        CPP,
        &values,
        "-2 0.25 64 4 1.5 2.5 1 33 0.5 2 7",
    );
}

/// A header before the source's first line would escape its pragmas and its macros.
#[test]
fn the_tunable_build_includes_no_header_before_the_source() {
    let text = "#if defined(EXIT_SUCCESS) || defined(__GLIBCXX__)\n#error\n#endif\n\
        #include <stdio.h>\n#include <stdlib.h>\nconst int N = 1; // tune 0..9\n\
        int main() { printf(\"%g\", N + atof(\"0.5\")); }";
    check(Language::Cpp, text, &[4.0], "4.5");
}

#[test]
fn rust_constants_of_every_form_are_tuned_and_applied() {
    check(
        Language::Rust,
        RUST,
        &[-2.0, 64.0, -0.25, 8.0, 1.0, 2.0, 0.5],
        "-2 64 0.25 8 true 2 0.5 7",
    );
}

#[test]
fn python_constants_of_every_form_are_tuned_and_applied() {
    check(
        Language::Python,
        PYTHON,
        &[-2.0, 64.0, 1.5, 1.0, 3.0],
        "-2.0 64 1.5 True 3 7",
    );
}

#[test]
fn only_the_literal_changes_even_in_a_file_that_is_not_utf8() {
    let text = b"// caf\xE9\r\nfloat\tw =  1.f ;\t// tune 0..2\r\n";
    let marked = Marked::parse(Language::Cpp, text).unwrap();
    let mark = &marked.marks[0];
    assert_eq!(
        (mark.kind, mark.line, mark.is_used),
        (Kind::Float, 2, false)
    );
    assert_eq!(
        marked.with_values(|_| Some(1.0 / 3.0), None),
        b"// caf\xE9\r\nfloat\tw =  0.333333f ;\t// tune 0..2\r\n"
    );
}

#[test]
fn a_mark_may_follow_a_remark_but_not_code_that_is_turned_off() {
    let text = "int a = 0;  // remark  // tune 0..1
        int b = 0;  // int b = 1;  // tune 0..1
        // #define C 1  // tune 0..1";
    let marks = Marked::parse(Language::Cpp, text.as_bytes()).unwrap().marks;
    assert_eq!(
        marks.iter().map(|it| &it.name[..]).collect::<Vec<_>>(),
        ["a"]
    );
}

#[test]
fn a_mark_that_cannot_work_is_refused_with_its_line() {
    for (line, cause) in [
        ("int a = 1; // tune 1-5", "cannot read the mark"),
        ("int a = 1; // tune 1..5 lgo", "cannot read the mark"),
        ("int a = 1; // tune turn-ms", "cannot read the mark"),
        ("int a = 1; // tune 0..2.5", "is an integer"),
        ("size_t a = 1; // tune -1..2", "is unsigned"),
        ("uint8_t a = 1; // tune 0..256", "cannot hold"),
        ("short int a = 1; // tune -40000..0", "cannot hold"),
        ("int a = 1; // tune 0..1,000", "cannot read the mark"),
        ("int a = 1; // tune 1..9, lgo", "cannot read the mark"),
        ("bool a = true; // tune 0..2", "is a bool"),
        ("int a = B * 2; // tune 0..2.5", "is an integer"),
        (
            "int a = 1, b = 2; // tune 0..2 | 0..3 | keep",
            "has 3 parts",
        ),
        ("int a = 1; // tune x2", "cannot read the mark"),
        ("int\u{a0}a = 1; // tune 0..2", "no-break space"),
        ("int a = b[2]; // tune 0..9", "plain number"),
        ("// tune 0..2", "plain number"),
        ("int FIRST = 1; // tune 0..2", "on line 1 too"),
    ] {
        let error = Marked::parse(
            Language::Cpp,
            format!("int first = 1; // tune 0..2\r\n{line}").as_bytes(),
        )
        .unwrap_err();
        assert!(
            error.line == 2 && error.message.contains(cause),
            "{line}: {error:?}"
        );
    }
}
