//! Format 3, of Terraform 0.7 to 0.11. Core drops its dependencies, and we keep them.

use std::rc::Rc;

use super::{
    Instance, InstanceAddress, ProviderConfig, StateFile,
    address::{Part, parts, split_module},
    dependencies::{Entry, Target},
    members::{count, flag, flatmap, list, map, outputs, text, texts},
};
use crate::{RawState, Stored, Value, json};

pub(super) fn read(root: &Value, file: &mut StateFile) -> Result<Vec<Entry>, String> {
    if root.get("modules").is_null() {
        return Err("it has format 3, and no `modules`".into());
    }
    file.is_early = true;
    let mut entries = Vec::new();
    for module in list(root, "modules")? {
        let path = path(module)?;
        // A module's own dependencies are named from its parent.
        let inherited = match path.split_last() {
            Some((_, parent)) => needs(module, parent)?,
            None => {
                file.outputs = outputs(module)?;
                Rc::default()
            }
        };
        for (name, resource) in map(module, "resources")? {
            let address = parts(name).and_then(|parts| InstanceAddress::within(path.clone(), &parts));
            let address = address.filter(|address| ![&address.type_name, &address.name].contains(&&"*".to_owned()));
            let address = address.ok_or_else(|| format!("{name:?} is not a resource's address"))?;
            let read = objects(resource, &address, &inherited);
            entries.extend(read.map_err(|reason| format!("{address}: {reason}"))?);
        }
    }
    Ok(entries)
}

pub(super) fn is_empty(module: &Value) -> bool {
    map(module, "resources").is_ok_and(|resources| resources.is_empty())
}

fn path(module: &Value) -> Result<Vec<Part>, String> {
    let names = texts(module, "path")?;
    let path = match &names[..] {
        ["root"] => Some(Vec::new()),
        ["root", calls @ ..] => parts(&format!("module.{}", calls.join(".module."))).map(|it| split_module(&it).0),
        _ => None,
    };
    let is_plain = |path: &Vec<Part>| {
        path.iter()
            .map(|call| call.name.as_str())
            .eq(names[1..].iter().copied())
    };
    path.filter(is_plain)
        .ok_or_else(|| format!("{names:?} is not a module's path"))
}

fn needs(owner: &Value, module: &[Part]) -> Result<Rc<[Target]>, String> {
    Ok(texts(owner, "depends_on")?
        .into_iter()
        .filter_map(|text| Target::parse(text, module))
        .collect())
}

fn objects(resource: &Value, address: &InstanceAddress, inherited: &Rc<[Target]>) -> Result<Vec<Entry>, String> {
    let provider = match text(resource, "provider")? {
        "" => address.type_name.split('_').next().unwrap_or_default(),
        named => named,
    };
    let provider = ProviderConfig::parse(provider).ok_or("`provider` is not a provider's address")?;
    let needs = vec![inherited.clone(), needs(resource, &address.module)?];
    let primary = Some(resource.get("primary"))
        .filter(|primary| !primary.is_null())
        .map(|object| (object, false));
    let entry = |(object, is_deposed)| {
        let instance = Instance::new(address.clone(), provider.clone(), stored(object)?);
        let instance = Instance {
            is_deposed,
            is_tainted: flag(object, "tainted")?,
            ..instance
        };
        Ok(Entry {
            instance,
            needs: needs.clone(),
        })
    };
    primary
        .into_iter()
        .chain(list(resource, "deposed")?.iter().map(|object| (object, true)))
        .map(entry)
        .collect()
}

fn stored(object: &Value) -> Result<Stored, String> {
    let (mut attributes, id) = (flatmap(object, "attributes")?, text(object, "id")?);
    if attributes.get("id").is_none_or(String::is_empty) && !id.is_empty() {
        attributes.insert("id".into(), id.into());
    }
    if attributes.is_empty() {
        return Err("it has no `attributes`".into());
    }
    // The SDK kept the schema version among what are now its private bytes.
    let mut meta = map(object, "meta")?.clone();
    meta.remove("schema_version");
    let private = if meta.is_empty() {
        String::new()
    } else {
        json::encode(&Value::Object(meta)).map_err(|error| error.to_string())?
    };
    Ok(Stored::new(
        RawState::Flatmap(attributes),
        count(object.get("meta"), "schema_version")?,
        private,
    ))
}
