//! Trials that are played again, under the virtual clock, to see whether their worker told the truth.

use std::collections::BTreeMap;

use super::member::WorkerId;
use super::trial::{Trial, TrialId};

/// With nobody to play them, the oldest are dropped.
const MOST_WAITING: usize = 256;

/// The chance that a worker's next trial is audited, after `trials` earlier ones.
pub fn rate(trials: u64) -> f64 {
    (10.0 / (20.0 + trials as f64)).max(0.02)
}

struct Audit {
    trial: Trial,
    /// Who has played it, and the fingerprint of what each reported.
    claims: Vec<(WorkerId, u64)>,
    auditor: Option<WorkerId>,
    /// It was only kept because a copy was being played anyway.
    is_by_the_way: bool,
}

/// What one more result has done to an audit.
pub enum Hearing {
    Nothing,
    /// It is the first to differ.
    Disputed,
    /// Two agree. Says whether each worker passed.
    Settled(Vec<(WorkerId, bool)>),
}

#[derive(Default)]
pub struct Audits(BTreeMap<TrialId, Audit>);

impl Audits {
    /// `auditor` is playing a copy already.
    pub fn open(
        &mut self,
        trial: &Trial,
        claim: (WorkerId, u64),
        auditor: Option<WorkerId>,
        is_by_the_way: bool,
    ) {
        self.0.insert(
            trial.id,
            Audit {
                trial: trial.clone(),
                claims: vec![claim],
                auditor,
                is_by_the_way,
            },
        );
        if self.0.len() > MOST_WAITING {
            let oldest = self
                .0
                .iter()
                .find(|(_, audit)| audit.claims.len() == 1 && audit.auditor.is_none());
            oldest.map(|(&id, _)| id).and_then(|id| self.0.remove(&id));
        }
    }

    pub fn trial(&self, id: TrialId) -> Option<&Trial> {
        Some(&self.0.get(&id)?.trial)
    }

    pub fn has_unassigned(&self) -> bool {
        self.0.values().any(|audit| audit.auditor.is_none())
    }

    pub fn count(&self) -> usize {
        self.0.values().filter(|audit| !audit.is_by_the_way).count()
    }

    pub fn disputes(&self) -> usize {
        self.0
            .values()
            .filter(|audit| audit.claims.len() > 1)
            .count()
    }

    /// Whether one is being played that is worth waiting for.
    pub fn is_busy(&self) -> bool {
        self.0
            .values()
            .any(|audit| audit.auditor.is_some() && !audit.is_by_the_way)
    }

    /// One that `worker` can settle. The coordinator's own worker may confirm itself.
    pub fn next_for(&self, worker: WorkerId, is_trusted: bool) -> Option<TrialId> {
        let is_impartial =
            |audit: &Audit| is_trusted || audit.claims.iter().all(|&(other, _)| other != worker);
        self.0
            .iter()
            .find(|(_, audit)| audit.auditor.is_none() && is_impartial(audit))
            .map(|(&id, _)| id)
    }

    /// Whether `worker` is now the trial's auditor.
    pub fn hold(&mut self, id: TrialId, worker: WorkerId) -> bool {
        self.0
            .get_mut(&id)
            .is_some_and(|audit| *audit.auditor.get_or_insert(worker) == worker)
    }

    pub fn release(&mut self, id: TrialId, worker: WorkerId) {
        let Some(audit) = self.0.get_mut(&id) else {
            return;
        };
        if audit
            .auditor
            .take_if(|auditor| *auditor == worker)
            .is_some()
            && audit.is_by_the_way
        {
            self.0.remove(&id);
        }
    }

    /// Takes another result.
    pub fn claim(
        &mut self,
        id: TrialId,
        (worker, result): (WorkerId, u64),
        is_trusted: bool,
    ) -> Hearing {
        let Some(audit) = self.0.get_mut(&id) else {
            return Hearing::Nothing;
        };
        let is_auditor = audit
            .auditor
            .take_if(|auditor| *auditor == worker)
            .is_some();
        // A report that is sent twice is no second opinion.
        if audit.claims.iter().any(|&(other, _)| other == worker) && !(is_trusted && is_auditor) {
            return Hearing::Nothing;
        }
        let is_confirmed = audit.claims.iter().any(|&(_, other)| other == result);
        audit.claims.push((worker, result));
        audit.is_by_the_way = false;
        if !is_confirmed {
            return if audit.claims.len() == 2 {
                Hearing::Disputed
            } else {
                Hearing::Nothing
            };
        }
        let claims = self
            .0
            .remove(&id)
            .into_iter()
            .flat_map(|audit| audit.claims);
        Hearing::Settled(
            claims
                .map(|(worker, claimed)| (worker, claimed == result))
                .collect(),
        )
    }

    /// What a worker in quarantine has claimed counts for nothing.
    pub fn strike_out(&mut self, worker: WorkerId) {
        self.0.retain(|_, audit| {
            audit.claims.retain(|&(other, _)| other != worker);
            !audit.claims.is_empty()
        });
    }
}
