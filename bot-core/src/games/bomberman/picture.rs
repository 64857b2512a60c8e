//! Draws a Bomberman position for replays.

use super::board::SIDE;
use super::{Cell, Content, Pickup, State};
use crate::picture::{Form, Ink, Picture, Symbol};

const SQUARE: i32 = 48;

pub const LEGEND: &[Symbol] = &[
    Symbol::new(Form::Disc, Ink::Seat(0), "[0]", "a player, with its seat"),
    Symbol::new(
        Form::Disc,
        Ink::Text,
        "",
        "a bomb, with the turns until it explodes",
    ),
    Symbol::new(
        Form::Box,
        Ink::Pale(0),
        "o0",
        "a cell with that seat's bomb",
    ),
    Symbol::new(Form::Box, Ink::Wall, "#", "metal"),
    Symbol::new(
        Form::Box,
        Ink::Wood,
        "w",
        "wood, or with a number ore and its hit points",
    ),
    Symbol::new(Form::Box, Ink::Glow, "*", "a blast"),
    Symbol::new(Form::Box, Ink::Fire, "F", "fire"),
    Symbol::new(Form::Box, Ink::Prize, "a p", "ammo, or blast power"),
];

fn centre(cell: Cell) -> [i32; 2] {
    [cell.x, SIDE - 1 - cell.y].map(|coordinate| SQUARE * i32::from(coordinate) + SQUARE / 2)
}

pub fn picture(state: &State) -> Picture {
    let mut picture = Picture::new([SQUARE * i32::from(SIDE); 2]);
    let mut marks = state.cells.map(|content| format!(" {} ", content.mark()));
    for cell in Cell::all() {
        let point = centre(cell);
        let mark = &mut marks[cell.index()];
        let ink = match state.at(cell) {
            Content::Metal => Ink::Wall,
            Content::Wood => Ink::Wood,
            Content::Fire => Ink::Fire,
            Content::Nothing | Content::Bomb => Ink::Ground(0),
            Content::Ore(hp) => {
                picture.write(Ink::Reverse, point, 18, hp);
                Ink::Wood
            }
            Content::Blast(_) => {
                *mark = " * ".to_owned();
                Ink::Glow
            }
            Content::Pickup(kind, _) => {
                let [word, letter] = if kind == Pickup::Ammo {
                    ["ammo", " a "]
                } else {
                    ["power", " p "]
                };
                picture.write(Ink::Text, point, 12, word);
                *mark = letter.to_owned();
                Ink::Prize
            }
        };
        picture.add(Form::Box, ink, point, [SQUARE - 2; 2]);
    }
    for bomb in &state.bombs {
        let point = centre(bomb.cell);
        picture.layer = 1;
        picture.add(
            Form::Box,
            Ink::Pale(bomb.owner.into()),
            point,
            [SQUARE - 2; 2],
        );
        picture.layer = 2;
        picture.add(Form::Disc, Ink::Text, point, [26; 2]);
        if state.players.iter().all(|player| player.cell != bomb.cell) {
            picture.write(Ink::Reverse, point, 13, bomb.expires - state.tick);
        }
        marks[bomb.cell.index()] = format!(" o{}", bomb.owner);
    }
    picture.layer = 3;
    for (seat, player) in state.players.iter().enumerate() {
        picture.add(Form::Disc, Ink::Seat(seat), centre(player.cell), [36; 2]);
        picture.write(Ink::Reverse, centre(player.cell), 18, seat);
        marks[player.cell.index()] = format!("[{seat}]");
        picture.captions.push(format!(
            "{} hp, {} ammo, blast {}",
            player.hp, player.ammo, player.diameter
        ));
    }
    picture.lines = marks
        .chunks(SIDE.into())
        .rev()
        .map(<[String]>::concat)
        .collect();
    picture
}
