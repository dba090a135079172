//! Random cases: a schema, then configs that evolve, with unknowns, drift and new releases.

use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::case::{Case, Step, known};

const STEPS: usize = 4;
const DEPTH: usize = 2;
/// All have regular plurals, and none is another's. None ends in a word such as `name`, which Causeway takes for a
/// reference: cases with equal values would then seem to overlap, and be read around each other's deletes.
const NAMES: [&str; 10] = [
    "port",
    "rule",
    "tag",
    "peer",
    "host_mode",
    "zone",
    "log_level",
    "item",
    "disk",
    "route",
];

/// The case that `seed` stands for. The seed also picks the SDK, and whether the case refreshes.
pub fn generate(seed: u64) -> Case {
    let sdk = ["sdkv2", "framework", "raw6"][(seed % 3) as usize];
    let mut generator = Generator {
        rng: Rng::with_seed(seed),
        sdk,
        unknowns: false,
    };
    let mut schema = generator.block(DEPTH, false);
    let refresh = seed / 100 % 4 == 3;
    let mut case = Case {
        name: format!("seed{seed}"),
        sdks: vec![sdk.into()],
        refresh,
        ..Case::default()
    };
    case.schema = schema.clone();
    let mut config = Value::Null;
    for index in 0..STEPS {
        let mut step = Step::default();
        if index > 0 && refresh && generator.chance(50) {
            step.drift = Some(generator.drift(&schema));
        }
        if index > 0 && generator.chance(25) {
            generator.release(&mut schema, &mut config, index);
            step.schema = Some(schema.clone());
        }
        generator.unknowns = generator.chance(35);
        let churn = if generator.chance(20) { 0 } else { 30 };
        config = generator.object(&schema, &config, churn);
        step.config = config.as_object().unwrap().clone();
        config = known(&config);
        case.steps.push(step);
    }
    case
}

struct Generator {
    rng: Rng,
    sdk: &'static str,
    /// Whether the config being made may hold unknowns.
    unknowns: bool,
}

impl Generator {
    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn names(&mut self, most: usize) -> Vec<&'static str> {
        let count = self.rng.usize(1..=most);
        self.rng.choose_multiple(NAMES, count)
    }

    fn block(&mut self, depth: usize, in_collection: bool) -> Value {
        let mut block = json!({"attributes": {}, "blocks": {}});
        for name in self.names(3 + depth) {
            if depth == 0 || self.chance(65) {
                block["attributes"][name] = self.attribute(depth, in_collection);
                continue;
            }
            let nesting = match self.sdk {
                "sdkv2" => self.pick(&["list", "set"]),
                "framework" => self.pick(&["list", "set", "single"]),
                _ => self.pick(&["list", "set", "single", "map", "group"]),
            };
            let mut nested = self.block(depth - 1, in_collection || !matches!(nesting, "single" | "group"));
            nested["nesting"] = json!(nesting);
            if matches!(nesting, "list" | "set") && self.chance(35) {
                nested["max_items"] = json!(1);
            }
            if nesting == "group" || nesting == "single" && self.sdk == "framework" {
                // Their required attributes would be demanded even when the block is left out.
                for attribute in nested["attributes"].as_object_mut().unwrap().values_mut() {
                    if attribute.as_object_mut().unwrap().remove("required").is_some() {
                        attribute["optional"] = json!(true);
                    }
                }
            }
            block["blocks"][name] = nested;
        }
        block
    }

    fn attribute(&mut self, depth: usize, in_collection: bool) -> Value {
        let modern = self.sdk != "sdkv2";
        let mut attribute = if modern && depth > 0 && self.chance(25) {
            let nesting = self.pick(&["single", "list", "set", "map"]);
            let in_collection = in_collection || nesting != "single";
            let members = self
                .names(3)
                .into_iter()
                .map(|name| (name, self.attribute(depth - 1, in_collection)));
            json!({"nested": {"nesting": nesting, "attributes": members.collect::<Value>()}})
        } else if modern && !in_collection && self.chance(12) {
            json!({"type": "dynamic"})
        } else {
            json!({"type": self.cty(if modern { 2 } else { 1 })})
        };
        let mode = self.pick(&["required", "optional", "optional", "computed", "optional computed"]);
        mode.split(' ').for_each(|flag| attribute[flag] = json!(true));
        if mode == "optional" && attribute["type"].as_str().is_some_and(|cty| cty != "dynamic") && self.chance(35) {
            attribute["default"] = self.fresh(&attribute["type"].clone());
        }
        for (flag, fits, percent) in [
            ("force_new", mode != "computed", 8),
            ("sensitive", true, 8),
            (
                "use_state_for_unknown",
                modern && !in_collection && mode.contains("computed"),
                50,
            ),
        ] {
            if fits && self.chance(percent) {
                attribute[flag] = json!(true);
            }
        }
        attribute
    }

    fn cty(&mut self, depth: usize) -> Value {
        if depth == 0 || self.chance(60) {
            return json!(self.pick(&["string", "string", "int", "number", "bool"]));
        }
        if self.sdk != "sdkv2" && self.chance(25) {
            let fields: Value = self
                .names(2)
                .into_iter()
                .map(|name| (name, self.cty(depth - 1)))
                .collect();
            return json!(["object", fields]);
        }
        match self.pick(&["list", "set", "map"]) {
            // SDKv2 panics when it hashes a map of bools inside a set.
            "map" if self.sdk == "sdkv2" => json!(["map", self.pick(&["string", "int"])]),
            collection => json!([collection, self.cty(depth - 1)]),
        }
    }

    /// A new, known value of a type.
    fn fresh(&mut self, cty: &Value) -> Value {
        let unknowns = std::mem::take(&mut self.unknowns);
        let value = self.value(cty, &Value::Null, 0);
        self.unknowns = unknowns;
        value
    }

    /// A config for a block. It follows `old`, where there is one, but for about `churn` percent of its parts.
    fn object(&mut self, block: &Value, old: &Value, churn: u8) -> Value {
        let mut config = Map::new();
        for (name, member) in ["attributes", "blocks"]
            .iter()
            .filter_map(|key| block[key].as_object())
            .flatten()
        {
            let is_block = member.get("nesting").is_some();
            let wanted = if old.is_null() {
                self.chance(65)
            } else {
                old.get(name).is_some() != self.chance(churn / 2)
            };
            if member["required"] != true && !(wanted && (is_block || member["optional"] == true)) {
                continue;
            }
            let value = match member.get("nested").or(is_block.then_some(member)) {
                Some(nested) => {
                    // The Framework publishes no limit, but keeping to it does no harm.
                    let most = nested["max_items"].as_u64().unwrap_or(3) as usize;
                    let element = |this: &mut Self, old: &Value| this.object(nested, old, churn);
                    let value = self.collection(&nested["nesting"], most, &old[name], churn, element);
                    // Terraform's language cannot say that a single block is unknown.
                    let is_single_block = is_block && (nested["nesting"] == "single" || nested["nesting"] == "group");
                    if is_single_block {
                        value
                    } else {
                        self.maybe_unknown(value)
                    }
                }
                None => self.value(&member["type"], &old[name], churn),
            };
            // YAML makes a sensitive input a secret, and a secret with an unknown inside is unknown as a whole.
            let is_hidden = member["sensitive"] == true && known(&value) != value;
            config.insert(
                name.clone(),
                if is_hidden {
                    json!({"$unknown": known(&value)})
                } else {
                    value
                },
            );
        }
        config.into()
    }

    fn value(&mut self, cty: &Value, old: &Value, churn: u8) -> Value {
        let value = match (cty.as_str(), &cty[1]) {
            (Some(_), _) if !old.is_null() && !self.chance(churn) => old.clone(),
            (Some("string"), _) => json!(self.pick(&["a", "b", "c", "", "7", "true", "two words", "é"])),
            (Some("int"), _) => json!(self.pick(&[0, 1, 2, -3, 443, 1_i64 << 40])),
            (Some("number"), _) => self.pick(&[json!(0), json!(1), json!(0.5), json!(0.1), json!(-2.75), json!(1e-7)]),
            (Some("bool"), _) => json!(self.rng.bool()),
            (Some(_dynamic), _) => {
                let cty = self.cty(2);
                self.value(&cty, &Value::Null, 0)
            }
            (_, Value::Object(fields)) => fields
                .iter()
                .map(|(name, cty)| (name.clone(), self.value(cty, &old[name], churn)))
                .collect(),
            (_, element) => self.collection(&cty[0], 3, old, churn, |this, old| this.value(element, old, churn)),
        };
        self.maybe_unknown(value)
    }

    /// A collection of at most `most` elements, which may gain one, lose one or change its order.
    fn collection(
        &mut self,
        nesting: &Value,
        most: usize,
        old: &Value,
        churn: u8,
        mut element: impl FnMut(&mut Self, &Value) -> Value,
    ) -> Value {
        if nesting == "single" || nesting == "group" {
            return element(self, old);
        }
        let mut items = match old {
            Value::Array(items) => items.clone(),
            Value::Object(entries) => entries.values().cloned().collect(),
            _ => vec![Value::Null; self.rng.usize(..=most)],
        };
        if self.chance(churn) {
            items.insert(self.rng.usize(..=items.len()), Value::Null);
        }
        if self.chance(churn) && !items.is_empty() {
            items.remove(self.rng.usize(..items.len()));
        }
        if self.chance(churn) {
            self.rng.shuffle(&mut items);
        }
        let items = items.iter().take(most).map(|old| element(self, old));
        // In sorted order, so that each value comes back under its own key.
        if nesting == "map" {
            ["Key_one", "a", "keyTwo"].into_iter().zip(items).collect()
        } else {
            items.collect()
        }
    }

    fn maybe_unknown(&mut self, value: Value) -> Value {
        if self.unknowns && self.chance(15) {
            json!({"$unknown": value})
        } else {
            value
        }
    }

    /// A change in the cloud to a top-level primitive, or the loss of the object.
    fn drift(&mut self, schema: &Value) -> Value {
        let attributes = schema["attributes"].as_object().unwrap().iter();
        let primitive = |(_, attribute): &(_, &Value)| attribute["type"].as_str().is_some_and(|cty| cty != "dynamic");
        match self.rng.choice(attributes.filter(primitive).collect::<Vec<_>>()) {
            Some((name, attribute)) if self.chance(85) => json!({name: self.fresh(&attribute["type"])}),
            _ => json!("gone"),
        }
    }

    /// Changes one thing in the schema, at any depth, and the config to match.
    fn release(&mut self, schema: &mut Value, config: &mut Value, serial: usize) {
        let (mut block, mut configs, mut path) = (&mut *schema, vec![config], String::new());
        while let Some(name) = self.key(&block["blocks"]).filter(|_| self.chance(50)) {
            block = &mut block["blocks"][&name];
            let is_map = block["nesting"] == "map";
            path += &format!("{name}.{}", if is_map { "*." } else { "" });
            let nested = configs.into_iter().filter_map(|config| config.get_mut(&name));
            configs = nested.flat_map(|nested| elements(nested, is_map)).collect();
        }
        let name = self.key(&block["attributes"]).unwrap_or_default();
        let (path, new_name) = (format!("{path}{name}"), format!("new{serial}_field"));
        let mut op = None;
        match (
            self.rng.u8(..5),
            block["attributes"].as_object_mut().unwrap().remove(&name),
        ) {
            (0 | 1, Some(mut attribute)) if attribute["type"] == "int" && attribute.get("default").is_none() => {
                attribute["type"] = json!("string");
                block["attributes"][&name] = attribute;
                let numbers = configs.into_iter().filter_map(|config| config.get_mut(&name));
                numbers.for_each(|number| *number = json!(number.to_string()));
                op = Some(json!({"op": "to_string", "path": path}));
            }
            (0 | 1, Some(attribute)) => {
                block["attributes"][&new_name] = attribute;
                for config in configs.into_iter().filter_map(Value::as_object_mut) {
                    config.remove(&name).map(|value| config.insert(new_name.clone(), value));
                }
                op = Some(json!({"op": "rename", "path": path, "to": new_name}));
            }
            (choice, removed) => {
                if let Some(attribute) = removed.filter(|_| choice != 2) {
                    block["attributes"][&name] = attribute;
                }
                block["attributes"][&new_name] = json!({"type": self.cty(1), "optional": true});
                // A limit is only lifted: state that breaks a new one would be the provider's own fault.
                block.as_object_mut().unwrap().remove("max_items");
            }
        }
        if op.is_some() || self.chance(50) {
            let version = schema["version"].as_u64().unwrap_or(0);
            schema["upgraders"][version.to_string()] = op.into_iter().collect();
            schema["version"] = json!(version + 1);
        }
    }

    fn key(&mut self, map: &Value) -> Option<String> {
        self.rng.choice(map.as_object()?.keys()).cloned()
    }
}

/// The blocks in the config of one kind of block.
fn elements(value: &mut Value, is_map: bool) -> Vec<&mut Value> {
    match (value, is_map) {
        (Value::Array(items), _) => items.iter_mut().collect(),
        (Value::Object(entries), true) => entries.values_mut().collect(),
        (single, _) => vec![single],
    }
}
