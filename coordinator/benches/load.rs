//! How fast one coordinator stores games from 1,000 simulated workers that answer at once, on Linux.
//!
//! ```text
//! cargo bench --bench load -- [GAMES]
//! ```

mod memory;

use std::fs;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use sqlx::{Connection, PgConnection, QueryBuilder};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tunefarm_bot_core::catalog::Catalog;
use tunefarm_proto::PROTOCOL_VERSION;
use tunefarm_proto::connection::connect;
use tunefarm_proto::v1::farm_client::FarmClient;
use tunefarm_proto::v1::{
    GameResult, LeaseRequest, ReportRequest, SeatResult, Trial, TrialResult, Worker,
};

use memory::peak_megabytes;

const WORKERS: i64 = 1000;
const TOKEN: &str = "benchmark";
/// Rates are measured over this many games.
const WINDOW: u64 = 200_000;
const EXPERIMENT_PAGE: &str = "/experiment?name=olymbits-weights";

/// The same for every worker, so that all pass their audits.
fn result(trial: &Trial) -> TrialResult {
    let seat = |shift: usize| SeatResult {
        score: (trial.seed >> shift & 7) as f64,
        failure: None,
        stderr: None,
    };
    let games = (0..trial.line_ups.len()).map(|game| GameResult {
        seats: (game..game + 3).map(|at| seat(3 * at)).collect(),
        moves: None,
    });
    TrialResult {
        key: trial.key,
        games: games.collect(),
        wall_seconds: 0.001,
        cpu_seconds: 0.001,
        ..TrialResult::default()
    }
}

async fn work(address: String, mut worker: Worker, leases: Arc<AtomicU64>) -> Result<()> {
    let mut client = FarmClient::new(connect(&address, None, TOKEN)?);
    loop {
        let Ok(lease) = client
            .lease(LeaseRequest {
                worker: Some(worker.clone()),
            })
            .await
        else {
            tokio::time::sleep(Duration::from_millis(200)).await;
            continue;
        };
        let results: Vec<TrialResult> = lease
            .get_ref()
            .assignments
            .iter()
            .flat_map(|it| &it.trials)
            .map(result)
            .collect();
        let bots = std::mem::take(&mut worker.bots);
        if !results.is_empty()
            && client
                .report(ReportRequest {
                    worker: Some(worker.clone()),
                    results,
                })
                .await
                .is_ok()
        {
            leases.fetch_add(1, Ordering::Relaxed);
        }
        worker.bots = bots;
    }
}

/// Of a process, its children and those that it has reaped.
fn cpu_seconds(root: u32) -> Result<f64> {
    let mut ticks = 0.0;
    for entry in fs::read_dir("/proc")?.flatten() {
        let stat = fs::read_to_string(entry.path().join("stat")).unwrap_or_default();
        let fields: Vec<&str> = stat
            .rsplit(") ")
            .next()
            .unwrap_or_default()
            .split(' ')
            .collect();
        if entry.file_name() == *root.to_string()
            || fields.get(1) == Some(&&*root.to_string()) && stat.contains("(postgres)")
        {
            ticks += fields[11..15]
                .iter()
                .map(|field| field.parse::<f64>())
                .sum::<Result<f64, _>>()?;
        }
    }
    Ok(ticks / rustix::param::clock_ticks_per_second() as f64)
}

/// Games are numbered as they are stored, which is cheaper to ask than their count.
async fn wait_for(database: &mut PgConnection, games: u64) -> Result<u64> {
    loop {
        let query = sqlx::query_scalar("SELECT coalesce(max(id), 0) FROM tunefarm_data.games");
        let stored: i64 = query.fetch_one(&mut *database).await?;
        if stored as u64 >= games {
            return Ok(stored as u64);
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

/// Games a second, when the same rows are inserted a thousand to a statement into a copy of their table.
async fn plain_rate(database: &mut PgConnection) -> Result<f64> {
    type Row = (i64, i64, i32, Vec<String>, Vec<f64>, Vec<i32>);
    let rows: Vec<Row> = sqlx::query_as("SELECT experiment_id, trial, line_up, sides, scores, ranks FROM tunefarm_data.games LIMIT 200000")
        .fetch_all(&mut *database)
        .await?;
    sqlx::query("CREATE TABLE plain (LIKE tunefarm_data.games INCLUDING ALL)")
        .execute(&mut *database)
        .await?;
    let began = Instant::now();
    for chunk in rows.chunks(1000) {
        let mut insert = QueryBuilder::new(
            "INSERT INTO plain (experiment_id, trial, line_up, sides, scores, ranks) ",
        );
        insert.push_values(chunk, |mut values, row| {
            values
                .push_bind(row.0)
                .push_bind(row.1)
                .push_bind(row.2)
                .push_bind(&row.3)
                .push_bind(&row.4)
                .push_bind(&row.5);
        });
        insert.build().execute(&mut *database).await?;
    }
    Ok(rows.len() as f64 / began.elapsed().as_secs_f64())
}

/// The time that a page takes.
async fn fetch(address: &str, path: &str) -> Result<Duration> {
    let (began, mut stream, mut page) = (
        Instant::now(),
        TcpStream::connect(address).await?,
        String::new(),
    );
    stream
        .write_all(format!("GET {path} HTTP/1.0\r\nHost: localhost\r\n\r\n").as_bytes())
        .await?;
    stream.read_to_string(&mut page).await?;
    ensure!(page.starts_with("HTTP/1.0 200"), "{page}");
    Ok(began.elapsed())
}

/// Asks as often as the page's script does.
async fn keep_open(address: String) -> Result<()> {
    loop {
        let took = fetch(&address, EXPERIMENT_PAGE).await?;
        tokio::time::sleep((40 * took).max(Duration::from_secs(2))).await;
    }
}

/// A child that does not outlive the benchmark.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn coordinator(folder: &Path, words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_coordinator"));
    command
        .arg("--data-dir")
        .arg(folder)
        .args(words.split(' '))
        .env("TUNEFARM_TOKEN", TOKEN)
        .env("RUST_LOG", "warn");
    command
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let total: u64 = std::env::args()
        .skip(1)
        .find_map(|word| word.parse().ok())
        .unwrap_or(2_000_000);
    let mut files = rustix::process::getrlimit(rustix::process::Resource::Nofile);
    files.current = files.maximum;
    rustix::process::setrlimit(rustix::process::Resource::Nofile, files)?;

    let (folder, address) = (
        tempfile::tempdir()?,
        std::net::TcpListener::bind("127.0.0.1:0")?
            .local_addr()?
            .to_string(),
    );
    let (folder, serve) = (
        folder.path(),
        format!("serve --local-workers 0 --listen {address}"),
    );
    let mut holder = Running(coordinator(folder, "db").stdout(Stdio::piped()).spawn()?);
    let url = std::io::BufRead::lines(std::io::BufReader::new(
        holder.0.stdout.take().context("no output")?,
    ))
    .next()
    .context("no URL")??;
    let mut database = PgConnection::connect(&url).await?;
    let postgres: u32 = fs::read_to_string(folder.join("postgres/postmaster.pid"))?
        .lines()
        .next()
        .context("no pid")?
        .parse()?;
    ensure!(
        coordinator(
            folder,
            "submit olymbits-weights --optimizer spsa --games 100000000"
        )
        .output()?
        .status
        .success()
    );
    let serving = Running(coordinator(folder, &serve).spawn()?);

    let bots = Catalog::built_in()
        .bots()
        .map(|bot| (bot.name.to_owned(), bot.version))
        .collect();
    let (worker, leases) = (
        Worker {
            threads: 1,
            bots,
            protocol: PROTOCOL_VERSION,
            ..Worker::default()
        },
        Arc::new(AtomicU64::new(0)),
    );
    for id in 1..=WORKERS {
        tokio::spawn(work(
            address.clone(),
            Worker {
                id,
                name: format!("w{id}"),
                ..worker.clone()
            },
            leases.clone(),
        ));
    }
    let cpu = || anyhow::Ok(cpu_seconds(serving.0.id())? + cpu_seconds(postgres)?);
    // The last window is measured with a page open.
    for middle in [WINDOW, total, total + WINDOW] {
        let first = wait_for(&mut database, middle - WINDOW / 2).await?;
        let page = (middle > total).then(|| tokio::spawn(keep_open(address.clone())));
        let (began, cpu_before, leases_before) =
            (Instant::now(), cpu()?, leases.load(Ordering::Relaxed));
        let games = (wait_for(&mut database, first + WINDOW).await? - first) as f64;
        println!(
            "at {middle} games: {:.0} games/s, {:.3} ms of CPU a game, {:.0} games a lease, at most {:.0} MB",
            games / began.elapsed().as_secs_f64(),
            1e3 * (cpu()? - cpu_before) / games,
            games / (leases.load(Ordering::Relaxed) - leases_before) as f64,
            peak_megabytes(&serving.0).context("the coordinator has ended")?,
        );
        page.inspect(|page| page.abort());
    }

    ensure!(
        coordinator(folder, "pause olymbits-weights")
            .output()?
            .status
            .success()
    );
    tokio::time::sleep(Duration::from_secs(3)).await;
    for path in [
        "/",
        "/workers",
        EXPERIMENT_PAGE,
        "/games?name=olymbits-weights",
        "/games?name=olymbits-weights&show=lost",
        "/games?name=olymbits-weights&show=failed",
    ] {
        println!("{path}: {:.2?}", fetch(&address, path).await?);
    }
    drop(serving);
    ensure!(
        coordinator(folder, "resume olymbits-weights")
            .output()?
            .status
            .success()
    );
    for view in [
        "SELECT * FROM best_parameters",
        "SELECT * FROM experiment_status",
    ] {
        let began = Instant::now();
        sqlx::query(view).execute(&mut database).await?;
        println!("{view}: {:.2?}", began.elapsed());
    }
    println!(
        "plain INSERTs: {:.0} games/s",
        plain_rate(&mut database).await?
    );
    let (stored, began) = (wait_for(&mut database, 0).await?, Instant::now());
    let _serving = Running(coordinator(folder, &serve).spawn()?);
    wait_for(&mut database, stored + 1).await?;
    println!(
        "a restart stores its first game after {:.2?}",
        began.elapsed()
    );
    Ok(())
}
