//! Draws an Olymbits position for replays, with one panel for each event.

use super::events::archery::Archery;
use super::events::diving::Diving;
use super::events::hurdles::{FINISH, Hurdles};
use super::events::skating::Skating;
use super::events::{ARCHERY, DIVING, HURDLES, SKATING};
use super::{Action, PLAYERS, Position};
use crate::picture::{Form, Ink, Picture, Symbol};

const PANEL: [i32; 2] = [300, 220];
const NAMES: [&str; 4] = ["Hurdles", "Archery", "Skating", "Diving"];

pub const LEGEND: &[Symbol] = &[
    Symbol::new(Form::Disc, Ink::Seat(0), "@", "a player"),
    Symbol::new(
        Form::Disc,
        Ink::Pale(0),
        "",
        "a player who is stunned or has fallen",
    ),
    Symbol::new(Form::Box, Ink::Wall, "#", "a hurdle"),
    Symbol::new(
        Form::Box,
        Ink::Pale(0),
        "",
        "a lane, the distance skated, or the points of a dive",
    ),
    Symbol::new(Form::Disc, Ink::Ground(3), "", "the centre of the target"),
];

/// The part of the picture for one event. Its coordinates are relative to `corner`.
struct Panel<'a> {
    picture: &'a mut Picture,
    corner: [i32; 2],
}

pub fn picture(position: &Position) -> Picture {
    let mut picture = Picture::new(PANEL.map(|side| 2 * side));
    for (event, name) in NAMES.into_iter().enumerate() {
        let mut panel = Panel {
            picture: &mut picture,
            corner: [PANEL[0] * (event as i32 % 2), PANEL[1] * (event as i32 / 2)],
        };
        panel.add(
            0,
            Form::Box,
            Ink::Ground(0),
            PANEL.map(|side| side / 2),
            PANEL.map(|side| side - 8),
        );
        panel.write(Ink::Text, [50, 24], 17, name);
        let points: Vec<u32> = (0..PLAYERS)
            .map(|seat| position.points(seat)[event])
            .collect();
        panel.write(Ink::Faint, [170, 24], 13, "points");
        for (seat, points) in points.iter().enumerate() {
            panel.write(Ink::Seat(seat), [210 + 30 * seat as i32, 24], 16, points);
        }
        panel
            .picture
            .lines
            .push(format!("{name}, points {points:?}"));
        let drawn = match event {
            HURDLES => position.hurdles.map(|race| panel.hurdles(&race)),
            ARCHERY => position.archery.map(|round| panel.archery(&round)),
            SKATING => position.skating.map(|race| panel.skating(&race)),
            DIVING => position.diving.map(|dive| panel.diving(&dive)),
            _ => None,
        };
        let lines = drawn.unwrap_or_else(|| {
            panel.write(Ink::Faint, [150, 120], 15, "between runs");
            Default::default()
        });
        picture.lines.extend(
            lines
                .iter()
                .enumerate()
                .map(|(seat, line)| format!("  {seat} {line}")),
        );
    }
    let product = |seat: usize| {
        position
            .points(seat)
            .map(|points| points.to_string())
            .join(" × ")
    };
    picture.captions = (0..PLAYERS)
        .map(|seat| format!("{} = {}", product(seat), position.score(seat)))
        .collect();
    picture
}

fn lane_y(seat: usize) -> i32 {
    95 + 42 * seat as i32
}

fn letters(actions: impl Iterator<Item = Action>) -> String {
    actions.map(Action::letter).collect()
}

/// The method of each event draws it, and returns a line of text for each seat.
impl Panel<'_> {
    fn absolute(&self, [x, y]: [i32; 2]) -> [i32; 2] {
        [self.corner[0] + x, self.corner[1] + y]
    }

    fn add(&mut self, layer: u8, form: Form, ink: Ink, centre: [i32; 2], size: [i32; 2]) {
        self.picture.layer = layer;
        self.picture.add(form, ink, self.absolute(centre), size);
    }

    fn write(&mut self, ink: Ink, centre: [i32; 2], height: i32, text: impl ToString) {
        self.picture.write(ink, self.absolute(centre), height, text);
    }

    /// Draws a player, in a pale colour if it is stunned.
    fn player(&mut self, seat: usize, centre: [i32; 2], is_stunned: bool) {
        self.add(
            3,
            Form::Disc,
            if is_stunned {
                Ink::Pale(seat)
            } else {
                Ink::Seat(seat)
            },
            centre,
            [20; 2],
        );
        self.write(Ink::Reverse, centre, 13, seat);
    }

    fn bar(&mut self, seat: usize, length: i32, is_stunned: bool, text: &str) {
        self.add(
            1,
            Form::Box,
            Ink::Pale(seat),
            [24 + length / 2, lane_y(seat)],
            [length, 8],
        );
        self.player(seat, [24 + length, lane_y(seat)], is_stunned);
        self.write(Ink::Text, [240, lane_y(seat)], 12, text);
    }

    fn hurdles(&mut self, race: &Hurdles) -> [String; PLAYERS] {
        let x = |cell: u8| 20 + 9 * i32::from(cell);
        self.add(
            2,
            Form::Box,
            Ink::Text,
            [x(FINISH), lane_y(1) - 10],
            [2, 130],
        );
        std::array::from_fn(|seat| {
            let runner = race.runners[seat];
            let y = lane_y(seat) - 10;
            self.add(1, Form::Box, Ink::Pale(seat), [150, y], [262, 3]);
            for cell in (0..FINISH).filter(|&cell| race.track.has_hurdle(cell)) {
                self.add(2, Form::Box, Ink::Wall, [x(cell), y], [4, 26]);
            }
            self.player(seat, [x(runner.cell), y], runner.stun > 0);
            let mark = |cell: u8| {
                if cell == runner.cell {
                    '@'
                } else if race.track.has_hurdle(cell) {
                    '#'
                } else {
                    '.'
                }
            };
            (0..=FINISH).map(mark).collect::<String>()
                + if runner.stun > 0 { " stunned" } else { "" }
        })
    }

    fn archery(&mut self, round: &Archery) -> [String; PLAYERS] {
        let winds: String = round.winds.iter().map(|wind| wind.to_string()).collect();
        self.write(Ink::Faint, [234, 100], 13, "winds");
        self.write(Ink::Text, [234, 120], 12, &winds);
        for ring in 1..=3 {
            self.add(
                ring,
                Form::Disc,
                Ink::Ground(ring),
                [96, 124],
                [160 >> (ring - 1); 2],
            );
        }
        std::array::from_fn(|seat| {
            let cursor = round.cursors[seat];
            let size = 18 - 5 * seat as i32;
            self.add(
                4 + seat as u8,
                Form::Disc,
                Ink::Seat(seat),
                [96 + 4 * i32::from(cursor.x), 124 + 4 * i32::from(cursor.y)],
                [size; 2],
            );
            format!("at {}, {}; winds {winds}", cursor.x, cursor.y)
        })
    }

    fn skating(&mut self, race: &Skating) -> [String; PLAYERS] {
        let status = format!(
            "order {}, {} turns left",
            letters(race.order.into_iter()),
            race.turns_left
        );
        self.write(Ink::Faint, [150, 56], 13, &status);
        std::array::from_fn(|seat| {
            let skater = race.skaters[seat];
            let text = match skater.risk {
                ..0 => format!("{}, fallen", skater.distance),
                risk => format!("{}, risk {risk}", skater.distance),
            };
            self.bar(
                seat,
                7 * i32::from(skater.distance) / 2,
                skater.risk < 0,
                &text,
            );
            format!("{text}; {status}")
        })
    }

    fn diving(&mut self, dive: &Diving) -> [String; PLAYERS] {
        let goal = format!("goal {}", letters(dive.goal.iter()));
        self.write(Ink::Faint, [150, 56], 13, &goal);
        std::array::from_fn(|seat| {
            let diver = dive.divers[seat];
            let text = format!("{}, combo {}", diver.points, diver.combo);
            self.bar(seat, 5 * i32::from(diver.points) / 4, false, &text);
            format!("{text}; {goal}")
        })
    }
}
