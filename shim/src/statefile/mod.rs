//! `terraform.tfstate`: formats 3 and 4 are read, and format 4 is written.

mod address;
mod dependencies;
mod error;
mod members;
mod read;
#[cfg(test)]
mod tests;
mod v3;
mod v4;
mod write;

use std::collections::BTreeMap;

pub use self::{
    address::{InstanceAddress, Key, Part, ProviderConfig},
    error::StateError,
};
use crate::{Path, Stored, Value};

/// What a state file says of the objects that providers manage.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct StateFile {
    /// What all the snapshots of one state have in common.
    pub lineage: String,
    /// Whether Terraform 0.x wrote it. Until 0.15, a sensitive attribute lost its mark when another resource used it.
    pub is_early: bool,
    /// The objects, each after those that it depends on.
    pub instances: Vec<Instance>,
    /// The data sources, which stand for no object. What depends on one depends on all that it does.
    pub left_out: Vec<InstanceAddress>,
    /// The root module's outputs, each with whether it is sensitive.
    pub outputs: BTreeMap<String, (Value, bool)>,
}

/// One object of a resource instance.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Instance {
    /// Where it is in the configuration.
    pub address: InstanceAddress,
    /// The provider that manages it.
    pub provider: ProviderConfig,
    /// Its attributes, and what the provider keeps with them.
    pub stored: Stored,
    /// Whether it has been replaced, and is yet to be destroyed.
    pub is_deposed: bool,
    /// Whether it must be replaced.
    pub is_tainted: bool,
    /// Whether a replacement is made before it is destroyed.
    pub create_before_destroy: bool,
    /// Whether it is forgotten, and never destroyed.
    pub skip_destroy: bool,
    /// The parts of its attributes that are sensitive.
    pub sensitive: Vec<Path>,
    /// The positions, among a file's instances, of those that it depends on.
    pub dependencies: Vec<usize>,
}

impl Instance {
    /// A healthy, current object that depends on nothing.
    pub fn new(address: InstanceAddress, provider: ProviderConfig, stored: Stored) -> Instance {
        Instance {
            address,
            provider,
            stored,
            is_deposed: false,
            is_tainted: false,
            create_before_destroy: false,
            skip_destroy: false,
            sensitive: Vec::new(),
            dependencies: Vec::new(),
        }
    }
}
