//! The fixture provider with each kind of hook. `HOOKED_FAULT`, such as `compute_id panics`, makes one go wrong.

use std::process::ExitCode;

use causeway::hooks::{self, Attributes, Value};
use causeway::{ProviderInfo, manifest};

const MANIFEST: &str = r#"
name = "hooked"
version = "1.0.0"
provider = { source = "causeway/fixture", version = "1.0.0" }
"#;
const BUCKET: &str = "fixture_bucket";

fn has_fault(fault: &str) -> bool {
    std::env::var("HOOKED_FAULT").is_ok_and(|wanted| wanted == fault)
}

/// A failure or a panic quotes the password in a form that no filter knows. In a preview of a create, there is no `url` yet and nothing fails.
fn misbehave(hook: &str, attributes: &Attributes) -> hooks::Result<()> {
    let is_planned = || hook == "change_outputs" && attributes.text("url").is_none();
    if has_fault(&format!("{hook} fails")) && !is_planned() {
        return Err(format!("{:?}", attributes.text("password").map(str::to_uppercase)).into());
    }
    if has_fault(&format!("{hook} panics")) && !is_planned() {
        panic!("{:?}", attributes.text("password").map(str::to_uppercase));
    }
    if has_fault(&format!("{hook} refuses")) {
        return Err(format!("no good: {:?}", attributes.text("region")).into());
    }
    if has_fault(&format!("{hook} refuses in a literal")) && attributes.text("password").is_some() {
        return Err("too weak".into());
    }
    if has_fault(&format!("{hook} misspells")) {
        attributes.get("regoin");
    }
    Ok(())
}

fn main() -> Result<ExitCode, manifest::Error> {
    let info = ProviderInfo::from_manifest(MANIFEST)?
        .check_settings(|settings| misbehave("check_settings", settings))
        .before_check(BUCKET, |inputs| {
            misbehave("before_check", inputs)?;
            if let Some(region) = inputs.text("region").map(str::to_lowercase) {
                inputs.set("region", region.as_str());
            }
            if has_fault("before_check mistypes") {
                inputs.set("region", Value::Bool(true));
            }
            if let Some(login) = inputs.text("password").map(|it| it.chars().rev().collect::<String>()) {
                inputs.set("login", login.as_str());
            }
            Ok(())
        })
        .compute_id(
            if has_fault("no such type") {
                "fixture_buket"
            } else {
                BUCKET
            },
            |object| {
                misbehave("compute_id", object)?;
                let part = if has_fault("compute_id reads a secret") {
                    "password"
                } else {
                    "region"
                };
                Ok(format!("bucket/{}", object.text(part).ok_or("it is not set")?))
            },
        )
        .before_upgrade(BUCKET, |state, version| {
            misbehave("before_upgrade", state)?;
            if state.text("tier") == Some("legacy") {
                state.set("tier", "standard");
            }
            Ok(version)
        })
        .change_outputs(BUCKET, |object| {
            misbehave("change_outputs", object)?;
            if let Some(url) = object.text("url").map(|url| format!("https://{url}/")) {
                object.set("url", url.as_str());
            }
            Ok(())
        });
    Ok(causeway::serve(info))
}
