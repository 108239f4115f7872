//! Reads an archive front to back, and puts its members in order as far as a bounded memory allows.
//!
//! An archive lists files in any order, but the pieces of a stream must be read oldest first, and the file that gives
//! a bundle away may come late. So members wait in memory until room is needed or the archive ends.

mod tar;
mod zip;

use std::collections::VecDeque;
use std::io::{self, BufRead, Read};

use jiff::Timestamp;
use rustc_hash::FxHashMap;

pub use self::tar::is_tar_header;
use super::bundle::Bundles;
use super::layers::{Layers, MemberReader};
use super::lookahead::Lookahead;
use super::name::{self, Hint};
use super::rotation::Piece;
use super::{Entry, Reach};
use crate::finding::Problem;

/// Enough for what the kubelet keeps of one container: three plain files of 10 MiB, and some compressed ones.
/// It is halved for each archive further in.
const WAITING_BYTES: usize = 40 << 20;

/// Charged for each waiting member, so that a million empty ones cannot pile up.
const BYTES_PER_ENTRY: usize = 512;

/// As for a path on disk. Finding a member's bundle takes time in the square of this.
const MAX_NAME: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArchiveFormat {
    Tar,
    Zip,
}

struct Header {
    name: String,
    /// Unpacked, where the archive states it up front.
    size: Option<u64>,
    modified: Option<Timestamp>,
}

struct Members<'a> {
    reader: &'a mut dyn MemberReader,
    archive: &'a Entry,
    layers: Layers<'a>,
    bundles: Bundles,
    waiting: FxHashMap<String, Vec<Waiting>>,
    /// The keys of `waiting`, in the order of arrival.
    streams: VecDeque<String>,
    waiting_bytes: usize,
}

struct Waiting {
    entry: Entry,
    bytes: Vec<u8>,
}

/// An error means that the archive is cut off or damaged. The members before that point have been read.
pub(super) fn read(
    reader: &mut dyn MemberReader,
    archive: &Entry,
    format: ArchiveFormat,
    stream: &mut Lookahead<'_>,
    layers: Layers<'_>,
) -> io::Result<()> {
    let mut members = Members {
        reader,
        archive,
        layers,
        bundles: Bundles::default(),
        waiting: FxHashMap::default(),
        streams: VecDeque::new(),
        waiting_bytes: 0,
    };
    let result = match format {
        ArchiveFormat::Tar => tar::read(stream, &mut members),
        ArchiveFormat::Zip => zip::read(stream, &mut members),
    };
    members.streams.make_contiguous().sort_unstable();
    while members.release_next_stream() {}
    result
}

impl Members<'_> {
    /// Takes as much of `content` as it needs; the caller skips the rest.
    fn accept(&mut self, header: &Header, content: &mut (dyn Read + Send)) -> io::Result<()> {
        let Some(mut entry) = self.entry(header) else { return Ok(()) };
        let capacity = WAITING_BYTES >> (self.layers.archives - 1);
        let mut bytes = Vec::new();
        let mut result = Ok(0);
        if header.size.is_none_or(|size| size < capacity as u64) {
            // A member of unknown size gets half of the room.
            let room = header.size.map_or(capacity / 2, |size| size as usize + 1);
            while self.waiting_bytes + room > capacity && self.release_next_stream() {}
            bytes.reserve_exact(header.size.map_or(0, |_| room));
            result = (&mut *content).take(room as u64).read_to_end(&mut bytes);
            if bytes.len() < room {
                if result.is_err() || header.size.is_some_and(|size| size > bytes.len() as u64) {
                    entry.reach = Reach::LogOnly;
                }
                self.hold(Waiting { entry, bytes });
                return result.map(drop);
            }
        }
        self.release(&entry.piece.stream, |waiting| waiting.reading_order() < entry.reading_order());
        let mut whole = bytes.as_slice().chain(content);
        let mut stream = Lookahead::new(&mut whole);
        self.read_member(entry, &mut stream);
        stream.into_failure().map_or(result.map(drop), Err)
    }

    /// Reports a member that would have been read, but cannot be.
    fn refuse(&mut self, header: &Header, reason: &str) {
        if let Some(entry) = self.entry(header) {
            self.reader.report(Problem::new(entry.path, format!("{reason}; unpack the archive first")));
        }
    }

    /// Nothing for a member that is passed over by its name.
    fn entry(&mut self, header: &Header) -> Option<Entry> {
        if header.name.len() > MAX_NAME {
            let message = format!("has a member whose name is past the limit of {MAX_NAME} bytes; it was not read");
            self.reader.report(Problem::new(&self.archive.path, message));
            return None;
        }
        let parts: Vec<&str> = header.name.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
        let inner = parts.join("/");
        self.bundles.learn(&inner);
        let path = format!("{}!{inner}", self.archive.path);
        let options = self.reader.options();
        let mut folders = inner.match_indices('/').map(|(slash, _)| &inner[..slash]);
        if name::hint(&inner) == Hint::Other
            || options.excludes(&path)
            || options.excludes(&inner)
            || folders.any(|folder| name::is_foreign_folder(name::file_name(folder)) || options.excludes(folder))
        {
            return None;
        }
        let mut piece = Piece::of(&format!("/{inner}"));
        piece.stream = format!("{}!{}", self.archive.path, &piece.stream[1..]);
        let reach = self.archive.reach.max(Reach::Found);
        let modified = header.modified.or(self.archive.modified);
        Some(Entry { path, cluster: self.archive.cluster.clone(), root: self.archive.root, piece, reach, modified })
    }

    fn hold(&mut self, mut member: Waiting) {
        member.bytes.shrink_to_fit();
        self.waiting_bytes += member.cost();
        let stream = member.entry.piece.stream.clone();
        if !self.waiting.contains_key(&stream) {
            self.streams.push_back(stream.clone());
        }
        self.waiting.entry(stream).or_default().push(member);
    }

    fn release_next_stream(&mut self) -> bool {
        let Some(stream) = self.streams.pop_front() else { return false };
        self.release(&stream, |_| true);
        self.waiting.remove(&stream);
        true
    }

    /// Reads the waiting pieces of a stream that are due, oldest first.
    fn release(&mut self, stream: &str, is_due: impl Fn(&Entry) -> bool) {
        let Some(pieces) = self.waiting.get_mut(stream) else { return };
        let mut due: Vec<Waiting> = pieces.extract_if(.., |piece| is_due(&piece.entry)).collect();
        due.sort_by(|left, right| left.entry.reading_order().cmp(&right.entry.reading_order()));
        for piece in due {
            self.waiting_bytes -= piece.cost();
            self.read_member(piece.entry, &mut Lookahead::new(&mut piece.bytes.as_slice()));
        }
    }

    fn read_member(&mut self, mut entry: Entry, stream: &mut Lookahead<'_>) {
        let (archive, inner) = entry.path.split_at(self.archive.path.len() + 1);
        let (folder, root) = self.bundles.cluster(inner);
        // As if it were unpacked where it lies: the bundle around an archive holds all of it but a bundle of its own.
        if !self.reader.options().one_cluster && root >= self.archive.root {
            (entry.cluster, entry.root) = (format!("{archive}{folder}"), root);
        }
        self.reader.read(&entry, stream, self.layers);
    }
}

impl Waiting {
    fn cost(&self) -> usize {
        self.bytes.len() + 3 * self.entry.path.len() + BYTES_PER_ENTRY
    }
}

fn cut_off() -> io::Error {
    io::ErrorKind::UnexpectedEof.into()
}

/// Consumes exactly `length` bytes.
fn skip(stream: &mut Lookahead<'_>, mut length: u64) -> io::Result<()> {
    while length > 0 {
        let count = length.min(stream.fill_buf()?.len() as u64);
        if count == 0 {
            return Err(cut_off());
        }
        stream.consume(count as usize);
        length -= count;
    }
    Ok(())
}

/// The next `length` bytes, which the caller has bounded.
fn next_bytes(stream: &mut Lookahead<'_>, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; length];
    stream.read_exact(&mut bytes)?;
    Ok(bytes)
}
