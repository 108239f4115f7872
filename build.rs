fn main() {
    // The embedding macro tracks the files it saw, but not a file added since.
    println!("cargo::rerun-if-changed=rules");
}
