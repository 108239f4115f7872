//! Containers, wrappers, every log format and traces, through to the text report.
#![no_main]

use std::sync::LazyLock;

use planelint::Linter;

static LINTER: LazyLock<Linter> = LazyLock::new(|| Linter::new(&[]).unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    LINTER.check_bytes("a.log", bytes).to_text();
});
