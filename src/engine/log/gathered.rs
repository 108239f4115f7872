//! What is kept of the sources that have been read. A fleet has thousands, whose findings are most of a run's memory.

use super::conclude::SourceResult;
use crate::cluster::Claims;
use crate::finding::{Finding, Pool};

pub struct Gathered {
    /// In the list that the report will have, so that they are never held twice.
    pub(super) findings: Vec<Finding>,
    /// Each with the place of its input, and with the places of its findings.
    pub(super) sources: Vec<(usize, SourceResult<usize>)>,
    claims: Pool<Claims>,
    words: Pool<str>,
    subjects: Pool<[(String, String)]>,
}

impl Gathered {
    /// Room that is never used takes no memory, but a list that grows leaves its old copies behind.
    pub fn with_room_for(inputs: usize) -> Self {
        const FINDINGS_PER_INPUT: usize = 12;
        Self {
            findings: Vec::with_capacity(inputs * FINDINGS_PER_INPUT),
            sources: Vec::with_capacity(inputs),
            claims: Pool::new(),
            words: Pool::new(),
            subjects: Pool::new(),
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
        self.claims.share(&mut finding.claims);
        let words = [&mut finding.message, &mut finding.help].into_iter().chain(&mut finding.status_reason);
        words.for_each(|text| self.words.share(text));
        finding.subject.share_in(&mut self.subjects);
        self.findings.push(finding);
        self.findings.len() - 1
    }
}
