//! The newer features of providers, a file for each. `docs/features.md` describes them.
//!
//! Each runs through the Pulumi CLI on both protocols, and its requests are compared with those of OpenTofu or
//! Terraform. `cases/` has more such comparisons, for write-only attributes and identities.

#[path = "../support/mod.rs"]
mod support;

mod actions;
mod deferral;
mod discovery;
mod ephemeral;
mod functions;
mod identity;
mod moves;
mod published;
mod write_only;

use fs_err as fs;
use regress_tests::{Sandbox, Tofu};
use serde_json::{Value, json};
use support::Case;

/// The Framework on protocols 6 and 5.
const FRAMEWORKS: &[&str] = &["framework", "framework5"];
const ALL: &[&str] = &["sdkv2", "framework", "framework5"];

/// A case's name under each of `sdks`.
fn names(sdks: &[&str], case: &str) -> Vec<String> {
    sdks.iter().map(|sdk| format!("{sdk}_{case}")).collect()
}

/// An invoke in Pulumi YAML.
fn invoke(token: &str, arguments: Value) -> Value {
    json!({"fn::invoke": {"function": token, "arguments": arguments}})
}

/// Gives OpenTofu or Terraform the first release of a case, as the provider `fixture`.
fn serving(case: &Case, sdk: &str, tofu: Tofu) -> Tofu {
    tofu.add_fixture("1.0.0", &case.spec_for(sdk, 0));
    tofu
}

/// The text of a file in the project's folder.
fn read(sandbox: &Sandbox, name: &str) -> String {
    fs::read_to_string(sandbox.folder("project").join(name)).unwrap()
}
