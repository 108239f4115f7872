//! Builds inputs, and reads them through the module's public interface.

mod archives;
mod folders;
mod layouts;
mod sniffing;

use std::io::{Cursor, Write};

use super::*;

const LOG: &str = "I0409 01:56:12.672649       1 server.go:146] started\n";
const CONFIG: &str = "apiVersion: v1\nkind: Service\nmetadata:\n  name: web\n";

type Files<'a> = [(&'a str, &'a [u8])];

#[derive(Debug, Default)]
struct Reading {
    members: Vec<(Member, Vec<u8>)>,
    problems: Vec<Problem>,
    notices: Vec<(String, String)>,
}

impl Reading {
    fn of(batches: &[Batch], options: &Options) -> Self {
        let mut reading = Self::default();
        for batch in batches {
            let outcome = batch.read(options, &|_| {}, &mut |member, reader| {
                let mut bytes = Vec::new();
                reader.read_to_end(&mut bytes)?;
                reading.members.push((member.clone(), bytes));
                Ok(())
            });
            reading.problems.extend(outcome.problems);
            reading.notices.extend(outcome.notices);
        }
        reading
    }

    fn of_bytes(name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        Self::of(&[Batch::from_bytes(name, bytes.into())], &Options::default())
    }

    /// Takes arguments relative to `top`, and leaves `top` out of what it returns.
    fn of_arguments(top: &Path, arguments: &[&str], options: &Options) -> Self {
        let arguments: Vec<PathBuf> = arguments.iter().map(|argument| top.join(argument)).collect();
        let (batches, problems) = discover(&arguments, options);
        let mut reading = Self::of(&batches, options);
        reading.problems.extend(problems);
        let shorten = |path: &mut String| {
            *path = path.replace(top.to_str().unwrap(), "").trim_start_matches('/').to_owned();
        };
        for (member, _) in &mut reading.members {
            shorten(&mut member.path);
            shorten(&mut member.cluster);
        }
        reading.problems.iter_mut().for_each(|problem| shorten(&mut problem.path));
        reading
    }

    fn of_folder(files: &Files) -> Self {
        Self::of_arguments(folder(files).path(), &[""], &Options::default())
    }

    fn paths(&self) -> Vec<&str> {
        self.members.iter().map(|(member, _)| member.path.as_str()).collect()
    }

    #[track_caller]
    fn only_content(&self) -> &[u8] {
        assert_eq!((self.members.len(), &self.problems), (1, &vec![]), "{:?}", self.paths());
        &self.members[0].1
    }

    #[track_caller]
    fn only_problem(&self) -> String {
        assert_eq!(self.problems.len(), 1, "{:?}", self.problems);
        format!("{}: {}", self.problems[0].path, self.problems[0].message)
    }
}

/// With 2,000 lines, this is what fixtures/input/2000-lines.log.xz holds.
fn long_log(lines: usize) -> Vec<u8> {
    let line =
        |number: usize| format!("I0409 01:56:12.{number:06} 1 server.go:{}] line {number}\n", number * 7919 % 1000);
    (0..lines).map(line).collect::<String>().into_bytes()
}

fn folder(files: &Files) -> tempfile::TempDir {
    let top = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = top.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    top
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    ruzstd::encoding::compress_to_vec(bytes, ruzstd::encoding::CompressionLevel::Fastest)
}

fn tar(files: &Files) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        header.set_mtime(1_775_699_772);
        builder.append_data(&mut header, name, *bytes).unwrap();
    }
    builder.into_inner().unwrap()
}

/// Every way to write a zip file: deflated or stored, with sizes before or after the data, in 32 or 64 bits.
fn zips(files: &Files) -> Vec<Vec<u8>> {
    fn fill<W: Write + io::Seek>(mut writer: zip::ZipWriter<W>, files: &Files, options: zip::write::SimpleFileOptions) {
        for (name, bytes) in files {
            writer.start_file(*name, options).unwrap();
            writer.write_all(bytes).unwrap();
        }
        writer.finish().unwrap();
    }
    let mut archives = Vec::new();
    for method in [zip::CompressionMethod::Deflated, zip::CompressionMethod::Stored] {
        for is_large in [false, true] {
            let options = zip::write::SimpleFileOptions::default().compression_method(method).large_file(is_large);
            let (mut seekable, mut streamed) = (Vec::new(), Vec::new());
            fill(zip::ZipWriter::new(Cursor::new(&mut seekable)), files, options);
            fill(zip::ZipWriter::new_stream(&mut streamed), files, options);
            archives.extend([seekable, streamed]);
        }
    }
    archives
}
