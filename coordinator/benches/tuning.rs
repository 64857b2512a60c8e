//! Tunes real experiments with several seeds, and measures every result on the same fresh games.
//! Under the virtual clock, the gains are the same on every machine.
//!
//! ```text
//! cargo bench --bench tuning -- olymbits-weights tron-weights --optimizer spsa --games 2400
//! ```

use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use tempfile::TempDir;
use tunefarm_proto::connection::connect;
use tunefarm_proto::v1::admin_client::AdminClient;
use tunefarm_proto::v1::show_request::Part;
use tunefarm_proto::v1::{ShowRequest, SubmitRequest};

const TOKEN: &str = "benchmark";
/// The seed of the fresh games. No tuning run has it.
const MEASURING_SEED: u64 = 1_000_000;

#[derive(Parser)]
struct Options {
    /// Experiment files, or the names of built-in experiments.
    #[arg(default_values = ["olymbits-weights", "photosynthesis-duct", "tron-weights"])]
    experiments: Vec<String>,
    #[arg(long, default_value = "auto")]
    optimizer: String,
    /// The games to tune for. Without it, each experiment runs as it is, with its own verification.
    #[arg(long)]
    games: Option<u64>,
    /// The runs have the seeds from 1 up to this.
    #[arg(long, default_value_t = 8, value_parser = clap::value_parser!(u64).range(1..MEASURING_SEED))]
    seeds: u64,
    /// The fresh games on which each result plays the start vector.
    #[arg(long, default_value_t = 1200)]
    fresh_games: u64,
    #[arg(long, default_value_t = 8)]
    in_flight: u64,
    /// The program to measure, which may be that of another release.
    #[arg(long, default_value = env!("CARGO_BIN_EXE_coordinator"))]
    coordinator: PathBuf,
    /// Cargo passes this to every benchmark.
    #[arg(long, hide = true)]
    bench: bool,
}

/// A coordinator that serves, with a data folder of its own.
struct Farm<'a> {
    options: &'a Options,
    folder: TempDir,
    address: String,
    server: Option<Child>,
}

/// What one run has gained and spent.
struct Run {
    elo: f64,
    games: f64,
    cpu_seconds: f64,
    is_better: bool,
}

impl<'a> Farm<'a> {
    async fn start(options: &'a Options) -> Result<Self> {
        let mut farm = Self {
            options,
            folder: tempfile::tempdir()?,
            address: TcpListener::bind("127.0.0.1:0")?.local_addr()?.to_string(),
            server: None,
        };
        let mut serve = farm.coordinator(&["serve", "--listen", &farm.address]);
        let server = farm.server.insert(serve.stderr(Stdio::null()).spawn()?);
        while tokio::net::TcpStream::connect(&farm.address).await.is_err() {
            ensure!(server.try_wait()?.is_none(), "the coordinator cannot serve");
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        Ok(farm)
    }

    fn coordinator(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.options.coordinator);
        command
            .args(arguments)
            .arg("--data-dir")
            .arg(self.folder.path());
        command.env("TUNEFARM_ADMIN_TOKEN", TOKEN);
        command
    }

    /// Runs a command with `--json`.
    fn answer(&self, arguments: &[&str]) -> Result<Value> {
        let output = self.coordinator(arguments).arg("--json").output()?;
        ensure!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(serde_json::from_slice(&output.stdout)?)
    }

    async fn run(&self, experiment: &str, name: &str, seed: u64) -> Result<Run> {
        let Options {
            optimizer,
            in_flight,
            ..
        } = self.options;
        let mut flags =
            format!("--name {name} --optimizer {optimizer} --seed {seed} --in-flight {in_flight}");
        if let Some(games) = self.options.games {
            flags += &format!(" --games {games} --verify-games 1");
        }
        self.answer(&[vec!["--experiment", experiment], flags.split(' ').collect()].concat())?;
        let statuses = self.answer(&["status"])?;
        let mut statuses = statuses.as_array().into_iter().flatten();
        let status = statuses
            .find(|it| it["experiment"] == name)
            .context("the run is not stored")?;
        let number = |key: &str| status[key].as_f64().unwrap_or_default();
        Ok(Run {
            elo: self.measure(name).await?,
            games: number("tune_games") + number("verify_games"),
            cpu_seconds: number("cpu_seconds"),
            is_better: status["verdict"] == "better",
        })
    }

    /// `compare` derives its seed from its two sides. So it plays only one trial, and its definition
    /// is then submitted again with the seed that all measurements share.
    async fn measure(&self, name: &str) -> Result<f64> {
        let [start, draft, measured] =
            [":start", "-draft", "-measured"].map(|end| format!("{name}{end}"));
        self.answer(&["compare", name, &start, "--games", "1", "--name", &draft])?;
        let mut admin = AdminClient::new(connect(&self.address, None, TOKEN)?);
        let shown = admin
            .show(ShowRequest {
                experiment: draft,
                part: Part::Request.into(),
            })
            .await?;
        let mut request =
            serde_json::from_str::<Value>(&shown.into_inner().json)?["request"].take();
        request["name"] = json!(measured);
        request["definition"]["seed"] = json!(MEASURING_SEED);
        request["budget"]["verify"]["games"] = json!(self.options.fresh_games);
        admin
            .submit(SubmitRequest {
                protocol: 1,
                json: request.to_string(),
            })
            .await?;
        let result = self.answer(&["--experiment", &measured])?;
        result["elo"]
            .as_f64()
            .context("the comparison has no result")
    }
}

impl Drop for Farm<'_> {
    fn drop(&mut self) {
        if let Some(server) = &mut self.server {
            // If it has already exited, there is nothing to stop.
            let _ = kill_process(Pid::from_child(server), Signal::TERM);
            let _ = server.wait();
        }
    }
}

fn describe(runs: &[Run], is_verified: bool) -> String {
    let count = runs.len() as f64;
    let mean = |term: &dyn Fn(&Run) -> f64| runs.iter().map(term).sum::<f64>() / count;
    let elo = mean(&|run| run.elo);
    let standard_error = (mean(&|run| (run.elo - elo).powi(2)) / (count - 1.0)).sqrt();
    let (games, cpu_seconds) = (mean(&|run| run.games), mean(&|run| run.cpu_seconds));
    let mut text = format!(
        "{elo:+.1} ± {standard_error:.1} Elo, {games:.0} games and {cpu_seconds:.1} s of CPU a run"
    );
    if is_verified {
        text += &format!(", {:.0}% better", 100.0 * mean(&|run| run.is_better.into()));
    }
    text
}

#[tokio::main]
async fn main() -> Result<()> {
    let options = Options::parse();
    let farm = Farm::start(&options).await?;
    for (index, experiment) in options.experiments.iter().enumerate() {
        let mut runs = Vec::new();
        for seed in 1..=options.seeds {
            let run = farm
                .run(experiment, &format!("run-{index}-{seed}"), seed)
                .await?;
            eprintln!(
                "{experiment}, seed {seed}: {:+.2} Elo, {} games",
                run.elo, run.games
            );
            runs.push(run);
        }
        println!("{experiment}: {}", describe(&runs, options.games.is_none()));
    }
    Ok(())
}
