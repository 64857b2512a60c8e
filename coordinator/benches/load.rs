//! Measures how fast one coordinator stores games from 1,000 simulated workers, which report each
//! trial without playing it. It runs on Linux only.
//!
//! ```text
//! cargo bench --bench load -- [GAMES]
//! cargo bench --bench load -- moves [GAMES]    # the rate with the games' moves, and without
//! ```

mod memory;
mod moves;

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use backon::{ConstantBuilder, Retryable};
use sqlx::{Connection, PgConnection, QueryBuilder};
use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::task::JoinSet;
use tunefarm_bot_core::catalog::Catalog;
use tunefarm_proto::PROTOCOL_VERSION;
use tunefarm_proto::connection::connect;
use tunefarm_proto::v1::farm_client::FarmClient;
use tunefarm_proto::v1::{
    GameResult, LeaseRequest, ReportRequest, SeatResult, Trial, TrialResult, Worker,
};

use memory::peak_megabytes;
use moves::sample_moves;

const WORKERS: i64 = 1000;
const TOKEN: &str = "benchmark";
/// Rates are measured over this many games.
const WINDOW: u64 = 200_000;
/// How often the rates with and without moves are each measured.
const ROUNDS: usize = 5;
const PID_FILE: &str = "postgres/postmaster.pid";
const EXPERIMENT_PAGE: &str = "/experiment?name=olymbits-weights";

/// The result depends only on the trial, so that every worker passes its audits.
fn simulated_result(trial: &Trial, moves: &[String]) -> TrialResult {
    let seat = |shift: usize| SeatResult {
        score: (trial.seed >> shift & 7) as f64,
        failure: None,
        stderr: None,
    };
    let games = (0..trial.line_ups.len()).map(|game| GameResult {
        seats: (game..game + 3).map(|index| seat(3 * index)).collect(),
        moves: (trial.keep_moves)
            .then(|| moves[(trial.seed as usize + game) % moves.len()].clone()),
    });
    TrialResult {
        key: trial.key,
        games: games.collect(),
        wall_seconds: 0.001,
        cpu_seconds: 0.001,
        ..TrialResult::default()
    }
}

/// `leases` counts the leases whose results were stored.
async fn simulate_worker(
    address: String,
    worker: Worker,
    moves: Arc<[String]>,
    leases: Arc<AtomicU64>,
) -> Result<()> {
    let mut client = FarmClient::new(connect(&address, None, TOKEN)?);
    let delays = ConstantBuilder::new()
        .with_delay(Duration::from_millis(200))
        .without_max_times();
    // A real worker also lists its bots only when it asks for a lease.
    let without_bots = Worker {
        bots: Default::default(),
        ..worker.clone()
    };
    loop {
        let request_lease = || {
            let mut client = client.clone();
            let worker = Some(worker.clone());
            async move { client.lease(LeaseRequest { worker }).await }
        };
        let lease = request_lease.retry(delays).await?.into_inner();
        let trials = lease
            .assignments
            .iter()
            .flat_map(|assignment| &assignment.trials);
        let report = ReportRequest {
            worker: Some(without_bots.clone()),
            results: trials
                .map(|trial| simulated_result(trial, &moves))
                .collect(),
        };
        if !report.results.is_empty() && client.report(report).await.is_ok() {
            leases.fetch_add(1, Ordering::Relaxed);
        }
    }
}

/// The CPU time of a process, of its PostgreSQL children, and of its children that have exited.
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

/// Waits until `games` games are stored, and returns how many there are. It reads the highest id,
/// which is cheaper than counting the rows.
async fn wait_for_games(database: &mut PgConnection, games: u64) -> Result<u64> {
    loop {
        let query = sqlx::query_scalar("SELECT coalesce(max(id), 0) FROM tunefarm_data.games");
        let stored: i64 = query.fetch_one(&mut *database).await?;
        if stored as u64 >= games {
            return Ok(stored as u64);
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

/// The games a second that plain INSERTs of 1,000 rows each reach, on a copy of the games table.
async fn plain_insert_rate(database: &mut PgConnection) -> Result<f64> {
    type Row = (i64, i64, i32, Vec<String>, Vec<f64>, Vec<i32>);
    let rows: Vec<Row> = sqlx::query_as("SELECT experiment_id, trial, line_up, sides, scores, ranks FROM tunefarm_data.games LIMIT 200000")
        .fetch_all(&mut *database)
        .await?;
    sqlx::query("CREATE TABLE plain (LIKE tunefarm_data.games INCLUDING ALL)")
        .execute(&mut *database)
        .await?;
    let started = Instant::now();
    for chunk in rows.chunks(1000) {
        let mut insert = QueryBuilder::new(
            "INSERT INTO plain (experiment_id, trial, line_up, sides, scores, ranks) ",
        );
        insert.push_values(chunk, |mut values, row| {
            let (experiment, trial, line_up, sides, scores, ranks) = row;
            values
                .push_bind(experiment)
                .push_bind(trial)
                .push_bind(line_up)
                .push_bind(sides)
                .push_bind(scores)
                .push_bind(ranks);
        });
        insert.build().execute(&mut *database).await?;
    }
    Ok(rows.len() as f64 / started.elapsed().as_secs_f64())
}

/// Fetches a page, and returns how long that took.
async fn time_page(address: &str, path: &str) -> Result<Duration> {
    let started = Instant::now();
    let mut stream = TcpStream::connect(address).await?;
    let mut page = String::new();
    stream
        .write_all(format!("GET {path} HTTP/1.0\r\nHost: localhost\r\n\r\n").as_bytes())
        .await?;
    stream.read_to_string(&mut page).await?;
    ensure!(page.starts_with("HTTP/1.0 200"), "{page}");
    Ok(started.elapsed())
}

/// Fetches the experiment's page as often as its script does in a browser.
async fn poll_page(address: String) -> Result<()> {
    loop {
        let took = time_page(&address, EXPERIMENT_PAGE).await?;
        tokio::time::sleep((40 * took).max(Duration::from_secs(2))).await;
    }
}

/// A child process that is killed when this value is dropped.
struct ChildGuard(Child);

impl Drop for ChildGuard {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn coordinator(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_coordinator"));
    command
        .arg("--data-dir")
        .arg(folder)
        .args(arguments.split(' '))
        .env("TUNEFARM_TOKEN", TOKEN)
        .env("RUST_LOG", "warn");
    command
}

/// A new database with one experiment, its coordinator and the simulated workers.
struct Farm {
    _workers: JoinSet<Result<()>>,
    leases: Arc<AtomicU64>,
    address: String,
    /// The arguments that started `server`.
    serve: String,
    server: ChildGuard,
    database: PgConnection,
    postgres_pid: u32,
    db_command: ChildGuard,
    folder: TempDir,
}

/// What was measured over some games.
struct Rates {
    games_per_second: f64,
    cpu_ms_per_game: f64,
    games_per_lease: f64,
}

impl Farm {
    /// `flags` are those of `coordinator serve`, each with a space before it.
    async fn start(flags: &str) -> Result<Self> {
        let temp_dir = tempfile::tempdir()?;
        let folder = temp_dir.path();
        let address = std::net::TcpListener::bind("127.0.0.1:0")?
            .local_addr()?
            .to_string();
        let serve = format!("serve --local-workers 0 --listen {address}{flags}");
        let mut db_command = ChildGuard(coordinator(folder, "db").stdout(Stdio::piped()).spawn()?);
        let db_output = BufReader::new(db_command.0.stdout.take().context("no output")?);
        let url = db_output.lines().next().context("no URL")??;
        let postgres_pid: u32 = fs::read_to_string(folder.join(PID_FILE))?
            .lines()
            .next()
            .context("no pid")?
            .parse()?;
        let submit = "submit olymbits-weights --optimizer spsa --games 100000000";
        ensure!(coordinator(folder, submit).output()?.status.success());
        let server = ChildGuard(coordinator(folder, &serve).spawn()?);

        let bots = Catalog::built_in()
            .bots()
            .map(|bot| (bot.name.to_owned(), bot.version))
            .collect();
        let worker = Worker {
            threads: 1,
            bots,
            protocol: PROTOCOL_VERSION,
            ..Worker::default()
        };
        let moves: Arc<[String]> = sample_moves()?.into();
        let leases = Arc::new(AtomicU64::new(0));
        let workers = (1..=WORKERS).map(|id| {
            let worker = Worker {
                id,
                name: format!("w{id}"),
                ..worker.clone()
            };
            simulate_worker(address.clone(), worker, moves.clone(), leases.clone())
        });
        Ok(Self {
            _workers: workers.collect(),
            leases,
            address,
            serve,
            server,
            database: PgConnection::connect(&url).await?,
            postgres_pid,
            db_command,
            folder: temp_dir,
        })
    }

    fn cpu_seconds(&self) -> Result<f64> {
        Ok(cpu_seconds(self.server.0.id())? + cpu_seconds(self.postgres_pid)?)
    }

    /// Measures the next `games` games.
    async fn measure(&mut self, games: u64) -> Result<Rates> {
        let first = wait_for_games(&mut self.database, 0).await?;
        let started = Instant::now();
        let cpu_before = self.cpu_seconds()?;
        let leases_before = self.leases.load(Ordering::Relaxed);
        let games = (wait_for_games(&mut self.database, first + games).await? - first) as f64;
        Ok(Rates {
            games_per_second: games / started.elapsed().as_secs_f64(),
            cpu_ms_per_game: 1e3 * (self.cpu_seconds()? - cpu_before) / games,
            games_per_lease: games / (self.leases.load(Ordering::Relaxed) - leases_before) as f64,
        })
    }

    /// Returns the size of the games' table and its indexes for each game, and the share of games with moves.
    async fn storage(&mut self) -> Result<(f64, f64)> {
        let query = sqlx::query_as(
            "SELECT pg_total_relation_size('tunefarm_data.games')::float8 / count(*), count(moves)::float8 / count(*)
             FROM tunefarm_data.games",
        );
        Ok(query.fetch_one(&mut self.database).await?)
    }

    /// Waits until PostgreSQL has stopped, so that it takes nothing from the next measurement.
    async fn stop(self) {
        drop((self._workers, self.server, self.database, self.db_command));
        while self.folder.path().join(PID_FILE).exists() {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }
}

/// Alternates between a farm that keeps no moves, and one that keeps those of every game.
async fn compare_with_and_without_moves(games: u64) -> Result<()> {
    let mut rates = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        for (rates, megabytes) in rates.iter_mut().zip([0, 100_000]) {
            let mut farm = Farm::start(&format!(" --moves-mb {megabytes}")).await?;
            wait_for_games(&mut farm.database, games / 2).await?;
            let measured = farm.measure(games).await?;
            let (bytes, share) = farm.storage().await?;
            farm.stop().await;
            println!(
                "{:3.0}% of games with moves: {:.0} games/s, {:.4} ms of CPU and {bytes:.0} bytes a game",
                100.0 * share,
                measured.games_per_second,
                measured.cpu_ms_per_game,
            );
            rates.push(measured.games_per_second);
        }
    }
    let [without, with] = rates.map(|mut rates| {
        rates.sort_by(f64::total_cmp);
        rates[ROUNDS / 2]
    });
    let cost = 100.0 * (1.0 - with / without);
    println!(
        "medians: {without:.0} games/s without moves, and {with:.0} with them, which cost {cost:.1}%"
    );
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let games: Option<u64> = words.iter().find_map(|word| word.parse().ok());
    let mut files = rustix::process::getrlimit(rustix::process::Resource::Nofile);
    files.current = files.maximum;
    rustix::process::setrlimit(rustix::process::Resource::Nofile, files)?;
    if words.iter().any(|word| word == "moves") {
        return compare_with_and_without_moves(games.unwrap_or(WINDOW)).await;
    }

    let total = games.unwrap_or(2_000_000);
    let mut farm = Farm::start("").await?;
    // The last window is measured with a page open.
    for middle in [WINDOW, total, total + WINDOW] {
        wait_for_games(&mut farm.database, middle - WINDOW / 2).await?;
        let page = (middle > total).then(|| tokio::spawn(poll_page(farm.address.clone())));
        let rates = farm.measure(WINDOW).await?;
        println!(
            "at {middle} games: {:.0} games/s, {:.3} ms of CPU a game, {:.0} games a lease, at most {:.0} MB",
            rates.games_per_second,
            rates.cpu_ms_per_game,
            rates.games_per_lease,
            peak_megabytes(&farm.server.0).context("the coordinator exited early")?,
        );
        if let Some(page) = page {
            page.abort();
        }
    }

    let folder = farm.folder.path();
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
        println!("{path}: {:.2?}", time_page(&farm.address, path).await?);
    }
    farm.server.0.kill()?;
    farm.server.0.wait()?;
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
        let started = Instant::now();
        sqlx::query(view).execute(&mut farm.database).await?;
        println!("{view}: {:.2?}", started.elapsed());
    }
    println!(
        "plain INSERTs: {:.0} games/s",
        plain_insert_rate(&mut farm.database).await?
    );
    let stored = wait_for_games(&mut farm.database, 0).await?;
    let started = Instant::now();
    let _server = ChildGuard(coordinator(folder, &farm.serve).spawn()?);
    wait_for_games(&mut farm.database, stored + 1).await?;
    println!(
        "a restart stores its first game after {:.2?}",
        started.elapsed()
    );
    Ok(())
}
