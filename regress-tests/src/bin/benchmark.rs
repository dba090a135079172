//! `cargo benchmark`.

fn main() {
    regress_tests::bench::main();
}
