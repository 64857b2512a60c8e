//! Times the build for tuning against the build with literals: `cargo bench -p tunefarm-marks`.
//!
//! Each source does nothing but evaluate boards, with a tuned table, factor and divisor.

use std::fs;
use std::path::Path;
use std::process::Command;

use tunefarm_marks::{Marked, Syntax};

const SOURCES: [(&str, &str); 4] = [
    ("bot.cpp", include_str!("sources/bot.cpp")),
    ("bot.rs", include_str!("sources/bot.rs")),
    ("Bot.java", include_str!("sources/Bot.java")),
    ("bot.py", include_str!("sources/bot.py")),
];
/// The two builds take turns, and the fastest run of each counts.
const RUNS: usize = 7;

fn main() {
    println!("source    literals  tuning  ratio");
    for (name, text) in SOURCES {
        let syntax = Syntax::of(name).unwrap();
        let commands = syntax.commands(text.as_bytes());
        let marked = Marked::parse_files((syntax, text.as_bytes()), &[]).unwrap();
        let folders = [false, true].map(|is_tuned| {
            let folder = tempfile::tempdir().unwrap();
            fs::write(
                folder.path().join(name),
                marked.tunable(|_| is_tuned, |_| None, None),
            )
            .unwrap();
            if !commands.build.is_empty() {
                run(&commands.build, name, folder.path());
            }
            folder
        });
        let mut fastest = [f64::INFINITY; 2];
        for _ in 0..RUNS {
            let outputs = [0, 1].map(|side| {
                let (output, seconds) = run(&commands.run, name, folders[side].path());
                fastest[side] = fastest[side].min(seconds);
                output
            });
            assert_eq!(outputs[0], outputs[1]);
        }
        let [literals, tuning] = fastest;
        println!(
            "{name:8}  {literals:6.3} s  {tuning:.3} s  {:.2}",
            tuning / literals
        );
    }
}

/// Returns what the command prints, and its CPU time in seconds.
fn run(words: &[String], source: &str, folder: &Path) -> (Vec<u8>, f64) {
    let output = Command::new("bash")
        .args(["-c", r#"TIMEFORMAT='%3U %3S'; time "$@""#, "bash"])
        .args(words.iter().map(|word| word.replace("{source}", source)))
        .env("LC_ALL", "C")
        .current_dir(folder)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    let stderr = String::from_utf8_lossy(&output.stderr);
    let times = stderr.split_whitespace().rev().take(2);
    (
        output.stdout,
        times.map(|it| it.parse::<f64>().unwrap()).sum(),
    )
}
