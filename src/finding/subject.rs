//! Subjects as they compare between runs, without the parts that a cluster makes up afresh each time.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// The 5 to 10 characters of a generated name come from an alphabet with no vowels, and no 0, 1 or 3.
const GENERATED: &str = r"(?x-u)
      \d{4}-\d\d-\d\d [T\ ] \d\d:\d\d:\d\d (?:\.\d+)? (?: Z | [+-]\d\d:\d\d )?
    | [0-9a-f]{8} (?: [-_][0-9a-f]{4} ){3} [-_] [0-9a-f]{12} \b
    | (?: \b \d{1,3} (?: \.\d{1,3} ){3} \b | \[ [0-9a-f]* : [0-9a-f:.]* \] ) (?: : (?<port> \d+ ) )?
    | \b [0-9a-f]{1,4} (?: (?: :[0-9a-f]{1,4} ){7} | (?: :[0-9a-f]{1,4} )* : (?: :[0-9a-f]{1,4} )+ ) \b
    | \b \d{1,3} (?: -\d{1,3} ){3} \b
    | \b (?<id> [0-9a-f]{8,} | [a-z2-7]{26} ) \b
    | (?<suffix> (?: - (?: [bcdfghjklmnpqrstvwxz24-9]{5,10} | \d{8,} ) \b )+ )
";

/// `text` with `*` for each time, address, id and pod suffix.
pub fn without_generated(text: &str) -> String {
    /// Ports above this are handed out by the kernel. One below names a service.
    const LAST_FIXED_PORT: u32 = 32767;
    static PATTERN: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(GENERATED).ok());
    let Some(pattern) = PATTERN.as_ref() else { return text.to_owned() };
    let replace = |found: &Captures| {
        let group = |name| found.name(name).map(|group| group.as_str());
        match (group("port"), group("id"), group("suffix")) {
            (Some(port), ..) if port.parse().is_ok_and(|port: u32| port <= LAST_FIXED_PORT) => format!("*:{port}"),
            (_, Some(word), _) if !word.contains(|letter: char| letter.is_ascii_digit()) => word.to_owned(),
            (.., Some("-https")) => "-https".to_owned(),
            (.., Some(_)) => "-*".to_owned(),
            _ => "*".to_owned(),
        }
    };
    pattern.replace_all(text, replace).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn removes_what_differs_between_runs() {
        for (text, expected) in [
            ("kube-system/coredns-5dd5756b68-x7k2p", "kube-system/coredns-*"),
            ("kube-proxy-9zq4w", "kube-proxy-*"),
            ("backup-28554120-8vl2c", "backup-*"),
            ("https://10.96.14.3:443/mutate", "https://*:443/mutate"),
            ("127.0.0.1:53412", "*"),
            ("[fd00:10:96::1]:2379", "*:2379"),
            ("fd00:10:244::5", "*"),
            ("system:node:ip-10-0-12-7.ec2.internal", "system:node:ip-*.ec2.internal"),
            ("apiserver-c7uylvfxlbqccnk6myfkwetzze", "apiserver-*"),
            ("8e9e05c52164694d", "*"),
            ("node_0b9f3c52-6c1d-4a57-9d0e-2f6a8b1c3d4e", "node_*"),
            ("since 2025-04-09T01:56:54.8Z", "since *"),
        ] {
            assert_eq!(without_generated(text), expected);
        }
    }

    #[test]
    fn keeps_names_that_a_person_chose() {
        for text in
            ["etcd-0", "metrics-https", "webhook.cert-manager.io", "v1beta1.metrics.k8s.io", "system:kube-scheduler"]
        {
            assert_eq!(without_generated(text), text);
        }
    }
}
