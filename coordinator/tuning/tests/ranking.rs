//! A ranking finds the best bot in few games and keeps its error rates, in simulated games.

use std::collections::BTreeMap;

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;
use tunefarm_tuning::ranking::{Allowance, Match, PairTally, Ranking};
use tunefarm_tuning::trial::{Outcome, TrialFormat};

const RANKINGS: usize = 2000;
const BOTS: usize = 10;

/// Bots with a known Elo, and the trials that they have played.
struct League {
    elos: Vec<f64>,
    games_per_trial: u64,
    pairs: BTreeMap<(usize, usize), PairTally>,
    games: u64,
    rng: Rng,
}

impl League {
    /// The bots are in random order.
    fn new(mut elos: Vec<f64>, players: usize, seed: usize) -> Self {
        let mut rng = Rng::seed_from_u64(seed as u64);
        elos.shuffle(&mut rng);
        Self {
            elos,
            games_per_trial: TrialFormat::HeadToHead.line_ups(players).len() as u64,
            pairs: BTreeMap::new(),
            games: 0,
            rng,
        }
    }

    fn ten_apart(players: usize, seed: usize) -> Self {
        let elos = (0..BOTS).map(|bot| 10.0 * bot as f64).collect();
        Self::new(elos, players, seed)
    }

    /// The games of a trial are not independent: in a third of them, the seed decides the winner.
    fn play(&mut self, Match { a, b, games }: Match) {
        let chance = 1.0 / (1.0 + 10_f64.powf((self.elos[b] - self.elos[a]) / 400.0));
        let count = self.games_per_trial as u32;
        let pair = self.pairs.entry((a, b)).or_default();
        (pair.a, pair.b) = (a, b);
        for _ in 0..games / self.games_per_trial {
            let luck_of_seed: f64 = self.rng.random();
            let wins = (0..count).filter(|_| {
                let luck = 1.5 * self.rng.random::<f64>();
                (if luck < 1.0 { luck } else { luck_of_seed }) < chance
            });
            let wins = wins.count() as u32;
            pair.add(Outcome::head_to_head(count, [wins, 0, count - wins]));
        }
        self.games += games;
    }

    fn ranking(&self) -> Ranking {
        let pairs: Vec<PairTally> = self.pairs.values().copied().collect();
        Ranking::fit(self.elos.len(), &pairs)
    }

    /// Plays as `coordinator rank` does, and counts the bots without games as new.
    fn rank(&mut self, games: u64) -> Ranking {
        let end = self.games + games;
        loop {
            let ranking = self.ranking();
            let order = ranking.order();
            let mut newcomers: Vec<usize> = (0..self.elos.len()).collect();
            newcomers.retain(|bot| !order.contains(bot));
            let allowance = Allowance {
                games,
                games_left: end.saturating_sub(self.games),
                step: self.games_per_trial,
            };
            let round = ranking.next_round(&newcomers, allowance);
            if round.is_empty() {
                assert!((end..end + self.games_per_trial).contains(&self.games));
                return ranking;
            }
            round.into_iter().for_each(|it| self.play(it));
        }
    }

    /// Every pair plays equally often, and all together at least `games`.
    fn round_robin(&mut self, games: u64) -> Ranking {
        let bots = self.elos.len();
        let games = games.div_ceil((bots * (bots - 1) / 2) as u64);
        let games = games.next_multiple_of(self.games_per_trial);
        for (a, b) in (0..bots).flat_map(|b| (0..b).map(move |a| (a, b))) {
            self.play(Match { a, b, games });
        }
        self.ranking()
    }

    fn is_best(&self, bot: usize) -> bool {
        self.elos.iter().all(|&elo| elo <= self.elos[bot])
    }

    fn covering_intervals(&self, ranking: &Ranking) -> usize {
        let weights = ranking.weights_in_zero();
        let zero: f64 = weights.iter().zip(&self.elos).map(|(a, b)| a * b).sum();
        let ratings = ranking.ratings().into_iter().flatten().zip(&self.elos);
        let covering = ratings.filter(|(it, elo)| (it.low..=it.high).contains(&(*elo - zero)));
        covering.count()
    }
}

fn percent(count: usize, total: usize) -> f64 {
    100.0 * count as f64 / total as f64
}

#[test]
fn the_best_of_ten_is_found_as_often_as_by_a_round_robin_of_three_times_the_games() {
    // The default budget is 1,000 games for each bot.
    for (players, games) in [(2, 10_000), (2, 5000), (3, 10_000)] {
        let (mut found, mut found_by_round_robin, mut covering, mut misfits) = (0, 0, 0, 0);
        for seed in 0..RANKINGS {
            let mut league = League::ten_apart(players, seed);
            let ranking = league.rank(games);
            found += usize::from(league.is_best(ranking.order()[0]));
            covering += league.covering_intervals(&ranking);
            misfits += usize::from(ranking.misfit().is_some());
            let mut league = League::ten_apart(players, seed);
            let best = league.round_robin(3 * games).order()[0];
            found_by_round_robin += usize::from(league.is_best(best));
        }
        let [found, round_robin] = [found, found_by_round_robin].map(|it| percent(it, RANKINGS));
        let covering = percent(covering, RANKINGS * BOTS);
        println!(
            "{players} players, {games} games: best found in {found}%, by the round robin in \
             {round_robin}%; {covering}% covered; {misfits} misfits"
        );
        assert!(found >= round_robin);
        assert!((94.5..=97.0).contains(&covering));
        assert!(misfits <= RANKINGS / 200);
    }
}

#[test]
fn the_intervals_hold_for_other_numbers_of_bots_and_other_gaps() {
    for (bots, gap, games) in [
        (2, 10.0, 2000),
        (4, 0.0, 4000),
        (10, 0.0, 3000),
        (6, 100.0, 6000),
    ] {
        let covering = (0..RANKINGS / 2).map(|seed| {
            let elos = (0..bots).map(|bot| gap * bot as f64).collect();
            let mut league = League::new(elos, 2, seed);
            let ranking = league.rank(games);
            league.covering_intervals(&ranking)
        });
        let covering = percent(covering.sum(), RANKINGS / 2 * bots);
        println!("{bots} bots {gap} Elo apart, {games} games: {covering:.1}% covered");
        assert!((93.5..=98.0).contains(&covering));
    }
}

#[test]
fn the_leader_is_the_best_about_as_often_as_its_chance_says() {
    let (mut found, mut chances) = (0, 0.0);
    let rankings = 400;
    for seed in 0..rankings {
        let mut league = League::ten_apart(2, seed);
        let ranking = league.rank(3000);
        let leader = ranking.order()[0];
        found += usize::from(league.is_best(leader));
        chances += ranking.chances_of_being_best()[leader];
    }
    let (found, stated) = (percent(found, rankings), 100.0 * chances / rankings as f64);
    println!("the leader was best in {found}%, and its mean chance was {stated:.1}%");
    assert!((found - stated).abs() < 7.0);
}

#[test]
fn a_bot_that_is_added_gets_most_of_the_new_games_if_it_may_be_the_best() {
    let mut league = League::ten_apart(2, 1);
    league.rank(10_000);
    league.elos.push(120.0);
    assert_eq!(league.rank(1000).order()[0], BOTS);
    let pairs = league.pairs.values().filter(|pair| pair.b == BOTS);
    assert!(pairs.map(|pair| pair.games).sum::<u64>() > 800);
}

#[test]
fn a_bot_that_loses_every_game_gets_few_and_does_not_widen_the_other_intervals() {
    let mut league = League::new(vec![-5000.0, 0.0, 10.0, 30.0], 2, 1);
    let ranking = league.rank(4000);
    let (order, ratings) = (ranking.order(), ranking.ratings());
    let [best, worst] = [order[0], order[3]].map(|bot| ratings[bot].unwrap());
    assert!(
        best.high - best.low < 30.0 && worst.high < -400.0,
        "{ratings:?}"
    );
    let its_pairs = league
        .pairs
        .values()
        .filter(|it| [it.a, it.b].contains(&order[3]));
    assert!(its_pairs.map(|pair| pair.games).sum::<u64>() < 400);
    assert_eq!(ranking.chances_of_being_best()[order[3]], 0.0);
}

fn pair(a: usize, b: usize, trials: u64, wins_of_two: u32) -> PairTally {
    let mut pair = PairTally {
        a,
        b,
        ..PairTally::default()
    };
    for _ in 0..trials {
        pair.add(Outcome::head_to_head(2, [wins_of_two, 0, 2 - wins_of_two]));
    }
    pair
}

#[test]
fn copies_of_one_bot_are_level_and_a_bot_without_games_has_no_rating() {
    let ranking = Ranking::fit(3, &[pair(0, 1, 500, 1)]);
    let rating = ranking.ratings()[0].unwrap();
    assert!(
        rating.elo == 0.0 && (0.0..3.0).contains(&rating.high),
        "{rating:?}"
    );
    assert_eq!(ranking.ratings()[2], None);
    let chances = ranking.chances_of_being_best();
    assert!((chances[0] - 0.5).abs() < 0.02 && chances[2] == 0.0);
}

#[test]
fn bots_that_beat_each_other_in_a_circle_are_noticed() {
    let circle = [pair(0, 1, 50, 2), pair(1, 2, 50, 2), pair(0, 2, 50, 0)];
    let misfit = Ranking::fit(3, &circle).misfit().unwrap();
    assert!((misfit.predicted - 0.5).abs() < 0.01, "{misfit:?}");
    let line = [pair(0, 1, 50, 2), pair(1, 2, 50, 2), pair(0, 2, 50, 2)];
    assert_eq!(Ranking::fit(3, &line).misfit(), None);
}
