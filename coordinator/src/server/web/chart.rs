//! Small line charts in SVG. Their colours come from the style sheet, so that they follow its theme.

use maud::{Markup, html};
use tunefarm_tuning::space::Scale;

use crate::output::values::round_to_digits;

const WIDTH: f64 = 280.0;
const HEIGHT: f64 = 150.0;
// The edges of the area in which the data is drawn.
const LEFT: f64 = 46.0;
const RIGHT: f64 = 266.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = 128.0;
/// The left edge, if the y axis has names.
const LEFT_OF_NAMES: f64 = 84.0;
const MAX_NAME_CHARS: usize = 10;
const MAX_NAMES: usize = 8;
/// A longer line is thinned out to about this many points.
const MAX_POINTS: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axis {
    low: f64,
    high: f64,
    is_log: bool,
}

impl Axis {
    /// An axis that covers all the finite `values`.
    pub fn new(values: impl IntoIterator<Item = f64>, scale: Scale) -> Self {
        let mut low = f64::MAX;
        let mut high = f64::MIN;
        for value in values.into_iter().filter(|value| value.is_finite()) {
            low = low.min(value);
            high = high.max(value);
        }
        let is_log = scale == Scale::Log && 0.0 < low && low < high;
        if low == high {
            let margin = low.abs().max(1.0);
            low -= margin;
            high += margin;
        } else if low > high {
            // There are no values.
            low = 0.0;
            high = 1.0;
        }
        Self { low, high, is_log }
    }

    pub fn linear(values: impl IntoIterator<Item = f64>) -> Self {
        Self::new(values, Scale::Linear)
    }

    /// The coordinate of `value`, to one decimal, if the axis is drawn from `start` to `end`. It
    /// may lie outside, where the drawing is cut off.
    fn coordinate(self, value: f64, start: f64, end: f64) -> f64 {
        let scaled = |value: f64| if self.is_log { value.ln() } else { value };
        let share = (scaled(value) - scaled(self.low)) / (scaled(self.high) - scaled(self.low));
        let coordinate = start + (end - start) * share.clamp(-100.0, 100.0);
        (10.0 * coordinate).round() / 10.0
    }

    /// Returns two to five round values to label.
    fn ticks(self) -> Vec<f64> {
        let round_values = |power: i32| [1.0, 2.0, 5.0].map(|digit| digit * 10_f64.powi(power));
        if self.is_log && self.high / self.low > 8.0 {
            let powers = self.low.log10().floor() as i32..=self.high.log10().floor() as i32;
            let all: Vec<f64> = powers
                .flat_map(round_values)
                .filter(|tick| (self.low..=self.high).contains(tick))
                .collect();
            return all
                .iter()
                .copied()
                .step_by(all.len().div_ceil(4).max(1))
                .collect();
        }
        let min_step = (self.high - self.low) / 4.5;
        let power = min_step.log10().floor() as i32;
        let step = round_values(power)
            .into_iter()
            .find(|&step| step >= min_step)
            .unwrap_or(10_f64.powi(power + 1));
        let first = (self.low / step).ceil();
        // Adding 0.0 turns -0.0 into 0.0.
        (0..5)
            .map(|index| (first + f64::from(index)) * step + 0.0)
            .filter(|&tick| tick <= self.high + step * 1e-9)
            .collect()
    }
}

fn tick_label(tick: f64) -> String {
    match tick.abs() {
        0.0 => "0".to_owned(),
        ..1e-4 | 1e9.. => format!("{:e}", round_to_digits(tick, 3)),
        1e6.. => format!("{}M", round_to_digits(tick / 1e6, 5)),
        1e4.. => format!("{}k", round_to_digits(tick / 1e3, 5)),
        _ => round_to_digits(tick, 5).to_string(),
    }
}

/// A shaded area around the line. Each edge has one value for each x.
#[derive(Clone, Copy)]
pub struct Band<'a> {
    pub low: &'a [f64],
    pub high: &'a [f64],
}

/// An estimate with its interval.
#[derive(Clone, Copy)]
pub struct Interval {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Interval {
    /// A horizontal bar with a dot, for one row of a table. All rows share `axis`.
    pub fn draw(self, axis: Axis) -> Markup {
        let x = |value: f64| format!("{}%", axis.coordinate(value, 4.0, 96.0));
        html! {
            svg.interval aria-hidden="true" {
                line.dashed x1=(x(0.0)) x2=(x(0.0)) y1="0" y2="100%" {}
                line.bar x1=(x(self.low)) x2=(x(self.high)) y1="50%" y2="50%" {}
                circle cx=(x(self.value)) cy="50%" r="4" {}
            }
        }
    }
}

pub struct Chart<'a> {
    pub caption: &'a str,
    pub x_axis: Axis,
    pub y_axis: Axis,
    pub xs: &'a [f64],
    pub ys: &'a [f64],
    pub band: Option<Band<'a>>,
    /// The y values at which a dashed line is drawn.
    pub horizontal_lines: &'a [f64],
    /// The x value at which a dashed line is drawn.
    pub vertical_line: Option<f64>,
    /// Vertical bars, each at its x value.
    pub intervals: &'a [(f64, Interval)],
    /// If there are any, they name the y values 0, 1 and so on, and the line moves in steps.
    pub y_names: &'a [String],
}

impl<'a> Chart<'a> {
    /// A chart that has only its line.
    pub fn new(caption: &'a str, x_axis: Axis, y_axis: Axis, xs: &'a [f64], ys: &'a [f64]) -> Self {
        Self {
            caption,
            x_axis,
            y_axis,
            xs,
            ys,
            band: None,
            horizontal_lines: &[],
            vertical_line: None,
            intervals: &[],
            y_names: &[],
        }
    }

    fn left(&self) -> f64 {
        if self.y_names.is_empty() {
            LEFT
        } else {
            LEFT_OF_NAMES
        }
    }

    fn x(&self, value: f64) -> f64 {
        self.x_axis.coordinate(value, self.left(), RIGHT)
    }

    fn y_labels(&self) -> Vec<(f64, String)> {
        if self.y_names.is_empty() {
            let ticks = self.y_axis.ticks().into_iter();
            return ticks.map(|tick| (tick, tick_label(tick))).collect();
        }
        let shortened = |name: &String| match name.chars().count() {
            ..=MAX_NAME_CHARS => name.clone(),
            _ => format!("{name:.*}…", MAX_NAME_CHARS - 1),
        };
        let names = (0..).map(f64::from).zip(self.y_names.iter().map(shortened));
        names
            .step_by(self.y_names.len().div_ceil(MAX_NAMES))
            .collect()
    }

    fn y(&self, value: f64) -> f64 {
        self.y_axis.coordinate(value, BOTTOM, TOP)
    }

    /// The SVG points of a line. The last point is always included.
    fn points(&self, ys: &[f64]) -> Vec<String> {
        let stride = ys.len().div_ceil(MAX_POINTS).max(1);
        let mut points = Vec::new();
        let mut previous_y: Option<f64> = None;
        for (index, (&x, &y)) in self.xs.iter().zip(ys).enumerate() {
            if index % stride == 0 || index + 1 == ys.len() {
                let step = previous_y.replace(y).filter(|_| !self.y_names.is_empty());
                for y in step.into_iter().chain([y]) {
                    points.push(format!("{},{}", self.x(x), self.y(y)));
                }
            }
        }
        points
    }

    fn outline(&self, band: Band) -> Vec<String> {
        let mut points = self.points(band.low);
        points.extend(self.points(band.high).into_iter().rev());
        points
    }

    pub fn draw(&self) -> Markup {
        html! {
            figure {
                figcaption { (self.caption) }
                svg.chart viewBox={"0 0 " (WIDTH) " " (HEIGHT)} role="img" aria-label=(self.caption) {
                    @for (tick, label) in self.y_labels() {
                        path.grid d={"M" (self.left()) " " (self.y(tick)) "H" (RIGHT)} {}
                        text.y-label x=(self.left() - 6.0) y=(self.y(tick)) { (label) }
                    }
                    @for tick in self.x_axis.ticks() {
                        text x=(self.x(tick)) y=(BOTTOM + 16.0) { (tick_label(tick)) }
                    }
                    @for &y in self.horizontal_lines {
                        path.dashed d={"M" (self.left()) " " (self.y(y)) "H" (RIGHT)} {}
                    }
                    @if let Some(x) = self.vertical_line {
                        path.dashed d={"M" (self.x(x)) " " (TOP) "V" (BOTTOM)} {}
                    }
                    // An inner `svg` cuts off what lies beyond the y axis.
                    @let (top, height) = (TOP - 4.0, BOTTOM - TOP + 6.0);
                    svg y=(top) width=(WIDTH) height=(height) viewBox={"0 " (top) " " (WIDTH) " " (height)} {
                        @if let Some(band) = self.band {
                            polygon.band points=(self.outline(band).join(" ")) {}
                        }
                        polyline.line points=(self.points(self.ys).join(" ")) {}
                        @for &(x, interval) in self.intervals {
                            g.verified {
                                path d={"M" (self.x(x)) " " (self.y(interval.low)) "V" (self.y(interval.high))} {}
                                circle cx=(self.x(x)) cy=(self.y(interval.value)) r="3.5" {}
                            }
                        }
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_range_gets_a_few_round_ticks() {
        let ticks = |low, high, scale| {
            Axis::new([low, high, f64::NAN], scale)
                .ticks()
                .into_iter()
                .map(tick_label)
                .collect::<Vec<_>>()
                .join(" ")
        };
        assert_eq!(ticks(0.0, 7200.0, Scale::Linear), "0 2000 4000 6000");
        assert_eq!(ticks(-0.31, 0.3, Scale::Linear), "-0.2 0 0.2");
        assert_eq!(ticks(0.2, 5.0, Scale::Log), "0.2 1 5");
        assert_eq!(ticks(0.0, 2e6, Scale::Linear), "0 500k 1M 1.5M 2M");
        assert_eq!(ticks(0.0, 0.0, Scale::Log), "-1 -0.5 0 0.5 1");
    }
}
