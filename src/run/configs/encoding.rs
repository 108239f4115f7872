//! UTF-16 configs, as PowerShell's `>` writes them. They are linted as UTF-8, and reported and fixed as they came.

use super::Loaded;
use crate::finding::Finding;
use crate::input::Encoding;

pub fn decode(bytes: Vec<u8>, encoding: Encoding) -> Vec<u8> {
    let unit = match encoding {
        Encoding::Utf8 => return bytes,
        Encoding::Utf16Le => u16::from_le_bytes,
        Encoding::Utf16Be => u16::from_be_bytes,
    };
    String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>()).into_bytes()
}

pub fn encode(text: &str, encoding: Encoding) -> Vec<u8> {
    match encoding {
        Encoding::Utf8 => text.as_bytes().to_vec(),
        Encoding::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        Encoding::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    }
}

/// Turns offsets in the decoded text into offsets in the file.
pub fn restore_offsets(findings: &mut [Finding], loaded: &Loaded) {
    for (file, _) in
        loaded.files.iter().zip(&loaded.origins).filter(|(_, origin)| origin.member.encoding != Encoding::Utf8)
    {
        let mut offsets = vec![0];
        for character in file.text.chars() {
            let next = offsets[offsets.len() - 1] + 2 * character.len_utf16() as u32;
            offsets.extend(std::iter::repeat_n(next, character.len_utf8()));
        }
        for finding in findings.iter_mut() {
            let labels = finding.labels.iter_mut().map(|label| (&label.path, &mut label.position));
            let edits =
                finding.fix.iter_mut().flat_map(|fix| &mut fix.edits).map(|edit| (&edit.path, &mut edit.position));
            for (_, position) in labels.chain(edits).filter(|(path, _)| **path == file.path) {
                for offset in [&mut position.byte_start, &mut position.byte_end] {
                    *offset = offsets.get(*offset as usize).map_or(*offset, |restored| u64::from(*restored));
                }
            }
        }
    }
}
