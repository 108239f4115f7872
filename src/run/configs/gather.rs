//! Reads the configs of one input into memory, within limits.

use std::io::{self, Read};

use crate::input::Member;
use crate::manifest::LARGEST_FILE;

/// Configs are linted as one set, so without this a small archive could fill the memory.
const MOST_BYTES: usize = 256 << 20;

#[derive(Default)]
pub struct Gathered {
    pub files: Vec<(Member, Vec<u8>)>,
    bytes: usize,
}

impl Gathered {
    pub fn read(&mut self, member: &Member, reader: &mut dyn Read) -> io::Result<()> {
        // The file that passed the limit has spoken for the rest.
        if self.bytes > MOST_BYTES {
            return Ok(());
        }
        let mut bytes = Vec::new();
        if reader.take(LARGEST_FILE as u64 + 1).read_to_end(&mut bytes)? > LARGEST_FILE {
            let limit = LARGEST_FILE >> 20;
            return Err(io::Error::other(format!("is past the limit of {limit} MiB for one config file; split it")));
        }
        self.bytes += bytes.len();
        if self.bytes > MOST_BYTES {
            let (limit, advice) = (MOST_BYTES >> 20, "exclude some, or unpack it and name those that matter");
            return Err(io::Error::other(format!(
                "is past the limit of {limit} MiB for the configs of one archive, and no later one was read; {advice}"
            )));
        }
        self.files.push((member.clone(), bytes));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::{Batch, Options};

    #[test]
    fn the_first_config_past_the_limit_is_a_problem_and_later_ones_are_not_held() {
        let config = b"apiVersion: v1\nkind: Namespace\n";
        let batch = Batch::from_bytes("a.yaml", config.to_vec());
        let mut gathered = Gathered { bytes: MOST_BYTES - config.len(), ..Gathered::default() };
        let mut read = || batch.read(&Options::default(), &|_| {}, &mut |member, reader| gathered.read(member, reader));
        assert_eq!([read(), read(), read()].map(|outcome| outcome.problems.len()), [0, 1, 0]);
        assert_eq!(gathered.files.len(), 1);
    }
}
