//! Format 4, of Terraform 0.12 and later, and of OpenTofu.

use std::collections::HashSet;

use base64::{Engine, prelude::BASE64_STANDARD};

use super::{
    Instance, InstanceAddress, ProviderConfig, StateFile,
    address::{Key, is_name, parts, split_module},
    dependencies::{Entry, Target},
    members::{count, flag, flatmap, list, outputs, text, texts},
};
use crate::{Path, RawState, Step, Stored, StoredIdentity, Value};

pub(super) fn read(root: &Value, file: &mut StateFile) -> Result<Vec<Entry>, String> {
    if root.get("resources").is_null() && !root.get("modules").is_null() {
        return Err("it has format 4, and the `modules` of format 3".into());
    }
    file.outputs = outputs(root)?;
    let release = text(root, "terraform_version")?;
    let (resources, mut entries) = (list(root, "resources")?, Vec::new());
    file.is_early = release.is_empty() || release.starts_with("0.");
    let later = resources
        .iter()
        .filter(|_| !file.is_early)
        .filter_map(|resource| Some(address(resource).ok()?.resource()));
    let absolute = later.collect();
    for (position, resource) in resources.iter().enumerate() {
        if *resource.get("mode") == "ephemeral".into() {
            continue;
        }
        let address = address(resource).map_err(|reason| format!("resource {}: {reason}", position + 1))?;
        let within = |reason| format!("{address}: {reason}");
        for object in list(resource, "instances").map_err(within)? {
            entries.push(entry(resource, object, &address, &absolute).map_err(within)?);
        }
    }
    Ok(entries)
}

fn address(resource: &Value) -> Result<InstanceAddress, String> {
    let module = match text(resource, "module")? {
        "" => Vec::new(),
        module => match parts(module).as_deref().map(split_module) {
            Some((calls, [])) => calls,
            _ => return Err(format!("{module:?} is not a module's address")),
        },
    };
    let is_data = match text(resource, "mode")? {
        "managed" => false,
        "data" => true,
        _ => return Err("`mode` is neither `managed` nor `data`".into()),
    };
    let name = |key| match text(resource, key)? {
        name if is_name(name) => Ok(name.to_owned()),
        _ => Err(format!("`{key}` is not a name")),
    };
    Ok(InstanceAddress {
        module,
        is_data,
        type_name: name("type")?,
        name: name("name")?,
        key: None,
    })
}

/// `absolute` holds the resources that a `depends_on` may name from the root.
fn entry(
    resource: &Value,
    object: &Value,
    address: &InstanceAddress,
    absolute: &HashSet<InstanceAddress>,
) -> Result<Entry, String> {
    let key = match object.get("index_key") {
        Value::Null => None,
        Value::String(name) => Some(Key::Name(name.to_string())),
        _ => Some(Key::Index(count(object, "index_key")?.unsigned_abs())),
    };
    let provider = text(
        if object.get("provider").is_null() {
            resource
        } else {
            object
        },
        "provider",
    )?;
    let provider = ProviderConfig::parse(provider).ok_or("`provider` is not a provider's address")?;
    let instance = Instance {
        is_deposed: !text(object, "deposed")?.is_empty(),
        is_tainted: match text(object, "status")? {
            "" => false,
            "tainted" => true,
            _ => return Err("`status` is neither empty nor `tainted`".into()),
        },
        create_before_destroy: flag(object, "create_before_destroy")?,
        skip_destroy: flag(object, "skip_destroy")?,
        sensitive: list(object, "sensitive_attributes")?.iter().map(path).collect(),
        ..Instance::new(InstanceAddress { key, ..address.clone() }, provider, stored(object)?)
    };
    let mut needs = Vec::new();
    for text in texts(object, "dependencies")? {
        // No state has such an object, and what it depends on is listed too.
        if is_ephemeral(text) {
            continue;
        }
        needs.push(Target::parse(text, &[]).ok_or_else(|| format!("the dependency {text:?} is not an address"))?);
    }
    // Terraform 0.12 named these from the resource's module. OpenTofu has since reused the key for absolute addresses.
    for text in texts(object, "depends_on")? {
        let is_absolute = text
            .parse()
            .is_ok_and(|named: InstanceAddress| absolute.contains(&named.resource()));
        needs.extend(Target::parse(text, if is_absolute { &[] } else { &address.module }));
    }
    Ok(Entry {
        instance,
        needs: vec![needs.into()],
    })
}

fn is_ephemeral(address: &str) -> bool {
    let parts = parts(address).unwrap_or_default();
    matches!(split_module(&parts).1, [mode, _, _] if mode.name == "ephemeral")
}

fn stored(object: &Value) -> Result<Stored, String> {
    let state = match (object.get("attributes"), object.get("attributes_flat")) {
        (attributes @ Value::Object(_), _) => RawState::Json(attributes.clone()),
        (Value::Null, Value::Object(_)) => RawState::Flatmap(flatmap(object, "attributes_flat")?),
        _ => return Err("it has no `attributes`".into()),
    };
    let private = BASE64_STANDARD
        .decode(text(object, "private")?)
        .map_err(|_| "`private` is not base64")?;
    let identity = match object.get("identity") {
        Value::Null => None,
        value @ Value::Object(_) => Some(StoredIdentity {
            value: value.clone(),
            version: count(object, "identity_schema_version")?,
        }),
        _ => return Err("`identity` is not an object".into()),
    };
    Ok(Stored {
        identity,
        ..Stored::new(state, count(object, "schema_version")?, private)
    })
}

/// A sensitive path, as far as it can be followed: where it leads into a set, the whole set is sensitive.
fn path(steps: &Value) -> Path {
    let step = |step: &Value| match (step.get("value"), step.get("value").get("value")) {
        (Value::String(name), _) => Some(Step::Attribute(name.to_string())),
        (_, Value::String(key)) => Some(Step::Key(key.to_string())),
        (_, Value::Number(index)) => Some(Step::Index(index.to_i64()?.try_into().ok()?)),
        _ => None,
    };
    Path(steps.elements().iter().map_while(step).collect())
}
