//! Builds a bot, and plays a game of Olymbits or of `referee.sh` between three copies of it.

use std::io::Write;
use std::sync::Arc;

use tokio_util::sync::CancellationToken;
use tunefarm_bot_core::catalog::Catalog;
use tunefarm_bot_core::game::Seed;
use tunefarm_runner::*;

/// Who starts the bots.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Starter {
    Worker,
    Referee,
}

pub const STARTERS: [Starter; 2] = [Starter::Worker, Starter::Referee];

pub struct Experiment {
    pub cache_folder: tempfile::TempDir,
    cache: Arc<BuildCache>,
    pub bot: Program,
    pub referee: Program,
    pub options: SetupOptions,
    pub limits: Limits,
    pub clock: ClockSettings,
    /// How many more parameters the bot has. `weight[7]` is 7.5.
    pub weights: usize,
}

impl Experiment {
    /// The bot gets its seat in `TUNE_SEAT`. It must answer `UP` 100 times.
    pub fn new(run: &str, files: &[(&str, &str)]) -> Self {
        let cache_folder = tempfile::tempdir().unwrap();
        let cache = Arc::new(BuildCache::open(cache_folder.path(), 100).unwrap());
        let program = |run: &str, files: &[(&str, &str)]| Program {
            files: files.iter().map(|file| store(&cache, *file)).collect(),
            build: Vec::new(),
            run: split_command(run).unwrap(),
        };
        let referee = ("referee.sh", include_str!("programs/referee.sh"));
        Self {
            bot: program(run, files),
            referee: program("sh referee.sh {PLAYERS}", &[referee]),
            options: SetupOptions::default(),
            limits: Limits::default(),
            clock: ClockSettings {
                kind: ClockKind::Cpu,
                turn_ms: None,
                // It is so large that a busy machine cannot make a bot late.
                margin_ms: 60_000.0,
            },
            weights: 0,
            cache,
            cache_folder,
        }
    }

    /// The bot in seat 0 runs `script`. Every bot then plays, unless the script has failed.
    pub fn with_script(script: &str) -> Self {
        let script =
            format!("set -e\nif [ $TUNE_SEAT = 0 ]; then\n{script}\nfi\nyes UP | head -100");
        Self::new("sh bot.sh", &[("bot.sh", &script)])
    }

    pub fn try_play(&self, starter: Starter) -> anyhow::Result<Vec<SeatOutcome>> {
        let names = (0..self.weights).map(|index| format!("weight[{index}]"));
        let texts = (0..self.weights).map(|index| format!("{index}.5"));
        let setup = Setup {
            experiment: "test".to_owned(),
            referee: match starter {
                Starter::Worker => RefereeSetup::BuiltIn("olymbits".to_owned()),
                Starter::Referee => RefereeSetup::Outside {
                    program: self.referee.clone(),
                    options: RefereeOptions {
                        contract: RefereeProtocol::Cgarena,
                        pass_seed: false,
                        bot_path: None,
                    },
                },
            },
            bots: vec![BotSetup {
                code: BotCode::Program(self.bot.clone()),
                parameters: ["seat".to_owned()].into_iter().chain(names).collect(),
                clock: self.clock,
            }],
            opening_moves: 0,
            limits: self.limits,
        };
        let contestant = |seat: u8| Contestant {
            texts: [seat.to_string()]
                .into_iter()
                .chain(texts.clone())
                .collect(),
            ..Contestant::default()
        };
        let trial = TrialSpec {
            seed: Seed(1),
            contestants: (0..3).map(contestant).collect(),
            line_ups: vec![vec![0, 1, 2]],
            keep_moves: false,
        };
        let (catalog, stop) = (Arc::new(Catalog::built_in()), CancellationToken::new());
        let (options, cache) = (self.options.clone(), Some(self.cache.clone()));
        let runner = TrialRunner::with_options(catalog, setup, options, cache, &stop)?;
        Ok(runner.play(&trial, &stop)?.remove(0).seats)
    }

    /// Returns the outcome of seat 0, and checks that the other bots did not fail.
    #[track_caller]
    pub fn play(&self, starter: Starter) -> SeatOutcome {
        let mut seats = self.try_play(starter).unwrap();
        assert!(
            seats[1..].iter().all(|seat| seat.failure.is_none()),
            "{starter:?}: {seats:#?}"
        );
        seats.remove(0)
    }

    #[track_caller]
    pub fn succeeds(&self) {
        for starter in STARTERS {
            let seat = self.play(starter);
            assert!(seat.failure.is_none(), "{starter:?}: {seat:#?}");
        }
    }

    /// Checks that the bot in seat 0 fails, and that its failure contains `cause`.
    #[track_caller]
    pub fn fails(&self, cause: &str) {
        for starter in STARTERS {
            let seat = self.play(starter);
            let has_cause = seat.failure.as_ref().is_some_and(|it| it.contains(cause));
            assert!(has_cause, "{starter:?}: expected {cause:?} in {seat:#?}");
        }
    }
}

fn store(cache: &BuildCache, (name, text): (&str, &str)) -> FileRef {
    let digest = Digest::of(text.as_bytes());
    let mut copy = cache.temp_file().unwrap();
    copy.write_all(text.as_bytes()).unwrap();
    cache.store(digest, copy).unwrap();
    FileRef {
        path: name.to_owned().try_into().unwrap(),
        digest,
        bytes: text.len() as u64,
        executable: false,
    }
}
