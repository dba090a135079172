//! Where an object lies in the remote system, as far as its state tells.
//!
//! No schema says whether two objects can coexist, or whether deleting one harms another. A [`Footprint`] gathers the
//! evidence: the identity, the inputs that the ID is made of, the object's own name, and what it refers to.

mod address;
mod evidence;
mod leaf;
mod order;
mod overlap;
#[cfg(test)]
mod tests;
mod words;

pub(crate) use self::{
    evidence::Footprint,
    leaf::FootprintType,
    order::{Collision, Replacement},
    overlap::{Relation, could_be_same, relation_to},
    words::TypeWords,
};
