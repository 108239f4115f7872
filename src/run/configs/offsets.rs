//! Turns offsets in decoded text into offsets in its file.

use super::Loaded;
use crate::finding::Finding;
use crate::input::Encoding;

pub fn restore(findings: &mut [Finding], loaded: &Loaded) {
    let encodings = loaded.origins.iter().map(|origin| origin.member.encoding);
    for (file, encoding) in loaded.files.iter().zip(encodings).filter(|(_, encoding)| *encoding != Encoding::Utf8) {
        let mut offsets = Vec::new();
        for finding in findings.iter_mut() {
            let labels = finding.labels.iter_mut().map(|label| (&*label.path, &mut label.position));
            let edits = finding
                .fix
                .iter_mut()
                .flat_map(|fix| &mut fix.edits)
                .map(|edit| (edit.path.as_str(), &mut edit.position));
            let own = labels.chain(edits).filter(|(path, _)| **path == file.path);
            offsets.extend(own.flat_map(|(_, position)| [&mut position.byte_start, &mut position.byte_end]));
        }
        offsets.sort_unstable();
        let (mut decoded, mut in_file) = (0, 0);
        for offset in offsets {
            let next = file.text.len().min(*offset as usize);
            in_file += encoding.length_in_file(&file.text.as_bytes()[decoded..next]);
            (decoded, *offset) = (next, in_file);
        }
    }
}
