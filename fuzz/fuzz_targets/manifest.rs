//! The YAML tree, the model and the edits, through to the text report.
#![no_main]

use std::sync::LazyLock;

use planelint::Linter;

static LINTER: LazyLock<Linter> = LazyLock::new(|| Linter::new(&[]).unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    LINTER.check_bytes("a.yaml", bytes).to_text();
});
