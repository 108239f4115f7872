//! Peels a file's layers, and hands the logs and configs at the bottom to the visitor.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use rustc_hash::FxHashMap;

use super::archive;
use super::compression::{Allowance, Compression, MAX_DECODER_MEMORY};
use super::layers::{Layers, MemberReader};
use super::lookahead::{Lookahead, ReadWith};
use super::name::{self, Hint};
use super::rotation::{Age, is_replaced};
use super::sniff::{self, Format, Manifests, Verdict};
use super::{Content, Encoding, Entry, Member, Options, Reach, ReadResult, Visit, describe, unreadable};
use crate::finding::{InputKind, Problem};

/// How many archives may lie inside each other, and how many times one file may be compressed.
const MAX_DEPTH: u8 = 3;

/// The longest hole that `copytruncate` is taken to have left at the start of a log.
const MAX_LEADING_ZEROS: u64 = 4 << 30;

const AFTER_ROTATION: &str = "run again, with its rotated pieces if it is a log";

struct Unpacker<'a, 'v> {
    options: &'a Options,
    visit: &'a mut Visit<'v>,
    outcome: ReadResult,
    visits: u64,
    latest_pieces: FxHashMap<String, LatestPiece>,
}

struct LatestPiece {
    path: String,
    age: Age,
    head_hash: u64,
}

pub fn read_files(
    files: &[(Entry, Content)],
    options: &Options,
    progress: &(dyn Fn(u64) + Sync),
    visit: &mut Visit<'_>,
) -> ReadResult {
    let mut unpacker =
        Unpacker { options, visit, outcome: ReadResult::default(), visits: 0, latest_pieces: FxHashMap::default() };
    for (entry, content) in files {
        match content {
            Content::File { path, .. } | Content::Pipe(path) => match File::open(path) {
                Ok(file) => {
                    if matches!(content, Content::File { listed, .. } if is_replaced(listed, &file)) {
                        unpacker.report(Problem::new(
                            &entry.path,
                            format!("was replaced before it was read; {AFTER_ROTATION}"),
                        ));
                    }
                    unpacker.read_file(entry, content, file, progress);
                }
                Err(error) => unpacker.report(unreadable(&entry.path, &error)),
            },
            Content::Stdin => unpacker.read_file(entry, content, io::stdin(), progress),
            Content::Bytes(bytes) => unpacker.read_file(entry, content, bytes.as_slice(), progress),
        }
    }
    unpacker.outcome
}

impl Unpacker<'_, '_> {
    fn read_file(
        &mut self,
        entry: &Entry,
        content: &Content,
        mut file: impl Read + Send,
        progress: &(dyn Fn(u64) + Sync),
    ) {
        let (disk_path, size) = match content {
            Content::File { path, listed } => (Some(path.as_path()), listed.len()),
            _ => (None, 0),
        };
        let mut counted = ReadWith(|target: &mut [u8]| file.read(target).inspect(|count| progress(*count as u64)));
        let mut stream = Lookahead::new(&mut counted);
        let allowance = Allowance::new(self.options.max_unpacked);
        self.read(entry, &mut stream, Layers { archives: 0, compressions: 0, allowance: &allowance, disk_path });

        let unread = size.saturating_sub(stream.fetched());
        if let Some(error) = stream.failure() {
            self.report(unreadable(&entry.path, error));
        } else if allowance.is_exceeded() {
            let limit = describe_size(self.options.max_unpacked);
            let advice = "the rest was not read; raise `max-unpacked`, or unpack it and name the files that matter";
            self.report(Problem::new(&entry.path, format!("unpacks to more than the limit of {limit}, and {advice}")));
        } else if unread > 0 && stream.ended() {
            let held = describe_size(stream.fetched());
            self.report(Problem::new(&entry.path, format!("shrank to {held} before it was read; {AFTER_ROTATION}")));
        }
        if unread > 0 {
            progress(unread);
        }
    }

    fn read_compressed(
        &mut self,
        entry: &Entry,
        compression: Compression,
        stream: &mut Lookahead<'_>,
        layers: Layers<'_>,
    ) {
        let visits = self.visits;
        let mut decoder = layers.allowance.meter(compression.decoder(stream));
        let mut decoded = Lookahead::new(&mut decoder);
        self.read(entry, &mut decoded, Layers { compressions: layers.compressions + 1, disk_path: None, ..layers });
        if let Some(error) = decoded.failure() {
            self.report_damage(&entry.path, error, decoded.fetched(), visits, layers);
        }
    }

    /// `zeros` were skipped at its start.
    fn read_text(
        &mut self,
        entry: &Entry,
        hint: Hint,
        encoding: Encoding,
        zeros: u64,
        stream: &mut Lookahead<'_>,
        layers: Layers<'_>,
    ) {
        let path = &entry.path;
        let mut verdict = sniff::verdict(stream, encoding, hint);
        let holds_state = hint != Hint::Other && sniff::holds_state(stream, encoding);
        if matches!(verdict, Verdict::Log | Verdict::Neither)
            && !holds_state
            && self.is_paste(entry, hint, stream, encoding)
        {
            verdict = Verdict::Config;
        }
        let kind = match (verdict, entry.reach) {
            (Verdict::Config, Reach::Named | Reach::Found) => InputKind::Config,
            (Verdict::Log, _) => InputKind::Log,
            _ if holds_state => InputKind::Log,
            (Verdict::Empty, Reach::Named) if stream.failure().is_none() => InputKind::Log,
            (Verdict::Empty, _)
                if let Some(kind) = crate::state::kind_in_path(path).filter(|_| path.ends_with(".json")) =>
            {
                return self.notice(path, format!("is empty, so it shows no {kind}"));
            }
            _ => return,
        };
        let Some(origin) = self.origin(entry, stream) else { return };
        let member = Member {
            path: path.clone(),
            cluster: entry.cluster.clone(),
            origin,
            kind,
            holds_state,
            encoding,
            named: entry.reach == Reach::Named,
            disk_path: layers.disk_path.map(Path::to_owned),
            modified: entry.modified,
        };
        self.visit(&member, zeros, stream);
    }

    /// Whether a text that does not open as a config is one. What a folder's logs and documents quote is not.
    fn is_paste(&mut self, entry: &Entry, hint: Hint, stream: &mut Lookahead<'_>, encoding: Encoding) -> bool {
        let is_named = entry.reach == Reach::Named;
        if !is_named && (entry.reach == Reach::LogOnly || matches!(hint, Hint::Log | Hint::Other)) {
            return false;
        }
        let manifests = sniff::manifests(stream, encoding, &entry.path);
        if manifests == Manifests::Quoted && is_named {
            self.notice(&entry.path, "was read as a log; to lint the manifests in it, pass them alone".to_owned());
        }
        manifests == Manifests::Saved || manifests == Manifests::Pasted && is_named
    }

    /// The origin to visit a file under, or nothing if it is the compressed twin of the piece just read.
    fn origin(&mut self, entry: &Entry, stream: &Lookahead<'_>) -> Option<String> {
        let head_hash = xxhash_rust::xxh3::xxh3_64(sniff::head(stream));
        match self.latest_pieces.get(&entry.piece.stream) {
            Some(latest)
                if latest.age == entry.piece.age && latest.head_hash == head_hash && latest.path != entry.path =>
            {
                None
            }
            // Time must not run backwards within a stream, so a piece that comes too late stands alone.
            Some(latest) if latest.age >= entry.piece.age => Some(format!("{}#{}", entry.path, self.visits)),
            _ => {
                let latest = LatestPiece { path: entry.path.clone(), age: entry.piece.age.clone(), head_hash };
                self.latest_pieces.insert(entry.piece.stream.clone(), latest);
                Some(entry.piece.stream.clone())
            }
        }
    }

    fn visit(&mut self, member: &Member, zeros: u64, stream: &mut Lookahead<'_>) {
        self.visits += 1;
        let rest = ReadWith(|target: &mut [u8]| match (stream.read(target)?, stream.failure()) {
            // A fix must never take part of a file for the whole of it.
            (0, Some(error)) if member.disk_path.is_some() => Err(io::Error::other(describe(error))),
            (count, _) => Ok(count),
        });
        if let Err(error) = (self.visit)(member, &mut member.encoding.decoding(io::repeat(0).take(zeros).chain(rest))) {
            self.report(Problem::new(&member.path, describe(&error)));
        }
    }

    /// Damage is a notice if anything was visited since `visits_before`, and otherwise a problem.
    fn report_damage(&mut self, path: &str, error: &io::Error, held: u64, visits_before: u64, layers: Layers<'_>) {
        if layers.allowance.is_exceeded() {
            return;
        }
        if error.kind() == ErrorKind::OutOfMemory {
            let limit = describe_size(MAX_DECODER_MEMORY.into());
            let message = format!("needs more than the limit of {limit} of memory to decompress; decompress it first");
            return self.report(Problem::new(path, message));
        }
        let (state, part) = match error.kind() {
            ErrorKind::UnexpectedEof => ("is cut off".to_owned(), "that it holds"),
            _ => (format!("is damaged ({})", describe(error)), "that could be unpacked"),
        };
        if self.visits > visits_before {
            self.notice(path, format!("{state}; read the {} {part}", describe_size(held)));
        } else {
            self.report(Problem::new(
                path,
                format!("{state}, and no log or config could be read from it; fetch it again"),
            ));
        }
    }

    /// A file that cannot be linted is trouble if the user asked for it, and otherwise worth a mention.
    fn decline(&mut self, entry: &Entry, message: String) {
        match entry.reach {
            Reach::Named => self.report(Problem::new(&entry.path, message)),
            Reach::Found | Reach::LogOnly => self.notice(&entry.path, message),
        }
    }

    fn notice(&mut self, path: &str, message: String) {
        if self.outcome.notices.last().is_none_or(|(last, _)| last != path) {
            self.outcome.notices.push((path.to_owned(), message));
        }
    }
}

impl MemberReader for Unpacker<'_, '_> {
    fn options(&self) -> &Options {
        self.options
    }

    fn read(&mut self, entry: &Entry, stream: &mut Lookahead<'_>, layers: Layers<'_>) {
        if layers.archives + layers.compressions > 0 {
            // A decoder may yield a few bytes at a time, and twins are compared by their whole heads.
            stream.peek(sniff::HEAD);
        }
        if layers.allowance.is_exceeded() && stream.buffered().is_empty() {
            return;
        }
        let hint = match name::hint(&entry.path) {
            Hint::Other | Hint::Unknown if entry.reach == Reach::Named => Hint::Log,
            hint => hint,
        };
        let is_expected = entry.reach == Reach::Named || hint == Hint::Log;
        let (mut format, mut zeros) = (sniff::format(stream), 0);
        if format == Format::Binary && is_expected && stream.buffered().starts_with(&[0; 16]) {
            zeros = stream.skip_zeros(MAX_LEADING_ZEROS);
            if !stream.peek(sniff::HEAD).is_empty() {
                format = sniff::format(stream);
            }
        }
        let path = &entry.path;
        match format {
            Format::Compressed(_) if layers.compressions == MAX_DEPTH => {
                let message =
                    format!("is compressed more than the limit of {MAX_DEPTH} times over; decompress it first");
                self.report(Problem::new(path, message));
            }
            Format::Archive(_) if layers.archives == MAX_DEPTH => {
                let message =
                    format!("is nested past the limit of {MAX_DEPTH} archives deep; unpack the outer ones first");
                self.report(Problem::new(path, message));
            }
            Format::Compressed(compression) => self.read_compressed(entry, compression, stream, layers),
            Format::Archive(format) => {
                let visits = self.visits;
                let inside = Layers { archives: layers.archives + 1, compressions: 0, disk_path: None, ..layers };
                if let Err(error) = archive::read(self, entry, format, stream, inside) {
                    // An archive ends early when the compression around it fails, and that is the better reason.
                    self.report_damage(path, stream.failure().unwrap_or(&error), stream.fetched(), visits, layers);
                } else if self.visits == visits && entry.reach == Reach::Named {
                    self.notice(path, "holds no logs or configs".to_owned());
                }
            }
            Format::Text(encoding) => self.read_text(entry, hint, encoding, zeros, stream, layers),
            Format::Journal => {
                let file = if layers.disk_path.is_some() { path } else { "FILE" };
                let export = format!("journalctl --file {file} -o short-iso-precise | planelint check -");
                self.decline(entry, format!("is a binary journal; export it: `{export}`"));
            }
            Format::Unsupported { name, command } => {
                self.decline(entry, format!("is in the {name} format, which is not read; unpack it with `{command}`"));
            }
            Format::Binary if is_expected && !layers.allowance.is_exceeded() => {
                self.decline(entry, "is a binary file, not a log, a config or an archive of them".to_owned());
            }
            Format::Binary => {}
        }
    }

    /// Each layer of a file may notice the same fault; the first to speak is enough.
    fn report(&mut self, problem: Problem) {
        if self.outcome.problems.last().is_none_or(|last| last.path != problem.path) {
            self.outcome.problems.push(problem);
        }
    }
}

fn describe_size(bytes: u64) -> String {
    let Some((shift, unit)) = [(30, "GiB"), (20, "MiB"), (10, "KiB")].into_iter().find(|(shift, _)| bytes >> shift > 0)
    else {
        return format!("{bytes} bytes");
    };
    let number = format!("{:.1}", bytes as f64 / (1u64 << shift) as f64);
    format!("{} {unit}", number.trim_end_matches(".0"))
}
