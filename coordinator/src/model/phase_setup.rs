//! What a worker needs to play one phase of an experiment: the referee, the bots, and the rewritten
//! copies of marked sources.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use tunefarm_marks::Mark;
use tunefarm_runner::{
    BotCode, BotSetup, ClockSettings, Contestant, Digest, FileRef, Program, RefereeSetup, Setup,
    SetupOptions, TrialSpec,
};
use tunefarm_tuning::optimizers::Comparison;
use tunefarm_tuning::space::Vector;

use super::bot::{Bot, Code, value_text};
use super::definition::{Definition, Referee};
use super::source_text::SourceText;
use super::trial::Trial;

/// The bots of a setup are A, B and then the opponents.
const FIRST_OPPONENT: usize = 2;

/// How the values of marked constants get into a source.
#[derive(Clone, Copy)]
enum Build {
    /// The tuned constants are read from the environment, so that one build serves every vector.
    Tunable,
    /// All values are written as literals, as in the source that the user will submit.
    Literal,
}

pub struct PhaseSetup {
    pub setup: Setup,
    pub options: SetupOptions,
    /// The rewritten sources, by their hash.
    pub sources: BTreeMap<Digest, Arc<[u8]>>,
    /// Each bot of `setup` with its values. While tuning, each trial overwrites some of those.
    contestants: Vec<Contestant>,
    /// While tuning, the index of each parameter among a contestant's values. Otherwise it is empty.
    value_indexes: Vec<Option<usize>>,
    definition: Arc<Definition>,
}

impl PhaseSetup {
    pub fn tuning(name: &str, definition: &Arc<Definition>) -> Self {
        let space = &definition.parameters;
        let bot = definition.bot.with_vector(space, &space.start());
        let mut phase = Self::without_bots(name, definition);
        for _ in 0..FIRST_OPPONENT {
            phase.add_bot(&bot, definition.clock, Build::Tunable);
        }
        for opponent in &definition.opponents.train {
            phase.add_bot(opponent, definition.clock, Build::Literal);
        }
        let indexes: BTreeMap<&String, usize> = (bot.values.iter().zip(0..))
            .map(|((name, _), index)| (name, index))
            .collect();
        let parameters = space.parameters().iter();
        phase.value_indexes = parameters
            .map(|it| indexes.get(&it.name).copied())
            .collect();
        phase
    }

    /// Side A plays `vector`. Side B plays the start vector, or is the rival of a comparison.
    pub fn verifying(name: &str, definition: &Arc<Definition>, vector: &Vector) -> Self {
        let space = &definition.parameters;
        let a = definition.bot.with_vector(space, vector);
        let b = match &definition.compare {
            Some(compare) => compare.rival.clone(),
            None => definition.bot.with_vector(space, &space.start()),
        };
        let mut phase = Self::without_bots(name, definition);
        for bot in [&a, &b].into_iter().chain(definition.opponents.all()) {
            phase.add_bot(bot, definition.verify_clock, Build::Literal);
        }
        phase
    }

    /// A trial of this phase, in the form that a worker plays.
    pub fn trial_spec(&self, trial: &Trial) -> TrialSpec {
        let line_ups = trial.line_ups();
        TrialSpec {
            seed: trial.seed,
            contestants: self.contestants(&trial.comparison, &trial.opponents),
            line_ups: line_ups
                .iter()
                .map(|sides| sides.iter().map(|side| side.index() as u8).collect())
                .collect(),
            keep_moves: trial.keep_moves,
        }
    }

    /// A, B, and then `opponents`, which are indexes into all the experiment's opponents.
    pub fn contestants(&self, comparison: &Comparison, opponents: &[usize]) -> Vec<Contestant> {
        let sides = [&comparison.a, &comparison.b]
            .into_iter()
            .zip(&self.contestants)
            .map(|(vector, contestant)| self.with_vector(contestant.clone(), vector));
        let opponents = opponents
            .iter()
            .filter_map(|index| self.contestants.get(FIRST_OPPONENT + index).cloned());
        sides.chain(opponents).collect()
    }

    fn with_vector(&self, mut contestant: Contestant, vector: &Vector) -> Contestant {
        let parameters = self.definition.parameters.parameters();
        for ((index, parameter), &value) in self.value_indexes.iter().zip(parameters).zip(&vector.0)
        {
            let Some(index) = *index else {
                continue;
            };
            // A built-in bot takes numbers, and a program takes text.
            if let Some(number) = contestant.values.get_mut(index) {
                *number = parameter
                    .numbered_choices()
                    .map_or(value, |numbers| numbers[value as usize]);
            } else if let Some(text) = contestant.texts.get_mut(index) {
                *text = value_text(parameter, value);
            }
        }
        contestant
    }

    fn without_bots(name: &str, definition: &Arc<Definition>) -> Self {
        let mut options = definition.options.clone();
        let referee = match definition.referee.clone() {
            Referee::BuiltIn(game) => RefereeSetup::BuiltIn(game),
            Referee::Outside(program, options) => RefereeSetup::Outside { program, options },
            Referee::CodinGame(program, settings) => {
                options.codingame = settings;
                RefereeSetup::CodinGame(program)
            }
        };
        Self {
            setup: Setup {
                experiment: name.to_owned(),
                referee,
                bots: Vec::new(),
                opening_moves: definition.opening_moves,
                limits: definition.limits,
            },
            options,
            sources: BTreeMap::new(),
            contestants: Vec::new(),
            value_indexes: Vec::new(),
            definition: definition.clone(),
        }
    }

    fn add_bot(&mut self, bot: &Bot, mut clock: ClockSettings, build: Build) {
        clock.turn_ms = bot.turn_ms.or(clock.turn_ms);
        let code = match &bot.code {
            Code::BuiltIn { .. } => BotCode::BuiltIn(bot.name.clone()),
            Code::Command(program) => BotCode::Program(program.clone()),
            Code::Source(program, source) => {
                let mut program = program.clone();
                for (file, text) in
                    source
                        .files()
                        .zip(self.rewrite(source, bot, clock.turn_ms, build))
                {
                    self.add_source(&mut program, file, text);
                }
                BotCode::Program(program)
            }
        };
        let mut contestant = Contestant {
            bot: self.contestants.len(),
            ..Contestant::default()
        };
        let mut parameters: Vec<String> = Vec::new();
        for (name, text) in &bot.values {
            if matches!(code, BotCode::BuiltIn(_)) {
                contestant.values.push(text.parse().unwrap_or(f64::NAN));
            } else {
                parameters.push(name.clone());
                contestant.texts.push(text.clone());
            }
        }
        self.contestants.push(contestant);
        self.setup.bots.push(BotSetup {
            code,
            parameters,
            clock,
        });
    }

    /// Each file of the source, with the bot's values and turn time in its marked constants.
    fn rewrite(
        &self,
        source: &SourceText,
        bot: &Bot,
        turn_ms: Option<f64>,
        build: Build,
    ) -> Vec<Vec<u8>> {
        // The marks were checked when the experiment was submitted.
        let Some(Ok(marked)) = source.parse() else {
            return source.files().map(SourceText::bytes).collect();
        };
        let parameters = self.definition.parameters.parameters().iter();
        let tuned: HashSet<&String> = match build {
            Build::Tunable => parameters
                .filter(|it| !it.is_fixed())
                .map(|it| &it.name)
                .collect(),
            Build::Literal => HashSet::new(),
        };
        let numbers = bot.numbers();
        let value = |mark: &Mark| numbers.get(&mark.name).copied();
        marked.rewrite(|mark| tuned.contains(&mark.name), value, turn_ms)
    }

    /// Keeps a rewritten source for workers to fetch, and adds it to the files of `program`.
    fn add_source(&mut self, program: &mut Program, source: &SourceText, text: Vec<u8>) {
        let digest = Digest::of(&text);
        program.files.push(FileRef {
            path: source.path.clone(),
            digest,
            bytes: text.len() as u64,
            executable: true,
        });
        self.sources.insert(digest, text.into());
    }
}
