//! Makes a ranking of many bots, or adds bots to a stored one. Its settings are those of a comparison.

use serde_json::json;
use tunefarm_bot_core::catalog::Catalog;
use tunefarm_cli::input::BadInput;
use tunefarm_runner::SetupOptions;

use super::bot_spec::BotSpec;
use super::bundle::Bundle;
use super::compare::{Contest, default_name};
use super::compare_options::CompareOptions;
use super::diff::{differences, fingerprint};
use super::name::check_name;
use super::overrides::PriorityOptions;
use super::request::Request;
use crate::model::{Bot, Definition, MatchStatus, RankedBot, StoredRanking};

const MAX_BOTS: usize = 100;
const DEFAULT_GAMES_PER_BOT: u64 = 1000;

/// What one command asks of a ranking.
pub struct RankRequest {
    pub name: String,
    /// What all matches share.
    pub definition: Definition,
    /// The bots that the command names. After [`Self::merge_with`], only the new ones are left.
    pub bots: Vec<RankedBot>,
    /// The names of the stored bots to remove.
    pub removed: Vec<String>,
    /// `None` keeps the stored number.
    pub games: Option<u64>,
    pub share: PriorityOptions,
    pub bundle: Bundle,
}

impl RankRequest {
    /// The settings of `stored`, the ranking that `--name` names, are the defaults.
    pub fn new(
        catalog: &Catalog,
        stored: Option<&StoredRanking>,
        sides: Vec<BotSpec>,
        bundle: Bundle,
        flags: &CompareOptions,
    ) -> Result<Self, BadInput> {
        if flags.has_test_flags() {
            return Err(BadInput::new("a ranking has no sequential test")
                .help("give its length with --games, or test two bots with `compare`"));
        }
        let mut all: Vec<BotSpec> = stored.map(stored_sides).unwrap_or_default();
        let stored_count = all.len();
        all.extend(sides);
        check_count(all.len().min(MAX_BOTS))?;
        let Contest {
            mut definition,
            options,
            bundle,
        } = Contest::read(catalog, &mut all, bundle, flags)?;
        if definition.opponents.all().next().is_some() {
            return Err(BadInput::new("a ranking has no `opponents`")
                .help("name them as bots of the ranking"));
        }
        if let Some(stored) = stored.filter(|_| options.seed.is_none()) {
            definition.seed = stored.definition.seed;
        }
        // The clock must suit all bots together, and so a program is the other side if there is one.
        let program = all.iter().find(|side| side.bot.program().is_some());
        let other = &program.unwrap_or(&all[0]).bot;
        let mut bots: Vec<RankedBot> = Vec::new();
        for side in &all[stored_count..] {
            definition.for_match(&side.bot, other).check()?;
            if let Some(earlier) = bots.iter().find(|earlier| earlier.bot == side.bot) {
                let message = format!("`{}` and `{}` are the same bot", earlier.name, side.text);
                return Err(BadInput::new(message).help("name each bot once"));
            }
            bots.push(RankedBot {
                name: side.text.replace(char::is_control, " "),
                bot: side.bot.clone(),
            });
        }
        let definition = definition.for_match(&all[0].bot, &all[1].bot);
        Ok(Self {
            name: check_name(&options.name.unwrap_or_else(|| name_for(&definition, &bots)))?,
            definition,
            bots,
            removed: Vec::new(),
            games: options.games,
            share: options.share,
            bundle,
        })
    }

    /// Leaves only what changes `stored`, the ranking of this name. Refuses other settings than it has.
    pub fn merge_with(&mut self, stored: Option<&StoredRanking>) -> Result<(), BadInput> {
        if let Some(stored) = stored {
            self.keep_settings_of(stored)?;
        }
        let mut kept: Vec<&RankedBot> = stored.iter().flat_map(|it| &it.bots).collect();
        kept.retain(|bot| !self.removed.contains(&bot.name));
        let as_written = |bot: &Bot| self.definition.for_match(bot, bot).without_crates().bot;
        let known: Vec<Bot> = kept.iter().map(|it| as_written(&it.bot)).collect();
        self.bots.retain(|it| !known.contains(&as_written(&it.bot)));
        check_count(kept.len() + self.bots.len())?;

        // A file that has been edited is a new version under an old name.
        let mut names: Vec<String> = kept.iter().map(|bot| bot.name.clone()).collect();
        for bot in &mut self.bots {
            let written = bot.name.clone();
            for version in 2.. {
                if !names.contains(&bot.name) {
                    break;
                }
                bot.name = format!("{written}@{version}");
            }
            names.push(bot.name.clone());
        }
        if self.games.is_none() && !self.bots.is_empty() {
            let games_left = stored.map_or(0, |it| it.games_left);
            self.games = Some(games_left + DEFAULT_GAMES_PER_BOT * self.bots.len().max(2) as u64);
        }
        Ok(())
    }

    /// Only the options may change, as when an experiment is resumed.
    fn keep_settings_of(&mut self, stored: &StoredRanking) -> Result<(), BadInput> {
        let requested = Definition {
            bot: stored.definition.bot.clone(),
            compare: stored.definition.compare.clone(),
            options: stored.definition.options.clone(),
            ..self.definition.clone()
        };
        let differences = differences(&stored.definition, &requested);
        if !differences.is_empty() {
            let mut message = format!("ranking `{}` is stored with other settings:", stored.name);
            for difference in differences {
                message += &format!("\n{difference}");
            }
            return Err(BadInput::new(message)
                .help("games under other settings cannot be mixed: pass another --name"));
        }
        self.name.clone_from(&stored.name);
        self.definition = Definition {
            options: self.definition.options.clone(),
            ..requested
        };
        Ok(())
    }

    /// One comparison with all the new bots, the others as its pool, so that they can be built
    /// together. It is never played.
    pub fn with_all_bots(&self) -> Option<Request> {
        let (first, others) = self.bots.split_first()?;
        let mut definition = self.definition.for_match(&first.bot, &first.bot);
        definition.opponents.train = others.iter().map(|it| it.bot.clone()).collect();
        let (options, bundle) = (CompareOptions::default(), self.bundle.clone());
        Some(Request::for_contest(
            self.name.clone(),
            definition,
            &options,
            bundle,
        ))
    }

    /// Takes what building added to the request of [`Self::with_all_bots`].
    pub fn update_from(&mut self, built: Request) {
        let Definition { bot, opponents, .. } = built.definition;
        let built_bots = [bot].into_iter().chain(opponents.train);
        for (own, built) in self.bots.iter_mut().zip(built_bots) {
            own.bot = built;
        }
        self.definition.options = built.definition.options;
        self.bundle = built.bundle;
    }
}

impl Request {
    /// The comparison that plays one match of a ranking. `None` if one of its bots has been removed.
    pub fn for_match(
        ranking: &StoredRanking,
        planned: &MatchStatus,
        share: PriorityOptions,
    ) -> Option<Self> {
        let bot = |name: &str| Some(&ranking.bots[ranking.position(name)?].bot);
        let mut definition = ranking
            .definition
            .for_match(bot(&planned.a)?, bot(&planned.b)?);
        // Each match has seeds of its own.
        definition.seed = fingerprint(&json!([without_options(&definition), planned.number]));
        let options = CompareOptions {
            games: Some(planned.budget),
            share,
            ..CompareOptions::default()
        };
        let name = planned.experiment.clone();
        Some(Self::for_contest(
            name,
            definition,
            &options,
            Bundle::default(),
        ))
    }
}

fn stored_sides(stored: &StoredRanking) -> Vec<BotSpec> {
    let side = |ranked: &RankedBot| BotSpec {
        text: ranked.name.clone(),
        bot: ranked.bot.clone(),
        referee: Some(stored.definition.referee.clone()),
        experiment: Some(stored.definition.clone()),
    };
    stored.bots.iter().map(side).collect()
}

fn check_count(bots: usize) -> Result<(), BadInput> {
    let help = match bots {
        ..2 => "name more bots, as in `coordinator rank v1.cpp v2.cpp v3.py --game tron`",
        2..=MAX_BOTS => return Ok(()),
        _ => "name fewer bots, or take stored ones out with --remove",
    };
    let message = format!("a ranking takes 2 to {MAX_BOTS} bots, and this one would have {bots}");
    Err(BadInput::new(message).help(help))
}

/// The options may change when a ranking is resumed, so no hash includes them.
fn without_options(definition: &Definition) -> Definition {
    Definition {
        options: SetupOptions::default(),
        ..definition.clone()
    }
}

/// The same command gives the same name, and so resumes its ranking.
fn name_for(definition: &Definition, bots: &[RankedBot]) -> String {
    let (names, bots): (Vec<&str>, Vec<&Bot>) =
        bots.iter().map(|it| (it.name.as_str(), &it.bot)).unzip();
    let hash = fingerprint(&json!([without_options(definition), bots]));
    default_name(&names.join(", "), hash)
}
