//! A log with one known finding, and ways to pack it.

use std::io::{Cursor, Write};

pub type Files<'a> = [(&'a str, &'a [u8])];

/// One rejected request for each of the seconds.
pub fn failures(seconds: std::ops::Range<u32>) -> Vec<u8> {
    let line = |second: u32| {
        format!(
            "W0409 01:56:{second:02}.000000       1 dispatcher.go:217] Failed calling webhook, failing closed \
             check.example.com: failed calling webhook \"check.example.com\": failed to call webhook: \
             Post \"https://check.demo.svc:443/validate?timeout=10s\": service \"check\" not found\n"
        )
    };
    seconds.map(line).collect::<String>().into_bytes()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn tar(files: &Files) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        builder.append_data(&mut header, name, *bytes).unwrap();
    }
    builder.into_inner().unwrap()
}

pub fn zip(name: &str, bytes: &[u8]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    writer.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
    writer.write_all(bytes).unwrap();
    writer.finish().unwrap().into_inner()
}
