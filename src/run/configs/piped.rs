//! Traces findings in a chart's piped output back to its templates on disk.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::load::Loaded;
use crate::deploy::template_place;
use crate::finding::{Finding, Label};
use crate::manifest::{CHART_FILE, File, LARGEST_FILE};

/// Leads each finding in a chart's piped output with the line of its template, which a code host can annotate.
pub fn point_at_templates(findings: &mut [Finding], loaded: &Loaded) {
    let piped = loaded
        .files
        .iter()
        .zip(&loaded.origins)
        .find_map(|(file, origin)| Some((file, origin.rendered_from.as_ref()?)));
    let Some((rendered, chart)) = piped else { return };
    let mut templates = FxHashMap::default();
    for finding in findings {
        let Some(primary) = finding.labels.first_mut().filter(|label| *label.path == rendered.path) else { continue };
        let at = (primary.position.byte_start as usize).min(rendered.text.len());
        let source = rendered.document_at(at).and_then(|document| document.source.as_deref());
        // A source starts with the chart's name, not its folder. A packed subchart has no file to point at.
        let inside = source
            .and_then(|source| source.split_once('/'))
            .map(|(_, inside)| inside)
            .filter(|inside| !inside.contains(".."));
        let template = templates
            .entry(inside)
            .or_insert_with(|| inside.into_iter().chain([CHART_FILE]).find_map(|name| read(&chart.join(name))));
        let Some(template) = template else { continue };
        let span = template_place(template, rendered, at);
        let range = span.start as usize..span.end as usize;
        let (position, excerpt) = (template.position(range.clone()), template.excerpt(range));
        primary.primary = false;
        finding.labels.insert(
            0,
            Label {
                primary: true,
                message: "the template".to_owned(),
                ..Label::new(template.path.as_str(), position, excerpt)
            },
        );
    }
}

fn read(path: &Path) -> Option<File> {
    path.metadata().ok().filter(|metadata| metadata.is_file() && metadata.len() <= LARGEST_FILE as u64)?;
    File::parse(0, path.to_string_lossy().trim_start_matches("./"), &std::fs::read(path).ok()?).ok()
}
