//! Reads each batch of inputs on a worker, and hands each file in it to the reader for its kind.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::queue::lock;
use super::scan::{Intake, Scanner};
use super::{Options, configs, paste, state};
use crate::engine::log::{Gathered, Reducer, SourceResult};
use crate::finding::{Input, InputKind, Problem};
use crate::input::Batch;
use crate::state::{LARGE, LogPart};

#[derive(Default)]
pub struct Read {
    pub inputs: Vec<Input>,
    pub problems: Vec<Problem>,
    pub notices: Vec<(String, String)>,
    pub configs: configs::Gathered,
    pub state: state::Gathered,
}

pub fn read_all<'p>(
    batches: &[Batch],
    scanner: &Scanner<'p>,
    options: &'p Options,
    progress: &(dyn Fn(u64) + Sync),
) -> (Read, Gathered) {
    let listings = batches.iter().filter(|batch| !batch.is_named_as_log());
    let is_large = listings.filter_map(Batch::size).sum::<u64>() > 2 * LARGE;
    let gathered = Mutex::new(Gathered::with_room_for(batches.len()));
    let results = batches.par_iter().enumerate().map(|(place, batch)| {
        let (result, sources) = read(batch, is_large, scanner, options, progress);
        lock(&gathered).add(place, sources);
        result
    });
    let results: Vec<_> = results.collect();
    let (mut all, mut states) = (Read::default(), Vec::new());
    for result in results {
        states.push((result.inputs.first().map(|input| PathBuf::from(&input.path)), result.state));
        all.inputs.extend(result.inputs);
        all.problems.extend(result.problems);
        all.notices.extend(result.notices);
        all.configs.files.extend(result.configs.files);
    }
    // Of two equal forms of an object the first leads, and that must not depend on the order of the arguments.
    states.sort_by(|one, other| one.0.cmp(&other.0));
    states.into_iter().for_each(|(_, state)| all.state.append(state));
    (all, gathered.into_inner().unwrap_or_else(PoisonError::into_inner))
}

fn read<'p>(
    batch: &Batch,
    is_large: bool,
    scanner: &Scanner<'p>,
    options: &'p Options,
    progress: &(dyn Fn(u64) + Sync),
) -> (Read, Vec<SourceResult>) {
    let mut result = Read { state: state::Gathered::new(is_large), ..Read::default() };
    let mut reducer = Reducer::new(scanner.plan, &options.time_filter).for_batch_of(batch.size());
    let outcome = batch.read(&options.input, progress, &mut |member, reader| {
        if member.holds_state {
            let (input, read) =
                result.state.read(member, reader, scanner.plan.rules, &mut |member, part, log, tail| {
                    reducer.name_stream(part.writer.clone());
                    let intake =
                        Intake::new(member, &mut reducer, false).starting_at(part.start).keeping_tail(Some(tail));
                    let (input, scanned) = scanner.scan(intake, log);
                    (input.records, scanned)
                });
            result.inputs.extend(input);
            return read;
        }
        if member.kind == InputKind::Config {
            let known = result.configs.files.len();
            result.configs.read(member, reader)?;
            for config in &result.configs.files[known..] {
                result.notices.extend(paste::scan_chatter(config, scanner, &mut reducer)?);
            }
            return Ok(());
        }
        let (is_only_file, mut tail) = (batch.is_one_file() && member.disk_path.is_some(), None);
        // The rules know the last words of the cluster's own programs, and a fleet has thousands of their logs.
        let is_application = scanner.plan.rules.vocabulary.program_in(&member.path).is_none();
        let intake = Intake::new(member, &mut reducer, is_only_file).keeping_tail(is_application.then_some(&mut tail));
        let (input, scanned) = scanner.scan(intake, reader);
        result.inputs.push(input);
        result.state.keep_tail(member, &LogPart::default(), tail);
        scanned
    });
    result.notices.extend(outcome.notices);
    let mut sources = reducer.finish();
    if options.drops_excerpts {
        sources.iter_mut().for_each(SourceResult::drop_excerpts);
    }
    // A fleet has thousands of batches, most with one input.
    result.inputs.shrink_to_fit();
    (Read { problems: outcome.problems, ..result }, sources)
}
