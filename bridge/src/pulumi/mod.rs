//! Pulumi's own words: values, paths, names, assets and a stack's state. Nothing here knows of Terraform.

mod asset;
mod deployment;
mod path;
mod plugin_name;
mod property;
mod token;
mod urn;

pub(crate) use self::{
    asset::{ASSET_FOLDER, Asset, Content},
    deployment::{
        PROVIDER_TYPES, STACK_TYPE, StackResource, StackState, StoredProperties, StoredProperty, is_default_provider,
    },
    path::{PropertyPath, Segment, can_spell},
    plugin_name::PluginName,
    property::{Packed, Property, SIGNATURE, UNKNOWNS},
    token::Token,
    urn::Urn,
};
