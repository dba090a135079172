//! A type of one of the project's packages, and its inputs, as they are typed on a command line.

use anyhow::{Context as _, Result, anyhow, bail, ensure};

use super::stack::{RevealedStack, check_and_configure};
use crate::{
    host::Sdk,
    pulumi::{Property, Token},
    session::Session,
    shape::Shape,
    spec::Category,
    text::suggestion,
};

/// One input.
pub(crate) struct TypedInput<'a> {
    pub(crate) name: &'a str,
    pub(crate) text: &'a str,
    pub(crate) is_secret: bool,
}

/// Runs `work` with the token of a resource type or an action, in the first of `packages` that has it. The provider is
/// configured as the stack's default one is.
pub(super) async fn with_type<T>(
    category: Category,
    wanted: &str,
    packages: Vec<Sdk>,
    stack: &RevealedStack,
    work: impl AsyncFn(&Session, &Sdk, &str) -> Result<T>,
) -> Result<T> {
    let is_action = category == Category::Action;
    let mut known = Vec::new();
    for sdk in likely(packages, wanted) {
        let found = Session::with(&sdk.spec, async |session| {
            let tokens = &session.package.tokens;
            for (token, name) in if is_action { &tokens.actions } else { &tokens.resources } {
                let shortened = Token::parse(token).map_or_else(|| token.clone(), Token::shortened);
                let spellings = [name.clone(), token.clone(), shortened];
                if spellings.iter().any(|spelling| spelling == wanted) {
                    let package = sdk.spec.name();
                    let configured = check_and_configure(session, stack.config.get(package)).await;
                    configured.with_context(|| format!("the stack's config for {package}"))?;
                    return work(session, &sdk, token).await.map(Some);
                }
                known.extend(spellings);
            }
            Ok(None)
        });
        if let Some(found) = found.await? {
            return Ok(found);
        }
    }
    let kind = if is_action { "action" } else { "resource type" };
    let near = suggestion(wanted, known.iter().map(String::as_str));
    bail!(
        "no package of the project has the {kind} `{wanted}`{near}\n`causeway types PACKAGE` lists what a provider has"
    )
}

/// The packages that a type's name points to, or else all. Each takes a provider's start to look into.
fn likely(mut packages: Vec<Sdk>, wanted: &str) -> Vec<Sdk> {
    let prefix = wanted.split([':', '_']).next().unwrap_or_default();
    let is_named = |sdk: &Sdk| sdk.spec.name() == prefix || sdk.spec.source.provider_type() == prefix;
    if packages.iter().any(is_named) {
        packages.retain(is_named);
    }
    packages.dedup();
    packages
}

/// A name may have either spelling. A text is converted later, as config is, unless it must be JSON. Messages put `flag`
/// before a name.
pub(super) fn read_inputs(typed: &[TypedInput], shape: &Shape, flag: &str) -> Result<Property> {
    let mut inputs = Property::empty_object();
    for &TypedInput { name, text, is_secret } in typed {
        let field = shape.by_property(name).or(shape.by_name(name)).ok_or_else(|| {
            let known: Vec<_> = shape.fields().iter().map(|field| field.property.as_str()).collect();
            let known = if known.is_empty() {
                "none".to_owned()
            } else {
                known.join(", ")
            };
            anyhow!("{flag}{name}: {}\nThe inputs: {known}", shape.no_such_property(name))
        })?;
        let is_new = inputs.get(&field.property).is_null();
        ensure!(
            is_new,
            "{flag}{name}: it is given twice; write several values as one JSON list"
        );
        let value: Property = match (&field.shape, serde_json::from_str::<serde_json::Value>(text)) {
            (Shape::String | Shape::Number | Shape::Exact | Shape::Bool, _) | (Shape::Dynamic, Err(_)) => text.into(),
            (_, Ok(json)) => json.into(),
            (_, Err(_)) => bail!("{flag}{name}: this takes a list or an object; write it as JSON"),
        };
        inputs.set(&field.property, if is_secret { value.secret() } else { value });
    }
    Ok(inputs)
}
