use rand::SeedableRng;

use super::*;
use crate::clock::Clock;

/// Three rounds of two actions each. Player 0 wins only by playing 1, 0, 1; but until the end, a
/// line that began with 0 looks better.
struct Lock;

impl Problem for Lock {
    type State = Vec<[u8; 2]>;
    type Action = u8;

    fn outcome(&self, line: &Self::State) -> Option<f32> {
        (line.len() == 3).then(|| f32::from(line.iter().map(|round| round[0]).eq([1, 0, 1])))
    }

    fn actions(&self, _: &Self::State, _: usize, offer: impl FnMut(u8)) {
        (0..2).for_each(offer);
    }

    fn play(&self, line: &mut Self::State, actions: [u8; 2]) {
        line.push(actions);
    }

    fn estimate(&self, line: &Self::State, _: &mut Rng, _: &mut TurnClock) -> f32 {
        if line[0][0] == 0 { 0.6 } else { 0.4 }
    }
}

const RESPOND: Opening = Opening::Estimated {
    response_share: 1.0,
};

fn search(tree: &mut Duct<Vec<[u8; 2]>, u8>, opening: Opening, work: u64) -> Option<u8> {
    let settings = Settings {
        exploration: 0.7,
        opening,
        explore_in_turn: opening != Opening::Untried,
        node_work: 1,
    };
    let mut clock = Clock::Virtual { turn_ms: 1.0 }.start_turn(work);
    tree.search(&Lock, &settings, &mut Rng::seed_from_u64(1), &mut clock)
}

#[test]
fn more_search_sees_through_a_misleading_estimate() {
    for (opening, work, choice) in [
        (RESPOND, 0, 0),
        (RESPOND, 2000, 1),
        (Opening::Untried, 2000, 1),
    ] {
        let mut tree = Duct::default();
        tree.restart(Vec::new());
        assert_eq!(search(&mut tree, opening, work), Some(choice));
    }
}

#[test]
fn a_subtree_is_kept_also_across_states_that_are_passed() {
    let grown = || {
        let mut tree = Duct::default();
        tree.restart(Vec::new());
        search(&mut tree, Opening::Untried, 40_000);
        tree
    };
    let later = || vec![[1, 0], [0, 1]];
    assert_eq!(grown().move_to(later(), |_| false), 0);

    let mut tree = grown();
    assert!(tree.move_to(later(), |line| line.len() == 1) >= 3);
    assert!(
        tree.pool
            .nodes
            .iter()
            .all(|node| node.state.starts_with(&later()))
    );
    assert!(tree.pool.nodes[ROOT].visits > 100);
    assert_eq!(search(&mut tree, Opening::Untried, 0), Some(1));
}

#[test]
fn a_best_response_does_not_count_on_a_blunder() {
    // Rows and columns are "move" and "bomb". A bomb costs a little, but wins if both lay one.
    let table = opening::Table::new(&[0.5, 0.52, 0.48, 1.0], 2);
    let choices = |respond| [0, 1].map(|player| opening::first_best(table.worths(player, respond)));
    assert_eq!(choices(0.0), [1, 0]);
    assert_eq!(choices(1.0), [0, 0]);
}
