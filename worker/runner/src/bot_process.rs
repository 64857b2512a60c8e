//! A running bot program. This module sends it input, reads its answers and times its turns.

use std::process::Command;
use std::time::{Duration, Instant};

use tunefarm_bot_core::game::Failure;

use crate::child::Child;
use crate::clock::{ClockKind, ClockSettings};
use crate::cpu_meter::{CpuMeter, can_measure_cpu_time};
use crate::limits::GameTimer;
use crate::outcome::GameError;
use crate::sandbox::Policy;
use crate::transcript::TurnRecorder;
use crate::turn_times::TurnTimes;

const MAX_LINE_BYTES: usize = 64 * 1024;
/// A bot that hangs uses no CPU time, so the CPU clock also has a timeout in real time. It is this
/// long, plus [`HANG_TIMEOUT_TURNS`] times the limit for the turn.
const HANG_TIMEOUT_BASE: Duration = Duration::from_secs(3);
const HANG_TIMEOUT_TURNS: u32 = 10;

/// The contest's time limits.
#[derive(Clone, Copy)]
pub struct TurnLimits {
    pub first_turn: Duration,
    pub later_turn: Duration,
}

/// Why a bot gave no answer.
pub enum AnswerError {
    /// The bot is at fault, and loses the game.
    Bot(Failure),
    /// The whole game ends without an outcome.
    Game(GameError),
}

/// What is known about a bot after its process has ended.
#[derive(Default)]
pub struct BotExit {
    /// The last part of its stderr.
    pub stderr: String,
    pub cpu: Duration,
}

pub struct BotProcess {
    child: Child,
    clock: ClockSettings,
    meter: CpuMeter,
    /// `None` until the first answer. A turn is measured from the previous answer, so a bot also
    /// pays for thinking during another bot's turn.
    cpu_at_last_answer: Option<Duration>,
    seat: usize,
    recorder: Option<TurnRecorder>,
}

impl BotProcess {
    pub fn start(
        command: &mut Command,
        mut clock: ClockSettings,
        seat: usize,
        policy: Option<&Policy>,
    ) -> Result<Self, GameError> {
        let mut child = Child::start(command, policy)
            .map_err(|error| GameError::cannot_start(command, &error))?;
        // Otherwise the bot would have no limit but the timeout for hanging.
        if clock.kind == ClockKind::Cpu && !can_measure_cpu_time() {
            clock.kind = ClockKind::Wall;
        }
        Ok(Self {
            meter: child.cpu_meter(),
            recorder: TurnRecorder::start(&mut child),
            child,
            clock,
            cpu_at_last_answer: None,
            seat,
        })
    }

    pub fn send(&mut self, input: &str) {
        if let Some(recorder) = &mut self.recorder
            && !input.is_empty()
        {
            recorder.end_turn(&mut self.child);
        }
        self.child.send(input);
    }

    /// Waits for the bot's next `line_count` lines, within the time limit for one turn.
    pub fn read_answer(
        &mut self,
        line_count: usize,
        contest: TurnLimits,
        timer: &GameTimer,
    ) -> Result<Vec<String>, AnswerError> {
        let mut limit = self.turn_time().unwrap_or(contest.later_turn);
        if self.cpu_at_last_answer.is_none() {
            limit = limit.max(contest.first_turn);
        }
        let (lines, _) = self.read_within(line_count, limit + self.margin(), timer)?;
        Ok(lines)
    }

    /// Waits for the bot's next `line_count` lines, and returns them with the time that they took on
    /// the bot's clock. `limit` includes the margin.
    pub fn read_within(
        &mut self,
        line_count: usize,
        limit: Duration,
        timer: &GameTimer,
    ) -> Result<(Vec<String>, Duration), AnswerError> {
        let answer = self.wait_for_lines(line_count, limit, timer);
        if let Some(recorder) = &mut self.recorder {
            match &answer {
                Ok(answer) => recorder.add_answer(Ok(answer.clone())),
                Err(AnswerError::Bot(failure)) => recorder.add_answer(Err(failure.clone())),
                Err(AnswerError::Game(_)) => {}
            }
        }
        answer
    }

    fn wait_for_lines(
        &mut self,
        line_count: usize,
        limit: Duration,
        timer: &GameTimer,
    ) -> Result<(Vec<String>, Duration), AnswerError> {
        let is_cpu_clock = self.clock.kind == ClockKind::Cpu;
        let timeout = if is_cpu_clock {
            HANG_TIMEOUT_BASE + HANG_TIMEOUT_TURNS * limit
        } else {
            limit
        };
        let started = Instant::now();
        let mut lines = Vec::new();
        loop {
            // Read the time before the pipes. If this thread was delayed, an answer that is already
            // in the pipe then still counts.
            let waited = started.elapsed();
            self.child.poll_pipes();
            lines.extend((lines.len()..line_count).map_while(|_| self.child.take_line()));
            let is_complete = lines.len() == line_count;
            let is_slow = waited > limit;
            let mut used = waited;
            if is_cpu_clock && (is_complete || is_slow) {
                used = self.check_cpu_time(limit, is_slow)?;
            }
            let failure = if is_complete {
                TurnTimes::record(self.cpu_at_last_answer.is_none(), used);
                let cpu = self.cpu_at_last_answer.get_or_insert_default();
                if is_cpu_clock {
                    *cpu += used;
                }
                return Ok((lines, used));
            } else if self.child.unread.len() > MAX_LINE_BYTES {
                Failure::BadOutput("a line of more than 64 KiB".into())
            } else if self.child.has_closed_stdout() {
                self.crash_failure().map_err(AnswerError::Game)?
            } else if waited >= timeout {
                Failure::Timeout(timeout)
            } else {
                timer.check().map_err(AnswerError::Game)?;
                // The bot's own child processes can keep its pipes open after it has exited.
                if !self.child.wait_for_pipes(timeout - waited) && self.child.has_exited() {
                    self.child.kill();
                }
                continue;
            };
            return Err(AnswerError::Bot(failure));
        }
    }

    /// The experiment's limit for a turn, if it replaces the contest's.
    pub fn turn_time(&self) -> Option<Duration> {
        self.clock.turn_ms.map(from_ms)
    }

    pub fn margin(&self) -> Duration {
        from_ms(self.clock.margin_ms)
    }

    /// Returns the CPU time of the current turn, or fails if that is more than `limit`.
    fn check_cpu_time(&mut self, limit: Duration, is_slow: bool) -> Result<Duration, AnswerError> {
        if is_slow || self.cpu_at_last_answer.is_none() {
            self.meter.find_new_processes();
        }
        let total = self.meter.total();
        let used = total.saturating_sub(self.cpu_at_last_answer.unwrap_or_default());
        if used > limit {
            return Err(AnswerError::Bot(Failure::OverTime { used, limit }));
        }
        Ok(used)
    }

    fn crash_failure(&mut self) -> Result<Failure, GameError> {
        // A process closes stdout a moment before its exit status is available.
        for _ in (0..50).take_while(|_| !self.child.has_exited()) {
            std::thread::sleep(Duration::from_millis(1));
        }
        let status = self.child.kill().status;
        if self.child.report.is_supervisor_lost {
            return Err(GameError::supervisor_lost());
        }
        Ok(Failure::Crash(
            match self.child.report.overrun(Some(self.seat)) {
                Some(overrun) => overrun.to_owned(),
                None => format!("its output ended ({status})"),
            },
        ))
    }

    /// Ends the bot and every process that it started. It is safe to call this twice.
    pub fn kill(&mut self) -> BotExit {
        if let Some(recorder) = self.recorder.take() {
            recorder.finish(&mut self.child, self.seat);
        }
        let metered_cpu = self.cpu_at_last_answer.unwrap_or_default();
        let cpu = self.child.kill().cpu.max(metered_cpu);
        BotExit {
            stderr: self.child.stderr(),
            cpu,
        }
    }
}

fn from_ms(ms: f64) -> Duration {
    Duration::try_from_secs_f64(ms / 1e3).unwrap_or_default()
}
