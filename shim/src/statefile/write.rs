//! Writing format 4.

use std::collections::{BTreeMap, BTreeSet};

use base64::{Engine, prelude::BASE64_STANDARD};

use super::{
    Instance, InstanceAddress, StateError, StateFile,
    address::{Key, prefix},
};
use crate::{CORE_VERSION, Path, RawState, Step, Type, Value, json};

impl StateFile {
    /// The file in format 4, as the first snapshot of its lineage. Dependencies are absolute resource addresses.
    pub fn write(&self) -> Result<String, StateError> {
        let mut resources = BTreeMap::<_, Vec<&Instance>>::new();
        for instance in &self.instances {
            resources
                .entry(InstanceAddress {
                    key: None,
                    ..instance.address.clone()
                })
                .or_default()
                .push(instance);
        }
        let is_split = |all: &[&Instance]| all.windows(2).any(|two| !two[0].provider.is_sibling(&two[1].provider));
        if let Some((address, _)) = resources.iter().find(|(_, instances)| is_split(instances)) {
            return Err(StateError(format!(
                "the objects of {address} have different providers, which core refuses; rename one, or finish its \
                 replacement"
            )));
        }
        let names: Vec<_> = self
            .instances
            .iter()
            .map(|instance| instance.address.resource().to_string())
            .collect();
        let resources = resources
            .into_iter()
            .map(|(address, instances)| resource(&address, instances, &names));
        let outputs = self.outputs.iter().map(|(name, (value, is_sensitive))| {
            let ty = match value.clone().convert(&Type::Dynamic) {
                Ok(Value::Dynamic(ty, _)) => ty.describe(),
                _ => Type::Dynamic.describe(),
            };
            (
                name,
                object([
                    ("value", value.clone()),
                    ("type", ty),
                    ("sensitive", Value::Bool(*is_sensitive)),
                ]),
            )
        });
        let file = object([
            ("version", number(4)),
            ("terraform_version", CORE_VERSION.into()),
            ("serial", number(1)),
            ("lineage", self.lineage.as_str().into()),
            (
                "outputs",
                outputs.filter(|(_, output)| !output.get("value").is_null()).collect(),
            ),
            ("resources", Value::List(resources.collect())),
        ]);
        json::encode(&file)
            .map(|text| text + "\n")
            .map_err(|error| StateError(error.to_string()))
    }
}

fn resource(address: &InstanceAddress, mut instances: Vec<&Instance>, names: &[String]) -> Value {
    instances.sort_by_key(|instance| (&instance.address.key, instance.is_deposed));
    let first = instances.first().map(|instance| &instance.provider);
    let shared = first.filter(|first| !first.is_keyed() && instances.iter().all(|it| it.provider == **first));
    let own = address.resource().to_string();
    let objects = instances.iter().enumerate().map(|(position, instance)| {
        let (Instance { stored, provider, .. }, identity) = (instance, instance.stored.identity.as_ref());
        let needs: BTreeSet<_> = instance.dependencies.iter().filter_map(|at| names.get(*at)).collect();
        let needs = needs
            .into_iter()
            .filter(|name| **name != own)
            .map(|name| name.as_str().into());
        let key = instance.address.key.as_ref().map(|key| match key {
            Key::Index(index) => number(*index),
            Key::Name(name) => name.as_str().into(),
        });
        object([
            ("index_key", key.unwrap_or_default()),
            ("status", text(instance.is_tainted.then_some("tainted"))),
            (
                "deposed",
                text(instance.is_deposed.then(|| format!("{:08x}", position + 1))),
            ),
            ("provider", text(shared.is_none().then_some(provider))),
            ("schema_version", number(stored.version.unsigned_abs())),
            match &stored.state {
                RawState::Json(value) => ("attributes", value.clone()),
                RawState::Flatmap(flat) => (
                    "attributes_flat",
                    flat.iter().map(|(k, v)| (k, text(Some(v)))).collect(),
                ),
            },
            (
                "sensitive_attributes",
                Value::List(instance.sensitive.iter().map(path).collect()),
            ),
            (
                "private",
                text((!stored.private.is_empty()).then(|| BASE64_STANDARD.encode(&stored.private))),
            ),
            ("identity", identity.map(|it| it.value.clone()).unwrap_or_default()),
            (
                "identity_schema_version",
                identity.map(|it| number(it.version.unsigned_abs())).unwrap_or_default(),
            ),
            ("dependencies", Value::List(needs.collect())),
            ("create_before_destroy", Value::Bool(instance.create_before_destroy)),
            ("skip_destroy", Value::Bool(instance.skip_destroy)),
        ])
    });
    object([
        ("module", text(prefix(&address.module).strip_suffix('.'))),
        ("mode", if address.is_data { "data" } else { "managed" }.into()),
        ("type", address.type_name.as_str().into()),
        ("name", address.name.as_str().into()),
        ("provider", text(shared)),
        ("instances", Value::List(objects.collect())),
    ])
}

fn path(path: &Path) -> Value {
    let index = |key, ty: &str| ("index", Value::from_iter([("value", key), ("type", ty.into())]));
    let step = |step: &Step| {
        let (kind, value) = match step {
            Step::Attribute(name) => ("get_attr", name.as_str().into()),
            Step::Key(key) => index(key.as_str().into(), "string"),
            Step::Index(position) => index(number(*position as u64), "number"),
        };
        object([("type", kind.into()), ("value", value)])
    };
    Value::List(path.iter().map(step).collect())
}

/// An object without the members that say nothing.
fn object<const N: usize>(members: [(&str, Value); N]) -> Value {
    let says = |(key, value): &(&str, Value)| *key == "value" || !matches!(value, Value::Null | Value::Bool(false));
    members.into_iter().filter(says).collect()
}

fn text(text: Option<impl ToString>) -> Value {
    text.map(|text| text.to_string().as_str().into()).unwrap_or_default()
}

fn number(number: u64) -> Value {
    Value::Number(number.into())
}
