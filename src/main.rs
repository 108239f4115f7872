/// A log dense with faults makes millions of small allocations, which this serves in half the time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    planelint::main()
}
