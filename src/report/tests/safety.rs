//! Text from an input stays text, and keeps no secret, in every format.

use super::*;
use crate::finding::Excerpt;

/// In each, the secret holds `s3cr3t`.
const SECRETS: &[&str] = &[
    "Authorization: Bearer s3cr3t",
    r#"\"Authorization\":[\"Basic s3cr3t==\"]"#,
    "curl -H 'bearer abc.s3cr3t-_'",
    "mysql://root:s3cr3t@tcp(db:3306)/k3s",
    "redis://:a/s3cr3t@b@cache",
    "eyJhbGciOiJSUzI1NiJ9.s3cr3t.c2ln",
    "kubeadm join --token abcdef.s3cr3t0123456789",
    "--password=s3cr3t",
    "GET /x?access_token=s3cr3t&watch=true",
    r#"{"client_secret": "a s3cr3t"}"#,
    "    password: s3cr3t",
    "-----BEGIN RSA PRIVATE KEY-----\nMIIs3cr3t\n-----END RSA PRIVATE KEY-----",
    r"-----BEGIN PRIVATE KEY-----\nMIIs3cr3t",
    "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQs3cr3tVJTUt9Us",
];

#[test]
fn every_format_masks_every_secret() {
    for secret in SECRETS {
        let mut report = sample::report_saying(secret);
        // A key spans lines, which a path or an excerpt cannot.
        report.findings.iter_mut().flat_map(|it| &mut it.labels).for_each(|label| label.path = "a.log".into());
        for &format in Format::value_variants() {
            let text = rendered(format, &report, &sample::context());
            assert_eq!(text.lines().find(|line| line.contains("s3cr3t")), None, "{format:?}");
        }
    }
}

#[test]
fn what_only_resembles_a_secret_is_kept() {
    for text in [
        "[invalid bearer token, service account token has expired]",
        "automountServiceAccountToken: false",
        "--anonymous-token=false --token-auth-file=/etc/tokens.csv --password=$(DB_PASSWORD)",
        r#"failed to fetch token: Post "https://10.0.0.1:6443/api/v1/users/jo@example.com""#,
        "https://[::1]:2379 and https://registry:5000/app@sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
        "/apis/admissionregistration/v1/validatingadmissionpolicybindings/somethinglong/status",
        "::1 refused, é 日本",
    ] {
        assert_eq!(printable(text), text);
    }
}

#[test]
fn a_secret_is_masked_wherever_the_mark_and_the_window_fall() {
    let long_token = format!("Bearer {}", "s3cr3t-".repeat(90));
    for secret in ["Authorization: Bearer s3cr3t-s3cr3t", "https://jo:s3cr3t-s3cr3t@host", &long_token] {
        let line = format!("{0}{secret} {0}", "pad ".repeat(80));
        for start in 0..line.len() - 5 {
            let mut excerpt = Excerpt::new(line.as_bytes(), start..start + 5);
            excerpt = escape::printable_excerpt(&excerpt);
            assert!(!excerpt.text.contains("3cr"), "{start}: {}", excerpt.text);
        }
    }
}

#[test]
fn no_format_passes_on_an_escape_or_a_command() {
    let words = "word ::error::x ".repeat(20);
    let hostile =
        format!("::error::x \x1b[2J\u{9b}\u{202e}\r::add-mask::x\n  ::error::x ##[error]x ###vso[task.x] {words}");
    for &format in Format::value_variants() {
        let text = rendered(format, &sample::report_saying(&hostile), &sample::context());
        for banned in ["\x1b", "\u{9b}", "\u{202e}", "\r", "##[", "##vso["] {
            assert!(!text.contains(banned), "{format:?} has {banned:?}");
        }
        let is_ours = |line: &&str| format == Format::Github && line.contains(" title=planelint");
        let command = text.lines().filter(|line| !is_ours(line)).find(|line| line.trim_start().starts_with("::"));
        assert_eq!(command, None, "{format:?}");
    }
}

#[test]
fn markup_stays_text() {
    let report = sample::report_saying("</script><img src=x> ]]> \"&x; ``` [a](1) @all www.x.org {0}");
    let text = |format| rendered(format, &report, &sample::context());
    assert!(!text(Format::Html).contains("<img"));
    assert!(!text(Format::Junit).contains("<img") && !text(Format::Junit).contains("&x;"));
    assert!(
        text(Format::Markdown)
            .contains("`</script><img` `src=x>` `]]>` `\"&x;` ```` ``` ```` `[a](1)` `@all` `www.x.org`")
    );
    assert!(text(Format::Markdown).contains("\n````text\n"));
    let message = parsed(Format::Sarif, &report)["runs"][0]["results"][0]["message"]["text"].to_string();
    assert!(message.contains("{{0}}") && !message.contains("[a](1)"));
}

#[test]
fn json_escapes_a_command_without_changing_it() {
    assert_eq!(
        parsed(Format::Json, &sample::report_saying("###[a]\n\"b\""))["findings"][0]["message"],
        "###[a]\n\"b\""
    );
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn any_text_renders_at_any_width(text in "(\\PC|[\\s`#\\[:]|token=|://|@){0,60}", width in 0..90_usize) {
        for &format in Format::value_variants() {
            let context = Context { width, ..sample::context() };
            prop_assert!(!rendered(format, &sample::report_saying(&text), &context).is_empty());
        }
    }
}
