//! Numbers that a double cannot hold. Outputs have the digits of a whole one as a string, whatever the SDK's type
//! says, and each language's SDK makes something else of that. Some languages' integers hold still less.

use std::sync::LazyLock;

use causeway_shim::Value;

use crate::{
    error::{Fault, Result},
    host::Project,
    model::audit,
    session::Report,
    shape::{Located, Shape},
    values::{Digits, visit_leaves},
};

/// What a program gets for a string in an output that is typed as a number.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    /// YAML, Python and JavaScript do not check.
    Digits,
    /// Go fails the output, and so whatever uses it.
    Failure,
    /// .NET and Java log a warning, and go on with 0.
    Zero,
}

static READING: LazyLock<Reading> =
    LazyLock::new(
        || match Project::current().and_then(|project| project.runtime()).as_deref() {
            Some("go") => Reading::Failure,
            Some("dotnet" | "java") => Reading::Zero,
            _ => Reading::Digits,
        },
    );

/// Tells of the long numbers in `value`, once for each attribute. Fails if the program must not be handed them.
///
/// `has_integers` is whether the package's SDK has those that the provider told of.
pub(crate) fn check(
    type_name: &str,
    value: &Value,
    shape: &Shape,
    has_integers: bool,
    report: &mut Report,
) -> Result<()> {
    if *READING == Reading::Zero {
        ensure_integers_fit(type_name, value, shape, has_integers)?;
    }
    for place in Digits::spelt_out(value, shape).places() {
        let Located { path, shape: at_place } = shape.locate(place);
        // Any language takes a string for a dynamic value.
        if !matches!(at_place.innermost(), Shape::Number) {
            continue;
        }
        let outcome = match *READING {
            Reading::Digits => "your program gets it as a string of its digits",
            Reading::Failure => "a Go program that reads it fails",
            Reading::Zero => "a .NET or Java program would get 0 for it",
        };
        let fault = Fault::at(
            &path,
            format!(
                "this number has more digits than Pulumi can carry, so {outcome}. To type it as a string, add the \
                 package again with `--exact {type_name}.{place}`"
            ),
        );
        match *READING {
            Reading::Zero => return Err(fault.into()),
            _ if !report.is_new((type_name, place)) => {}
            Reading::Failure => report.warn(fault),
            Reading::Digits => report.inform(fault.to_string()),
        }
    }
    Ok(())
}

/// Whether [`check`] has anything new to tell of outputs that the engine hands on unchanged.
pub(crate) fn may_be_misread() -> bool {
    *READING != Reading::Digits
}

/// An integer has 32 bits in .NET and Java, whose SDKs would cut a larger one in silence.
fn ensure_integers_fit(type_name: &str, value: &Value, shape: &Shape, has_integers: bool) -> Result<()> {
    let mut too_large = None;
    visit_leaves(value, shape, &mut Vec::new(), &mut |place, at_place, leaf| {
        let (Shape::Number, Value::Number(number)) = (at_place, leaf) else {
            return;
        };
        if number.to_i64().is_none_or(|whole| i32::try_from(whole).is_ok()) {
            return;
        }
        // A run does not ask the provider, so with the flag any number may be one.
        let place = place.join(".");
        if audit::field(shape, &place).is_ok_and(|field| field.declared().integer.unwrap_or(has_integers)) {
            too_large = Some(place);
        }
    });
    let Some(place) = too_large else { return Ok(()) };
    let reason = format!(
        "this number is too large for an integer in .NET or Java. To type it as a string, add the package again with \
         `--exact {type_name}.{place}`; or give it `integer = false` in a manifest"
    );
    Err(Fault::at(&shape.locate(&place).path, reason).into())
}

/// Warns, once for each attribute, of the long fractions that a program sees rounded.
pub(crate) fn warn_of_rounding(type_name: &str, digits: &Digits, shape: &Shape, report: &mut Report) {
    for place in digits.places() {
        if !report.is_new((type_name, place, "rounded")) {
            continue;
        }
        let Located { path, shape: at_place } = shape.locate(place);
        let remedy = match at_place.innermost() {
            Shape::Dynamic => String::new(),
            _ => format!(". To get it as a string, add the package again with `--exact {type_name}.{place}`"),
        };
        let reason = "a number here has more digits than Pulumi can carry, so your program sees it rounded; the \
                      provider always gets every digit";
        report.warn(Fault::at(&path, format!("{reason}{remedy}")));
    }
}

#[test]
fn only_a_number_that_an_sdk_may_cut_is_refused() {
    use crate::{go_bridge::Owner, model, spec::Manifest, testing};

    let schema = r#"{"plain": "number", "whole": "number", "disk list": {"float": "number", "long": "number"}}"#;
    let rules = "[config]\nwhole.integer = true\n'disk.float'.integer = false\n'disk.long'.exact = true";
    let rules: Manifest = rules.parse().unwrap();
    let shape = model::mapping::of_block(&testing::block(schema), Owner::Other, &model::Rules::of(&rules.config));
    for (object, has_integers, is_refused) in [
        (r#"{"whole": 2147483647}"#, true, false),
        (r#"{"whole": 2147483648}"#, false, true),
        (r#"{"whole": -2147483649}"#, false, true),
        (r#"{"plain": 2147483648}"#, false, false),
        (r#"{"plain": 2147483648}"#, true, true),
        (r#"{"plain": 2147483648.5}"#, true, false),
        (r#"{"disk": [{"float": 2147483648, "long": 2147483648}]}"#, true, false),
    ] {
        let outcome = ensure_integers_fit("x_vm", &testing::object(schema, object), &shape, has_integers);
        assert_eq!(outcome.is_err(), is_refused, "{object} {has_integers}");
    }
}
