//! The state as bitboards, for search. No pickup appears on it.

use tinyvec::ArrayVec;

use super::bits::{BOARD, Cells, NONE, bit, cells, neighbours, step};
use crate::games::bomberman::board::{SIDE, ignites_on};
use crate::games::bomberman::state::{BLAST_TICKS, FUSE};
use crate::games::bomberman::{Action, Bomb, Cell, Content, Direction, Pickup, Player, View};

/// More than real games have at once. Further bombs count as metal, and further pickups as nothing.
const MOST_BOMBS: usize = 16;
const MOST_PICKUPS: usize = 8;

/// A small number for each cell, with one bitboard for each of its bits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Counters<const BITS: usize>([Cells; BITS]);

impl<const BITS: usize> Counters<BITS> {
    #[inline(always)]
    pub fn above_zero(&self) -> Cells {
        self.0.iter().fold(NONE, |any, &plane| any | plane)
    }

    #[inline(always)]
    pub fn above_one(&self) -> Cells {
        self.0[1..].iter().fold(NONE, |any, &plane| any | plane)
    }

    /// The number of one cell.
    #[inline(always)]
    pub fn get(&self, cell: Cells) -> u8 {
        (0..BITS)
            .map(|bit| u8::from(self.0[bit] & cell != NONE) << bit)
            .sum()
    }

    fn set(&mut self, cells: Cells, value: u16) {
        for (bit, plane) in self.0.iter_mut().enumerate() {
            *plane = if value >> bit & 1 == 1 {
                *plane | cells
            } else {
                *plane & !cells
            };
        }
    }

    /// Takes one from those of `cells` that are above zero.
    #[inline(always)]
    fn lower(&mut self, cells: Cells) {
        let mut borrow = cells & self.above_zero();
        for plane in &mut self.0 {
            (*plane, borrow) = (*plane ^ borrow, borrow & !*plane);
        }
    }
}

/// The viewer is player 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Field {
    pub metal: Cells,
    /// The hit points of wood and ore.
    pub blocks: Counters<2>,
    pub fire: Cells,
    /// The ticks until a blast disappears.
    pub blasts: Counters<4>,
    pub bomb_cells: Cells,
    pub pickup_cells: Cells,
    pub bombs: ArrayVec<[Bomb; MOST_BOMBS]>,
    pub pickups: ArrayVec<[(Cell, Pickup, u16); MOST_PICKUPS]>,
    pub players: [Player; 2],
    pub tick: u16,
}

impl From<&View> for Field {
    fn from(&View { me, ref state }: &View) -> Self {
        let mut field = Self {
            metal: NONE,
            blocks: Counters([NONE; 2]),
            fire: NONE,
            blasts: Counters([NONE; 4]),
            bomb_cells: NONE,
            pickup_cells: NONE,
            bombs: ArrayVec::new(),
            pickups: ArrayVec::new(),
            players: [state.players[me], state.players[1 - me]],
            tick: state.tick,
        };
        for (cell, content) in Cell::all().zip(state.cells) {
            match content {
                Content::Nothing | Content::Bomb => {}
                Content::Metal => field.metal |= bit(cell),
                Content::Wood => field.blocks.set(bit(cell), 1),
                Content::Ore(hp) => field.blocks.set(bit(cell), hp.into()),
                Content::Fire => field.fire |= bit(cell),
                Content::Blast(expires) => field.blasts.set(bit(cell), expires - state.tick),
                Content::Pickup(kind, expires) => {
                    if field.pickups.try_push((cell, kind, expires)).is_none() {
                        field.pickup_cells |= bit(cell);
                    }
                }
            }
        }
        for &bomb in &state.bombs {
            match field.bombs.try_push(Bomb {
                owner: bomb.owner ^ me as u8,
                ..bomb
            }) {
                None => field.bomb_cells |= bit(bomb.cell),
                Some(_) => field.metal |= bit(bomb.cell),
            }
        }
        field
    }
}

impl Field {
    /// The cells without a block.
    #[inline(always)]
    pub fn floor(&self) -> Cells {
        BOARD & !(self.metal | self.blocks.above_zero())
    }

    #[inline(always)]
    pub fn walkable(&self) -> Cells {
        self.floor() & !self.bomb_cells
    }

    /// The cells on which a player would be hit in the next tick, bombs aside.
    #[inline(always)]
    pub fn hot(&self) -> Cells {
        self.fire | self.blasts.above_one() | ignites_on(self.tick + 1).map_or(NONE, bit)
    }

    /// The cells that do not stop a ray.
    #[inline(always)]
    fn clear(&self) -> Cells {
        self.walkable() & !self.pickup_cells
    }

    #[inline]
    fn ray(&self, centre: Cell, diameter: u8, direction: Direction) -> Cells {
        let clear = self.clear();
        (0..(diameter / 2).min(SIDE))
            .fold(NONE, |ray, _| step(bit(centre) | ray & clear, direction))
    }

    /// The cells that an explosion would touch, those that stop its rays included.
    #[inline(always)]
    pub fn reach(&self, centre: Cell, diameter: u8) -> Cells {
        let centre = bit(centre);
        if diameter / 2 == 1 {
            return centre | neighbours(centre, BOARD);
        }
        let (clear, mut touched, mut tips) = (self.clear(), centre, [centre; 4]);
        for _ in 0..(diameter / 2).min(SIDE) {
            for (tip, direction) in tips.iter_mut().zip(Direction::ALL) {
                let next = step(*tip, direction);
                (touched, *tip) = (touched | next, next & clear);
            }
        }
        touched
    }

    /// The cells that setting `bomb` off would touch, with the bombs that it sets off.
    #[inline(always)]
    pub fn zone(&self, bomb: &Bomb) -> Cells {
        let (mut zone, mut unlit) = (
            self.reach(bomb.cell, bomb.diameter),
            self.bomb_cells & !bit(bomb.cell),
        );
        while zone & unlit != NONE {
            for other in &self.bombs {
                if zone & unlit & bit(other.cell) != NONE {
                    zone |= self.reach(other.cell, other.diameter);
                    unlit &= !bit(other.cell);
                }
            }
        }
        zone
    }

    pub fn zones(&self) -> ArrayVec<[Cells; MOST_BOMBS]> {
        self.bombs.iter().map(|bomb| self.zone(bomb)).collect()
    }

    /// The actions that can be carried out as things stand, the least eventful first.
    pub fn actions(&self, player: usize) -> impl Iterator<Item = Action> {
        let Player { cell, ammo, .. } = self.players[player];
        let open = self.walkable() & !bit(self.players[1 - player].cell);
        let steps = Direction::ALL
            .into_iter()
            .filter(move |&direction| step(bit(cell), direction) & open != NONE);
        let can_bomb =
            ammo > 0 && self.bomb_cells & bit(cell) == NONE && self.bombs.len() < MOST_BOMBS;
        let own = self
            .bombs
            .iter()
            .filter(move |bomb| usize::from(bomb.owner) == player);
        let others = steps
            .map(Action::Move)
            .chain(own.map(|bomb| Action::Detonate(bomb.cell)));
        [Action::Wait]
            .into_iter()
            .chain(others)
            .chain(can_bomb.then_some(Action::Bomb))
    }

    /// Plays one tick of actions from [`Self::actions`].
    #[inline(always)]
    pub fn step(&mut self, actions: [Action; 2], first: usize) {
        self.tick += 1;
        self.blasts.lower(BOARD);
        if let Some(cell) = ignites_on(self.tick) {
            self.ignite(cell);
        }
        let tick = self.tick;
        while let Some(&(cell, ..)) = self.pickups.iter().find(|pickup| pickup.2 <= tick) {
            self.take_pickup(cell);
        }
        while let Some(due) = self.bombs.first().filter(|bomb| bomb.expires <= tick) {
            self.set_off(due.cell);
        }
        for player in 0..2 {
            let cell = self.players[player].cell;
            if self.burns(cell) {
                self.players[player].hit(tick);
            } else if self.pickup_cells & bit(cell) != NONE
                && let Some(pickup) = self.take_pickup(cell)
            {
                self.players[player].collect(pickup);
            }
        }
        // The players are named by constants, so that their fields can stay in registers.
        match first {
            0 => self.act::<0, 1>(actions),
            _ => self.act::<1, 0>(actions),
        }
    }

    #[inline(always)]
    fn burns(&self, cell: Cell) -> bool {
        (self.fire | self.blasts.above_zero()) & bit(cell) != NONE
    }

    #[cold]
    fn ignite(&mut self, cell: Cell) {
        self.fire |= bit(cell);
        self.metal &= !bit(cell);
        self.blocks.set(bit(cell), 0);
        self.blasts.set(bit(cell), 0);
        self.take_pickup(cell);
        self.set_off(cell);
    }

    /// Bombs are laid, then set off, and then the players move.
    #[inline(always)]
    fn act<const FIRST: usize, const SECOND: usize>(&mut self, actions: [Action; 2]) {
        for player in [FIRST, SECOND] {
            if actions[player] == Action::Bomb {
                self.lay(player);
            }
        }
        for player in [FIRST, SECOND] {
            if let Action::Detonate(cell) = actions[player] {
                self.set_off(cell);
            }
        }
        let walkable = self.walkable();
        for (player, other) in [(FIRST, SECOND), (SECOND, FIRST)] {
            if let Action::Move(direction) = actions[player]
                && let Some(to) = self.players[player].cell.step(direction)
                && walkable & bit(to) != NONE
                && to != self.players[other].cell
            {
                self.players[player].cell = to;
            }
        }
    }

    #[inline(always)]
    fn lay(&mut self, player: usize) {
        let Player { cell, diameter, .. } = self.players[player];
        self.players[player].ammo -= 1;
        let bomb = Bomb {
            cell,
            owner: player as u8,
            diameter,
            expires: self.tick + FUSE,
        };
        if self.burns(cell) {
            self.explode(cell, diameter);
        } else if self.bombs.try_push(bomb).is_none() {
            self.bomb_cells |= bit(cell);
        }
    }

    fn take_pickup(&mut self, cell: Cell) -> Option<Pickup> {
        let at = self.pickups.iter().position(|pickup| pickup.0 == cell)?;
        self.pickup_cells &= !bit(cell);
        Some(self.pickups.remove(at).1)
    }

    fn set_off(&mut self, cell: Cell) {
        if let Some(at) = self.bombs.iter().position(|bomb| bomb.cell == cell) {
            self.bomb_cells &= !bit(cell);
            let bomb = self.bombs.remove(at);
            self.explode(cell, bomb.diameter);
        }
    }

    /// Each ray is traced only once the one before, and all that it set off, has had its effect.
    fn explode(&mut self, centre: Cell, diameter: u8) {
        self.scorch(bit(centre));
        for direction in Direction::ALL {
            let (ray, clear) = (self.ray(centre, diameter, direction), self.clear());
            self.scorch(ray);
            self.blocks.lower(ray);
            for end in cells(ray & !clear) {
                self.take_pickup(end);
                self.set_off(end);
            }
        }
    }

    /// Hits the players on `cells`, and leaves a blast on those that are clear.
    fn scorch(&mut self, cells: Cells) {
        for player in self
            .players
            .iter_mut()
            .filter(|player| cells & bit(player.cell) != NONE)
        {
            player.hit(self.tick);
        }
        self.blasts
            .set(cells & self.clear() & !self.fire, BLAST_TICKS);
    }
}
