//! `coordinator best NAME`

use std::io::{self, Write};
use std::sync::LazyLock;

use anyhow::{Context, Result};
use clap::ValueEnum;
use clap::builder::PossibleValue;
use tracing::{info, warn};
use tunefarm_bot_core::catalog::Catalog;
use tunefarm_tuning::space::Kind;

use super::revisions::stored_name;
use crate::client::Address;
use crate::output::formats::{Format, describe_values, render};
use crate::output::lists::{self, ListFormat};

#[derive(clap::Args)]
#[group(id = "best")]
pub struct Options {
    /// The experiment: its name, its file or its source
    name: String,
    /// How to print the values
    #[arg(long, default_value = "table", ignore_case = true)]
    format: AnyFormat,
}

#[derive(Clone, Copy)]
enum AnyFormat {
    Values(Format),
    /// It also has each parameter's range and step, which only the stored definition gives.
    List(ListFormat),
}

impl ValueEnum for AnyFormat {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: LazyLock<Vec<AnyFormat>> = LazyLock::new(|| {
            let values = Format::value_variants()
                .iter()
                .copied()
                .map(AnyFormat::Values);
            values
                .chain(
                    ListFormat::value_variants()
                        .iter()
                        .copied()
                        .map(AnyFormat::List),
                )
                .collect()
        });
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        match self {
            Self::Values(format) => format.to_possible_value(),
            Self::List(format) => format.to_possible_value(),
        }
    }
}

pub async fn run(catalog: &Catalog, options: &Options, address: &Address) -> Result<()> {
    let client = address.open_existing().await?;
    let name = stored_name(catalog, &client, &options.name).await?;
    let summary = client.summary(&name).await?;
    let text = match options.format {
        AnyFormat::Values(format) => render(&summary, format),
        AnyFormat::List(format) => {
            let stored = client.stored_experiment(&name).await?;
            let stored = stored.context("the experiment is no longer in the database")?;
            let space = &stored.request.definition.parameters;
            // Other tuners take no comment in a list.
            info!(
                "{}: {}",
                summary.status.experiment,
                describe_values(&summary)
            );
            for choice in space
                .parameters()
                .iter()
                .filter(|it| it.kind == Kind::Choice)
            {
                warn!(
                    "`{}` is left out, because a list cannot hold a choice",
                    choice.name
                );
            }
            lists::render(space, &stored.values, format)?
        }
    };
    Ok(writeln!(io::stdout(), "{text}")?)
}
