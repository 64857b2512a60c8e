//! A short form of a game's moves, in which they are sent and stored. Most lines of a game repeat,
//! so it has each different line once.
//!
//! The first character is U+0001 or U+0002, which is the number of digits in an index. The rest of the
//! first line has an index for each line of the moves. The lines that the indexes refer to follow. A
//! digit is a character from `!` to `~`, and the low digit comes first. The SQL function
//! `unpacked_moves` gives the moves back.

use std::collections::HashMap;

const FIRST_DIGIT: u8 = b'!';
const BASE: usize = 94;

pub fn is_packed(moves: &str) -> bool {
    moves.starts_with(['\u{1}', '\u{2}'])
}

/// Returns `moves` unchanged if they are already packed, or would not become shorter.
pub fn pack(moves: String) -> String {
    if is_packed(&moves) || !moves.ends_with('\n') {
        return moves;
    }
    let mut known: HashMap<&str, usize> = HashMap::new();
    let mut different_lines = String::new();
    let mut indexes = Vec::new();
    for line in moves.split_inclusive('\n') {
        let next = known.len();
        let index = *known.entry(line).or_insert(next);
        if index == next {
            different_lines += line;
        }
        indexes.push(index);
    }
    let digits = if known.len() <= BASE { 1 } else { 2 };
    let length = 2 + digits * indexes.len() + different_lines.len();
    if known.len() > BASE * BASE || length >= moves.len() {
        return moves;
    }
    let mut packed = String::with_capacity(length);
    packed.push(char::from(digits as u8));
    for index in indexes {
        for digit in &[index % BASE, index / BASE][..digits] {
            packed.push(char::from(FIRST_DIGIT + *digit as u8));
        }
    }
    packed + "\n" + &different_lines
}

/// How many bytes the moves have when they are not packed. `None` if they are packed wrongly.
pub fn unpacked_length(moves: &str) -> Option<usize> {
    if !is_packed(moves) {
        return Some(moves.len());
    }
    let digits = usize::from(moves.as_bytes()[0]);
    let (indexes, different_lines) = moves[1..].split_once('\n')?;
    if indexes.len() % digits != 0 || !different_lines.ends_with('\n') {
        return None;
    }
    // The lines are short, so a plain loop finds their ends faster than a search does.
    let mut lengths: Vec<usize> = Vec::with_capacity(BASE);
    let mut length = 0;
    for byte in different_lines.bytes() {
        length += 1;
        if byte == b'\n' {
            lengths.push(std::mem::take(&mut length));
        }
    }
    // The coordinator checks every game, and most have one digit.
    if digits == 1 {
        let lengths = &lengths[..lengths.len().min(BASE)];
        let length_of = |digit: u8| lengths.get(usize::from(digit.wrapping_sub(FIRST_DIGIT)));
        return indexes.bytes().map(length_of).sum();
    }
    let length_of = |index: &[u8]| {
        let index = index.iter().rev().try_fold(0, |high, character| {
            let digit = usize::from(character.wrapping_sub(FIRST_DIGIT));
            (digit < BASE).then_some(high * BASE + digit)
        })?;
        lengths.get(index)
    };
    indexes.as_bytes().chunks(digits).map(length_of).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_different_line_is_written_once() {
        let moves = "0 UP\n1 é\r\n0 UP\n0 UP\n1 é\r\n";
        let packed = pack(moves.to_owned());
        assert_eq!(packed, "\u{1}!\"!!\"\n0 UP\n1 é\r\n");
        assert_eq!(unpacked_length(&packed), Some(moves.len()));
        assert_eq!(pack(packed.clone()), packed);
    }

    #[test]
    fn many_different_lines_get_two_digits_and_too_many_stay_as_they_are() {
        for (different, first) in [(94, '\u{1}'), (95, '\u{2}'), (8836, '\u{2}'), (8837, '0')] {
            let lines = (0..3 * different).map(|n| format!("0 MOVE {}\n", n % different));
            let moves: String = lines.collect();
            let packed = pack(moves.clone());
            assert!(packed.starts_with(first), "{different}");
            assert_eq!(unpacked_length(&packed), Some(moves.len()));
        }
        for moves in ["", "0 UP\n1 UP\n", "0 UP\n0 UP\n0 UP\n0 UP"] {
            assert_eq!(pack(moves.to_owned()), moves);
        }
    }

    #[test]
    fn moves_that_are_packed_wrongly_have_no_length() {
        for moves in [
            "\u{1}",
            "\u{1}!\"\n0 UP\n",
            "\u{1}!\n0 UP",
            "\u{1} \n0 UP\n",
            "\u{2}!!!\n0 UP\n",
            "\u{2}é\n0 UP\n",
        ] {
            assert_eq!(unpacked_length(moves), None, "{moves:?}");
        }
    }
}
