//! The types of unquoted scalars. Kubernetes reads YAML 1.1, in which `no` is a boolean and `0644` is octal.

use super::Shape;

pub fn plain_shape(text: &str) -> Shape {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Shape::Null,
        _ if bool(text).is_some() => Shape::Bool,
        _ if number(text).is_some() => Shape::Number,
        _ => Shape::Text,
    }
}

pub fn bool(text: &str) -> Option<bool> {
    match text {
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => Some(true),
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => Some(false),
        _ => None,
    }
}

pub fn number(text: &str) -> Option<f64> {
    if !text.starts_with(|first: char| first.is_ascii_digit() || matches!(first, '+' | '-' | '.')) {
        return None;
    }
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text).replace('_', "");
    if !digits.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
        return None;
    }
    let whole = |digits: &str, radix| u64::from_str_radix(digits, radix).ok().map(|number| number as f64);
    let size = match digits.split_at_checked(2) {
        Some(("0x" | "0X", rest)) => whole(rest, 16),
        Some(("0o" | "0O", rest)) => whole(rest, 8),
        Some(("0b" | "0B", rest)) => whole(rest, 2),
        _ if digits.starts_with('0') => whole(&digits, 8).or_else(|| digits.parse().ok()),
        _ => digits.parse().ok(),
    };
    // A commit hash such as 1234e567 overflows, and then stays a string.
    size.filter(|size| size.is_finite()).map(|size| if text.starts_with('-') { -size } else { size })
}

/// The length of `text` as a JSON string, escaped as Go escapes it.
pub fn json_string_size(text: &str) -> usize {
    let escapes = text.bytes().map(|byte| match byte {
        b'"' | b'\\' | b'\n' | b'\r' | b'\t' => 1,
        b'<' | b'>' | b'&' | ..0x20 => 5,
        _ => 0,
    });
    text.len() + 2 + escapes.sum::<usize>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn types_scalars_as_kubernetes_does() {
        for text in ["on", "No", "y", "TRUE"] {
            assert_eq!(plain_shape(text), Shape::Bool, "{text}");
        }
        for (text, value) in [("0644", 420.0), ("089", 89.0), ("1_000", 1000.0), ("-0x1F", -31.0), ("1e3", 1000.0)] {
            assert_eq!(number(text), Some(value), "{text}");
        }
        for text in ["1.2.3", "10:30", "2024-01-01", "500m", "-", "--1", "-inf", ".", "1234e567", "oN"] {
            assert_eq!(plain_shape(text), Shape::Text, "{text}");
        }
    }
}
