//! What is kept of the sources that have been read. A fleet has thousands, whose findings are most of a run's memory.

use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::conclude::SourceResult;
use crate::cluster::Claims;
use crate::finding::Finding;

pub struct Gathered {
    /// In the list that the report will have, so that they are never held twice.
    pub(super) findings: Vec<Finding>,
    /// Each with the place of its input, and with the places of its findings.
    pub(super) sources: Vec<(usize, SourceResult<usize>)>,
    /// The jobs of a fleet deploy the same things, so their findings claim and advise the same.
    claims: FxHashSet<Arc<Claims>>,
    advice: FxHashSet<Arc<str>>,
}

impl Gathered {
    /// Room that is never used takes no memory, but a list that grows leaves its old copies behind.
    pub fn with_room_for(inputs: usize) -> Self {
        const FINDINGS_PER_INPUT: usize = 12;
        Self {
            findings: Vec::with_capacity(inputs * FINDINGS_PER_INPUT),
            sources: Vec::with_capacity(inputs),
            claims: FxHashSet::default(),
            advice: FxHashSet::default(),
        }
    }

    /// Inputs may come in any order.
    pub fn add(&mut self, input: usize, results: Vec<SourceResult>) {
        for SourceResult { source, findings, unexplained, covered, fingerprint } in results {
            let mut places = Vec::with_capacity(findings.len());
            places.extend(findings.into_iter().map(|(finding, ends)| (self.keep(finding), ends)));
            self.sources.push((input, SourceResult { source, findings: places, unexplained, covered, fingerprint }));
        }
    }

    fn keep(&mut self, mut finding: Finding) -> usize {
        share(&mut finding.claims, &mut self.claims);
        share(&mut finding.help, &mut self.advice);
        self.findings.push(finding);
        self.findings.len() - 1
    }
}

fn share<T: Eq + Hash + ?Sized>(value: &mut Arc<T>, known: &mut FxHashSet<Arc<T>>) {
    match known.get(value) {
        Some(equal) => *value = Arc::clone(equal),
        None => _ = known.insert(Arc::clone(value)),
    }
}
