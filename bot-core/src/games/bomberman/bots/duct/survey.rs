//! What the evaluation needs to know of the board. What a few ticks cannot change is found once a turn.

use super::territory::territories;
use crate::games::bomberman::Direction::{Down, Left, Right, Up};
use crate::games::bomberman::Pickup;
use crate::games::bomberman::bots::bits::{Cells, NONE, Walk, bit, cells, flood, neighbours, step};
use crate::games::bomberman::bots::field::Field;
use crate::games::bomberman::bots::route::Route;
use crate::games::bomberman::state::BLAST_TICKS;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Threat {
    /// The next tick is sure to bring a hit.
    Certain,
    /// There is no way out of the bombs' reach before they go off.
    Trapped,
    /// The steps out of their reach.
    Steps(u16),
}

/// One player's situation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Facts {
    pub threat: Threat,
    /// The nearest pickup that it wants and can reach in time, and the steps to that.
    pub pickup: Option<(Pickup, u16)>,
    /// The cells that it reaches before the other.
    pub territory: u32,
    pub is_outside: bool,
    /// The hit points taken from the first block on its route, and whether a bomb lies ready there.
    pub dug: (u8, bool),
}

#[derive(Clone, Copy)]
pub struct Survey {
    pub largest_area: Cells,
    /// The floor as the turn begins, and the part of it from which the largest area can be reached.
    floor: Cells,
    inside: Cells,
    /// The pickups that each player goes for.
    pub wanted: [Cells; 2],
    /// The first block on each player's route, and its hit points.
    pub digs: [(Cells, u8); 2],
    /// The ammo above which a bomb is worth nothing to each player.
    pub ammo_caps: [u8; 2],
}

pub fn players_can_meet(field: &Field) -> bool {
    let [me, rival] = field.players.map(|player| bit(player.cell));
    flood(me, field.floor()) & rival != NONE
}

fn largest_area(mut unseen: Cells) -> Cells {
    let mut largest: Cells = NONE;
    while let Some(first) = cells(unseen).next()
        && unseen.count() > largest.count()
    {
        let area = flood(bit(first), unseen);
        largest = std::cmp::max_by_key(area, largest, |area| area.count());
        unseen &= !area;
    }
    largest
}

/// The cells with a block or the edge on two opposite sides.
fn corridors(floor: Cells) -> Cells {
    let has_room = |a, b| step(floor, a) | step(floor, b);
    floor & !(has_room(Left, Right) & has_room(Up, Down))
}

impl Survey {
    pub fn new(root: &Field, route: &Route, shuns_corridors: bool, own_ammo_cap: u8) -> Self {
        let floor = root.floor() & !root.fire;
        let shunned = if shuns_corridors && root.pickup_cells != NONE && players_can_meet(root) {
            corridors(floor)
        } else {
            NONE
        };
        let largest_area = largest_area(floor);
        Self {
            largest_area,
            floor: root.floor(),
            inside: flood(largest_area, root.floor()),
            wanted: root.players.map(|player| {
                if root.pickup_cells == NONE {
                    return NONE;
                }
                // A corridor that the player is in already leads to nothing worse.
                let near = flood(bit(player.cell), shunned);
                let open = flood(near, floor & !shunned);
                root.pickup_cells & (open | neighbours(open, floor))
            }),
            digs: root
                .players
                .map(|player| route.first_block(player.cell))
                .map(|block| (block, root.blocks.get(block))),
            ammo_caps: [own_ammo_cap, u8::MAX],
        }
    }

    #[inline(always)]
    pub fn facts(&self, field: &Field) -> [Facts; 2] {
        let cells = [bit(field.players[0].cell), bit(field.players[1].cell)];
        let bombs = Bombs::of(field, cells);
        let hot = field.hot();
        let open = field.walkable() & !hot;
        let ways = [
            open & !cells[1] & !bombs.mined[1],
            open & !cells[0] & !bombs.mined[0],
        ];
        let territories = territories(cells, ways);
        [
            self.facts_of(0, field, cells, &bombs, hot, (ways[0], territories[0])),
            self.facts_of(1, field, cells, &bombs, hot, (ways[1], territories[1])),
        ]
    }

    #[inline(always)]
    fn facts_of(
        &self,
        player: usize,
        field: &Field,
        cells: [Cells; 2],
        bombs: &Bombs,
        hot: Cells,
        (way, territory): (Cells, u32),
    ) -> Facts {
        let (cell, fuse, danger) = (
            cells[player],
            bombs.fuses[player],
            bombs.mined[0] | bombs.mined[1],
        );
        // Detonations come before moves, so there is no stepping away from one.
        let threat = if cell & (hot | bombs.covered[1 - player]) != NONE
            && field.tick >= field.players[player].safe_until
        {
            Threat::Certain
        } else if cell & danger == NONE {
            Threat::Steps(0)
        } else {
            // With time to spare, a blast in the way can be waited out.
            let flames = if fuse > BLAST_TICKS { field.fire } else { hot };
            let mut walk = Walk::new(cell, field.walkable() & !flames & !cells[1 - player]);
            if walk.on_to(!danger) && walk.steps < fuse {
                Threat::Steps(walk.steps)
            } else {
                Threat::Trapped
            }
        };
        let (block, hp) = self.digs[player];
        let hp_left = field.blocks.get(block);
        Facts {
            threat,
            pickup: self.pickup(field, player, Walk::new(cell, way)),
            territory,
            is_outside: if field.floor() == self.floor {
                cell & self.inside == NONE
            } else {
                !Walk::new(cell, field.floor()).on_to(self.largest_area)
            },
            dug: (
                hp - hp_left,
                hp_left > 0 && bombs.mined[player] & block != NONE,
            ),
        }
    }

    #[inline(always)]
    fn pickup(&self, field: &Field, player: usize, mut walk: Walk) -> Option<(Pickup, u16)> {
        let mut wanted = self.wanted[player] & field.pickup_cells;
        while wanted != NONE && walk.on_to(wanted) {
            for &(cell, kind, expires) in &field.pickups {
                let is_of_use =
                    kind == Pickup::Power || field.players[player].ammo < self.ammo_caps[player];
                if bit(cell) & walk.ring() & wanted != NONE
                    && is_of_use
                    && field.tick + walk.steps + 1 < expires
                {
                    return Some((kind, walk.steps));
                }
            }
            wanted &= !walk.ring();
        }
        None
    }
}

struct Bombs {
    /// What each player's bombs reach, and what they can hit without hitting their owner.
    mined: [Cells; 2],
    covered: [Cells; 2],
    /// The ticks until a bomb that reaches each player goes off by itself.
    fuses: [u16; 2],
}

impl Bombs {
    #[inline(always)]
    fn of(field: &Field, cells: [Cells; 2]) -> Self {
        let mut bombs = Self {
            mined: [NONE; 2],
            covered: [NONE; 2],
            fuses: [u16::MAX; 2],
        };
        for bomb in &field.bombs {
            let zone = field.zone(bomb);
            for (player, cell) in cells.into_iter().enumerate() {
                let (is_within, is_owner) =
                    (zone & cell != NONE, usize::from(bomb.owner) == player);
                bombs.fuses[player] = bombs.fuses[player].min(if is_within {
                    bomb.expires - field.tick
                } else {
                    u16::MAX
                });
                bombs.mined[player] |= if is_owner { zone } else { NONE };
                bombs.covered[player] |= if is_owner && !is_within { zone } else { NONE };
            }
        }
        bombs
    }
}
