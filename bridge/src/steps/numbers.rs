//! Numbers that a double cannot hold. Outputs have the digits of a whole one as a string, whatever the SDK's type
//! says, and each language's SDK makes something else of that.

use std::sync::LazyLock;

use causeway_shim::Value;

use crate::{
    error::{Fault, Result},
    host::Project,
    session::Report,
    shape::{Located, Shape},
    values::Digits,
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
pub(crate) fn check(type_name: &str, value: &Value, shape: &Shape, report: &mut Report) -> Result<()> {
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

/// [`check`] for outputs that the engine hands on unchanged. Where they can be read, there is nothing new to tell.
pub(crate) fn check_stored(type_name: &str, value: &Value, shape: &Shape, report: &mut Report) -> Result<()> {
    if *READING == Reading::Digits {
        Ok(())
    } else {
        check(type_name, value, shape, report)
    }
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
