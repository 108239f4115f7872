//! The types that a field can have, and how each is read and printed.

use std::cmp::Ordering;
use std::fmt;

use compact_str::CompactString;

use super::Field;

/// A duration, or a time since the Unix epoch, in microseconds.
pub type Micros = i64;

pub const SECOND: Micros = 1_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Type {
    Text,
    Number,
    Bool,
    /// As Go writes it: `1m30s`, `612.3ms`.
    Duration,
    /// As Kubernetes writes it: `500m`, `2Gi`.
    Quantity,
    /// `1.31`, `v1.28.13+k3s1`.
    Version,
    /// Several texts, each with its own span.
    List,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Text(CompactString),
    Number(f64),
    Bool(bool),
    Duration(Micros),
    /// The amount in base units, and the text that it was read from.
    Quantity(f64, Box<str>),
    Version(Version),
    List(Vec<Field>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version {
    pub major: u32,
    pub minor: u32,
    /// Without a patch number, a version stands for every release of its minor.
    pub patch: Option<u32>,
}

impl Type {
    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Number => "number",
            Self::Bool => "bool",
            Self::Duration => "duration",
            Self::Quantity => "quantity",
            Self::Version => "version",
            Self::List => "list",
        }
    }

    pub fn is_ordered(self) -> bool {
        matches!(self, Self::Number | Self::Duration | Self::Quantity | Self::Version)
    }

    /// Reads `text` as this type. A list is separated by commas.
    pub fn parse(self, text: &str) -> Option<Value> {
        Some(match self {
            Self::Text => text.into(),
            Self::Number => Value::Number(text.parse().ok().filter(|n: &f64| n.is_finite())?),
            Self::Bool => Value::Bool(text.parse().ok()?),
            Self::Duration => Value::Duration(parse_duration(text.as_bytes())?),
            Self::Quantity => Value::Quantity(parse_quantity(text)?, text.into()),
            Self::Version => Value::Version(Version::parse(text)?),
            Self::List => {
                let items = text.split(',').map(str::trim).filter(|item| !item.is_empty());
                Value::List(items.map(Field::derived).collect())
            }
        })
    }
}

impl Value {
    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// As `Type::parse` reads it, with every item of a list.
    pub fn to_argument(&self) -> String {
        match self {
            Self::List(items) => {
                items.iter().flat_map(|item| &item.value).map(Self::to_string).collect::<Vec<_>>().join(",")
            }
            _ => self.to_string(),
        }
    }

    /// The size of a number, duration or quantity, in its base unit.
    pub fn magnitude(&self) -> Option<f64> {
        match self {
            Self::Number(number) | Self::Quantity(number, _) => Some(*number),
            Self::Duration(micros) => Some(*micros as f64),
            _ => None,
        }
    }

    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Text(a), Self::Text(b)) => Some(a.cmp(b)),
            (Self::Bool(a), Self::Bool(b)) => Some(a.cmp(b)),
            (Self::Version(a), Self::Version(b)) => Some(a.compare(*b)),
            _ => self.magnitude()?.partial_cmp(&other.magnitude()?),
        }
    }
}

impl Version {
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.strip_prefix('v').unwrap_or(text);
        let numbers = text.split(|c: char| !c.is_ascii_digit() && c != '.').next()?;
        let mut parts = numbers.split('.').map(|part| part.parse().ok());
        Some(Self { major: parts.next()??, minor: parts.next()??, patch: parts.next().flatten() })
    }

    pub fn compare(self, other: Self) -> Ordering {
        let patch = self.patch.zip(other.patch).map_or(Ordering::Equal, |(a, b)| a.cmp(&b));
        (self.major, self.minor).cmp(&(other.major, other.minor)).then(patch)
    }
}

/// Reads a Go duration, or one of kubectl's ages, which add days and years.
/// Written by hand because jiff refuses `0`, `1.5h30m` and the Greek mu.
pub fn parse_duration(text: &[u8]) -> Option<Micros> {
    if text == b"0" {
        return Some(0);
    }
    let (sign, mut rest) = text.strip_prefix(b"-").map_or((1, text), |rest| (-1, rest));
    let mut total = 0.0;
    loop {
        let (number, tail) = parse_decimal(rest)?;
        let (scale, tail) = match tail {
            [b'm', b's', tail @ ..] => (1e3, tail),
            [b's', tail @ ..] => (1e6, tail),
            [b'u', b's', tail @ ..] | [0xc2, 0xb5, b's', tail @ ..] | [0xce, 0xbc, b's', tail @ ..] => (1.0, tail),
            [b'n', b's', tail @ ..] => (1e-3, tail),
            [b'm', tail @ ..] => (60e6, tail),
            [b'h', tail @ ..] => (3600e6, tail),
            [b'd', tail @ ..] => (24.0 * 3600e6, tail),
            [b'y', tail @ ..] => (365.0 * 24.0 * 3600e6, tail),
            _ => return None,
        };
        total += number * scale;
        if tail.is_empty() {
            // Go's own limit, about 292 years, leaves room to add durations to times.
            return (total < 9.3e15).then_some(sign * (total + 0.5) as Micros);
        }
        rest = tail;
    }
}

/// Every step of a trace has a duration, and this is several times as fast as `str::parse`.
fn parse_decimal(text: &[u8]) -> Option<(f64, &[u8])> {
    const EXACT_DIGITS: usize = 18;
    fn digits(text: &[u8]) -> (i64, usize) {
        let digits = text.iter().take_while(|byte| byte.is_ascii_digit());
        digits.fold((0, 0), |(value, count), digit| {
            (if count < EXACT_DIGITS { value * 10 + i64::from(digit - b'0') } else { value }, count + 1)
        })
    }
    let (whole, length) = digits(text);
    let Some(rest) = text[length..].strip_prefix(b".") else {
        return (1..=EXACT_DIGITS).contains(&length).then_some((whole as f64, &text[length..]));
    };
    let (fraction, places) = digits(rest);
    let value = whole as f64 + fraction as f64 / 10i64.pow(places.min(EXACT_DIGITS) as u32) as f64;
    (length + places > 0 && length <= EXACT_DIGITS).then_some((value, &rest[places..]))
}

/// Prints a duration to about three digits: `612ms`, `1.07s`, `12.2s`, `11m15s`, `3h5m`.
pub fn format_duration(micros: Micros) -> String {
    let sign = if micros < 0 { "-" } else { "" };
    let micros = micros.unsigned_abs();
    let seconds = micros / 1_000_000;
    let decimal = |digits: usize| {
        let text = format!("{:.digits$}", micros as f64 / 1e6);
        format!("{sign}{}s", text.trim_end_matches('0').trim_end_matches('.'))
    };
    let pair = |large: u64, large_unit: &str, small: u64, small_unit: &str| match small {
        0 => format!("{sign}{large}{large_unit}"),
        _ => format!("{sign}{large}{large_unit}{small}{small_unit}"),
    };
    match seconds {
        0 if micros == 0 => "0s".to_owned(),
        0 if micros < 1000 => format!("{sign}{micros}µs"),
        0 => format!("{sign}{}ms", micros / 1000),
        1..10 => decimal(2),
        10..60 => decimal(1),
        60..3600 => pair(seconds / 60, "m", seconds % 60, "s"),
        _ => pair(seconds / 3600, "h", seconds % 3600 / 60, "m"),
    }
}

fn parse_quantity(text: &str) -> Option<f64> {
    if let Ok(plain) = text.parse::<f64>() {
        return plain.is_finite().then_some(plain);
    }
    let (number, suffix) = text.split_at(text.find(|c: char| c.is_ascii_alphabetic())?);
    let number: f64 = number.parse().ok()?;
    let power = |units: &[&str]| units.iter().position(|unit| *unit == suffix).map(|at| at as i32 + 1);
    // Dividing keeps `100m` equal to `0.1`; multiplying by 0.001 would not.
    if let Some(power) = power(&["m", "u", "n"]) {
        return Some(number / 1000f64.powi(power));
    }
    if let Some(power) = power(&["k", "M", "G", "T", "P", "E"]) {
        return Some(number * 1000f64.powi(power));
    }
    Some(number * 1024f64.powi(power(&["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"])?))
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN_ITEMS: usize = 4;
        match self {
            Self::Text(text) => out.write_str(text),
            Self::Number(number) => write!(out, "{number}"),
            Self::Bool(flag) => write!(out, "{flag}"),
            Self::Duration(micros) => out.write_str(&format_duration(*micros)),
            Self::Quantity(_, text) => out.write_str(text),
            Self::Version(version) => write!(out, "{version}"),
            Self::List(items) => {
                let values: Vec<_> = items.iter().filter_map(|item| item.value.as_ref()).collect();
                let shown = if values.len() > SHOWN_ITEMS { SHOWN_ITEMS - 1 } else { values.len() };
                for (index, value) in values.iter().take(shown).enumerate() {
                    let separator = match index {
                        0 => "",
                        _ if index + 1 == values.len() => " and ",
                        _ => ", ",
                    };
                    write!(out, "{separator}{value}")?;
                }
                match values.len() - shown {
                    0 => Ok(()),
                    more => write!(out, " and {more} more"),
                }
            }
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}.{}", self.major, self.minor)?;
        self.patch.map_or(Ok(()), |patch| write!(out, ".{patch}"))
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::Number(count as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_go_durations() {
        for (text, micros) in [("0", 0), ("1.5h30m", 7200 * SECOND), ("612.3ms", 612_300), ("345µs", 345), ("2μs", 2)]
        {
            assert_eq!(parse_duration(text.as_bytes()), Some(micros), "{text}");
        }
        for text in ["", "5", "ms", "1x", "1s2", "99999999999h"] {
            assert_eq!(parse_duration(text.as_bytes()), None, "{text}");
        }
    }

    #[test]
    fn prints_durations_to_three_digits() {
        for (micros, text) in [(612_300, "612ms"), (1_069_000, "1.07s"), (10 * SECOND, "10s"), (675 * SECOND, "11m15s")]
        {
            assert_eq!(format_duration(micros), text);
        }
    }

    #[test]
    fn compares_quantities_and_versions_by_meaning() {
        let compare = |kind: Type, a, b| kind.parse(a).unwrap().compare(&kind.parse(b).unwrap()).unwrap();
        assert_eq!(compare(Type::Quantity, "100m", "0.1"), Ordering::Equal);
        assert_eq!(compare(Type::Quantity, "1Gi", "1G"), Ordering::Greater);
        assert_eq!(compare(Type::Version, "v1.31.4+k3s1", "1.31"), Ordering::Equal);
        assert_eq!(compare(Type::Version, "1.9", "1.31"), Ordering::Less);
    }
}
