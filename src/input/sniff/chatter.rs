//! The lines that Helm, kubectl, kustomize and a shell print around manifests.

use crate::state::DUMP_FRAME;

/// How the lines of kubectl, Helm, kubeadm, Go and a CI runner begin that have no time.
const UNTIMED_STARTS: [&str; 12] = [
    "##[error]",
    "Error from server",
    "Error: ",
    "error: ",
    "Unable to connect to the server",
    "The connection to the server",
    "LAST SEEN ",
    "[preflight]",
    "panic: ",
    "level=",
    "Trace[",
    DUMP_FRAME,
];
const WARNING_STARTS: [&str; 6] = ["Warning: ", "WARNING: ", "warning: ", "level=", "time=", "found symbolic link"];
const PROMPTS: [&str; 5] = ["$ ", "+ ", "++ ", "❯ ", "PS "];

/// What Helm says as it fetches charts, and of a release.
const PROGRESS_STARTS: [&str; 13] = [
    "Getting updates for ",
    "Hang tight while ",
    "Saving ",
    "Downloading ",
    "Deleting outdated charts",
    "Dependency ",
    "Pulled: ",
    "Digest: ",
    "Release \"",
    "NAME: ",
    "LAST DEPLOYED: ",
    "HOOKS:",
    "MANIFEST:",
];
/// What kubectl says of an object, after its kind and name.
const OUTCOMES: [&str; 5] = ["created", "configured", "unchanged", "deleted", "serverside-applied"];

pub const FENCE: &str = "```";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chatter {
    /// A line on stderr, which can land in the middle of a document.
    Aside,
    Verdict,
    Progress,
    Prompt,
    Fence,
    /// The heading above a release's values.
    Values,
    /// The heading above a chart's advice, which may quote manifests.
    Notes,
}

impl Chatter {
    pub fn of(line: &str) -> Option<Self> {
        let starts = |starts: &[&str]| starts.iter().any(|start| line.starts_with(start));
        let mut words = line.split(' ');
        let (first, second) = (words.next()?, words.next().unwrap_or_default());
        Some(match line {
            "" => return None,
            _ if first.is_empty() => return None,
            "NOTES:" => Self::Notes,
            "USER-SUPPLIED VALUES:" | "COMPUTED VALUES:" => Self::Values,
            _ if line.starts_with(FENCE) => Self::Fence,
            _ if starts(&PROMPTS) || first.ends_with('$') && !first.starts_with('#') => Self::Prompt,
            _ if starts(&WARNING_STARTS) || starts_with_time(line.as_bytes()) || is_caller(first) => Self::Aside,
            _ if starts_untimed(line) => Self::Verdict,
            _ if starts(&PROGRESS_STARTS) => Self::Progress,
            _ if first.contains('/') && !first.ends_with(':') && OUTCOMES.contains(&second) => Self::Progress,
            _ => return None,
        })
    }
}

/// Whether the text opens with a klog header or a date and time.
pub fn starts_with_time(text: &[u8]) -> bool {
    let fits = |shape: &[u8], text: &[u8]| {
        text.len() >= shape.len()
            && shape.iter().zip(text).all(|(wanted, byte)| wanted == byte || *wanted == b'0' && byte.is_ascii_digit())
    };
    match text {
        [b'I' | b'W' | b'E' | b'F', rest @ ..] if fits(b"0000 00:00:00", rest) => true,
        [b'A'..=b'S', _, _, b' ', _, rest @ ..] => fits(b"0 00:00:00 ", rest),
        _ => [b"0000-00-00T00:00:00", b"0000-00-00 00:00:00", b"0000/00/00 00:00:00"]
            .iter()
            .any(|shape| fits(*shape, text)),
    }
}

pub fn starts_untimed(line: &str) -> bool {
    UNTIMED_STARTS.iter().any(|start| line.starts_with(start))
}

/// `install.go:214:`, as Go's own logger writes it.
fn is_caller(word: &str) -> bool {
    let number = word.strip_suffix(':').and_then(|word| word.split_once(".go:"));
    number.is_some_and(|(_, number)| number.parse::<u32>().is_ok())
}
