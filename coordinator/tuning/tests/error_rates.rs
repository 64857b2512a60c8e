//! Verdicts and sequential tests keep their error rates, in simulated games of two to four seats.

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus as Rng;
use tunefarm_tuning::convergence::Convergence;
use tunefarm_tuning::counts::{Bounds, Counts};
use tunefarm_tuning::looks::Looks;
use tunefarm_tuning::optimizers::{Optimizer, find, refit_now};
use tunefarm_tuning::sequential::{Decision, Model, Sequential, Test};
use tunefarm_tuning::space::{Parameter, Space};
use tunefarm_tuning::stats::{Estimate, Tally, Verdict};
use tunefarm_tuning::trial::{Outcome, Side, TrialFormat};

const EXPERIMENTS: u64 = 2000;

/// In all games of a trial, the seed favours the same seats and the same side. Scores are whole
/// numbers, so there are ties.
fn trial(line_ups: &[Vec<Side>], lead: f64, rng: &mut Rng) -> Outcome {
    let mut normal = || rng.sample::<f64, _>(StandardNormal);
    let seat_luck: [f64; 4] = std::array::from_fn(|seat| 0.7 * normal() + 0.2 * seat as f64);
    let lead = lead + 0.4 * normal();
    let mut outcome = Outcome::default();
    for line_up in line_ups {
        let scores = line_up.iter().zip(seat_luck).map(|(side, luck)| {
            let edge = if *side == Side::A { lead } else { 0.0 };
            (2.0 * (luck + edge + normal())).floor() as i64
        });
        outcome.add_game(line_up, &scores.collect::<Vec<_>>());
    }
    outcome
}

fn tally(line_ups: &[Vec<Side>], lead: f64, trials: u64, rng: &mut Rng) -> Tally {
    let mut tally = Tally::default();
    for _ in 0..trials {
        tally.add(trial(line_ups, lead, rng));
    }
    tally
}

fn percent(count: usize) -> f64 {
    100.0 * count as f64 / EXPERIMENTS as f64
}

#[test]
fn verdicts_and_intervals_keep_their_error_rates() {
    for players in 2..=4 {
        let line_ups = TrialFormat::HeadToHead.line_ups(players);
        let mut rng = Rng::seed_from_u64(players as u64);
        let gain = tally(&line_ups, 0.2, 400_000, &mut rng).estimate(TrialFormat::HeadToHead, 0.05);
        for (lead, truth) in [(0.0, 0.0), (0.2, gain.elo.0)] {
            let estimates: Vec<_> = (0..EXPERIMENTS)
                .map(|_| {
                    tally(&line_ups, lead, 200, &mut rng).estimate(TrialFormat::HeadToHead, 0.05)
                })
                .collect();
            let better = estimates
                .iter()
                .filter(|estimate| estimate.verdict == Verdict::Better);
            let covering = estimates
                .iter()
                .filter(|estimate| (estimate.low.0..=estimate.high.0).contains(&truth));
            let better = percent(better.count());
            let covering = percent(covering.count());
            println!("{players} players, {truth:.0} Elo: {better}% better, {covering}% covered");
            // The limits are three standard errors from the nominal rates.
            assert!((93.5..=96.5).contains(&covering));
            assert!(lead > 0.0 || (1.45..=3.55).contains(&better));
        }
    }
}

/// Tunes one parameter until that has converged, and returns the lead of the result over the start.
/// The best value is `max_lead` ahead of the start.
fn tuned_lead(line_ups: &[Vec<Side>], max_lead: f64, rng: &mut Rng) -> f64 {
    let lead = |x: f64| max_lead * (1.0 - ((x - 0.6) / 0.3).powi(2));
    let space = Space::try_from(vec![Parameter::new("x", 0.3, 0.0, 1.0)]).unwrap();
    let mut optimizer = (find("auto").unwrap().start)(space.clone(), rng.random(), 0);
    let mut convergence = Convergence::default();
    let mut games = 0;
    while !convergence.is_reached() {
        let comparison = optimizer.propose().unwrap();
        let gap = lead(comparison.a.0[0]) - lead(comparison.b.0[0]);
        optimizer.absorb(&comparison, trial(line_ups, gap, rng));
        refit_now(optimizer.as_mut(), Optimizer::refit);
        games += line_ups.len() as u64;
        convergence.update(optimizer.as_ref(), &space, games);
    }
    lead(optimizer.recommendation().0[0])
}

fn verify(line_ups: &[Vec<Side>], lead: f64, looks: &Looks, rng: &mut Rng) -> (Estimate, u64) {
    let mut tally = Tally::default();
    loop {
        let games = looks.after(tally.games()).unwrap();
        while tally.games() < games {
            tally.add(trial(line_ups, lead, rng));
        }
        if looks
            .conclusion(tally, 0, TrialFormat::HeadToHead)
            .is_some()
        {
            return (
                tally.estimate(TrialFormat::HeadToHead, looks.error_rate()),
                tally.games(),
            );
        }
    }
}

#[test]
fn with_both_automatic_budgets_verdicts_and_intervals_keep_their_error_rates() {
    for players in 2..=4 {
        let line_ups = TrialFormat::HeadToHead.line_ups(players);
        let looks = Looks::new(line_ups.len() as u64, u64::MAX, 0.05);
        let mut rng = Rng::seed_from_u64(players as u64);
        let gain = tally(&line_ups, 0.2, 400_000, &mut rng).estimate(TrialFormat::HeadToHead, 0.05);
        for max_lead in [0.0, 0.2] {
            let [mut better, mut covering, mut games] = [0; 3];
            // Tuning takes most of the time, so each of its results is verified ten times.
            let leads = Vec::from_iter(
                (0..EXPERIMENTS / 10).map(|_| tuned_lead(&line_ups, max_lead, &mut rng)),
            );
            for lead in leads.repeat(10) {
                let (estimate, length) = verify(&line_ups, lead, &looks, &mut rng);
                // Elo is proportional to such small leads.
                let truth = gain.elo.0 * lead / 0.2;
                better += usize::from(estimate.verdict == Verdict::Better);
                covering += usize::from((estimate.low.0..=estimate.high.0).contains(&truth));
                games += length as usize;
            }
            let [better, covering] = [better, covering].map(percent);
            let games = games as u64 / EXPERIMENTS;
            println!(
                "{players} players, lead {max_lead}: {better}% better, {covering}% covered, {games} games"
            );
            assert!(covering >= 95.0);
            assert!(if max_lead > 0.0 {
                better > 80.0
            } else {
                better <= 2.5
            });
        }
    }
}

#[test]
fn the_suggested_number_of_games_usually_gives_a_verdict() {
    let line_ups = TrialFormat::HeadToHead.line_ups(2);
    let mut rng = Rng::seed_from_u64(1);
    let truth = tally(&line_ups, 0.1, 400_000, &mut rng);
    let games = truth
        .games_to_settle(TrialFormat::HeadToHead, 0.025)
        .unwrap();
    let settled = (0..EXPERIMENTS).filter(|_| {
        let again = tally(&line_ups, 0.1, games / 2, &mut rng);
        again.estimate(TrialFormat::HeadToHead, 0.025).verdict == Verdict::Better
    });
    assert!((74.0..=86.0).contains(&percent(settled.count())));
}

/// The true gain of `lead`, on the scale of `model`.
fn gain(line_ups: &[Vec<Side>], lead: f64, model: Model, rng: &mut Rng) -> f64 {
    let mut cells = [0; 49];
    for _ in 0..400_000 {
        cells[(24.0 * (1.0 + trial(line_ups, lead, rng).margin())).round() as usize] += 1;
    }
    let figures = Counts::new(&cells, line_ups.len() as f64).figures();
    match model {
        Model::Logistic => figures.elo.0,
        Model::Normalized => figures.nelo,
    }
}

fn check_sequential(model: Model, players: usize, lead: f64) {
    let line_ups = TrialFormat::HeadToHead.line_ups(players);
    let mut rng = Rng::seed_from_u64(players as u64);
    let elo1 = gain(&line_ups, lead, model, &mut rng);
    let test = Test {
        bounds: Bounds::new(0.0, elo1).unwrap(),
        model,
        alpha: 0.05,
        beta: 0.05,
    };
    for (lead, mistake) in [(0.0, Decision::H1), (lead, Decision::H0)] {
        let wrong = (0..EXPERIMENTS).filter(|_| {
            let mut test = Sequential::new(test);
            while test.decision().is_none() {
                test.add(trial(&line_ups, lead, &mut rng));
            }
            test.decision() == Some(mistake)
        });
        let wrong = percent(wrong.count());
        println!("{players} players, {model:?} 0 to {elo1:.0}: {mistake:?} wrongly in {wrong}%");
        assert!((2.5..=6.5).contains(&wrong));
    }
}

#[test]
fn the_logistic_test_keeps_its_error_rates() {
    for (players, lead) in [(2, 0.25), (3, 0.16), (4, 0.14)] {
        check_sequential(Model::Logistic, players, lead);
    }
}

#[test]
fn the_normalised_test_keeps_its_error_rates() {
    for (players, lead) in [(2, 0.25), (3, 0.16), (4, 0.14)] {
        check_sequential(Model::Normalized, players, lead);
    }
}
