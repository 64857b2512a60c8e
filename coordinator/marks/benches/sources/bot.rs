const WEIGHTS: [i32; 4] = [1, 3, 7, 12]; // tune
const DIVISOR: i32 = 3; // tune
fn evaluate(mut board: u64) -> i32 {
    let mut score = 0;
    for _ in 0..16 {
        score += WEIGHTS[board as usize & 3] + 5 /* tune */ * (board >> 2 & 3) as i32;
        board >>= 4;
    }
    score / DIVISOR
}
fn main() {
    let (mut board, mut total) = (1_u64, 0);
    for _ in 0..20_000_000 {
        board = board.wrapping_mul(6364136223846793005).wrapping_add(1);
        total += evaluate(board) as u64;
    }
    print!("{total}");
}
