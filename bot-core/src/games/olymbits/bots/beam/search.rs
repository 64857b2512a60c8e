//! The four beams of a turn, one for each first move.
//!
//! The beams go down side by side and each depth takes its share of the work that is left, so the
//! four stay comparable whenever the time runs out.

use super::evaluation::tabulated::{Tables, WORTH_TABULATING};
use super::evaluation::{Evaluation, Plan};
use crate::clock::TurnClock;
use crate::search::beam::Beam;
use crate::search::packed_beam::{PackedBeam, Scratch};
use crate::vector::{Path, Words, vectorised};

/// The work of taking the four beams one depth down, beyond that of their children.
const DEPTH_WORK: u64 = 170;

pub struct Found {
    /// The worth of the best plan after each first move.
    pub worths: [f32; 4],
    pub children: u64,
}

pub trait Search: Default {
    fn run(&mut self, evaluation: &Evaluation, widest: usize, clock: &mut TurnClock) -> Found;
}

/// How many plans of each beam are expanded at `depth`.
fn width(evaluation: &Evaluation, depth: usize, widest: usize, clock: &mut TurnClock) -> usize {
    let share = clock.remaining() / (evaluation.depth() - depth) as u64;
    clock.charge(DEPTH_WORK);
    (share.saturating_sub(DEPTH_WORK) / (4 * 4)).clamp(1, widest as u64) as usize
}

#[derive(Default)]
pub struct PackedSearch {
    beams: [PackedBeam; 4],
    scratch: Scratch,
    /// Narrow beams never need them.
    tables: Option<Box<Tables>>,
}

impl PackedSearch {
    #[inline(always)]
    fn run_on<W: Words>(
        &mut self,
        _: Path<W>,
        evaluation: &Evaluation,
        widest: usize,
        clock: &mut TurnClock,
    ) -> Found {
        let first = evaluation.turn(0).children(evaluation.root());
        for (beam, (plan, worth)) in self.beams.iter_mut().zip(first) {
            beam.restart(plan.0, worth);
        }
        let mut children = 0;
        for depth in 1..evaluation.depth() {
            let (turn, width) = (
                evaluation.turn(depth),
                width(evaluation, depth, widest, clock),
            );

            let plans: usize = self
                .beams
                .iter()
                .map(|beam| beam.states().len().min(width))
                .sum();
            if plans >= WORTH_TABULATING {
                let turn = self.tables.get_or_insert_default().fill::<W>(&turn);
                for beam in &mut self.beams {
                    beam.advance::<W, 4>(width, &turn, &mut self.scratch);
                }
            } else {
                for beam in &mut self.beams {
                    beam.advance::<W, 4>(width, &turn, &mut self.scratch);
                }
            }
            clock.charge(4 * plans as u64);
            children += 4 * plans as u64;
        }
        let mut worths = [0.0; 4];
        for (worth, beam) in worths.iter_mut().zip(&self.beams) {
            *worth = beam.best_worth();
        }
        Found { worths, children }
    }
}

impl Search for PackedSearch {
    fn run(&mut self, evaluation: &Evaluation, widest: usize, clock: &mut TurnClock) -> Found {
        vectorised!(|path| self.run_on(path, evaluation, widest, clock))
    }
}

/// The plain twin of [`PackedSearch`].
#[derive(Default)]
pub struct PlainSearch([Beam<Plan>; 4]);

impl Search for PlainSearch {
    fn run(&mut self, evaluation: &Evaluation, widest: usize, clock: &mut TurnClock) -> Found {
        let first = evaluation.turn(0).children(evaluation.root());
        for (beam, (plan, worth)) in self.0.iter_mut().zip(first) {
            beam.restart(plan, worth);
        }
        let mut children = 0;
        for depth in 1..evaluation.depth() {
            let (turn, width) = (
                evaluation.turn(depth),
                width(evaluation, depth, widest, clock),
            );
            for beam in &mut self.0 {
                beam.narrow(width);
                let count = beam.advance(4, |&plan, children| {
                    for (child, worth) in turn.children(plan) {
                        children.offer(child, worth);
                    }
                }) as u64;
                clock.charge(count);
                children += count;
            }
        }
        let best = |beam: &Beam<Plan>| beam.best().map_or(0.0, |node| node.score);
        let worths = self.0.each_ref().map(best);
        Found { worths, children }
    }
}
