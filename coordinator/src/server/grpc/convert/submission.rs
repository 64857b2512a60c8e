//! Converts a submitted experiment. `Request::check` has the rules that span several fields.

use anyhow::{Context, Result};
use tunefarm_proto::v1::{self, bot_definition, definition};
use tunefarm_runner::{ClockSettings, Limits, SetupOptions};
use tunefarm_tuning::counts::Bounds;
use tunefarm_tuning::sequential::{Model, Test};
use tunefarm_tuning::space::{Kind, Parameter, Scale, Space};

use super::fields::{Convert, convert_enum, convert_required, convert_struct};
use crate::config::{FileSettings, Overrides, PriorityOptions, Request, VerifyOptions};
use crate::model::{
    Bot, Budget, Code, CompareSpec, Definition, Games, Opponents, PhaseBudget, Referee, SourceText,
};

convert_enum! { Kind, v1::ParameterKind, [Float, Int, Bool, Choice] }
convert_enum! { Scale, v1::Scale, [Linear, Log] }
convert_enum! { Model, v1::EloModel, [Logistic, Normalized] }

convert_struct! { Request, v1::Submission, [
    name, definition, budget, file_settings, overrides
], local [bundle] }
convert_struct! { Definition, v1::Definition, [
    referee, players, opening_moves, bot, parameters, constraints, opponents, clock, shorter_turns_ms,
    verify_clock, limits, max_failures, optimizer, known_curvatures, compare as comparison, seed, in_flight, options
] }
convert_struct! { Bot, v1::BotDefinition, [name, code, values, turn_ms] }
convert_struct! { Parameter, v1::Parameter, [
    name, start, min, max, kind, scale, choices, c_end, r_end
] }
convert_struct! { Opponents, v1::Opponents, [train, holdout] }
convert_struct! { Limits, v1::Limits, [memory_mb, game_seconds] }
convert_struct! { CompareSpec, v1::Comparison, [rival, test] }
convert_struct! { Test, v1::SequentialTest, [bounds, model, alpha, beta] }
convert_struct! { Budget, v1::Budget, [tune, verify, is_tuning_stopped, verify_turn_ms] }
convert_struct! { PhaseBudget, v1::PhaseBudget, [games, seconds, is_auto] }
convert_struct! { FileSettings, v1::FileSettings, [
    budget, seed, optimizer, starts, source, built_in, verify_turn_ms
] }
convert_struct! { PriorityOptions, v1::Share, [priority, weight] }

convert_required! { Referee, definition::Referee }
convert_required! { Code, bot_definition::Code }
convert_required! { ClockSettings, v1::Clock }
convert_required! { Bounds, v1::EloBounds }

convert_required! { Overrides, v1::Overrides }

impl Convert<v1::Overrides> for Overrides {
    fn to_proto(&self) -> v1::Overrides {
        v1::Overrides {
            games: self.games.map(u64::from),
            seconds: self.time,
            verify_games: self.verify.verify_games.map(u64::from),
            verify_seconds: self.verify.verify_time,
            verify_turn_ms: self.verify.verify_turn_ms,
            optimizer: self.optimizer.clone(),
            seed: self.seed,
            in_flight: self.in_flight,
            name: self.name.clone(),
            start_from: self.from.clone(),
            share: self.share.to_proto(),
            stops_tuning: self.stops_tuning,
        }
    }

    fn from_proto(flags: v1::Overrides) -> Result<Self> {
        Ok(Self {
            games: flags.games.map(Games::from),
            time: Convert::from_proto(flags.seconds).context("seconds")?,
            verify: VerifyOptions {
                verify_games: flags.verify_games.map(Games::from),
                verify_time: Convert::from_proto(flags.verify_seconds).context("verify_seconds")?,
                verify_turn_ms: flags.verify_turn_ms,
            },
            optimizer: flags.optimizer,
            seed: flags.seed,
            in_flight: flags.in_flight,
            name: flags.name,
            from: flags.start_from,
            share: Convert::from_proto(flags.share).context("share")?,
            stops_tuning: flags.stops_tuning,
        })
    }
}

impl Convert<definition::Referee> for Referee {
    fn to_proto(&self) -> definition::Referee {
        match self {
            Self::BuiltIn(game) => definition::Referee::Game(game.clone()),
            Self::Outside(program, options) => {
                definition::Referee::Outside(v1::OutsideReferee::new(program, options))
            }
            Self::CodinGame(program, settings) => {
                definition::Referee::Codingame(v1::CodinGameReferee {
                    program: Some(program.into()),
                    settings: Some(settings.into()),
                })
            }
        }
    }

    fn from_proto(referee: definition::Referee) -> Result<Self> {
        Ok(match referee {
            definition::Referee::Game(game) => Self::BuiltIn(game),
            definition::Referee::Outside(outside) => {
                let options = (&outside).try_into()?;
                let program = outside.program.context("the program is missing")?;
                Self::Outside(program.try_into()?, options)
            }
            definition::Referee::Codingame(referee) => {
                let program = referee.program.context("the program is missing")?;
                let settings = referee.settings.unwrap_or_default();
                Self::CodinGame(program.try_into()?, settings.try_into()?)
            }
        })
    }
}

impl Convert<bot_definition::Code> for Code {
    fn to_proto(&self) -> bot_definition::Code {
        match self {
            Self::BuiltIn { version } => bot_definition::Code::BuiltInVersion(*version),
            Self::Command(program) => bot_definition::Code::Command(program.into()),
            Self::Source(program, source) => bot_definition::Code::Source(v1::MarkedSource {
                program: Some(program.into()),
                path: source.path.as_str().to_owned(),
                contents: source.bytes(),
                others: source
                    .others
                    .iter()
                    .map(|other| v1::SourceFile {
                        path: other.path.as_str().to_owned(),
                        contents: other.bytes(),
                    })
                    .collect(),
            }),
        }
    }

    fn from_proto(code: bot_definition::Code) -> Result<Self> {
        Ok(match code {
            bot_definition::Code::BuiltInVersion(version) => Self::BuiltIn { version },
            bot_definition::Code::Command(program) => Self::Command(program.try_into()?),
            bot_definition::Code::Source(source) => {
                let program = source.program.context("the program is missing")?;
                let mut text = SourceText::new(source.path.try_into()?, &source.contents);
                for other in source.others {
                    text.others
                        .push(SourceText::new(other.path.try_into()?, &other.contents));
                }
                Self::Source(program.try_into()?, text)
            }
        })
    }
}

impl Convert<v1::Clock> for ClockSettings {
    fn to_proto(&self) -> v1::Clock {
        (*self).into()
    }

    fn from_proto(clock: v1::Clock) -> Result<Self> {
        clock.try_into()
    }
}

impl Convert<Option<v1::SetupOptions>> for SetupOptions {
    fn to_proto(&self) -> Option<v1::SetupOptions> {
        (!self.is_default()).then(|| self.into())
    }

    fn from_proto(options: Option<v1::SetupOptions>) -> Result<Self> {
        options.unwrap_or_default().try_into()
    }
}

impl Convert<Vec<v1::Parameter>> for Space {
    fn to_proto(&self) -> Vec<v1::Parameter> {
        self.parameters().iter().map(Convert::to_proto).collect()
    }

    fn from_proto(parameters: Vec<v1::Parameter>) -> Result<Self> {
        let parameters: Vec<Parameter> = Convert::from_proto(parameters)?;
        Ok(parameters.try_into()?)
    }
}

impl Convert<v1::EloBounds> for Bounds {
    fn to_proto(&self) -> v1::EloBounds {
        let [elo0, elo1] = self.elos().map(Some);
        v1::EloBounds { elo0, elo1 }
    }

    fn from_proto(bounds: v1::EloBounds) -> Result<Self> {
        Self::new(bounds.elo0(), bounds.elo1())
            .context("`elo0` is not below `elo1`, or one of them is too far from zero")
    }
}

impl Convert<v1::BotValue> for (String, String) {
    fn to_proto(&self) -> v1::BotValue {
        let (name, text) = self.clone();
        v1::BotValue { name, text }
    }

    fn from_proto(value: v1::BotValue) -> Result<Self> {
        Ok((value.name, value.text))
    }
}

impl Convert<v1::StartValue> for (String, f64) {
    fn to_proto(&self) -> v1::StartValue {
        let (name, start) = self.clone();
        let value = Some(start);
        v1::StartValue { name, value }
    }

    fn from_proto(start: v1::StartValue) -> Result<Self> {
        Ok((start.name, Convert::from_proto(start.value)?))
    }
}
