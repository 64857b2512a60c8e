const SIZE: usize = 2;
const TWICE: f64 = doubled(W[0]) + inner::SHIFT;
const W: [f64; 3] = [1.0, 2.5, -4.0]; // tune -10..10
static GRID: [[i32; SIZE]; 2] = [ // tune +-5
    [1, 2],
    [3, -4],
];
const SLICE: &[f32] = &[0.5, 1.5]; // tune 0..4
const _: () = assert!(SLICE.len() == 2);
mod inner {
    pub const SHIFT: f64 = 0.25; // tune 0..1
}
const fn doubled(x: f64) -> f64 { x * 2.0 }
#[derive(Clone, Copy)]
struct Params { attack: f32, depth: u8 }
impl Params {
    const DECAY: f32 = 0.75; // tune 0..1
    fn decayed(self) -> f32 { self.attack * Self::DECAY }
}
const PARAMS: Params = Params { attack: 1.5, depth: 3 }; // tune
fn evaluate(walls: f32, pair: (u8, u8)) -> f32 {
    2.5 * walls + (pair.1 * 2) as f32 + 0.5_f32.max(walls / 8.0) // tune 0..5 | 0..9 | -1..1 | keep
}
fn main() {
    let list = vec![-1.5, 2.0]; // tune -4..4
    let filled = [0.5; 3]; // tune 0..1
    print!("{TWICE} {} {} {} {} {} {list:?} {filled:?}", GRID[1][1], SLICE[1], PARAMS.decayed(), PARAMS.depth, evaluate(2.0, (1, 3)));
}
