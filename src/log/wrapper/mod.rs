//! What runtimes, collectors and terminals put around a line. Wrappers stack, in any order.

mod damage;
pub mod document;
mod envelope;
mod prefix;
mod stream;
mod supervisor;

use super::format::{Header, Level, trace};
use super::stamp::Stamp;
use super::text::Text;

pub use damage::{has_spelled_damage, may_be_damaged, repair};
pub use prefix::name_columns;
pub use stream::StreamName;

/// More than real pipelines stack, and few enough to bound the work on one line.
const MOST_LAYERS: usize = 8;

/// What the wrappers of one line said about it.
#[derive(Clone, Debug, Default)]
pub struct Wrapping {
    pub stamp: Option<Stamp>,
    pub stream: StreamName,
    /// Where in `stream` the name of a machine starts, if it holds one.
    pub host_at: Option<u16>,
    pub level: Option<Level>,
    /// The runtime cut a long line, and the next piece on this output continues it.
    pub is_partial: bool,
    pub is_stdout: bool,
    /// The wrapper holds one whole record, whatever it looks like.
    pub is_entry: bool,
    /// It is in one of the boxes that Terraform wraps its errors in.
    pub is_boxed: bool,
    /// It stood behind an indented bar, as the lines of a value do in hclog.
    pub is_barred: bool,
}

/// Strips every wrapper from `text`, and gives the header of what remains if it has one.
///
/// `columns` is the number of names that the whole input puts in front of each line.
pub fn unwrap(text: &mut Text, wrapping: &mut Wrapping, mut columns: usize) -> Option<Header> {
    for _ in 0..MOST_LAYERS {
        if text.first() == Some(&b'{') && envelope::open(text, wrapping) {
            continue;
        }
        if let Some(header) = Header::at(text, 0) {
            if supervisor::open(text, &header, wrapping).is_some() {
                continue;
            }
            return Some(header);
        }
        if trace::tag(text).is_some() {
            return None;
        }
        if !(prefix::strip(text, wrapping)
            || prefix::strip_names(text, wrapping, &mut columns)
            || damage::open_cell(text))
        {
            break;
        }
    }
    Header::behind_prefix(text)
}

impl Wrapping {
    fn add_host(&mut self, name: &[u8]) {
        self.host_at = u16::try_from(self.stream.end()).ok();
        self.stream.add(name);
    }

    /// An inner wrapper is closer to the event, so its time wins.
    fn add_stamp(&mut self, stamp: Option<Stamp>) {
        self.stamp = match (stamp, self.stamp) {
            (Some(inner), Some(outer)) => Some(inner.completed_by(outer)),
            (inner, outer) => inner.or(outer),
        };
    }
}
