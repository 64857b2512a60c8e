//! A drawing of one position: shapes for a browser, and lines of text for a terminal.

use serde::Serialize;

/// The colour of a shape, named by its purpose. The web page chooses the actual colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Ink {
    Seat(usize),
    /// A paler form of the seat's colour.
    Pale(usize),
    /// A background shade, from 0 (the lightest) to 3.
    Ground(u8),
    Wall,
    Wood,
    Fire,
    /// The colour of an explosion.
    Glow,
    /// The colour of an item to collect.
    Prize,
    /// A shadow over another shape.
    Shade,
    Text,
    /// The colour of less important text.
    Faint,
    /// The colour of text on a filled shape.
    Reverse,
}

/// The kind of a shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    Box,
    Disc,
    /// A hexagon with a corner at the top.
    Hexagon,
    /// Centred text, whose font size is the height of the shape.
    Text,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Shape {
    /// Higher layers are drawn later. Shapes in the same layer may be drawn in any order.
    pub layer: u8,
    pub form: Form,
    pub ink: Ink,
    /// The x and y of the centre, measured from the top left corner of the picture.
    pub centre: [i32; 2],
    /// The width and the height.
    pub size: [i32; 2],
    #[serde(skip_serializing_if = "String::is_empty")]
    pub text: String,
}

/// One entry in the legend of a game's pictures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Symbol {
    pub form: Form,
    /// The first seat's colour stands for that of any seat.
    pub ink: Ink,
    /// The same thing in [`Picture::lines`]. It is empty if they do not show it, or say it in words.
    pub mark: &'static str,
    pub meaning: &'static str,
}

impl Symbol {
    pub const fn new(form: Form, ink: Ink, mark: &'static str, meaning: &'static str) -> Self {
        Self {
            form,
            ink,
            mark,
            meaning,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Picture {
    /// The width and the height, which must not change during a game. One unit is about one pixel.
    pub size: [i32; 2],
    pub shapes: Vec<Shape>,
    /// The same position as text, for a terminal.
    pub lines: Vec<String>,
    /// A short status text for each seat.
    pub captions: Vec<String>,
    /// The layer that [`Self::add`] puts new shapes in.
    pub layer: u8,
}

impl Picture {
    pub fn new(size: [i32; 2]) -> Self {
        Self {
            size,
            ..Self::default()
        }
    }

    pub fn add(&mut self, form: Form, ink: Ink, centre: [i32; 2], size: [i32; 2]) {
        self.shapes.push(Shape {
            layer: self.layer,
            form,
            ink,
            centre,
            size,
            text: String::new(),
        });
    }

    /// Adds text above all other shapes.
    pub fn write(&mut self, ink: Ink, centre: [i32; 2], height: i32, text: impl ToString) {
        self.shapes.push(Shape {
            layer: u8::MAX,
            form: Form::Text,
            ink,
            centre,
            size: [0, height],
            text: text.to_string(),
        });
    }
}
