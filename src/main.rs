fn main() -> std::process::ExitCode {
    planelint::main()
}
