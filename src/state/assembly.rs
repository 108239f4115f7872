//! One cluster's state as a file of objects, which is what rules read.

use std::ops::Range;
use std::sync::Arc;

use super::atlas::Atlas;
use super::draft::Draft;
use super::kinds;
use super::merge::merge;
use super::passage::Passage;
use super::recording::Recording;
use super::sighting::{Form, Sighting};
use super::soundness::is_sound;
use crate::input::Encoding;
use crate::log::{Cursor, Extent};
use crate::manifest::{Content, Document, File, Object};

/// What a manifest can add to recorded state, apart from workloads.
const DECLARED_KINDS: [&str; 9] = [
    "Pod",
    "Service",
    "PersistentVolumeClaim",
    "PersistentVolume",
    "ResourceQuota",
    "ConfigMap",
    "ServiceAccount",
    "Ingress",
    "HorizontalPodAutoscaler",
];

pub struct Assembly {
    pub files: [File; 1],
    pub atlas: Atlas,
    pub recording: Recording,
    /// By document.
    pub(super) forms: Vec<(Form, Option<bool>)>,
    /// Where each of the tails that it was given lies in the file.
    pub tails: Vec<Range<usize>>,
}

impl Assembly {
    pub fn new(mut recording: Recording, manifests: Vec<Sighting>, tails: &[Arc<Passage>]) -> Self {
        let mut atlas = Atlas::default();
        let merged = merge(&mut recording, manifests, &mut atlas);
        let tails = tails
            .iter()
            .map(|tail| (atlas.add(tail), tail.text.len()))
            .map(|(start, length)| start..start + length)
            .collect();
        let mut file = File::unparsed(0, "", atlas.text().as_bytes());
        let mut forms = Vec::with_capacity(merged.len());
        for object in merged {
            forms.push((object.form, is_sound(&object.draft).filter(|_| object.form > Form::Mention)));
            let content = Content::Parsed(object.draft.to_tree());
            file.documents.push(Document { range: 0..0, content, comments: Vec::new(), source: None });
        }
        Self { files: [file], atlas, recording, forms, tails }
    }
}

/// The objects of one config file that recorded state can be compared with.
pub fn manifests<'o>(objects: impl IntoIterator<Item = &'o Object<'o>>, encoding: Encoding) -> Vec<Sighting> {
    let is_compared = |object: &&Object| {
        (kinds::is_workload(object.kind) || DECLARED_KINDS.contains(&object.kind))
            && object.is(object.kind)
            && !object.is_live
            && object.hook_events().is_empty()
    };
    let (mut cursor, mut reached) = (Cursor::default(), 0);
    let sightings = objects.into_iter().filter(is_compared).filter_map(|object| {
        let (text, range) = (object.file.shown().as_bytes(), object.root.range());
        let start = object.file.line_around(range.start).start.max(range.start.saturating_sub(80)).max(reached);
        let start = object.file.text.floor_char_boundary(start);
        (cursor, reached) = (cursor.after(Extent::of(&text[reached..start], encoding)), start);
        let passage = Passage::new(object.file.path.as_str().into(), encoding, cursor, text.get(start..range.end)?);
        let mut draft = Draft::of(object.root, start, &|key| !["data", "binaryData", "status"].contains(&key))?;
        draft.put("metadata.namespace", object.namespace.map(|namespace| draft.saying(namespace)));
        Some(Sighting::new(Form::Declared, object.kind, draft, &Arc::new(passage))).filter(Sighting::has_plain_name)
    });
    sightings.collect()
}
