//! Draws a Photosynthesis position for replays.

use super::Position;
use super::hex::COORDINATES;
use super::position::DAYS;
use crate::picture::{Form, Ink, Picture, Symbol};

const HEXAGON: [i32; 2] = [60, 69];
const ARROWS: [char; 6] = ['→', '↗', '↖', '←', '↙', '↘'];

pub const LEGEND: &[Symbol] = &[
    Symbol::new(
        Form::Disc,
        Ink::Seat(0),
        "0:2",
        "that seat's tree with its size, which is 0 for a seed",
    ),
    Symbol::new(Form::Disc, Ink::Pale(0), "", "a dormant tree"),
    Symbol::new(Form::Hexagon, Ink::Ground(1), "", "poor soil"),
    Symbol::new(Form::Hexagon, Ink::Ground(3), "", "rich soil"),
    Symbol::new(Form::Hexagon, Ink::Shade, "", "a cell in shadow"),
];

pub fn picture(position: &Position) -> Picture {
    let mut picture = Picture::new([460, 440]);
    let day = position.day.min(DAYS - 1);
    let heading = format!(
        "day {day}, nutrients {}, shadows {}",
        position.nutrients,
        ARROWS[usize::from(day % 6)]
    );
    picture.write(Ink::Text, [230, 14], 16, &heading);
    let shade = position.shade(day);
    let mut rows = vec![vec!["   ".to_owned(); 13]; 7];
    for (cell, (x, y)) in COORDINATES.into_iter().enumerate() {
        let column = i32::from(x - y);
        let row = i32::from(-x - y);
        let centre = [230 + 32 * column, 236 + 55 * row];
        let richness = position.richness[cell];
        let mark = &mut rows[(row + 3) as usize][(column + 6) as usize];
        if richness == 0 {
            continue;
        }
        picture.layer = 0;
        picture.add(Form::Hexagon, Ink::Ground(richness), centre, HEXAGON);
        picture.layer = 1;
        if shade[cell] > 0 {
            picture.add(Form::Hexagon, Ink::Shade, centre, HEXAGON);
        }
        picture.layer = 2;
        *mark = match position.trees[cell] {
            Some(tree) => {
                let ink = if tree.dormant { Ink::Pale } else { Ink::Seat };
                picture.add(
                    Form::Disc,
                    ink(tree.owner.into()),
                    centre,
                    [14 + 11 * i32::from(tree.size); 2],
                );
                if tree.size > 0 {
                    picture.write(
                        if tree.dormant {
                            Ink::Text
                        } else {
                            Ink::Reverse
                        },
                        centre,
                        16,
                        tree.size,
                    );
                }
                format!("{}:{}", tree.owner, tree.size)
            }
            None => {
                picture.write(Ink::Faint, centre, 11, cell);
                " . ".to_owned()
            }
        };
    }
    picture.lines = [heading + "; a tree is seat:size"]
        .into_iter()
        .chain(rows.iter().map(|row| row.concat()))
        .collect();
    picture.captions = (0..2)
        .map(|seat| {
            format!(
                "{} points, {} sun",
                position.score[seat], position.sun[seat]
            )
        })
        .collect();
    picture
}
