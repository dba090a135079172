//! `cargo benchmark`.

#[cfg(unix)]
fn main() {
    regress_tests::bench::main();
}

#[cfg(not(unix))]
fn main() -> Result<(), &'static str> {
    Err("the benchmark needs Linux")
}
