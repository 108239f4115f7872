//! The ids of findings.

use compact_str::CompactString;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::finding::{Report, digest};

/// Gives each finding an id that does not depend on times or line numbers.
pub fn identify(report: &mut Report) {
    report.findings.par_iter_mut().for_each(|finding| {
        let source = finding.source.and_then(|index| report.sources.get(index));
        let path = source.map(|source| source.path.as_str()).or(finding.primary().map(|label| &*label.path));
        let place = [path, source.and_then(|source| source.stream.as_deref())].into_iter().flatten();
        finding.id = digest(
            [finding.rule.as_str()].into_iter().chain(place).chain(finding.subject.values().map(String::as_str)),
        );
    });
    let mut taken = FxHashMap::<CompactString, u32>::default();
    for finding in &mut report.findings {
        let repeats = taken.entry(finding.id.as_str().into()).and_modify(|repeats| *repeats += 1).or_default();
        if *repeats > 0 {
            finding.id += &format!("-{repeats}");
        }
    }
}
