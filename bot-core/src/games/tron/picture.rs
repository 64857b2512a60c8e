//! Draws a Tron position for replays.

use super::{Cell, HEIGHT, Rider, View, WIDTH};
use crate::picture::{Form, Ink, Picture, Symbol};

const SQUARE: i32 = 20;

pub const LEGEND: &[Symbol] = &[
    Symbol::new(Form::Box, Ink::Seat(0), "0@", "a head, with its seat"),
    Symbol::new(Form::Box, Ink::Pale(0), "0", "its trail"),
    Symbol::new(
        Form::Box,
        Ink::Fire,
        "0X",
        "the head of a player who is out in this turn",
    ),
];

/// `crashed` is the player who has just been eliminated. The rules have removed its trail, but the
/// picture keeps it for this turn, to show why the player is out.
pub fn picture(view: &View, crashed: Option<(usize, Rider)>) -> Picture {
    let size = [WIDTH, HEIGHT].map(|cells| SQUARE * i32::from(cells));
    let mut picture = Picture::new(size);
    picture.add(Form::Box, Ink::Ground(0), size.map(|side| side / 2), size);
    picture.layer = 1;
    let mut rows = vec![vec![". "; WIDTH.into()]; HEIGHT.into()];
    for (seat, rider) in view.riders[..view.players].iter().enumerate() {
        picture
            .captions
            .push(rider.map_or("out".to_owned(), |rider| {
                format!("length {}", rider.trail.len())
            }));
        let crashed = crashed.and_then(|(player, rider)| (player == seat).then_some(rider));
        let Some(rider) = rider.or(crashed) else {
            continue;
        };
        for cell in Cell::all().filter(|&cell| rider.trail.contains(cell)) {
            let centre =
                [cell.x, cell.y].map(|coordinate| SQUARE * i32::from(coordinate) + SQUARE / 2);
            let (ink, marks) = if cell == rider.head {
                picture.write(Ink::Reverse, centre, 14, seat);
                match crashed {
                    Some(_) => (Ink::Fire, ["0X", "1X", "2X", "3X"]),
                    None => (Ink::Seat(seat), ["0@", "1@", "2@", "3@"]),
                }
            } else {
                (Ink::Pale(seat), ["0 ", "1 ", "2 ", "3 "])
            };
            picture.add(Form::Box, ink, centre, [SQUARE - 2; 2]);
            rows[usize::from(cell.y)][usize::from(cell.x)] = marks[seat];
        }
    }
    picture.lines = rows.iter().map(|row| row.concat()).collect();
    picture
}
