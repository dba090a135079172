//! The harness that runs Causeway under the real Pulumi engine, beside real OpenTofu, with no network.
//!
//! A [`Stack`] is a Pulumi project and a [`Tofu`] an OpenTofu one. Each lives in a [`Sandbox`] and has its methods.
//! [`tools`] sets up the programs that they run. Everything panics on failure, with the command's whole output.
//!
//! ```no_run
//! use regress_tests::Stack;
//! use serde_json::json;
//!
//! let stack = Stack::new();
//! stack.add_published("random", "3.9.0");
//! stack.program(json!({"resources": {"pet": {"type": "random:Pet"}}}));
//! assert_eq!(stack.up().op("pet"), "create");
//! stack.preview().assert_no_changes();
//! ```

// Windows builds only what `tests/platform.rs` needs, and so leaves helpers unused.
#![cfg_attr(windows, allow(dead_code))]

#[cfg(unix)]
pub mod bench;
mod connection;
pub mod cross;
mod deployment;
pub mod exact;
mod fixture;
mod home;
mod identity;
mod kubernetes;
#[cfg(unix)]
mod languages;
mod loopback;
mod moto;
pub mod oci;
pub mod plugin;
#[cfg(unix)]
mod postgres;
mod process;
pub mod registry;
mod sandbox;
mod stack;
mod tofu;
pub mod tools;
mod web;
#[cfg(target_os = "linux")]
mod wine;

pub use connection::Route;
pub use deployment::{Deployment, Diagnostic, Step};
pub use fixture::Fixture;
pub use home::Home;
pub use identity::Identity;
pub use kubernetes::Kubernetes;
pub use moto::Moto;
#[cfg(unix)]
pub use postgres::Postgres;
#[cfg(unix)]
pub use process::Signal;
pub use process::{Output, Process, Running, eventually};
pub use sandbox::Sandbox;
pub use stack::{Bridge, Stack, State};
pub use tofu::Tofu;
pub use web::{Reply, Request, Web};
#[cfg(target_os = "linux")]
pub use wine::{Ending, Wine};
