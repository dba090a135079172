//! Invoke: a data source, an ephemeral resource or a provider's function.

use causeway_shim::{Function, Step, Value};

use crate::{
    error::{Error, Failure, Fault, Result},
    go_bridge::defaults,
    host::variable,
    model::mapping,
    pulumi::{Property, Urn},
    secrets::mark_paths,
    session::{Callee, DeployedAssets, Invocable, Report, Session},
    shape::Shape,
    spec::{Category, PackageSpec},
    steps::{numbers, warn_of_hidden_items},
    values::{Digits, to_config, to_outputs, to_outputs_in_order},
};

/// The variable that lets messages show a function's arguments, other than those that are known to be secret.
const SHOW_ARGUMENTS: &str = "CAUSEWAY_SHOW_ARGUMENTS";

pub(crate) struct InvokeRequest {
    pub(crate) token: String,
    pub(crate) arguments: Property,
    pub(crate) is_preview: bool,
}

pub(crate) enum Invoked {
    Returned(Property),
    /// The arguments are wrong, for these reasons.
    Refused(Vec<String>),
}

pub(crate) async fn invoke(session: &Session, mut request: InvokeRequest) -> Result<Invoked, Failure> {
    let invocable = session
        .package
        .invocable(&request.token)
        .map_err(|error| session.explain(error))?;
    if invocable.category == Category::Function {
        respell_keywords(&mut request.arguments, &invocable.arguments);
    }
    defaults::fill_in(&mut request.arguments, &invocable.arguments);
    let mut report = session.report(&Urn::default(), invocable.arguments.clone());
    report.register(&request.arguments);
    // Pulumi's SDKs unwrap the secrets among a function's arguments before they call it.
    let hides_arguments = variable(SHOW_ARGUMENTS).is_none();
    if hides_arguments {
        report.secrets.suspect(&request.arguments, &invocable.arguments);
    }
    let result = match run(session, &invocable, &request.arguments, &mut report).await {
        Err(error) if request.is_preview && error.is_deferral() => {
            report.warn_of_deferral(invocable.name, error);
            // The engine refuses an unknown here. This is its own answer while a provider's settings are unknown.
            Ok(Invoked::Returned(Property::empty_object()))
        }
        result => result,
    };
    let result = result.map_err(|error| report.failure(error));
    if hides_arguments && report.has_hidden() {
        report.inform(format!(
            "Pulumi does not say which arguments of a function are secret, so messages hide them all; to see them, set \
             {SHOW_ARGUMENTS}=true"
        ));
    }
    report.flush().await;
    result
}

/// The Go bridge's SDKs send an argument such as `class_` without its underscore.
fn respell_keywords(arguments: &mut Property, shape: &Shape) {
    for field in shape.fields() {
        let plain = field.property.strip_suffix('_');
        if let Some(plain) = plain.filter(|plain| shape.by_property(plain).is_none() && !arguments.get(plain).is_null())
        {
            arguments.set(&field.property, arguments.get(plain).clone());
            arguments.set(plain, Property::Null);
        }
    }
}

async fn run(
    session: &Session,
    invocable: &Invocable<'_>,
    arguments: &Property,
    report: &mut Report,
) -> Result<Invoked> {
    let config = to_config(
        arguments,
        &invocable.arguments,
        Some(invocable.name),
        &Digits::default(),
    );
    let _files = session
        .assets
        .lend(arguments, &invocable.arguments, &DeployedAssets::default(), report)
        .await?;
    let validated = match config.clone() {
        Ok(config) => validate(&invocable.callee, config, report).await,
        Err(error) => Err(error),
    };
    if validated.is_err() {
        return Ok(Invoked::Refused(report.check_failures(validated)?));
    }
    let value = call(session, invocable, config?, report).await?;
    let result = to_result(invocable, &value, arguments, report);
    let has_integers = session.package.spec.manifest.integers;
    numbers::check(invocable.name, &value, &invocable.result, has_integers, report)?;
    if invocable.category == Category::Function {
        return Ok(Invoked::Returned(bare(result, invocable, &session.package.spec)?));
    }
    Ok(Invoked::Returned(result))
}

/// A function's object as the whole result. SDKs take any other value from the result's one member.
fn bare(result: Property, function: &Invocable, spec: &PackageSpec) -> Result<Property> {
    let Some(field) = function.result.by_name(mapping::RESULT) else {
        return Ok(result);
    };
    let returned = result.get(&field.property);
    if !matches!(field.shape, Shape::Object(_)) {
        return Ok(Property::from_iter([(&field.property, returned.clone())]));
    }
    let with_secrecy = |member: &Property| {
        if returned.is_secret() {
            member.clone().secret()
        } else {
            member.clone()
        }
    };
    let mut members: Property = returned.members().map(|(key, it)| (key, with_secrecy(it))).collect();
    // The parameter is of the Go bridge's SDK, or of one of ours that reads `result`. Neither may find nothing.
    if !spec.has_bare_results && !spec.is_plugin {
        if field.shape.by_property(&field.property).is_some() {
            return Err(Error::new(format!(
                "the SDK may take `{}` for the whole result of `{}`, or for one member; run `pulumi install`",
                field.property, function.name
            )));
        }
        members.set(&field.property, returned.clone());
    }
    Ok(members)
}

async fn validate(callee: &Callee, config: Value, report: &mut Report) -> Result<()> {
    match callee {
        Callee::DataSource(source) => Ok(source.validate(config, &mut report.warnings).await?),
        Callee::Ephemeral(ephemeral) => Ok(ephemeral.validate(config, &mut report.warnings).await?),
        Callee::Function(_) => Ok(()),
    }
}

async fn call(session: &Session, invocable: &Invocable<'_>, config: Value, report: &mut Report) -> Result<Value> {
    match &invocable.callee {
        Callee::DataSource(source) => Ok(source.read(config, &mut report.warnings).await?),
        Callee::Ephemeral(_) if session.cancelled.is_cancelled() => Err(Error::new("the run was cancelled")),
        Callee::Ephemeral(ephemeral) => {
            let (result, lease) = ephemeral.open(config, &mut report.warnings).await?;
            report.register(&to_outputs(&result, &invocable.result).secret());
            session.leases.keep(lease, invocable.name, report.fork());
            Ok(result)
        }
        Callee::Function(function) => {
            let returned = call_function(function, &invocable.arguments, &config).await?;
            Ok(Value::from_iter([(mapping::RESULT, returned)]))
        }
    }
}

/// `config` has each argument under its position, and all the variadic ones under theirs.
async fn call_function(function: &Function, shape: &Shape, config: &Value) -> Result<Value> {
    let fixed = function.signature().parameters.len();
    let at = |position: usize| Step::Attribute(position.to_string());
    let variadic = config.get(&fixed.to_string());
    if !matches!(variadic, Value::Null | Value::List(_)) {
        return Err(Fault::at(&shape.property_path(&[at(fixed)]), "expected a list of arguments").into());
    }
    let arguments = (0..fixed)
        .map(|position| config.get(&position.to_string()))
        .chain(variadic.elements());
    let mut result = function.call(arguments.cloned().collect()).await;
    // The provider names an argument by its index, and the user by its property.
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

fn to_result(invocable: &Invocable, value: &Value, arguments: &Property, report: &mut Report) -> Property {
    let shape = &invocable.result;
    report.shape = shape.clone();
    numbers::warn_of_rounding(invocable.name, &Digits::of(value, shape), shape, report);
    warn_of_hidden_items(value, shape, &invocable.rules, report);
    // Only the result of a data source or an ephemeral resource repeats its arguments.
    let repeated = if invocable.category == Category::Function {
        &Property::Null
    } else {
        arguments
    };
    let mut result = to_outputs_in_order(value, shape, repeated);
    let is_wholly_secret = match invocable.callee {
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
    report.register(&result);
    mark_paths(&mut result, &[repeated]);
    report.secrets.mark_copies(&mut result, shape, arguments);
    result
}
