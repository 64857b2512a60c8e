//! The plain twin of [`Survey`]: the referee's array of cells, and searches with a queue.

use std::array::from_fn;

use arrayvec::ArrayVec;

use super::survey::{Facts, Survey, Threat};
use crate::games::bomberman::board::{CELLS, ignites_on};
use crate::games::bomberman::bots::bits::{Cells, NONE, bit, cells};
use crate::games::bomberman::state::BLAST_TICKS;
use crate::games::bomberman::{Bomb, Cell, Content, Direction, Pickup, State};

/// By [`Cell::index`].
type Marks = [bool; CELLS];

pub struct PlainSurvey {
    largest_area: Marks,
    wanted: [Marks; 2],
    digs: [Option<(Cell, u8)>; 2],
    ammo_caps: [u8; 2],
}

impl From<&Survey> for PlainSurvey {
    fn from(survey: &Survey) -> Self {
        let all: Vec<Cell> = Cell::all().collect();
        let marks = |set: Cells| from_fn(|index| set & bit(all[index]) != NONE);
        Self {
            largest_area: marks(survey.largest_area),
            wanted: survey.wanted.map(marks),
            digs: survey
                .digs
                .map(|(block, hp)| Some((cells(block).next()?, hp))),
            ammo_caps: survey.ammo_caps,
        }
    }
}

impl PlainSurvey {
    pub fn facts(&self, state: &State) -> [Facts; 2] {
        let places = state.players.map(|player| player.cell);
        let (mut mined, mut is_covered, mut fuses) =
            ([[false; CELLS]; 2], [false; 2], [u16::MAX; 2]);
        for bomb in &state.bombs {
            let (zone, owner) = (zone(state, bomb), usize::from(bomb.owner));
            let is_within = places.map(|place| zone.contains(&place));
            for player in (0..2).filter(|&player| is_within[player]) {
                fuses[player] = fuses[player].min(bomb.expires - state.tick);
            }
            is_covered[1 - owner] |= is_within[1 - owner] && !is_within[owner];
            zone.iter()
                .for_each(|cell| mined[owner][cell.index()] = true);
        }
        let igniting = ignites_on(state.tick + 1);
        let is_hot = |cell: Cell| match state.at(cell) {
            Content::Fire => true,
            Content::Blast(expires) if expires > state.tick + 1 => true,
            _ => igniting == Some(cell),
        };
        let can_walk =
            |player: usize, cell: Cell| state.at(cell).is_walkable() && cell != places[1 - player];
        let is_way = |player: usize, cell: Cell| {
            can_walk(player, cell) && !is_hot(cell) && !mined[1 - player][cell.index()]
        };
        let territories = territories(places, is_way);
        from_fn(|player| {
            let (place, fuse) = (places[player], fuses[player]);
            let threat = if (is_hot(place) || is_covered[player])
                && state.tick >= state.players[player].safe_until
            {
                Threat::Certain
            } else {
                let is_ablaze = |cell: Cell| {
                    if fuse > BLAST_TICKS {
                        state.at(cell) == Content::Fire
                    } else {
                        is_hot(cell)
                    }
                };
                let is_safe = |cell: Cell, _| mined.iter().all(|mined| !mined[cell.index()]);
                let way_out = nearest(
                    place,
                    |cell| can_walk(player, cell) && !is_ablaze(cell),
                    is_safe,
                );
                way_out
                    .filter(|&(_, steps)| steps < fuse)
                    .map_or(Threat::Trapped, |(_, steps)| Threat::Steps(steps))
            };
            let is_floor =
                |cell: Cell| state.at(cell).is_walkable() || state.at(cell) == Content::Bomb;
            Facts {
                threat,
                pickup: self.pickup(state, player, |cell| is_way(player, cell)),
                territory: territories[player],
                is_outside: nearest(place, is_floor, |cell, _| self.largest_area[cell.index()])
                    .is_none(),
                dug: self.digs[player].map_or((0, false), |(block, hp)| {
                    let hp_left = match state.at(block) {
                        Content::Ore(hp) => hp,
                        other => (other == Content::Wood).into(),
                    };
                    (hp - hp_left, hp_left > 0 && mined[player][block.index()])
                }),
            }
        })
    }

    fn pickup(
        &self,
        state: &State,
        player: usize,
        is_way: impl Fn(Cell) -> bool,
    ) -> Option<(Pickup, u16)> {
        if !self.wanted[player].contains(&true) {
            return None;
        }
        let kind = |cell: Cell, steps: u16| match state.at(cell) {
            Content::Pickup(kind, expires)
                if self.wanted[player][cell.index()] && state.tick + steps + 1 < expires =>
            {
                (kind == Pickup::Power || state.players[player].ammo < self.ammo_caps[player])
                    .then_some(kind)
            }
            _ => None,
        };
        let (cell, steps) = nearest(state.players[player].cell, is_way, |cell, steps| {
            kind(cell, steps).is_some()
        })?;
        Some((kind(cell, steps)?, steps))
    }
}

/// The cells that setting `bomb` off would touch, with the bombs that it sets off.
fn zone(state: &State, bomb: &Bomb) -> ArrayVec<Cell, CELLS> {
    let (mut zone, mut is_in, mut next) = (ArrayVec::<Cell, CELLS>::new(), [false; CELLS], 0);
    zone.push(bomb.cell);
    is_in[bomb.cell.index()] = true;
    while let Some(&centre) = zone.get(next) {
        next += 1;
        let Some(bomb) = state.bombs.iter().find(|bomb| bomb.cell == centre) else {
            continue;
        };
        for direction in Direction::ALL {
            let ray = std::iter::successors(centre.step(direction), |cell| cell.step(direction));
            for cell in ray.take(usize::from(bomb.diameter / 2)) {
                if !std::mem::replace(&mut is_in[cell.index()], true) {
                    zone.push(cell);
                }
                if state.at(cell) != Content::Nothing && !state.at(cell).burns() {
                    break;
                }
            }
        }
    }
    zone
}

/// The nearest goal and the steps to it. Of several equally near, the one with the lowest index.
fn nearest(
    from: Cell,
    is_way: impl Fn(Cell) -> bool,
    is_goal: impl Fn(Cell, u16) -> bool,
) -> Option<(Cell, u16)> {
    let (mut queue, mut is_seen, mut next) =
        (ArrayVec::<(Cell, u16), CELLS>::new(), [false; CELLS], 0);
    queue.push((from, 0));
    is_seen[from.index()] = true;
    while let Some(&(cell, steps)) = queue.get(next) {
        if is_goal(cell, steps) {
            let level = queue[next..]
                .iter()
                .filter(|&&(other, as_far)| as_far == steps && is_goal(other, steps));
            return level.min_by_key(|(cell, _)| cell.index()).copied();
        }
        next += 1;
        for direction in Direction::ALL {
            if let Some(beside) = cell.step(direction)
                && !is_seen[beside.index()]
                && is_way(beside)
            {
                is_seen[beside.index()] = true;
                queue.push((beside, steps + 1));
            }
        }
    }
    None
}

fn territories(places: [Cell; 2], is_way: impl Fn(usize, Cell) -> bool) -> [u32; 2] {
    let (mut steps_to, mut owned, mut next) = ([[u8::MAX; CELLS]; 2], [1; 2], 0);
    let mut queue: ArrayVec<(Cell, usize), { 2 * CELLS }> = places.into_iter().zip(0..).collect();
    queue
        .iter()
        .for_each(|&(cell, player)| steps_to[player][cell.index()] = 0);
    while let Some(&(cell, player)) = queue.get(next) {
        let steps = steps_to[player][cell.index()] + 1;
        next += 1;
        for direction in Direction::ALL {
            let Some(beside) = cell.step(direction) else {
                continue;
            };
            let rivals = steps_to[1 - player][beside.index()];
            if steps_to[player][beside.index()] == u8::MAX
                && rivals >= steps
                && is_way(player, beside)
            {
                steps_to[player][beside.index()] = steps;
                queue.push((beside, player));
                if rivals == steps {
                    owned[1 - player] -= 1;
                } else {
                    owned[player] += 1;
                }
            }
        }
    }
    owned
}
