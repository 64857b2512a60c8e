//! Rates many bots from the trials between pairs of them, and chooses the pairs that play next.
//!
//! The ratings are a Bradley-Terry fit to each pair's mean score. A pair is weighted by the variance
//! between its trials, because the games of one trial share a seed. Bots are numbered from 0.

use std::collections::BTreeMap;

use nalgebra::{DMatrix, DVector};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::Deserialize;

use crate::trial::Outcome;

/// Strengths are natural logarithms of the odds. This converts them to Elo.
const ELO_PER_UNIT: f64 = 400.0 / std::f64::consts::LN_10;
/// The half-width of a 95% interval, in standard errors.
const Z_95: f64 = 1.96;
/// The same where the results choose the pairs, so that a bot that starts with bad luck gets few
/// games in which to recover. `tests/ranking.rs` checks the coverage.
const Z_95_WITH_CHOSEN_PAIRS: f64 = 2.15;
/// The prior of a strength is this wide. It only keeps the fit defined for a bot without games.
const PRIOR_STD_DEV: f64 = 3000.0 / ELO_PER_UNIT;
/// Each pair gets this much of a drawn trial, so that a perfect score gives a finite rating.
const DRAWN_TRIALS: f64 = 0.5;
/// The dispersion of a trial of two independent games without draws.
const PRIOR_DISPERSION: f64 = 0.5;
/// The weight of the prior of a dispersion, in trials between equal bots.
const PRIOR_TRIALS: f64 = 30.0;
const MAX_NEWTON_STEPS: usize = 100;
const CHANCE_SAMPLES: usize = 20_000;
/// A pair contradicts the ratings if its score is this many standard errors from the predicted one.
const MISFIT_Z: f64 = 4.0;

/// The share of a budget that gives new bots their first games.
const OPENING_SHARE: f64 = 0.12;
const MAX_OPENING_GAMES: u64 = 200;
/// A later round has at most this share of the budget.
const ROUND_SHARE: f64 = 0.07;
/// A round is divided into this many parts, and each part goes to one pair.
const PARTS_PER_ROUND: u64 = 5;
/// How much it matters to settle the first, the second and the third place.
const PLACE_WEIGHTS: [f64; 3] = [1.0, 0.05, 0.02];
/// How much it matters to narrow a small gap below one of those places, even if the order is certain.
const NARROWING_WEIGHT: f64 = 0.002;

/// Sums over the trials in which bot `a` played bot `b`. A margin is A's, from -1 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub struct PairTally {
    pub a: usize,
    pub b: usize,
    pub trials: u64,
    pub games: u64,
    pub margins: f64,
    pub squared_margins: f64,
}

impl PairTally {
    pub fn add(&mut self, outcome: Outcome) {
        let margin = outcome.margin();
        self.trials += 1;
        self.games += u64::from(outcome.games);
        self.margins += margin;
        self.squared_margins += margin * margin;
    }

    /// A's score, which is never quite 0 or 1.
    fn score(&self) -> f64 {
        0.5 + self.margins / (self.trials as f64 + DRAWN_TRIALS) / 2.0
    }

    /// The sum of the squared deviations of the trials' scores from their mean.
    fn deviations(&self) -> f64 {
        (self.squared_margins - self.margins * self.margins / self.trials as f64).max(0.0) / 4.0
    }

    /// What [`Self::deviations`] would be if each trial were one game without draws.
    fn binomial_deviations(&self) -> f64 {
        (self.trials - 1) as f64 * binomial_variance(self.score())
    }
}

fn binomial_variance(score: f64) -> f64 {
    score * (1.0 - score)
}

fn expected_score(lead: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-lead))
}

/// The variance of a trial's score, as a share of the variance of one game without draws.
fn dispersion<'a>(pairs: impl IntoIterator<Item = &'a PairTally>, prior: f64) -> f64 {
    let mut binomial = PRIOR_TRIALS * binomial_variance(0.5);
    let mut seen = prior * binomial;
    for pair in pairs {
        seen += pair.deviations();
        binomial += pair.binomial_deviations();
    }
    seen / binomial
}

/// One bot's rating with its 95% interval. Zero is a weighted mean of all bots.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rating {
    pub elo: f64,
    pub low: f64,
    pub high: f64,
}

/// A pair whose score is far from the one that the ratings predict. The scores are A's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Misfit {
    pub a: usize,
    pub b: usize,
    pub score: f64,
    pub predicted: f64,
}

/// Games for two bots to play. `a` is below `b`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Match {
    pub a: usize,
    pub b: usize,
    pub games: u64,
}

/// The games that a ranking may spend.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    /// All games that may be played since bots were last added.
    pub games: u64,
    /// Those of them that no match has yet.
    pub games_left: u64,
    /// The games of a match are a multiple of this, so that it has only whole trials.
    pub step: u64,
}

pub struct Ranking {
    /// Each pair that has played, with its dispersion.
    pairs: Vec<(PairTally, f64)>,
    /// The dispersion of all pairs together.
    dispersion: f64,
    strengths: DVector<f64>,
    covariance: DMatrix<f64>,
}

impl Ranking {
    /// `pairs` has at most one entry for any two bots.
    pub fn fit(bots: usize, pairs: &[PairTally]) -> Self {
        let played = || pairs.iter().filter(|pair| pair.trials > 0);
        let overall = dispersion(played(), PRIOR_DISPERSION);
        let with_dispersion = |pair: &PairTally| (*pair, dispersion([pair], overall));
        let mut ranking = Self {
            pairs: played().map(with_dispersion).collect(),
            dispersion: overall,
            strengths: DVector::zeros(bots),
            covariance: DMatrix::identity(bots, bots) * (PRIOR_STD_DEV * PRIOR_STD_DEV),
        };
        for _ in 0..MAX_NEWTON_STEPS {
            if ranking.newton_step().is_none_or(|length| length < 1e-6) {
                break;
            }
        }
        ranking
    }

    fn bots(&self) -> usize {
        self.strengths.len()
    }

    fn predicted_score(&self, a: usize, b: usize) -> f64 {
        expected_score(self.strengths[a] - self.strengths[b])
    }

    /// Moves the strengths towards the best fit, and returns the length of the step.
    fn newton_step(&mut self) -> Option<f64> {
        let prior_precision = 1.0 / (PRIOR_STD_DEV * PRIOR_STD_DEV);
        let mut gradient = &self.strengths * -prior_precision;
        let mut precision = DMatrix::identity(self.bots(), self.bots()) * prior_precision;
        for &(pair @ PairTally { a, b, .. }, dispersion) in &self.pairs {
            let weight = pair.trials as f64 / dispersion;
            let predicted = self.predicted_score(a, b);
            for (own, other, sign) in [(a, b, 1.0), (b, a, -1.0)] {
                gradient[own] += sign * weight * (pair.score() - predicted);
                precision[(own, own)] += weight * binomial_variance(predicted);
                precision[(own, other)] -= weight * binomial_variance(predicted);
            }
        }
        self.covariance = precision.cholesky()?.inverse();
        let step = &self.covariance * gradient;
        // A long step can overshoot where scores are near 0 or 1.
        let length = step.amax();
        self.strengths += step / length.max(1.0);
        Some(length)
    }

    /// The weight of each bot in the rating zero: its share of the games, in which close ones count
    /// most. A plain mean would add the uncertainty of the least known bots to every interval.
    pub fn weights_in_zero(&self) -> Vec<f64> {
        let mut weights = vec![0.0; self.bots()];
        for (pair, _) in &self.pairs {
            for bot in [pair.a, pair.b] {
                weights[bot] += pair.games as f64 * binomial_variance(pair.score());
            }
        }
        let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        weights.into_iter().map(|weight| weight / total).collect()
    }

    /// A bot without games has no rating.
    pub fn ratings(&self) -> Vec<Option<Rating>> {
        let weights = DVector::from_vec(self.weights_in_zero());
        let z = match self.bots() {
            2 => Z_95,
            _ => Z_95_WITH_CHOSEN_PAIRS,
        };
        let rating = |bot: usize| {
            let mut contrast = -&weights;
            contrast[bot] += 1.0;
            let elo = ELO_PER_UNIT * contrast.dot(&self.strengths);
            let variance = contrast.dot(&(&self.covariance * &contrast));
            let half_width = z * ELO_PER_UNIT * variance.max(0.0).sqrt();
            Rating {
                elo,
                low: elo - half_width,
                high: elo + half_width,
            }
        };
        let bots = 0..self.bots();
        bots.map(|bot| (weights[bot] > 0.0).then(|| rating(bot)))
            .collect()
    }

    /// The bots that have played, the strongest first.
    pub fn order(&self) -> Vec<usize> {
        let weights = self.weights_in_zero();
        let mut bots: Vec<usize> = (0..self.bots()).filter(|&it| weights[it] > 0.0).collect();
        bots.sort_by(|&a, &b| self.strengths[b].total_cmp(&self.strengths[a]));
        bots
    }

    /// Each bot's chance of being the strongest of those that have played.
    pub fn chances_of_being_best(&self) -> Vec<f64> {
        let mut wins = vec![0; self.bots()];
        let order = self.order();
        if let Some(factor) = self.covariance.clone().cholesky().map(|it| it.l()) {
            let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
            for _ in 0..CHANCE_SAMPLES {
                let noise = DVector::from_fn(self.bots(), |_, _| rng.sample(StandardNormal));
                let drawn: DVector<f64> = &factor * noise + &self.strengths;
                if let Some(&best) = order
                    .iter()
                    .max_by(|&&a, &&b| drawn[a].total_cmp(&drawn[b]))
                {
                    wins[best] += 1;
                }
            }
        }
        let chance = |wins: usize| wins as f64 / CHANCE_SAMPLES as f64;
        wins.into_iter().map(chance).collect()
    }

    /// The pair that contradicts the ratings most, if one does. One scale cannot describe bots
    /// that beat each other in a circle.
    pub fn misfit(&self) -> Option<Misfit> {
        let misfits = self.pairs.iter().map(|&(pair, dispersion)| {
            let PairTally { a, b, .. } = pair;
            let (score, predicted) = (pair.score(), self.predicted_score(a, b));
            let variance = binomial_variance(score).max(binomial_variance(predicted));
            let z = (score - predicted).abs() / (dispersion * variance / pair.trials as f64).sqrt();
            let misfit = Misfit {
                a,
                b,
                score,
                predicted,
            };
            (z, misfit)
        });
        let (z, misfit) = misfits.max_by(|a, b| a.0.total_cmp(&b.0))?;
        (z > MISFIT_Z).then_some(misfit)
    }

    /// The matches of the next round. There are none once the allowance is spent. `newcomers` are
    /// the bots that have had no match yet, and they always get one.
    pub fn next_round(&self, newcomers: &[usize], allowance: Allowance) -> Vec<Match> {
        let mut games: BTreeMap<(usize, usize), u64> = BTreeMap::new();
        let parts = match newcomers {
            [] => self.best_parts(allowance),
            _ => self.opening(newcomers, allowance),
        };
        for Match { a, b, games: more } in parts {
            *games.entry((a.min(b), a.max(b))).or_default() += more;
        }
        let matches = games.into_iter();
        matches
            .map(|((a, b), games)| Match { a, b, games })
            .collect()
    }

    /// The newcomers and the leader form a circle, in which each plays its two neighbours.
    fn opening(&self, newcomers: &[usize], allowance: Allowance) -> Vec<Match> {
        let mut established = self.order().into_iter().chain(0..self.bots());
        let leader = established.find(|bot| !newcomers.contains(bot));
        let circle: Vec<usize> = newcomers.iter().copied().chain(leader).collect();
        let games = (OPENING_SHARE * allowance.games as f64) as u64 / circle.len() as u64;
        let games = games.clamp(1, MAX_OPENING_GAMES);
        let neighbours = circle.iter().zip(circle.iter().cycle().skip(1));
        let matches = neighbours.map(|(&a, &b)| Match {
            a,
            b,
            games: games.next_multiple_of(allowance.step),
        });
        matches.filter(|it| it.a != it.b).collect()
    }

    /// Gives each part of a round to the pair that helps most, given the parts before it.
    fn best_parts(&self, allowance: Allowance) -> Vec<Match> {
        let sum = |count: fn(&PairTally) -> u64| -> u64 {
            self.pairs.iter().map(|(pair, _)| count(pair)).sum()
        };
        let (played, trials) = (sum(|pair| pair.games), sum(|pair| pair.trials));
        let round =
            ((ROUND_SHARE * allowance.games as f64) as u64).min(played.max(MAX_OPENING_GAMES));
        let part = (round / PARTS_PER_ROUND).max(1);
        let trials_per_game = trials.max(1) as f64 / played.max(2) as f64;
        let mut covariance = self.covariance.clone();
        let mut games_left = allowance.games_left;
        let mut parts = Vec::new();
        while games_left > 0 && (parts.len() as u64) < PARTS_PER_ROUND {
            let games = part.min(games_left).next_multiple_of(allowance.step);
            let trials = games as f64 * trials_per_game;
            let Some((a, b)) = self.best_pair(&covariance, trials) else {
                break;
            };
            let shared = covariance.column(a) - covariance.column(b);
            let variance = self.variance_of_result(&covariance, (a, b), trials);
            covariance -= &shared * shared.transpose() / variance;
            parts.push(Match { a, b, games });
            games_left = games_left.saturating_sub(games);
        }
        parts
    }

    /// The variance of the lead that `trials` more trials of a pair would measure.
    fn variance_of_result(&self, covariance: &DMatrix<f64>, pair: Gap, trials: f64) -> f64 {
        let (a, b) = pair;
        let mut pairs = self.pairs.iter();
        let own = pairs.find(|(it, _)| (it.a, it.b) == (a, b) || (it.b, it.a) == (a, b));
        let dispersion = own.map_or(self.dispersion, |&(_, dispersion)| dispersion);
        let noise = dispersion / (trials * binomial_variance(self.predicted_score(a, b)));
        gap_covariance(covariance, pair, pair) + noise
    }

    /// The pair whose trials take most from the variances of the gaps below the top places. A gap
    /// weighs as much as its variance adds to the Elo that a wrong order is expected to cost.
    fn best_pair(&self, covariance: &DMatrix<f64>, trials: f64) -> Option<Gap> {
        let mut order: Vec<usize> = (0..self.bots()).collect();
        order.sort_by(|&a, &b| self.strengths[b].total_cmp(&self.strengths[a]));
        let mut gaps: Vec<(Gap, f64)> = Vec::new();
        for (place, (&higher, place_weight)) in order.iter().zip(PLACE_WEIGHTS).enumerate() {
            for &lower in &order[place + 1..] {
                let gap = (higher, lower);
                let variance = gap_covariance(covariance, gap, gap).max(1e-12);
                let lead = self.strengths[higher] - self.strengths[lower];
                let doubt = libm::exp(-lead * lead / variance / 2.0);
                let closeness = 4.0 * binomial_variance(expected_score(lead));
                let weight =
                    place_weight * (doubt + NARROWING_WEIGHT * closeness) / variance.sqrt();
                gaps.push((gap, weight));
            }
        }
        let pairs = (0..self.bots()).flat_map(|b| (0..b).map(move |a| (a, b)));
        let gains = pairs.map(|pair| {
            let explained = |&(gap, weight): &(Gap, f64)| {
                let shared = gap_covariance(covariance, gap, pair);
                weight * shared * shared
            };
            let gain: f64 = gaps.iter().map(explained).sum();
            (
                gain / self.variance_of_result(covariance, pair, trials),
                pair,
            )
        });
        Some(gains.max_by(|a, b| a.0.total_cmp(&b.0))?.1)
    }
}

/// Two bots, which stand for the first one's strength minus the second one's.
type Gap = (usize, usize);

fn gap_covariance(covariance: &DMatrix<f64>, (a, b): Gap, (c, d): Gap) -> f64 {
    covariance[(a, c)] - covariance[(a, d)] - covariance[(b, c)] + covariance[(b, d)]
}
