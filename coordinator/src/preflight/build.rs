//! Builds an experiment's programs, and explains why a marked source cannot be tuned.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Write};
use std::sync::Arc;

use anyhow::{Context, Result};
use tokio_util::sync::CancellationToken;
use tunefarm_bot_core::catalog::Catalog;
use tunefarm_cli::input::BadInput;
use tunefarm_cli::text::printable_lines;
use tunefarm_marks::Mark;
use tunefarm_runner::{BuildCache, CacheSettings, CannotBuild, TrialRunner};
use tunefarm_tuning::space::Space;

use crate::config::Request;
use crate::model::{Code, Definition, PhaseSetup, SourceText};

pub struct Preflight {
    catalog: Arc<Catalog>,
    cache: Arc<BuildCache>,
    pub(super) request: Request,
    pub(super) stop: CancellationToken,
}

impl Preflight {
    pub fn new(
        catalog: Arc<Catalog>,
        cache: &CacheSettings,
        request: Request,
        stop: CancellationToken,
    ) -> Result<Self> {
        Ok(Self {
            catalog,
            cache: Arc::new(BuildCache::open(&cache.folder, cache.megabytes)?),
            request,
            stop,
        })
    }

    /// Builds all the experiment's programs. The error is a [`CannotBuild`] if a program does not
    /// build as it is, and a [`BadInput`] if only the build for tuning fails.
    pub fn build(&self) -> Result<()> {
        let definition = Arc::new(self.request.definition.clone());
        let start = definition.parameters.start();
        self.runner(&PhaseSetup::verifying(
            &self.request.name,
            &definition,
            &start,
        ))?;
        if definition.compare.is_some() {
            return Ok(());
        }
        if let Err(error) = self.runner(&PhaseSetup::tuning(&self.request.name, &definition)) {
            let failure = error.downcast::<CannotBuild>()?;
            return Err(self.explain_tuning_failure(&failure.to_string()).into());
        }
        Ok(())
    }

    pub(super) fn tuning_setup(&self, definition: Definition) -> PhaseSetup {
        PhaseSetup::tuning(&self.request.name, &Arc::new(definition))
    }

    /// Copies the programs' files into the cache, and builds the programs.
    pub(super) fn runner(&self, phase: &PhaseSetup) -> Result<TrialRunner> {
        for program in phase.setup.programs() {
            for file in self.cache.missing_files(program) {
                let mut copy = self.cache.temp_file()?;
                if let Some(bytes) = phase.sources.get(&file.digest) {
                    copy.write_all(bytes)?;
                } else {
                    let path = self.request.bundle.paths.get(&file.digest);
                    let path = path.with_context(|| {
                        format!("{} is not on this machine", file.path.as_str())
                    })?;
                    io::copy(&mut File::open(path)?, &mut copy)?;
                }
                self.cache.store(file.digest, copy)?;
            }
        }
        let cache = Some(self.cache.clone());
        TrialRunner::with_options(
            self.catalog.clone(),
            phase.setup.clone(),
            phase.options.clone(),
            cache,
            &self.stop,
        )
    }

    /// The source builds with its literals, but not when it reads its marked constants at run time.
    fn explain_tuning_failure(&self, compiler_output: &str) -> BadInput {
        if let Code::Source(_, source) = &self.request.definition.bot.code
            && let Some(mark) = self.find_compile_time_mark(source, compiler_output)
        {
            let first_error = compiler_output.lines().find(|line| line.contains("error"));
            let message = format!(
                "`{}` cannot be tuned, because the compiler needs its value:\n{}",
                mark.name,
                printable_lines(first_error.unwrap_or_default())
            );
            let span = source.mark_span(&mark);
            return BadInput::new(message).at_span(span).help(
                "it may give the size of an array, a case of a switch or an argument of a template. \
                 Give that a separate, unmarked constant, or remove the mark",
            );
        }
        BadInput::new(format!(
            "the source builds as it is, but not when its marked constants are read at run time: {}",
            printable_lines(compiler_output)
        ))
    }

    /// Finds a mark that breaks the build when it is the only one that is tuned. Each build halves the search.
    fn find_compile_time_mark(&self, source: &SourceText, compiler_output: &str) -> Option<Mark> {
        let mut marks = source.marked().ok()?.marks;
        let parameters = self.request.definition.parameters.parameters().iter();
        let tuned: HashSet<&String> = parameters
            .filter(|it| !it.is_fixed())
            .map(|it| &it.name)
            .collect();
        marks.retain(|mark| tuned.contains(&mark.name));
        // The constants that the compiler mentions are tried first.
        marks.sort_by_cached_key(|mark| !compiler_output.contains(&mark.name));
        let mut suspects = &marks[..];
        while suspects.len() > 1 {
            let is_mentioned = |mark: &Mark| compiler_output.contains(&mark.name);
            let half = match suspects.partition_point(is_mentioned) {
                count if (1..suspects.len()).contains(&count) => count,
                _ => suspects.len() / 2,
            };
            let (first, second) = suspects.split_at(half);
            suspects = if self.builds_tuning_only(first) {
                second
            } else {
                first
            };
        }
        suspects
            .first()
            .filter(|_| !self.builds_tuning_only(suspects))
            .cloned()
    }

    fn builds_tuning_only(&self, marks: &[Mark]) -> bool {
        let names: HashSet<&String> = marks.iter().map(|mark| &mark.name).collect();
        let mut definition = self.request.definition.clone();
        let mut parameters = definition.parameters.parameters().to_vec();
        for parameter in parameters.iter_mut().filter(|it| !names.contains(&it.name)) {
            *parameter = parameter.clone().fixed_at(parameter.start);
        }
        definition.parameters = Space::try_from(parameters).unwrap_or_default();
        self.runner(&self.tuning_setup(definition)).is_ok()
    }
}
