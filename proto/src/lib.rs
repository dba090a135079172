//! The gRPC messages and services that Causeway uses, and no others.
//!
//! This crate serves `causeway-shim` and `causeway`, and changes with them: it is not an API of its own.

mod batched;

pub use batched::batching;

/// The messages common to Terraform plugin protocols 5 and 6.
pub mod tfplugin {
    tonic::include_proto!("tfplugin");
}

/// The service and schema attributes of Terraform plugin protocol 5.
pub mod tfplugin5 {
    tonic::include_proto!("tfplugin5");
}

/// The service and schema attributes of Terraform plugin protocol 6.
pub mod tfplugin6 {
    tonic::include_proto!("tfplugin6");
}

/// go-plugin's control services.
pub mod plugin {
    tonic::include_proto!("plugin");
}

/// Pulumi's resource provider and engine services.
pub mod pulumi {
    tonic::include_proto!("pulumirpc");
}

/// All of the above as an encoded `FileDescriptorSet`, for the test that holds it to upstream's.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
