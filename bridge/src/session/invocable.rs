//! What a Pulumi function stands for: a data source, an ephemeral resource or a provider's function.

use causeway_shim::{Block, DataSource, Ephemeral, Function, Provider};

use crate::{
    error::Result,
    generate::FunctionSpec,
    go_bridge::Owner,
    model::{FunctionShapes, Rules, mapping},
    shape::{Field, Shape},
    spec::{Category, manifest},
};

pub(crate) struct Invocable<'a> {
    /// Its Terraform name.
    pub(crate) name: &'a str,
    pub(crate) category: Category,
    pub(crate) callee: Callee,
    pub(crate) arguments: Shape,
    pub(crate) result: Shape,
    pub(crate) rules: manifest::Type,
}

/// The shim's handle on it.
pub(crate) enum Callee {
    DataSource(DataSource),
    Ephemeral(Ephemeral),
    Function(Function),
}

impl<'a> Invocable<'a> {
    pub(crate) fn new(
        provider: &Provider,
        category: Category,
        name: &'a str,
        rules: manifest::Type,
        hides_id: bool,
    ) -> Result<Self> {
        let callee = match category {
            Category::Ephemeral => Callee::Ephemeral(provider.ephemeral(name)?),
            Category::Function => Callee::Function(provider.function(name)?),
            _ => Callee::DataSource(provider.data_source(name)?),
        };
        let of_attributes = Rules::of(&rules.attributes);
        let of_block = |block: &Block| {
            let shape = mapping::of_block(block, Owner::Other, &of_attributes);
            FunctionShapes {
                arguments: shape.clone(),
                result: shape,
            }
        };
        let FunctionShapes { arguments, result } = match &callee {
            Callee::DataSource(source) if hides_id => of_block(&mapping::without_id_input(&source.schema().block)),
            Callee::DataSource(source) => of_block(&source.schema().block),
            Callee::Ephemeral(ephemeral) => of_block(&ephemeral.schema().block),
            Callee::Function(function) => mapping::of_function(function.signature(), &of_attributes),
        };
        Ok(Invocable {
            name,
            category,
            callee,
            arguments,
            result,
            rules,
        })
    }

    /// An object of all its arguments and results, under the Terraform names that a manifest knows them by.
    pub(crate) fn outline(&self) -> Shape {
        let Callee::Function(function) = &self.callee else {
            return self.result.clone();
        };
        let parameters = function
            .signature()
            .parameters
            .iter()
            .chain(&function.signature().variadic);
        let arguments = parameters.enumerate().filter_map(|(position, parameter)| {
            let field = self.arguments.by_name(&position.to_string())?.clone();
            Some(Field {
                name: mapping::argument_name(&parameter.name, position),
                ..field
            })
        });
        Shape::object(arguments.chain(self.result.fields().iter().cloned()).collect())
    }

    pub(crate) fn for_schema(&self) -> FunctionSpec<'_> {
        let (description, deprecated) = match &self.callee {
            Callee::DataSource(it) => (&it.schema().block.description, it.schema().block.deprecated),
            Callee::Ephemeral(it) => (&it.schema().block.description, it.schema().block.deprecated),
            Callee::Function(it) => (&it.signature().description, it.signature().deprecated),
        };
        FunctionSpec {
            category: self.category,
            arguments: &self.arguments,
            result: &self.result,
            description: self.rules.docs.as_ref().unwrap_or(description),
            examples: &self.rules.examples,
            deprecated,
            sdk_aliases: &self.rules.sdk_aliases,
        }
    }
}
