//! A provider's schema under a spec: the tokens of its types, the shape of each, and whether the spec fits.

pub(crate) mod audit;
pub(crate) mod mapping;
mod names_record;
#[cfg(test)]
mod tests;
mod tokens;

pub(crate) use self::{
    mapping::{FunctionShapes, Rules},
    names_record::NamesRecord,
    tokens::{Tokens, TypeName},
};
