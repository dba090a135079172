//! One resource type, the releases that it goes through, and what the program says of it at each step.

use serde_json::{Value, json};

pub const SDKV2: &[&str] = &["sdkv2"];
pub const FRAMEWORK: &[&str] = &["framework"];
pub const BOTH: &[&str] = &["sdkv2", "framework"];

/// A case's name under each of [`BOTH`].
pub fn both(case: &str) -> Vec<String> {
    BOTH.iter().map(|sdk| format!("{sdk}_{case}")).collect()
}

/// Each SDK is a package, in which the case `disk` is both the type and the resource `SDK_disk`.
///
/// In any text of a case, `SDK` stands for the package and `SELF` for that name. The last release and the last step
/// hold for all later ones.
#[derive(Clone, Default)]
pub struct Case {
    name: String,
    pub(super) sdks: &'static [&'static str],
    releases: Vec<Value>,
    steps: Vec<Value>,
    spec: Value,
    program: Value,
    faults: Vec<Value>,
    flags: Vec<&'static str>,
    pub(super) drift: Option<fn(&mut Value)>,
}

impl Case {
    /// `resource` is a RESOURCE of `fixtures/README.md`, with two short cuts. An attribute may be a string of flags
    /// and then a type, such as `"optional computed list:string"`. And a computed `id` is implied, unless it is null.
    pub fn new(name: &str, sdks: &'static [&'static str], resource: Value) -> Self {
        Self {
            name: name.into(),
            sdks,
            releases: vec![resource],
            ..Self::default()
        }
    }

    /// The type in the provider's next release.
    pub fn release(mut self, resource: Value) -> Self {
        self.releases.push(resource);
        self
    }

    /// The resource's properties at the program's next step.
    pub fn inputs(self, properties: Value) -> Self {
        self.step(json!({"properties": properties}))
    }

    /// The next step leaves the resource out.
    pub fn absent(self) -> Self {
        self.step(Value::Null)
    }

    /// The resource's whole declaration at the next step. Its type may be left out.
    pub fn step(mut self, declaration: Value) -> Self {
        self.steps.push(declaration);
        self
    }

    /// Resource options for the steps so far.
    pub fn options(mut self, options: Value) -> Self {
        self.steps
            .iter_mut()
            .filter(|step| !step.is_null())
            .for_each(|step| step["options"] = options.clone());
        self
    }

    /// More for the provider's spec, such as `data_sources`.
    pub fn spec(self, spec: Value) -> Self {
        Self { spec, ..self }
    }

    /// More for the program, such as `outputs`.
    pub fn program(self, program: Value) -> Self {
        Self { program, ..self }
    }

    /// A fault of this type that is in force throughout.
    pub fn fault(mut self, mut fault: Value) -> Self {
        fault["type"] = json!("SELF");
        self.faults.push(fault);
        self
    }

    /// A flag for `pulumi package add`.
    pub fn flag(mut self, flag: &'static str) -> Self {
        self.flags.push(flag);
        self
    }

    /// What [`Project::drift`](super::Project::drift) does to the live object's attributes.
    pub fn drift(self, change: fn(&mut Value)) -> Self {
        Self {
            drift: Some(change),
            ..self
        }
    }

    pub(super) fn name(&self, sdk: &str) -> String {
        format!("{sdk}_{}", self.name)
    }

    pub(super) fn has_release(&self, release: usize) -> bool {
        release < self.releases.len()
    }

    /// This case's part of the provider's spec.
    pub fn spec_for(&self, sdk: &str, release: usize) -> Value {
        let mut resource = self.releases[release.min(self.releases.len() - 1)].clone();
        match resource["attributes"].get("id") {
            None if sdk != "sdkv2" => resource["attributes"]["id"] = json!("computed use_state_for_unknown string"),
            Some(Value::Null) => drop(resource["attributes"].as_object_mut().unwrap().remove("id")),
            _ => {}
        }
        let mut spec = json!({"sdk": sdk, "resources": {"SELF": resource}});
        merge(&mut spec, self.spec.clone());
        expand_attributes(&mut spec);
        self.fill_in(sdk, &spec)
    }

    /// This case's part of the program.
    pub(super) fn program_for(&self, sdk: &str, step: usize) -> Value {
        let mut resource = self.steps.get(step).or(self.steps.last()).cloned().unwrap_or(json!({}));
        if resource.is_null() {
            return Value::Null;
        }
        let words = self.name.split('_').map(|word| word[..1].to_uppercase() + &word[1..]);
        let own_type = format!("SDK:{}", words.collect::<String>());
        resource
            .as_object_mut()
            .unwrap()
            .entry("type")
            .or_insert(own_type.into());
        let mut program = json!({"resources": {"SELF": resource}});
        merge(&mut program, self.program.clone());
        self.fill_in(sdk, &program)
    }

    pub(super) fn faults_for(&self, sdk: &str) -> Vec<Value> {
        self.faults.iter().map(|fault| self.fill_in(sdk, fault)).collect()
    }

    pub(super) fn flags_for(&self, sdk: &str) -> Vec<String> {
        self.flags
            .iter()
            .map(|flag| flag.replace("SELF", &self.name(sdk)))
            .collect()
    }

    fn fill_in(&self, sdk: &str, template: &Value) -> Value {
        serde_json::from_str(
            &template
                .to_string()
                .replace("SELF", &self.name(sdk))
                .replace("SDK", sdk),
        )
        .unwrap()
    }
}

/// Adds the members of `more` to `target`, at every depth.
pub(super) fn merge(target: &mut Value, more: Value) {
    match (target, more) {
        (Value::Object(target), Value::Object(more)) => {
            more.into_iter()
                .for_each(|(key, member)| merge(target.entry(key).or_insert(Value::Null), member));
        }
        (_, Value::Null) => {}
        (target, more) => *target = more,
    }
}

fn expand_attributes(spec: &mut Value) {
    for (key, member) in spec.as_object_mut().into_iter().flatten() {
        if key == "attributes" {
            for attribute in member.as_object_mut().unwrap().values_mut() {
                let Some((flags, ty)) = attribute.as_str().and_then(|words| words.rsplit_once(' ')) else {
                    continue;
                };
                let ty = ty
                    .split_once(':')
                    .map_or(json!(ty), |(kind, element)| json!([kind, element]));
                *attribute = flags
                    .split(' ')
                    .map(|flag| (flag, json!(true)))
                    .chain([("type", ty)])
                    .collect();
            }
        }
        expand_attributes(member);
    }
}
