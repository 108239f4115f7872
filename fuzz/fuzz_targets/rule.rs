//! Rule files. One that loads is also run, on its own text, which holds its examples.
#![no_main]

use planelint::Linter;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(linter) = Linter::new(&[("mine.toml", text)]) {
        linter.check_bytes("a.log", text.as_bytes()).to_text();
    }
});
