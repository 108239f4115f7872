//! Writes the chains into the findings, and puts the likeliest cause first.

use std::cmp::Reverse;

use rayon::slice::ParallelSliceMut;

use super::chains::{Chains, Parent};
use super::timing;
use crate::cluster::{EntityName, Knowledge};
use crate::finding::{Finding, Severity, Status, keep_in_order};

/// Each root is followed by its tree, depth first. Drops the trees that are below `min_severity`.
pub fn arrange(findings: &mut Vec<Finding>, chains: &Chains, min_severity: Severity) {
    let mut children = vec![Vec::new(); findings.len()];
    let mut sizes = vec![0; findings.len()];
    let mut has_state: Vec<_> = findings.iter().map(Finding::is_about_state).collect();
    for (child, parent) in chains.parents.iter().enumerate() {
        let (Some(Parent { finding: parent, is_repeat }), Some(root)) = (*parent, chains.ancestors(child).last())
        else {
            continue;
        };
        children[parent].push(child);
        sizes[root] += 1;
        has_state[root] |= has_state[child];
        let id = Some(findings[parent].id.clone());
        *(if is_repeat { &mut findings[child].repeats } else { &mut findings[child].explained_by }) = id;
        if let Ok([child, root]) = findings.get_disjoint_mut([child, root]) {
            fold(child, root);
        }
    }

    let is_shown = |index: &usize| chains.parents[*index].is_none() && findings[*index].severity >= min_severity;
    let roots = (0..findings.len()).filter(is_shown).map(|index| {
        let own = &findings[index];
        let is_still_broken = own.status == Some(Status::Ongoing);
        // What the state proves to be broken outweighs what a log only complains of.
        let is_proven = has_state[index];
        // That a process failed tells less than any cause that goes on, however mild.
        let is_bare = own.claims.knows == Knowledge::Failure && own.claims.about == [EntityName::Writer];
        let weight = (
            own.severity > Severity::Note,
            is_still_broken,
            !is_bare,
            own.severity,
            own.status,
            is_proven,
            own.claims.knows,
        );
        (Reverse((weight, sizes[index], own.status.map(|_| own.count))), place(own), index)
    });
    let mut roots: Vec<_> = roots.collect();
    roots.par_sort_unstable();

    let mut open: Vec<_> = roots.into_iter().rev().map(|(.., index)| index).collect();
    let mut order = Vec::with_capacity(findings.len());
    while let Some(index) = open.pop() {
        order.push(index);
        children[index].sort_by_key(|&child| {
            let own = &findings[child];
            Reverse((own.repeats.is_none(), timing::start(own), place(own), child))
        });
        open.append(&mut children[index]);
    }
    keep_in_order(findings, &order);
}

/// The root stands for its whole tree, so it takes the worst of it.
fn fold(child: &mut Finding, root: &mut Finding) {
    child.folded_into = Some(root.id.clone());
    root.severity = root.severity.max(child.severity);
    if child.status > root.status {
        (root.status, root.status_reason) = (child.status, child.status_reason.clone());
    }
}

/// Sources are numbered in the order of their paths, which spares comparing those.
fn place(finding: &Finding) -> Option<(Result<usize, &str>, u64)> {
    finding.primary().map(|label| (finding.source.ok_or(&*label.path), label.position.byte_start))
}
