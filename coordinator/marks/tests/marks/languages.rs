//! Tables, formulas and derived constants in each language, on its real toolchain.

use tunefarm_marks::{Kind, Mark, Marked, Syntax};

use crate::program::{output, variable};

pub const SOURCES: [(&str, &str); 10] = [
    ("bot.c", include_str!("sources/bot.c")),
    ("bot.cpp", include_str!("sources/bot.cpp")),
    ("bot.cs", include_str!("sources/bot.cs")),
    ("bot.go", include_str!("sources/bot.go")),
    ("Bot.java", include_str!("sources/Bot.java")),
    ("bot.js", include_str!("sources/bot.js")),
    ("bot.kt", include_str!("sources/bot.kt")),
    ("bot.py", include_str!("sources/bot.py")),
    ("bot.rs", include_str!("sources/bot.rs")),
    ("bot.ts", include_str!("sources/bot.ts")),
];

pub fn source(name: &str) -> (&'static str, &'static str) {
    *SOURCES.iter().find(|(known, _)| *known == name).unwrap()
}

pub fn parse(files: &[(&str, &str)]) -> Marked {
    let syntax = Syntax::of(files[0].0).unwrap();
    let others: Vec<_> = files[1..]
        .iter()
        .map(|(_, text)| (syntax, text.as_bytes()))
        .collect();
    Marked::parse_files((syntax, files[0].1.as_bytes()), &others).unwrap()
}

/// A value that differs from the start, and from that of the next cell.
fn other_value(mark: &Mark) -> f64 {
    let step = f64::from(mark.name.bytes().map(u32::from).sum::<u32>() % 3 + 1);
    match mark.kind {
        Kind::Bool => 1.0 - mark.value,
        Kind::Int if mark.min + step == mark.value => mark.min,
        Kind::Int => mark.min + step,
        Kind::Float => {
            mark.as_written(mark.min + (mark.max - mark.min) * (2.0 * step - 1.0) / 16.0)
        }
    }
}

/// The program prints `expected` both when its values come from the environment and when they are literals.
#[track_caller]
fn check(files: &[(&str, &str)], expected: &str) {
    let marked = parse(files);
    let run = |is_tuned: bool, environment: &[(String, String)]| {
        let texts = marked.rewrite(|_| is_tuned, |mark| Some(other_value(mark)), None);
        let names = files.iter().map(|(name, _)| *name);
        output(&names.zip(texts).collect::<Vec<_>>(), environment)
    };
    let environment: Vec<_> = marked
        .marks
        .iter()
        .map(|it| variable(it, other_value(it)))
        .collect();
    let outputs = [run(false, &[]), run(true, &environment)];
    assert_eq!(outputs.each_ref().map(|it| it.trim()), [expected; 2]);
}

#[test]
fn c_is_tuned_and_applied() {
    check(&[source("bot.c")], "-8.75 -1 -7 1.45312 4 0.3125 1 3.875");
}

#[test]
fn cpp_is_tuned_and_applied() {
    check(
        &[source("bot.cpp")],
        "1.25 -8.75 1.48438 -17.8125 4 6 6 1.25 0.0625 0.25 1.48438 4",
    );
}

#[test]
fn java_is_tuned_and_applied() {
    check(&[source("Bot.java")], "-3.75 -7 0.25 0.625 0 1 true 0.875");
}

#[test]
fn python_is_tuned_and_applied() {
    check(
        &[source("bot.py")],
        "-8.75 -7 3.39062 0.484375 3 8 (1.17188, 2.42188) 0.1875 18.1875",
    );
}

#[test]
fn rust_is_tuned_and_applied() {
    check(
        &[source("bot.rs")],
        "-12.3125 -7 0.75 0.27245998 4 6.375 [-2.5, -1.5] [0.0625, 0.0625, 0.0625]",
    );
}

#[test]
fn a_cpp_constant_in_a_header_reaches_the_constants_of_other_files() {
    let main = "#include <cstdio>\n#include \"weights.h\"\n#include \"search.h\"\n\
        int main() { printf(\"%g %g\", TWICE, W[1] * 2); } // tune 0..8";
    let weights = "#pragma once\nconstexpr double W[] = {1.0, 2.0}; // tune 0..16";
    let search = "#include \"weights.h\"\n#define FIRST W[0]\nconstexpr double TWICE = 2 * FIRST;";
    check(
        &[
            ("main.cpp", main),
            ("weights.h", weights),
            ("search.h", search),
        ],
        "6 15",
    );
}

#[test]
fn a_rust_constant_in_a_module_reaches_the_constants_of_other_files() {
    let main = "#![forbid(unsafe_code)]\nmod weights;\nconst TWICE: f64 = 2.0 * weights::W[0];\nfn main() { print!(\"{TWICE}\") }";
    let weights = "pub const W: [f64; 2] = [1.0, 2.0]; // tune 0..16";
    check(&[("main.rs", main), ("weights.rs", weights)], "6");
}

#[test]
fn python_modules_keep_their_own_values() {
    let main = "from weights import *\ndef f(): return 5 * W  # tune 0..8\nprint(f())";
    check(
        &[
            ("main.py", main),
            ("weights.py", "def g(): pass\nW = 9.0  # tune 0..16"),
        ],
        "2.0",
    );
}

#[test]
fn a_large_table_gets_each_of_its_values() {
    let rows = |open: &str, close: &str| {
        let row = |row| format!("{open}{row}, -{row}, 7{close},\n");
        (0..150).map(row).collect::<String>()
            + open
            + "1, 2, 3"
            + close
            + " // tune keep | +-5 | keep\n"
    };
    let sum = "sum = (sum * 31 + cell + 200) % 1000003";
    let cpp = format!(
        "#include <cstdio>\nconstexpr short T[151][3] = {{ // tune +-5\n{}}};\n\
         int main() {{ int sum = 0; for (auto& row : T) for (int cell : row) {sum}; printf(\"%d\", sum); }}",
        rows("{", "}")
    );
    let rust = format!(
        "const T: &[[i16; 3]] = &[ // tune +-5\n{}];\n\
         fn main() {{ let mut sum = 0; for cell in T.concat().into_iter().map(i32::from) {{ {sum} }} print!(\"{{sum}}\") }}",
        rows("[", "]")
    );
    let marks = parse(&[("bot.rs", &rust)]).marks;
    let mut cells: Vec<f64> = marks.iter().map(other_value).collect();
    cells.insert(450, 1.0);
    cells.push(3.0);
    let expected = cells
        .iter()
        .fold(0.0, |sum, cell| (sum * 31.0 + cell + 200.0) % 1_000_003.0);
    check(&[("bot.cpp", &cpp)], &expected.to_string());
    check(&[("bot.rs", &rust)], &expected.to_string());
}

/// These need `dotnet`, `go`, `kotlinc`, `node` and `tsc`.
mod toolchains {
    use super::{check, source};

    #[test]
    #[ignore = "needs .NET"]
    fn csharp_is_tuned_and_applied() {
        check(
            &[source("bot.cs")],
            "0.25 0.375 True -7 0.75 1 0.125 0 9 -0.625",
        );
    }

    #[test]
    #[ignore = "needs Go"]
    fn go_is_tuned_and_applied() {
        check(
            &[source("bot.go")],
            "2 0.25 1.25 true -3.75 -7 {1 1} 11.171875",
        );
    }

    #[test]
    #[ignore = "needs Node.js"]
    fn javascript_is_tuned_and_applied() {
        check(
            &[source("bot.js")],
            "-8.75 -7 3.39062 true 0.1875 -4.3125 function true",
        );
    }

    #[test]
    #[ignore = "needs Kotlin"]
    fn kotlin_is_tuned_and_applied() {
        check(&[source("bot.kt")], "0.25 1 true -8.75 -7 -5.35938 4.6875");
    }

    #[test]
    #[ignore = "needs TypeScript"]
    fn typescript_is_tuned_and_applied() {
        check(&[source("bot.ts")], "-8.75 3.39062 -2.9765625 function");
    }
}
