//! Wrappers that are a prefix on each line: CRI, journald and syslog, kubectl, stern, CI and Loki.

use super::Wrapping;
use crate::log::format::Level;
use crate::log::search::{skip_digits, skip_until};
use crate::log::stamp::{self, Stamp};
use crate::log::text::{Text, has_at, skip_while};

/// Strips one prefix, if the line has one.
pub fn strip(text: &mut Text, wrapping: &mut Wrapping) -> bool {
    let end = match text.first() {
        Some(b'0'..=b'9') => timed(text, 0, wrapping).or_else(|| time_of_day(text)),
        Some(b'[') => bracketed(text, wrapping),
        Some(b'\0') => Some(skip_while(text, 0, |byte| byte == 0)),
        _ if text.starts_with(b"\xef\xbb\xbf") => Some(3),
        _ if text.starts_with("│".as_bytes()) => {
            // A table has a border on its right too.
            wrapping.is_boxed = !text["│".len()..].trim_ascii_end().ends_with("│".as_bytes());
            Some("│ ".len())
        }
        // A quotation in Markdown, and `minikube logs`.
        Some(b'>' | b'*') if text.get(1) == Some(&b' ') && !has_at(text, 2, b"logger=") => Some(2),
        Some(b'|' | b' ') if let Some(end) = gutter(text, 0) => {
            wrapping.is_barred = text[0] == b' ';
            Some(end)
        }
        Some(_) => syslog(text, wrapping).or_else(|| after_weekday(text, wrapping)),
        None => None,
    };
    end.inspect(|end| text.skip(*end)).is_some()
}

/// The bar that act and Buildkite put before a step's output. The row of a table also ends with one.
fn gutter(line: &[u8], at: usize) -> Option<usize> {
    let bar = skip_while(line, at, |byte| byte == b' ');
    let end = line.trim_ascii_end().len();
    (bar <= at + 3 && has_at(line, bar, b"| ") && (end == bar + 1 || line[end - 1] != b'|')).then_some(bar + 2)
}

/// Jenkins: `10:00:00  `. It has no date, and is in the zone of whoever copied it, so it gives no time.
fn time_of_day(line: &[u8]) -> Option<usize> {
    let (_, end) = stamp::clock(line, 0)?;
    has_at(line, end, b"  ").then_some(end + 2)
}

/// A full date or a Unix time, and whatever follows it in the wrappers that start so.
fn timed(line: &[u8], at: usize, wrapping: &mut Wrapping) -> Option<usize> {
    let (stamp, end) = stamp::dated(line, at).or_else(|| {
        let end = skip_while(line, at, |byte| byte.is_ascii_digit() || byte == b'.');
        Some((stamp::any(&line[at..end])?, end))
    })?;
    if !matches!(line.get(end), None | Some(b' ' | b'\t' | b',')) {
        return None;
    }
    wrapping.add_stamp(Some(stamp));
    let next = end + 1;
    let known = runtime_tag(line, next, wrapping)
        .or_else(|| labels(line, next, wrapping))
        .or_else(|| zuul_host(line, next))
        .or_else(|| cloudwatch_stream(line, next, wrapping))
        .or_else(|| host_and_unit(line, next, wrapping));
    Some(known.unwrap_or(next))
}

/// `stderr F `
fn runtime_tag(line: &[u8], at: usize, wrapping: &mut Wrapping) -> Option<usize> {
    let is_stdout = has_at(line, at, b"stdout ");
    let tag =
        *line.get(at + 7).filter(|tag| matches!(tag, b'F' | b'P') && (is_stdout || has_at(line, at, b"stderr ")))?;
    (wrapping.is_stdout, wrapping.is_partial) = (is_stdout, tag == b'P');
    Some(skip_while(line, at + 8, |byte| byte != b' ') + 1)
}

/// logcli: `{pod="etcd-0"}   `
fn labels(line: &[u8], at: usize, wrapping: &mut Wrapping) -> Option<usize> {
    let name_end = skip_while(line, at + 1, |byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if !has_at(line, at, b"{") || !(has_at(line, name_end, b"=\"") || has_at(line, at, b"{}")) {
        return None;
    }
    let close = if has_at(line, at, b"{}") { at + 1 } else { at + memchr::memmem::find(&line[at..], b"\"}")? + 1 };
    for label in line[at + 1..close].split(|byte| *byte == b',') {
        let mut halves = label.trim_ascii().splitn(2, |byte| *byte == b'=');
        if let (Some(name), Some([b'"', value @ .., b'"'])) = (halves.next(), halves.next())
            && names_a_stream(name)
        {
            wrapping.stream.add(value);
        }
    }
    Some(skip_while(line, close + 1, |byte| byte == b' '))
}

/// Labels such as the level vary within one process's stream, and must not split it.
pub fn names_a_stream(label: &[u8]) -> bool {
    !matches!(label, b"level" | b"detected_level" | b"severity" | b"stream" | b"filename" | b"logtag")
}

/// `| primary | `
fn zuul_host(line: &[u8], at: usize) -> Option<usize> {
    let host_end = skip_while(line, at + 2, is_name_byte);
    has_at(line, at, b"| ").then(|| if has_at(line, host_end, b" | ") { host_end + 3 } else { at + 2 })
}

/// `aws logs tail`: `kube-apiserver-0a1b `
fn cloudwatch_stream(line: &[u8], at: usize, wrapping: &mut Wrapping) -> Option<usize> {
    let end = skip_while(line, at, is_name_byte);
    let (name, id) = line.get(at..end)?.split_at(memchr::memrchr(b'-', &line[at..end])?);
    let is_eks =
        [b"kube-".as_slice(), b"authenticator", b"cloud-controller"].iter().any(|start| name.starts_with(start));
    if !is_eks || id.len() < 5 || !id[1..].iter().all(u8::is_ascii_hexdigit) || !has_at(line, end, b" ") {
        return None;
    }
    wrapping.stream.add(&line[at..end]);
    Some(end + 1)
}

/// `node-1 kubelet[1234]: `. The process id is left out, so that restarts stay in one stream.
fn host_and_unit(line: &[u8], at: usize, wrapping: &mut Wrapping) -> Option<usize> {
    let host_end = skip_while(line, at, is_name_byte);
    if host_end == at || !has_at(line, host_end, b" ") {
        return None;
    }
    let unit_end = skip_while(line, host_end + 1, |byte| is_name_byte(byte) || matches!(byte, b'@' | b'/'));
    let process_end = skip_digits(line, unit_end + 1);
    let has_process = has_at(line, unit_end, b"[") && has_at(line, process_end, b"]");
    let colon = if has_process { process_end + 1 } else { unit_end };
    let is_whole = unit_end > host_end + 1 && has_at(line, colon, b":");
    // Without a process id, `fatal error: …` and `host Trace[1]: …` have the same shape.
    let is_unit = || {
        let unit = &line[host_end + 1..unit_end];
        let looks_like_host = || line[at..host_end].iter().any(|byte| !byte.is_ascii_alphabetic());
        unit != b"Trace"
            && (has_process || at < 24 && line[0] > b'9' || looks_like_host() && unit[0].is_ascii_lowercase())
    };
    if !is_whole || !is_unit() || !matches!(line.get(colon + 1), None | Some(b' ')) {
        return None;
    }
    // What systemd says of a service, such as that it exited, belongs with that service's own lines.
    let subject = || {
        // Older releases write `Unit kubelet.service entered failed state.`
        let lead = [": Unit ", ": Failed to start "].into_iter().find(|lead| has_at(line, colon, lead.as_bytes()));
        let start = colon + lead.map_or(2, str::len);
        let word = line.get(start..skip_while(line, start, is_name_byte))?;
        // They also name a unit by its description, and the kubelet's opens with its name.
        word.strip_suffix(b".service").or((lead.is_some() && word == b"kubelet").then_some(word))
    };
    let unit = &line[host_end + 1..unit_end];
    match unit.strip_suffix(b".service").or_else(|| (unit == b"systemd").then(subject)?) {
        Some(service) => {
            wrapping.add_host(&line[at..host_end]);
            wrapping.stream.add(service);
            wrapping.is_entry |= unit == b"systemd";
        }
        None => wrapping.add_host(&line[at..unit_end]),
    }
    Some(colon + 2)
}

/// `Apr  9 01:56:12 node-1 kubelet[1234]: `, with the month in any language.
fn syslog(line: &[u8], wrapping: &mut Wrapping) -> Option<usize> {
    let month_end = skip_until(line, 0, [b' ']).min(12);
    let day = skip_while(line, month_end, |byte| byte == b' ');
    let day_end = skip_while(line, day, |byte| byte.is_ascii_digit());
    let day = stamp::number(line, day, (day_end - day).min(3)).filter(|day| month_end > 0 && (1..=31).contains(day))?;
    let (time, end) = stamp::clock(line, day_end + 1)?;
    let month = stamp::month(&line[..month_end]);
    wrapping.add_stamp(month.map(|month| Stamp::Yearless { month, day: day as i8, time }));
    Some(host_and_unit(line, end + 1, wrapping).unwrap_or(end + 1))
}

/// `journalctl -o short-full`: `Thu 2026-04-09 01:56:12 CEST node-1 kubelet[1234]: `
fn after_weekday(line: &[u8], wrapping: &mut Wrapping) -> Option<usize> {
    let (stamp, mut end) = stamp::dated(line, 4).filter(|_| line[3] == b' ')?;
    if matches!(stamp, Stamp::Wall { .. }) {
        end = skip_while(line, end + 1, |byte| byte != b' ');
    }
    host_and_unit(line, end + 1, wrapping).inspect(|_| wrapping.add_stamp(Some(stamp)))
}

/// `[pod/NAME/CONTAINER] `, a CI job's `[TIME] ` or `[NAME]   | `, or `[   12.000000] node-1 kubelet[1234]: `.
fn bracketed(line: &[u8], wrapping: &mut Wrapping) -> Option<usize> {
    let close = memchr::memchr(b']', &line[..line.len().min(400)])?;
    let inside = &line[1..close];
    if let Some(name) = inside.strip_prefix(b"pod/") {
        wrapping.stream.add(name);
    } else if let Some((stamp, end)) = stamp::dated(inside, 0) {
        wrapping.add_stamp(Some(stamp));
        // Rust's env_logger puts a level and a module in the same brackets.
        let word = inside[end..].trim_ascii_start().split(|byte| *byte == b' ').next();
        wrapping.level = word.and_then(Level::parse).or(wrapping.level);
    } else if inside.contains(&b'.') && inside.trim_ascii().iter().all(|byte| byte.is_ascii_digit() || *byte == b'.') {
        return host_and_unit(line, close + 2, wrapping);
    } else {
        return gutter(line, close + 1);
    }
    Some(close + 1 + usize::from(has_at(line, close + 1, b" ")))
}

/// How many names `prefix` consists of, as stern and `docker compose logs` write them.
pub fn name_columns(prefix: &[u8]) -> Option<usize> {
    let words: Vec<_> =
        prefix.strip_suffix(b" ")?.split(|byte| *byte == b' ').filter(|word| !word.is_empty()).collect();
    let are_names = words.iter().all(|word| *word == b"|" || word.iter().all(|byte| is_column_byte(*byte)));
    (are_names && (1..=3).contains(&words.len()) && words[0][0].is_ascii_lowercase()).then_some(words.len())
}

/// Strips the names that start every line of this input. A line has them only once.
pub fn strip_names(text: &mut Text, wrapping: &mut Wrapping, columns: &mut usize) -> bool {
    let (mut at, mut names) = (0, Vec::new());
    for _ in 0..*columns {
        let start = skip_while(text, at, |byte| byte == b' ');
        at = skip_while(text, start, |byte| is_column_byte(byte) || byte == b'|');
        if at == start || !matches!(text.get(at), None | Some(b' ')) {
            return false;
        }
        names.push(start..at);
    }
    names.into_iter().filter(|name| text[name.start] != b'|').for_each(|name| wrapping.stream.add(&text[name]));
    let stripped = std::mem::take(columns) > 0;
    text.skip(if stripped { at + 1 } else { 0 });
    stripped
}

fn is_name_byte(byte: u8) -> bool {
    // Names mix letters and digits at random, so a chain of comparisons would often be mispredicted.
    static IS_IN_NAME: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0u8);
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'_');
            byte += 1;
        }
        table
    };
    IS_IN_NAME[usize::from(byte)]
}

fn is_column_byte(byte: u8) -> bool {
    is_name_byte(byte) && !byte.is_ascii_uppercase() || byte == b'/'
}
