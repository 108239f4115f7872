//! What was read and what it came to, in a few printable lines however many inputs there were.

use std::collections::{BTreeMap, BTreeSet};

use super::words::{counted, number, period, shortened};
use super::{printable, units};
use crate::cluster::Knowledge;
use crate::finding::{ClusterSummary, Input, InputKind, Report, Severity, Source};

/// The most lines of one kind. Past it they are grouped, or counted.
const LINES: usize = 8;

/// A line for each source and config, or for each component where there are many.
pub fn read(report: &Report) -> Vec<String> {
    let mut lines = Vec::new();
    lines.extend(report.clusters.iter().take(LINES).map(|cluster| cluster_line(cluster, report)));
    if report.clusters.len() > LINES {
        lines.push(format!("… and {}", counted(report.clusters.len() - LINES, "more cluster")));
    }
    let recorded: BTreeSet<_> = report.clusters.iter().map(|cluster| &cluster.name).collect();
    let sources: Vec<_> = report.sources.iter().filter(|source| !recorded.contains(&source.cluster)).collect();
    if sources.len() <= LINES {
        lines.extend(sources.into_iter().map(source_line));
    } else {
        let mut components: BTreeMap<&str, Vec<&Source>> = BTreeMap::new();
        for source in sources {
            components.entry(source.component.as_deref().unwrap_or("other")).or_default().push(source);
        }
        let mut components: Vec<_> = components.into_iter().collect();
        components
            .sort_by_key(|(name, sources)| (*name == "other", std::cmp::Reverse(total(sources, |it| it.records))));
        let rest: Vec<_> = components.drain(components.len().min(LINES)..).flat_map(|(_, sources)| sources).collect();
        lines.extend(components.iter().map(|(name, sources)| component_line(name, sources)));
        if !rest.is_empty() {
            lines.push(component_line("the rest", &rest));
        }
    }
    let configs: Vec<_> = report.inputs.iter().filter(|input| input.kind == InputKind::Config).collect();
    if !report.units.is_empty() {
        lines.push(units::totals(&report.units));
    } else if configs.len() <= LINES / 2 {
        lines.extend(configs.iter().map(|input| format!("{}: {}", input.path, counted(input.records, "object"))));
    } else {
        let objects: u64 = configs.iter().map(|input| input.records).sum();
        lines.push(format!("{}: {}", counted(configs.len(), "config file"), counted(objects, "object")));
    }
    lines.iter().map(|line| printable(line).into_owned()).collect()
}

/// Each notice and blind spot once, with where it applies.
pub fn caveats(report: &Report) -> Vec<String> {
    let notices = report.inputs.iter().flat_map(|input| input.notices.iter().map(|text| (text, &input.path)));
    // Every bundle holds some lines twice.
    let notices = notices.filter(|(text, _)| report.clusters.is_empty() || !text.starts_with(Input::REPEATS));
    let mut lines = said_once(notices, |text, place| format!("{place}: {text}"));
    let blind_spots =
        report.sources.iter().flat_map(|source| source.blind_spots.iter().map(|text| (text, &source.path)));
    lines.extend(said_once(blind_spots, |text, place| match report.sources.len() {
        1 => format!("blind spot: {text}"),
        _ => format!("blind spot in {place}: {text}"),
    }));
    let missing = report.clusters.iter().flat_map(|cluster| cluster.missing.iter().map(|text| (text, &cluster.name)));
    lines.extend(said_once(missing, |text, _| format!("blind spot: {text}")));
    lines.extend(
        units::gaps(&report.units)
            .iter()
            .chain(&units::unvalidated(&report.unvalidated))
            .map(|line| printable(line).into_owned()),
    );
    lines
}

/// The sentence that a reader is left with, where logs or state show something above a note.
pub fn likeliest_cause(report: &Report) -> Option<String> {
    const LONGEST: usize = 200;
    let first = report
        .findings
        .first()
        .filter(|it| it.severity > Severity::Note && !it.is_about_config() && !report.clusters.is_empty())?;
    let opening = if first.claims.knows == Knowledge::Failure || first.severity < Severity::Error {
        "Start here"
    } else {
        "Most likely cause"
    };
    Some(format!("{opening}: {}.", shortened(&printable(first.message.trim_end_matches('.')), LONGEST)))
}

/// The totals. It says "No findings" alone only if everything was read and nothing was hidden.
pub fn verdict(report: &Report) -> String {
    let shown: Vec<_> = report.findings.iter().filter(|it| it.folded_into.is_none()).map(|it| it.severity).collect();
    let totals: Vec<_> = [Severity::Error, Severity::Warning, Severity::Note]
        .into_iter()
        .map(|severity| (shown.iter().filter(|shown| **shown == severity).count(), severity))
        .filter(|(count, _)| *count > 0)
        .map(|(count, severity)| counted(count, severity.name()))
        .collect();
    let is_unread = report.inputs.is_empty() && report.units.iter().all(|unit| unit.objects == 0);
    let shortfall = units::shortfall(&report.units);
    let mut verdict = match (totals.is_empty(), is_unread, report.problems.is_empty()) {
        (false, ..) => format!("Found {}", totals.join(", ")),
        (true, true, _) => "Nothing was linted".to_owned(),
        (true, false, true) if shortfall.is_some() => "No findings in what was checked".to_owned(),
        (true, false, true) => "No findings".to_owned(),
        (true, false, false) => "No findings in the part that was read".to_owned(),
    };
    let hidden = &report.hidden;
    let asides = [
        ((report.findings.len() - shown.len()) as u64, "folded into these"),
        (hidden.baseline, "in the baseline"),
        (hidden.at_base, "there before the change"),
        (hidden.suppressed, "suppressed"),
        (hidden.below_severity, "below --min-severity"),
    ];
    let asides: Vec<_> =
        asides.iter().filter(|(count, _)| *count > 0).map(|(count, why)| format!("{} {why}", number(*count))).collect();
    if !asides.is_empty() {
        verdict += &format!(" ({})", asides.join(", "));
    }
    if let Some(shortfall) = shortfall {
        verdict += &format!("{} {shortfall}", if totals.is_empty() && !is_unread { ", but" } else { ";" });
    }
    if report.problems.is_empty() {
        return verdict + ".";
    }
    format!("Incomplete: {} with the input. {verdict}.", counted(report.problems.len(), "problem"))
}

/// The flags that would do or show more.
pub fn hints(report: &Report, unexplained_listed: bool) -> Vec<String> {
    let mut hints = Vec::new();
    let offered = report.findings.iter().filter_map(|finding| finding.fix.as_ref()).filter(|fix| !fix.by_hand);
    let fixes = |safe| offered.clone().filter(|fix| fix.safe == safe).count();
    match (fixes(true), fixes(false)) {
        (0, 0) => {}
        (safe, 0) => hints.push(format!("--fix repairs {}.", counted(safe, "finding"))),
        (0, risky) => hints.push(format!("--fix --unsafe-fixes repairs {}.", counted(risky, "finding"))),
        (safe, risky) => {
            hints.push(format!(
                "--fix repairs {}, and {} more with --unsafe-fixes.",
                counted(safe, "finding"),
                number(risky)
            ));
        }
    }
    if !unexplained_listed && !report.unexplained.is_empty() {
        let kinds = counted(report.unexplained.len(), "kind");
        hints.push(format!("--unexplained lists {kinds} of warning or error that no specific rule knows."));
    }
    hints
}

/// The file, and the container or unit within it.
pub fn source_name(source: &Source) -> String {
    match &source.stream {
        Some(stream) => format!("{} ({stream})", source.path),
        None => source.path.clone(),
    }
}

fn cluster_line(cluster: &ClusterSummary, report: &Report) -> String {
    let logs =
        report.sources.iter().filter(|it| it.cluster == cluster.name && !it.placement.is_reported).count() as u64;
    let share =
        |well, all, noun, state| (all > 0).then(|| format!("{} of {} {state}", number(well), counted(all, noun)));
    let parts = [
        share(cluster.ready_nodes, cluster.nodes, "node", "ready"),
        share(cluster.sound_pods, cluster.pods, "pod", "ready or done"),
        (logs > 0).then(|| counted(logs, "log")),
        cluster.taken.map(|taken| format!("taken {}", taken.strftime("%Y-%m-%d %H:%M:%S"))),
    ];
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    let name = if cluster.name == "." { "cluster" } else { &cluster.name };
    format!("{name}: {}", if parts.is_empty() { "no nodes, pods or logs".to_owned() } else { parts.join(", ") })
}

fn source_line(source: &Source) -> String {
    let mut line = format!("{}: ", source_name(source));
    match (&source.component, &source.version) {
        (Some(component), Some(version)) => line += &format!("{component} v{version}, "),
        (Some(component), None) => line += &format!("{component}, "),
        (None, _) => {}
    }
    line += &counted(source.records, "record");
    if let (Some(start), Some(end)) = (source.start, source.end) {
        if start < end {
            line += &format!(" over {}", period(start, end));
        }
        let format = if source.year_guessed { "%b %-d %H:%M:%S" } else { "%Y-%m-%d %H:%M:%S" };
        line += &format!(" from {}", start.strftime(format));
    }
    line + &set_aside(&[source])
}

fn component_line(name: &str, sources: &[&Source]) -> String {
    let versions: BTreeSet<_> = sources.iter().filter_map(|source| source.version.as_deref()).collect();
    let version = match versions.first() {
        None => String::new(),
        Some(version) if versions.len() == 1 => format!(" v{version}"),
        Some(_) => format!(" ({} versions)", versions.len()),
    };
    let records = counted(total(sources, |source| source.records), "record");
    format!("{name}{version}: {}, {records}{}", counted(sources.len(), "log"), set_aside(sources))
}

fn set_aside(sources: &[&Source]) -> String {
    let mut text = String::new();
    if let harmless @ 1.. = total(sources, |source| source.harmless) {
        text += &format!("; {} set aside", counted(harmless, "known harmless warning"));
    }
    if let unexplained @ 1.. = total(sources, |source| source.unexplained) {
        text += &format!("; {} unexplained", number(unexplained));
    }
    text
}

fn total(sources: &[&Source], field: impl Fn(&Source) -> u64) -> u64 {
    sources.iter().map(|source| field(source)).sum()
}

fn said_once<'a>(
    remarks: impl Iterator<Item = (&'a String, &'a String)>,
    phrase: impl Fn(&str, &str) -> String,
) -> Vec<String> {
    // Remarks that differ only in their numbers are one remark, so that the rare ones are not crowded out.
    let mut groups: BTreeMap<String, (&str, &str, BTreeSet<&str>)> = BTreeMap::new();
    for (text, path) in remarks {
        let shape = text.replace(|character: char| character.is_ascii_digit() || character == ',', "");
        groups.entry(shape).or_insert((text, path, BTreeSet::new())).2.insert(path);
    }
    let lines = groups.values().take(LINES).map(|(text, first, paths)| match paths.len() - 1 {
        0 => phrase(text, first),
        others => phrase(text, &format!("{first} (and {})", counted(others, "other file"))),
    });
    let mut lines: Vec<_> = lines.map(|line| printable(&line).into_owned()).collect();
    if groups.len() > LINES {
        lines.push(format!("… and {} more; --format json has them all", number(groups.len() - LINES)));
    }
    lines
}
