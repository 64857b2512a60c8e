//! What the words of a name suggest about its number.

use std::sync::LazyLock;

use regex::Regex;

/// The number is a matter of judgement.
const WEIGHT: &str = "after aggression aggressiveness alpha attack before beta bias bonus coef coeff coefficient danger decay defense \
    defence desired discount divisor exploration explore factor gamma ideal importance malus margin mul mult multiplier mutation patience penalize penalty \
    poids preferred priority ratio reward temperature threshold ucb uct w weight";
/// The number is one too, but only if no other word says that it is a rule or a size.
const SEARCH: &str = "beam depth horizon lookahead population";
/// The number is a rule of the game, a size, a limit on time, or a constant of mathematics.
const RULE: &str = "angle capacity clock col column cost count deg delta dim dir direction dist dx dy elapsed eps epsilon friction gold \
    hash height id idx index inf infinity len length limit mask medal micro milli mod ms nano nb num offset pi price rad radius \
    row sec second seed silver size speed tau time timeout timer width";
/// The number is the worth of a position or of a move.
const SCORE: &str = "attraction desirability eval evaluate evaluation fitness heuristic merit potential priority quality rate rating reward score scoring \
    ucb uct utility val value weight worth";
/// The code plays the game by its rules, or draws random numbers.
const SIMULATION: &str =
    "apply ended finished hash input over parse print rand random read rng simulate terminal";
/// The number says how many things there are.
const AMOUNT: &str = "amount cnt count nb num number qty";
/// The number is between 0 and 1.
const SHARE: &str = "chance decay discount gamma prob proba probability";

pub struct Words(Vec<String>);

impl Words {
    /// Splits `beamWidth` or `BEAM_WIDTH`.
    pub fn of(name: &str) -> Self {
        static WORD: LazyLock<Regex> =
            LazyLock::new(|| Regex::new("[A-Z]?[a-z]+|[A-Z]+").expect("the pattern is valid"));
        Self(
            WORD.find_iter(name)
                .map(|it| it.as_str().to_ascii_lowercase())
                .collect(),
        )
    }

    fn has(&self, list: &str) -> bool {
        let is_listed = |word: &str| list.split(' ').any(|it| it == word);
        self.0.iter().any(|word| {
            is_listed(word) || word.len() > 2 && word.strip_suffix('s').is_some_and(is_listed)
        })
    }

    /// A lone `w` is usually a width.
    pub fn is_weight(&self) -> bool {
        self.has(WEIGHT) && self.0 != ["w"] && !self.has("time timeout hash") || self.has(SHARE)
    }

    pub fn is_search_setting(&self) -> bool {
        self.has(SEARCH) && !self.has("current id index min")
    }

    pub fn is_rule(&self) -> bool {
        self.has(RULE) || self.has("max min") && self.is_score()
    }

    pub fn is_score(&self) -> bool {
        self.has(SCORE)
    }

    pub fn is_simulation(&self) -> bool {
        self.has(SIMULATION)
    }

    /// Whether the name says how far the game has gone.
    pub fn is_progress(&self) -> bool {
        let words = self
            .0
            .iter()
            .filter(|it| !["get", "current"].contains(&&it[..]));
        self.has("day round turn") && words.count() <= 2 && !self.has(RULE)
    }

    pub fn is_amount(&self) -> bool {
        self.has(AMOUNT)
    }

    /// Whether the name is one that a game gives to its players' points.
    pub fn is_game_score(&self) -> bool {
        (self.0.iter()).all(|it| ["m", "player", "real", "score", "scores"].contains(&&it[..]))
            && self.is_score()
    }

    pub fn is_share(&self) -> bool {
        self.has(SHARE)
    }
}
