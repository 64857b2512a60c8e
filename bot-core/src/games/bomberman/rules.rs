//! The random parts of a game: its map, its pickups, and which action arrives first.

use std::time::Duration;

use rand::RngExt;

use super::board::{CELLS, SIDE};
use super::{Action, Cell, Content, Direction, Pickup, Player, State};
use crate::game::{Game, GameInfo, Rng, Seat, Seed, pick};
use crate::picture::{Picture, Symbol};

const MIDDLE: u8 = SIDE / 2;
/// The number of blocks of each kind in one half of the map.
const BLOCKS: [BlockCount; 3] = [
    BlockCount {
        block: Content::Metal,
        count: 9,
    },
    BlockCount {
        block: Content::Wood,
        count: 10,
    },
    BlockCount {
        block: Content::Ore(3),
        count: 3,
    },
];
/// The chance that a pickup appears in a tick.
const SPAWN_CHANCE: f64 = 0.025;
/// The fraction of pickups that are `Power`.
const POWER_FRACTION: f64 = 0.1;

struct BlockCount {
    block: Content,
    count: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct View {
    pub me: usize,
    pub state: State,
}

pub struct Bomberman {
    seed: Seed,
    rng: Rng,
    pub(super) state: State,
    forfeited: [bool; 2],
}

/// The first output of SplitMix64 from the state `z`.
fn split_mix64(z: u64) -> u64 {
    let z = z.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let z = (z ^ z >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let z = (z ^ z >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    z ^ z >> 31
}

/// In the contest, the faster answer acted first. That is not repeatable, so a hash of the seed and
/// the tick decides.
fn first_to_act(seed: Seed, tick: u16) -> usize {
    (split_mix64(split_mix64(seed.0 as u64).wrapping_add(tick.into())) % 2) as usize
}

/// Draws the start cell of player 0 and a path of two steps from it. None of the three cells is in
/// the middle column.
fn draw_start(rng: &mut Rng) -> [Cell; 3] {
    let attempt = |rng: &mut Rng| {
        let start = pick(Cell::all().filter(|cell| cell.x != MIDDLE), rng)?;
        let walks = start
            .neighbours()
            .flat_map(|next| next.neighbours().map(move |last| [start, next, last]));
        pick(walks.filter(|walk| walk[2] != start), rng)
            .filter(|walk| walk.iter().all(|cell| cell.x != MIDDLE))
    };
    loop {
        if let Some(walk) = attempt(rng) {
            return walk;
        }
    }
}

fn draw_map(rng: &mut Rng) -> State {
    let walk = draw_start(rng);
    let mut state = State {
        tick: 0,
        players: [walk[0], walk[0].mirrored()].map(Player::new),
        cells: [Content::Nothing; CELLS],
        bombs: Vec::new(),
    };
    let is_open =
        |cell: &Cell| cell.x < MIDDLE && !walk.contains(cell) && !walk.contains(&cell.mirrored());
    let mut open: Vec<Cell> = Cell::all().filter(is_open).collect();
    for block in BLOCKS
        .into_iter()
        .flat_map(|BlockCount { block, count }| std::iter::repeat_n(block, count))
    {
        let cell = open.swap_remove(rng.random_range(0..open.len() as u32) as usize);
        state.put(cell, block);
        state.put(cell.mirrored(), block);
    }
    state
}

impl Game for Bomberman {
    const INFO: GameInfo = GameInfo {
        name: "bomberman",
        players: 2..=2,
        first_turn: Duration::from_millis(1000),
        turn: Duration::from_millis(100),
        opening_moves: 3,
    };
    const LEGEND: &'static [Symbol] = super::picture::LEGEND;

    type View = View;
    type Action = Action;

    fn new(seed: Seed, _players: usize) -> Self {
        let mut rng = seed.referee_stream();
        let state = draw_map(&mut rng);
        Self {
            seed,
            rng,
            state,
            forfeited: [false; 2],
        }
    }

    fn is_asked(&self, _: Seat) -> bool {
        !self.state.is_over() && self.forfeited == [false; 2]
    }

    fn view(&self, seat: Seat) -> View {
        View {
            me: seat.0,
            state: self.state.clone(),
        }
    }

    fn play_turn(&mut self, actions: &[Option<Action>]) {
        self.forfeited = [0, 1].map(|player| actions[player].is_none());
        let &[Some(a), Some(b)] = actions else { return };
        // Every tick draws three numbers, so that all games with one seed get their pickups on the
        // same ticks.
        let [chance, kind, place]: [f64; 3] = std::array::from_fn(|_| self.rng.random());
        let spawn = |state: &State| {
            let is_empty = |cell: &Cell| {
                state.at(*cell) == Content::Nothing
                    && state.players.iter().all(|player| player.cell != *cell)
            };
            if chance >= SPAWN_CHANCE {
                return None;
            }
            let mut empty = Cell::all().filter(is_empty);
            let cell = empty.nth((place * empty.clone().count() as f64) as usize)?;
            Some((
                cell,
                if kind < POWER_FRACTION {
                    Pickup::Power
                } else {
                    Pickup::Ammo
                },
            ))
        };
        self.state
            .step([a, b], first_to_act(self.seed, self.state.tick + 1), spawn);
    }

    /// The score is 1 for a survivor, 0 for a player with no hit points, and -1 for a forfeit.
    fn score(&self, Seat(player): Seat) -> i64 {
        if self.forfeited[player] {
            -1
        } else {
            (self.state.players[player].hp > 0).into()
        }
    }

    fn picture(&self) -> Picture {
        super::picture::picture(&self.state)
    }

    fn is_legal(view: &View, action: Action) -> bool {
        view.state.allows(view.me, action)
    }

    /// Waits or takes a step, but never steps into fire or a blast.
    fn random_action(View { me, state }: &View, rng: &mut Rng) -> Action {
        let is_safe = |direction: &Direction| {
            state
                .target(*me, *direction)
                .is_some_and(|cell| !state.at(cell).burns())
        };
        let steps = Direction::ALL.into_iter().filter(is_safe).map(Action::Move);
        pick(steps.chain([Action::Wait]), rng).unwrap_or(Action::Wait)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_order_of_arrival_matches_known_values() {
        assert_eq!(split_mix64(0), 0xe220_a839_7b1d_cdaf);
        let firsts: Vec<usize> = (1..=16).map(|tick| first_to_act(Seed(1), tick)).collect();
        assert_eq!(firsts, [1, 1, 1, 1, 0, 0, 0, 1, 1, 1, 0, 0, 1, 1, 1, 0]);
    }

    #[test]
    fn a_map_is_mirrored_with_all_its_blocks_and_room_to_move() {
        for seed in 0..200 {
            let state = Bomberman::new(Seed(seed), 2).state;
            let count = |content| {
                state
                    .cells
                    .iter()
                    .filter(|&&other| other == content)
                    .count()
            };
            assert_eq!(
                [Content::Metal, Content::Wood, Content::Ore(3)].map(count),
                [18, 20, 6]
            );
            assert!(Cell::all().all(|cell| state.at(cell) == state.at(cell.mirrored())));
            assert!(Cell::all().all(|cell| cell.x != MIDDLE || state.at(cell) == Content::Nothing));
            let start = state.players[0].cell;
            let is_open = |cell: &Cell| state.at(*cell) == Content::Nothing;
            let mut two_away = start
                .neighbours()
                .filter(is_open)
                .flat_map(Cell::neighbours)
                .filter(is_open);
            assert!(is_open(&start) && two_away.any(|cell| cell != start));
        }
    }

    #[test]
    fn pickups_appear_at_the_same_rate_as_in_the_contest() {
        let mut spawned = [0; 2];
        for seed in 0..40 {
            let mut game = Bomberman::new(Seed(seed), 2);
            for tick in 1..=1000 {
                game.play_turn(&[Some(Action::Wait); 2]);
                for kind in [Pickup::Ammo, Pickup::Power] {
                    spawned[kind as usize] +=
                        usize::from(game.state.cells.contains(&Content::Pickup(kind, tick + 40)));
                }
            }
        }
        assert!(
            (810..990).contains(&spawned[0]) && (70..130).contains(&spawned[1]),
            "{spawned:?}"
        );
    }
}
