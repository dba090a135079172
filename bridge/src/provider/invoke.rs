//! Invoke: a data source, an ephemeral resource or a provider's function.

use std::sync::atomic::Ordering;

use causeway_proto::pulumi as wire;
use causeway_shim::{DataSource, Ephemeral, Function, Provider, Step, Value};
use tonic::Status;

use super::{assets, bridged::Bridged, numbers, operation::warn_of_hidden_items, report::Report};
use crate::{
    convert::{Digits, show_in_order, to_config},
    error::{Error, Fault, Result},
    manifest::Type,
    mapping::{Field, Owner, RESULT, Shape, argument_name, rules},
    naming::Invoked,
    package::FunctionSpec,
    property::Property,
    secrets::{HIDDEN, mark_paths},
    variable,
};

/// The variable that lets messages show a function's arguments, other than those that are known to be secret.
const SHOW_ARGUMENTS: &str = "CAUSEWAY_SHOW_ARGUMENTS";

/// A Pulumi function.
pub(super) struct Invocable<'a> {
    /// Its Terraform name.
    pub(super) name: &'a str,
    pub(super) callee: Callee,
    pub(super) arguments: Shape,
    pub(super) result: Shape,
    rules: Type,
}

pub(super) enum Callee {
    DataSource(DataSource),
    Ephemeral(Ephemeral),
    Function(Function),
}

impl<'a> Invocable<'a> {
    pub(super) fn new(provider: &Provider, kind: Invoked, name: &'a str, of_type: Type) -> Result<Self> {
        let callee = match kind {
            Invoked::DataSource => Callee::DataSource(provider.data_source(name)?),
            Invoked::Ephemeral => Callee::Ephemeral(provider.ephemeral(name)?),
            Invoked::Function => Callee::Function(provider.function(name)?),
        };
        let rules = rules(&of_type.attributes);
        let both = |block| {
            let shape = Shape::of(block, Owner::Other, &rules);
            (shape.clone(), shape)
        };
        let (arguments, result) = match &callee {
            Callee::DataSource(source) => both(&source.schema().block),
            Callee::Ephemeral(ephemeral) => both(&ephemeral.schema().block),
            Callee::Function(function) => Shape::of_function(function.signature(), &rules),
        };
        Ok(Invocable {
            name,
            callee,
            arguments,
            result,
            rules: of_type,
        })
    }

    /// An object of all its arguments and results, under the Terraform names that a manifest knows them by.
    pub(super) fn outline(&self) -> Shape {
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
                name: argument_name(&parameter.name, position),
                ..field
            })
        });
        Shape::object(arguments.chain(self.result.fields().iter().cloned()).collect())
    }

    pub(super) fn spec(&self) -> FunctionSpec<'_> {
        let (kind, description, deprecated) = match &self.callee {
            Callee::DataSource(it) => (
                Invoked::DataSource,
                &it.schema().block.description,
                it.schema().block.deprecated,
            ),
            Callee::Ephemeral(it) => (
                Invoked::Ephemeral,
                &it.schema().block.description,
                it.schema().block.deprecated,
            ),
            Callee::Function(it) => (
                Invoked::Function,
                &it.signature().description,
                it.signature().deprecated,
            ),
        };
        let description = self.rules.docs.as_ref().unwrap_or(description);
        FunctionSpec {
            kind,
            arguments: &self.arguments,
            result: &self.result,
            description,
            deprecated,
        }
    }

    async fn validate(&self, config: Value, report: &mut Report) -> Result<()> {
        match &self.callee {
            Callee::DataSource(source) => Ok(source.validate(config, &mut report.warnings).await?),
            Callee::Ephemeral(ephemeral) => Ok(ephemeral.validate(config, &mut report.warnings).await?),
            Callee::Function(_) => Ok(()),
        }
    }

    async fn call(&self, bridged: &Bridged, config: Value, report: &mut Report) -> Result<Value> {
        match &self.callee {
            Callee::DataSource(source) => Ok(source.read(config, &mut report.warnings).await?),
            Callee::Ephemeral(_) if bridged.cancelled.load(Ordering::SeqCst) => {
                Err(Error::new("the run was cancelled"))
            }
            Callee::Ephemeral(ephemeral) => {
                let (result, lease) = ephemeral.open(config, &mut report.warnings).await?;
                report.learn(&show_in_order(&result, &self.result, &Property::Null).secret());
                bridged.leases.keep(lease, self.name, report.fork());
                Ok(result)
            }
            Callee::Function(function) => Ok([(RESULT, self.call_function(function, &config).await?)]
                .into_iter()
                .collect()),
        }
    }

    /// `config` has each argument under its position, and all the variadic ones under theirs.
    async fn call_function(&self, function: &Function, config: &Value) -> Result<Value> {
        let fixed = function.signature().parameters.len();
        let at = |position: usize| Step::Attribute(position.to_string());
        let rest = config.get(&fixed.to_string());
        if !matches!(rest, Value::Null | Value::List(_)) {
            return Err(Fault::at(
                &self.arguments.property_path(&[at(fixed)]),
                "expected a list of arguments",
            )
            .into());
        }
        let arguments = (0..fixed)
            .map(|position| config.get(&position.to_string()))
            .chain(rest.elements());
        let mut result = function.call(arguments.cloned().collect()).await;
        if let Err(causeway_shim::Error::Diagnostics(errors)) = &mut result {
            for path in errors.iter_mut().map(|error| &mut error.path.0) {
                match path.first() {
                    Some(&Step::Index(index)) if index < fixed => path[0] = at(index),
                    Some(&Step::Index(index)) => _ = path.splice(..1, [at(fixed), Step::Index(index - fixed)]),
                    _ => {}
                }
            }
        }
        Ok(result?)
    }

    fn show(&self, value: &Value, arguments: &Property, report: &mut Report) -> Property {
        report.turn_to(self.result.clone());
        numbers::warn_of_rounding(self.name, &Digits::of(value, &self.result), &self.result, report);
        warn_of_hidden_items(value, &self.result, &self.rules, report);
        let like = if matches!(self.callee, Callee::Function(_)) {
            &Property::Null
        } else {
            arguments
        };
        let mut result = show_in_order(value, &self.result, like);
        let is_wholly_secret = match self.callee {
            Callee::DataSource(_) => false,
            Callee::Ephemeral(_) => true,
            // There is no telling how the result derives from the arguments.
            Callee::Function(_) => arguments.any(&Property::is_secret),
        };
        if is_wholly_secret {
            result = result
                .members()
                .map(|(key, member)| (key, member.clone().secret()))
                .collect();
        }
        report.learn(&result);
        mark_paths(&mut result, &[like]);
        report.secrets.mark_copies(&mut result, &self.result, arguments);
        result
    }
}

pub(super) async fn invoke(bridged: &Bridged, request: wire::InvokeRequest) -> Result<wire::InvokeResponse, Status> {
    let invocable = bridged
        .report("", Shape::Dynamic)
        .finish(bridged.invocable(&request.tok))
        .await?;
    let mut report = bridged.report("", invocable.arguments.clone());
    let arguments = report.receive(request.args);
    // Pulumi's SDKs unwrap the secrets among a function's arguments before they call it.
    let hides_arguments = variable(SHOW_ARGUMENTS).is_none();
    if hides_arguments {
        report.secrets.suspect(&arguments, &invocable.arguments);
    }
    let invoked = async {
        let config = to_config(
            &arguments,
            &invocable.arguments,
            Some(invocable.name),
            &Digits::default(),
        );
        let _files = assets::lend(&arguments, &invocable.arguments, &mut report).await?;
        let valid = match config.clone() {
            Ok(config) => invocable.validate(config, &mut report).await,
            Err(error) => Err(error),
        };
        if valid.is_err() {
            return Ok(wire::InvokeResponse {
                r#return: None,
                failures: report.failures(valid)?,
            });
        }
        let value = invocable.call(bridged, config?, &mut report).await?;
        let result = invocable.show(&value, &arguments, &mut report);
        numbers::check(invocable.name, &value, &invocable.result, &mut report)?;
        Ok(wire::InvokeResponse {
            r#return: result.to_struct(),
            failures: Vec::new(),
        })
    };
    let result = invoked.await;
    let reply = report.finish(result).await;
    let has_hidden = match &reply {
        Ok(reply) => reply.failures.iter().any(|failure| failure.reason.contains(HIDDEN)),
        Err(status) => status.message().contains(HIDDEN),
    };
    if hides_arguments && has_hidden {
        report.inform(format!(
            "Pulumi does not say which arguments of a function are secret, so messages hide them all; to see them, set \
             {SHOW_ARGUMENTS}=true"
        ));
        report.finish(Ok(())).await?;
    }
    reply
}
