//! One test for each fault that users have reported against the Go bridge, named after its report.
//!
//! `bridge_N` is issue N of pulumi/pulumi-terraform-bridge, `ptp_N` of pulumi/pulumi-terraform-provider, `pulumi_N`
//! of pulumi/pulumi, and any other `NAME_N` of pulumi/pulumi-NAME. Each is reduced to a case on the fixture provider
//! or, in `downloads.rs`, to a registry on loopback.
//!
//! Each test begins by recording whether the Go bridge fails it, which the long run in `go_bridge.rs` checks.

#[path = "../acquire/random.rs"]
mod random;
#[path = "../support/mod.rs"]
mod support;

mod config;
mod diffs;
mod downloads;
mod failures;
mod features;
mod go_bridge;
mod imports;
mod memory;
mod names;
mod upgrades;
mod values;

use std::sync::LazyLock;

use go_bridge::shared_project;
use support::Life;

/// The run of all the cases that need no commands of their own.
static LIFE: LazyLock<Life> = LazyLock::new(|| {
    let cases = [diffs::cases(), values::cases(), imports::id_cases(), features::cases()];
    Life::of(&shared_project(cases.concat()))
});
