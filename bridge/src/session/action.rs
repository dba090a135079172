//! What a Pulumi resource stands for if it runs an action.

use causeway_shim::{ActionType, Provider};

use crate::{
    error::Result,
    model::{Rules, mapping},
    shape::Shape,
    spec::manifest,
};

pub(crate) struct MappedAction<'a> {
    /// Its Terraform name.
    pub(crate) name: &'a str,
    pub(crate) action: ActionType,
    /// Its arguments. The resource has its triggers besides.
    pub(crate) shape: Shape,
    pub(crate) rules: manifest::Type,
}

impl<'a> MappedAction<'a> {
    pub(crate) fn new(provider: &Provider, name: &'a str, rules: manifest::Type) -> Result<Self> {
        let action = provider.action(name)?;
        let shape = mapping::of_action(&action.schema().block, &Rules::of(&rules.attributes));
        Ok(MappedAction {
            name,
            action,
            shape,
            rules,
        })
    }
}
