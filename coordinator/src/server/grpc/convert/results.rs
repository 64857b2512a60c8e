//! Converts what is read back about an experiment.

use anyhow::{Context, Result};
use tunefarm_proto::v1;
use tunefarm_runner::ClockKind;
use tunefarm_tuning::effects::{Finding, Importance, TimeTrend};
use tunefarm_tuning::looks::Conclusion;
use tunefarm_tuning::sequential::Decision;
use tunefarm_tuning::space::Vector;

use super::fields::{Convert, convert_enum, convert_required, convert_struct};
use crate::config::StoredExperiment;
use crate::model::{
    AttemptDetail, AttemptSummary, ExperimentProgress, ExperimentState, ExperimentStatus,
    InterimResult, ParameterValues, SideFailures, Summary, TestResult, TuningEnd, Verdict,
    WorkerStatus,
};

convert_enum! { ClockKind, v1::clock::Kind, [Virtual, Cpu, Wall] }
convert_enum! { Decision, v1::Decision, [H0, H1] }
convert_enum! { Finding, v1::Effect, [Matters, NoEffect, AtMin, AtMax, Fixed] }
convert_enum! { Importance, v1::Importance, [Matters, Negligible, Unknown] }
convert_enum! { TimeTrend, v1::TimeTrend, [Higher, Lower] }
convert_enum! { TuningEnd, v1::TuningEnd, [Converged, Games, Time, Stopped] }
convert_enum! { Conclusion, v1::Conclusion, [Clear, NoUsefulGain, Limit] }
convert_enum! { Verdict, v1::Verdict, [Better, Worse, Inconclusive, Unverified] }
convert_enum! { ExperimentState, v1::ExperimentState, [
    Tuning, Verifying, Finished, Paused, Cancelled, Failed, Stopped
] }

convert_struct! { StoredExperiment, v1::StoredExperiment, [
    request as submission, recommended, values as to_use, verified, curvatures
] }
convert_struct! { ExperimentStatus, v1::ExperimentStatus, [
    experiment, state, tune_games, tune_budget, tune_budget_seconds, verify_games, verify_budget,
    verify_budget_seconds, useful_threads, verdict, elo, elo_low, elo_high, rival, optimizer, clock,
    turn_ms, priority, weight, failed_games, set_aside_trials, cpu_seconds, note, game, bot,
    warnings, created_at, tune_auto, verify_auto, ladder_ms
] }
convert_struct! { ExperimentProgress, v1::ExperimentProgress, [
    state, phase_games, phase_goal, games_per_second, seconds_left, threads, note
] }
convert_struct! { Summary, v1::ExperimentSummary, [status, parameters, attempts, details, failures] }
convert_struct! { SideFailures, v1::SideFailures, [side, games, failure, stderr] }
convert_struct! { ParameterValues, v1::ParameterValues, [
    parameter, start_value, tuned_value, value, min_value, max_value, kind, scale, choices, effect,
    rough_low, rough_high, importance, gain, gain_low, gain_high, longer_turns
] }
convert_struct! { AttemptSummary, v1::Attempt, [
    attempt, tune_games, games, confidence, verdict, elo, elo_low, elo_high, games_to_settle, test,
    missing_trials, decided_by_failures, turn_ms, tuning_end, conclusion
] }
convert_struct! { WorkerStatus, v1::WorkerStatus, [
    worker, threads, games, failed_games, games_per_second, audits_passed, audits_failed, quarantine,
    sandbox, warnings, seconds_ago
] }
convert_struct! { InterimResult, v1::InterimResult, [
    games, wins, draws, losses, elo, elo_low, elo_high, test
] }
convert_struct! { TestResult, v1::TestResult, [model, elo0, elo1, llr, llr_low, llr_high, decision] }
convert_struct! { AttemptDetail, v1::AttemptDetail, [
    attempt, players, opponent, games, verdict, elo, elo_low, elo_high, tuned_score, start_score
] }

convert_required! { Vector, v1::Vector }

impl Convert<v1::Vector> for Vector {
    fn to_proto(&self) -> v1::Vector {
        let values = self.0.clone();
        v1::Vector { values }
    }

    fn from_proto(vector: v1::Vector) -> Result<Self> {
        Convert::from_proto(vector.values).map(Self)
    }
}

/// The choices of a parameter. Protobuf has an empty list where SQL has NULL.
impl Convert<Vec<String>> for Option<Vec<String>> {
    fn to_proto(&self) -> Vec<String> {
        self.clone().unwrap_or_default()
    }

    fn from_proto(choices: Vec<String>) -> Result<Self> {
        Ok((!choices.is_empty()).then_some(choices))
    }
}
