//! What Pulumi's tools are told of a package: its schema, and the mapping for `pulumi convert`.

mod converter_mapping;
mod examples;
mod json;
mod schema;
mod schema_head;
mod schema_types;
mod shared_types;
#[cfg(test)]
mod tests;

pub(crate) use self::{
    converter_mapping::{CONVERTER_KEYS, ConverterMapping},
    examples::{CODE_END, CODE_START, EXAMPLES_HEADING},
    schema::{FunctionSpec, PackageSchema, terraform_config_token},
    schema_types::is_required_output,
};
