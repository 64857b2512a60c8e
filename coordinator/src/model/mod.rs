//! What an experiment, a trial and a result are. Nothing here does I/O.

mod bot;
mod budget;
mod definition;
pub mod format;
mod ids;
mod interim;
mod ladder;
mod phase_setup;
mod ranking;
mod report;
mod seeds;
mod source_text;
mod status;
mod summary;
mod trial;

pub use bot::{Bot, Code};
pub use budget::{Budget, Games, MAX_GAMES, PhaseBudget, TuningEnd};
pub use definition::{CompareSpec, Definition, Opponents, Referee};
pub use ids::{ExperimentId, TrialId, TrialKey, WorkerId};
pub use interim::InterimResult;
pub use phase_setup::PhaseSetup;
pub use ranking::{
    BotRating, MatchStatus, PairResult, RankedBot, RankingId, RankingState, RankingStatus,
    RankingSummary, StoredRanking,
};
pub use report::{GameResult, SeatResult, TrialReport};
pub use seeds::group_seed;
pub use source_text::SourceText;
pub use status::{Control, ExperimentState, Stage, Verdict, name_of};
pub use summary::{
    AttemptDetail, AttemptSummary, ExperimentProgress, ExperimentStatus, ParameterValues,
    SideFailures, Summary, TestResult, WorkerStatus,
};
pub use trial::{MAX_PLAYERS, Phase, Trial, TrialResult};
