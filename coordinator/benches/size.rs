//! Tunes spaces of many parameters to their verdicts, and measures the coordinator's memory and the
//! size of the store. It runs on Linux only.
//!
//! ```text
//! cargo bench --bench size -- [--games GAMES] [PARAMETERS]...
//! ```

mod memory;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::Parser;

use memory::peak_megabytes;

const FILE: &str = r#"
parameters_file = "list.txt"
[referee]
protocol = "brutaltester"
command = "sh referee.sh"
pass_seed = false
[bot]
run = "sh bot.sh"
[verify]
games = 60
"#;
/// The bot with the larger sum of values wins.
const REFEREE: &str = "$2 </dev/null; $4 </dev/null";
const BOT: &str = r#"awk -v RS=, -F: '{ sum += $2 } END { printf "%.0f\n", 100 * sum }' tune.json"#;
const SIZES: &str = "
    SELECT round(sum(bytes) / 1e6, 1) || ' MB in the store ('
           || round(sum(bytes) FILTER (WHERE relname IN ('trials', 'log', 'results', 'games')) / 1e6, 1) || ' for trials)'
    FROM pg_class, pg_total_relation_size(oid) bytes
    WHERE relnamespace = 'tunefarm_data'::regnamespace AND relkind = 'r'";

#[derive(Parser)]
struct Options {
    #[arg(default_values = ["4096", "40960"])]
    parameters: Vec<usize>,
    /// The games to tune for.
    #[arg(long, default_value = "400")]
    games: String,
    /// Cargo passes this to every benchmark.
    #[arg(long, hide = true)]
    bench: bool,
}

fn coordinator(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_coordinator"));
    command.current_dir(folder).env("RUST_LOG", "warn");
    command.args(["--data-dir", "data"]);
    command
}

fn measure(parameters: usize, games: &str) -> Result<()> {
    let temp_dir = tempfile::tempdir()?;
    let folder = temp_dir.path();
    let row = |index: usize| format!("w{index}, float, 0.5, 0, 1, 0.1, 0.002\n");
    let list: String = (0..parameters).map(row).collect();
    for (name, text) in [
        ("size.toml", FILE),
        ("referee.sh", REFEREE),
        ("bot.sh", BOT),
        ("list.txt", &list),
    ] {
        fs::write(folder.join(name), text)?;
    }
    let started = Instant::now();
    let mut run = coordinator(folder)
        .args([
            "--experiment",
            "size.toml",
            "--games",
            games,
            "--listen",
            "127.0.0.1:0",
        ])
        .stdout(fs::File::create(folder.join("result.txt"))?)
        .stderr(Stdio::null())
        .spawn()?;
    let mut megabytes = 0.0;
    let status = loop {
        megabytes = peak_megabytes(&run).unwrap_or(megabytes);
        match run.try_wait()? {
            Some(status) => break status,
            None => std::thread::sleep(Duration::from_millis(10)),
        }
    };
    ensure!(status.success(), "the run ended with {status}");
    let seconds = started.elapsed().as_secs();
    let sizes = coordinator(folder).args(["sql", "--csv", SIZES]).output()?;
    ensure!(
        sizes.status.success(),
        "{}",
        String::from_utf8_lossy(&sizes.stderr)
    );
    let sizes = String::from_utf8(sizes.stdout)?;
    let result = fs::read_to_string(folder.join("result.txt"))?;
    println!(
        "{parameters} parameters: {seconds} s, {megabytes:.0} MB of memory, {}\n  {}",
        sizes.lines().last().unwrap_or_default(),
        result.lines().next().unwrap_or_default()
    );
    Ok(())
}

fn main() -> Result<()> {
    let options = Options::parse();
    let mut sizes = options.parameters.iter();
    sizes.try_for_each(|&parameters| measure(parameters, &options.games))
}
