//! Searches for something that is only a few words away, where a call to `memchr` would cost more than the search.

use wide::u8x16;

const BLOCK: usize = 16;

/// The first offset from `from` on that holds one of `wanted`, or the length.
#[inline(always)]
pub fn skip_until<const COUNT: usize>(bytes: &[u8], from: usize, wanted: [u8; COUNT]) -> usize {
    first_marked(bytes, from, |block| {
        wanted.iter().fold(u8x16::splat(0), |marks, byte| marks | block.simd_eq(u8x16::splat(*byte))).to_bitmask()
    })
}

/// The first offset from `from` on that holds no digit, or the length.
#[inline(always)]
pub fn skip_digits(bytes: &[u8], from: usize) -> usize {
    first_marked(bytes, from, |block| {
        let values = block - u8x16::splat(b'0');
        values.min(u8x16::splat(9)).simd_eq(values).to_bitmask() ^ u32::from(u16::MAX)
    })
}

/// `marks` gives a bit for each byte of a block.
#[inline(always)]
fn first_marked(bytes: &[u8], from: usize, marks: impl Fn(u8x16) -> u32) -> usize {
    let mut rest = bytes.get(from..).unwrap_or_default();
    while let Some((block, later)) = rest.split_first_chunk() {
        match marks(u8x16::from_array(*block)) {
            0 => rest = later,
            marked => return bytes.len() - rest.len() + marked.trailing_zeros() as usize,
        }
    }
    let passed = match bytes.last_chunk() {
        Some(last) => (marks(u8x16::from_array(*last)) >> (BLOCK - rest.len())).trailing_zeros() as usize,
        None => rest.iter().take_while(|byte| marks(u8x16::splat(**byte)) == 0).count(),
    };
    bytes.len() - rest.len().saturating_sub(passed)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::log::text::skip_while;

    #[test]
    fn finds_what_a_search_byte_by_byte_finds() {
        for (length, place) in (0..50).flat_map(|length| (0..=length).map(move |place| (length, place))) {
            for other in [b'/', b':', b'x', 0xb5] {
                let bytes = Vec::from_iter((0..length).map(|at| if at == place { other } else { b'0' + at % 10 }));
                for from in 0..bytes.len() + 2 {
                    assert_eq!(skip_digits(&bytes, from), skip_while(&bytes, from, |byte| byte.is_ascii_digit()));
                    let slowly = skip_while(&bytes, from, |byte| !matches!(byte, b':' | 0xb5));
                    assert_eq!(skip_until(&bytes, from, [b':', 0xb5]), slowly);
                }
            }
        }
    }
}
