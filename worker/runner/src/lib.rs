//! Builds users' programs and plays games and trials. This crate knows nothing about gRPC.
//!
//! Start at [`TrialRunner`], which plays the games of a [`TrialSpec`] under a [`Setup`]. It builds
//! programs in a [`BuildCache`], and plays each game that involves a program as a [`Game`].

mod bot_process;
mod build_cache;
mod build_command;
mod child;
mod clock;
mod command;
mod cpu_meter;
mod denied_games;
mod game;
mod game_context;
mod limits;
mod missing_jar;
mod outcome;
mod player;
mod process_tree;
mod program;
mod program_folder;
mod referees;
mod released;
mod sandbox;
mod setup;
mod solo_run;
mod toolchains;
mod transcript;
mod trial;
mod turn_times;
mod watchdog;

pub use build_cache::{BuildCache, BuiltProgram, CacheSettings, CannotBuild};
pub use build_cache::{LIBRARIES_FOLDER, LIBRARIES_SCRIPT};
pub use clock::{ClockKind, ClockSettings, built_in_clock};
pub use cpu_meter::can_measure_cpu_time;
pub use game::{Game, Referee};
pub use limits::Limits;
pub use outcome::{GameError, GameOutcome, SeatOutcome};
pub use player::{
    Invocation, MAX_VARIABLES, Player, VALUES_FILE, unique_variable_name, variable_name,
};
pub use program::{Digest, FileRef, Program, RelativePath, split_command};
pub use referees::codingame::{
    CodinGame, CodinGameFindings, CodinGameReferee, CodinGameReplay, CodinGameSettings, Exchange,
    ReplayStep, ViewerFrame, find_referee_jars, is_jar_name,
};
pub use referees::{RefereeHabits, RefereeOptions, RefereeProtocol};
pub use sandbox::{AllowedPaths, SandboxOptions, SandboxStatus, protect_path, sandbox_status};
pub use setup::{BotCode, BotSetup, Contestant, RefereeSetup, Setup, SetupOptions, TrialSpec};
pub use solo_run::{Prompt, SoloRun};
pub use transcript::{BotTurn, Transcript, with_transcript};
pub use trial::{TrialError, TrialRunner};
pub use turn_times::{AnswerTimes, TurnTimes};
