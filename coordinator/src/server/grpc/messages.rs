//! Converts the messages of the worker protocol. Everything that a worker sends is checked here.

use tonic::Status;
use tunefarm_bot_core::packed_moves::{pack, unpacked_length};
use tunefarm_proto::{MAX_MOVES_BYTES, MAX_TEXT_BYTES, MAX_THREADS, PROTOCOL_VERSION, v1};

use crate::dispatcher::{LeaseAnswer, SignedKey, SignedReport};
use crate::model::{
    ExperimentId, GameResult, SeatResult, TrialId, TrialKey, TrialReport, WorkerId,
};
use crate::schedule::{Worker, WorkerDetails};

/// Every released version of the protocol stays supported.
const MIN_PROTOCOL_VERSION: u32 = 1;
const MAX_NAME_CHARS: usize = 200;
const MAX_BOTS: usize = 1000;
const MAX_WARNINGS: usize = 8;
const MAX_DETAIL_BYTES: usize = 1000;
/// About one year.
const MAX_SECONDS: f64 = 3.2e7;

/// `caller` names the other side in the error: `worker` or `command`.
pub fn check_protocol(version: u32, caller: &str) -> Result<(), Status> {
    let older = match version {
        MIN_PROTOCOL_VERSION..=PROTOCOL_VERSION => return Ok(()),
        0..MIN_PROTOCOL_VERSION => caller,
        _ => "coordinator",
    };
    Err(Status::failed_precondition(format!(
        "the coordinator speaks protocol {PROTOCOL_VERSION}, and this {caller} {version}: upgrade the {older}"
    )))
}

fn require(condition: bool, message: &str) -> Result<(), Status> {
    if condition {
        Ok(())
    } else {
        Err(Status::invalid_argument(message))
    }
}

pub fn parse_worker(message: Option<v1::Worker>) -> Result<Worker, Status> {
    let worker = message.unwrap_or_default();
    check_protocol(worker.protocol, "worker")?;
    require(
        (1..=MAX_NAME_CHARS).contains(&worker.name.chars().count())
            && !worker.name.contains(char::is_control),
        "a worker's name needs 1 to 200 printable characters",
    )?;
    require(
        (1..=MAX_THREADS).contains(&worker.threads),
        "a worker needs 1 to 1024 threads",
    )?;
    require(
        worker.bots.len() <= MAX_BOTS && worker.bots.keys().all(|bot| bot.len() <= MAX_NAME_CHARS),
        "the worker's list of bots is too long",
    )?;
    Ok(Worker {
        id: WorkerId(worker.id),
        name: worker.name,
        threads: worker.threads,
        protocol: worker.protocol,
        bot_versions: worker.bots,
        allows_programs: worker.allows_programs,
        details: None,
    })
}

pub fn parse_details(message: v1::WorkerDetails) -> Result<WorkerDetails, Status> {
    let mut texts = message
        .sandbox
        .iter()
        .chain(&message.host)
        .chain(&message.warnings);
    require(
        message.warnings.len() <= MAX_WARNINGS
            && texts.all(|text| text.len() <= MAX_DETAIL_BYTES && !text.contains(char::is_control)),
        "a worker may send 8 warnings, each of one line and up to 1000 bytes",
    )?;
    Ok(WorkerDetails {
        sandbox: message.sandbox,
        warnings: message.warnings,
        host: message.host,
    })
}

pub fn parse_report(result: v1::TrialResult) -> Result<SignedReport, Status> {
    let is_duration = |seconds: f64| (0.0..=MAX_SECONDS).contains(&seconds);
    require(
        is_duration(result.wall_seconds) && is_duration(result.cpu_seconds),
        "the worker reported an impossible duration",
    )?;
    let games = result.games.into_iter().map(parse_game);
    let report = TrialReport {
        games: games.collect::<Result<_, _>>()?,
        wall_seconds: result.wall_seconds,
        cpu_seconds: result.cpu_seconds,
        error: parse_text(result.error, MAX_TEXT_BYTES)?,
        is_error_permanent: result.is_unfit,
    };
    let key = result
        .key
        .ok_or_else(|| Status::invalid_argument("the worker reported a result for no trial"))?;
    Ok(SignedReport {
        signed: parse_signed_key(key),
        report,
    })
}

fn parse_game(game: v1::GameResult) -> Result<GameResult, Status> {
    let seats = game.seats.into_iter().map(parse_seat);
    Ok(GameResult {
        seats: seats.collect::<Result<_, _>>()?,
        moves: parse_text(game.moves, MAX_MOVES_BYTES)?.and_then(parse_moves),
    })
}

/// Packs the moves unless the worker has done that, so that equal games have equal text. Moves that are
/// packed wrongly are left out, and so are those that would be past the limit when they are unpacked.
fn parse_moves(moves: String) -> Option<String> {
    (unpacked_length(&moves)? <= MAX_MOVES_BYTES).then(|| pack(moves))
}

fn parse_seat(seat: v1::SeatResult) -> Result<SeatResult, Status> {
    require(
        seat.score.is_finite(),
        "the worker reported a score that is not a finite number",
    )?;
    Ok(SeatResult {
        score: seat.score,
        failure: parse_text(seat.failure, MAX_TEXT_BYTES)?,
        stderr: parse_text(seat.stderr, MAX_TEXT_BYTES)?,
    })
}

/// Checks the length, and replaces NUL characters, which PostgreSQL cannot store in text.
fn parse_text(text: Option<String>, max_bytes: usize) -> Result<Option<String>, Status> {
    require(
        text.as_ref().is_none_or(|text| text.len() <= max_bytes),
        "the worker reported a text that is past the limit",
    )?;
    Ok(text.map(|text| {
        if text.contains('\0') {
            text.replace('\0', "\u{fffd}")
        } else {
            text
        }
    }))
}

pub fn parse_signed_key(message: v1::TrialKey) -> SignedKey {
    SignedKey {
        key: TrialKey {
            experiment: ExperimentId(message.experiment),
            trial: TrialId(message.number),
        },
        ticket: message.ticket,
    }
}

pub fn key_message(signed: SignedKey) -> v1::TrialKey {
    v1::TrialKey {
        experiment: signed.key.experiment.0,
        number: signed.key.trial.0,
        ticket: signed.ticket,
    }
}

pub fn lease_message(answer: LeaseAnswer) -> v1::WorkLeaseResponse {
    let assignments = answer.assignments.into_iter().map(|assignment| {
        let trials = assignment.trials.into_iter().map(|trial| v1::Trial {
            key: Some(key_message(trial.signed)),
            ..trial.spec.into()
        });
        v1::WorkAssignment {
            options: Some((&assignment.phase_setup.options).into()),
            setup: Some((&assignment.phase_setup.setup).into()),
            trials: trials.collect(),
        }
    });
    v1::WorkLeaseResponse {
        assignments: assignments.collect(),
        notice: answer.notice,
    }
}
