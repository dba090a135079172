//! Check. It returns the user's own inputs, and adds no default: what it returns is config from then on.

use std::hash::{BuildHasher, RandomState};

use causeway_proto::pulumi::{
    self as wire,
    check_request::{Autonaming, autonaming::Mode},
};
use causeway_shim::{RawState, Value};
use sha2::{Digest as _, Sha256};

use super::{assets, defaults, lock, memory::Digest, operation::Operation};
use crate::{
    error::{Error, Fault, Result},
    manifest::AutoName,
    mapping::Field,
    naming::camel_case,
    path::PropertyPath,
    property::{Property, hex},
    record,
    secrets::mark_sensitive,
};

/// How HashiCorp's SDKs begin to say that two attributes exclude each other.
const CONFLICTS: [&str; 3] =
    ["Conflicting configuration arguments", "Invalid combination of arguments", "Invalid Attribute Combination"];

impl Operation {
    pub(super) async fn check(&mut self, mut request: wire::CheckRequest) -> Result<wire::CheckResponse> {
        lock(&self.bridged.memory).refreshed.remove(&self.report.urn);
        let mut inputs = self.receive_unchecked(std::mem::take(&mut request.news));
        let old_inputs = self.report.receive(std::mem::take(&mut request.olds));
        let given = defaults::are_in(&old_inputs).then(|| inputs.clone());
        if given.is_some() {
            defaults::carry_over(&mut inputs, &old_inputs, &self.ty.shape);
        }
        let mut result = self.name_and_validate(&mut inputs, &old_inputs, &request).await;
        // An old default may conflict with a new input, or be one that this release refuses.
        if let (Err(_), Some(given)) = (&result, given) {
            inputs = given;
            result = self.name_and_validate(&mut inputs, &old_inputs, &request).await;
        }
        mark_sensitive(&mut inputs, &self.ty.shape);
        self.withhold(&mut inputs);
        Ok(wire::CheckResponse { failures: self.report.failures(result)?, inputs: inputs.to_struct() })
    }

    async fn name_and_validate(
        &mut self,
        inputs: &mut Property,
        old_inputs: &Property,
        request: &wire::CheckRequest,
    ) -> Result<()> {
        let Some(field) = self.ty.shape.auto_named().filter(|field| inputs.get(&field.property).is_null()).cloned()
        else {
            return self.validate(inputs, request).await;
        };
        let old_outputs = &Property::decode(request.old_outputs.clone());
        let name = match self.old_name(&field, old_inputs, old_outputs) {
            // An object that has done without a name would be replaced for the sake of one.
            Property::Null if old_outputs.members().next().is_some() && !field.usage.required => Property::Null,
            Property::Null => {
                let named = generate(
                    self.report.name(),
                    &request.random_seed,
                    request.autonaming.clone(),
                    &self.ty.rules.auto_name,
                );
                named.map_err(|reason| Fault::at(&PropertyPath::root(&field.property), reason))?
            }
            old => {
                if request.autonaming.is_none() {
                    lock(&self.bridged.memory).renamed_if_replaced.insert(Digest::of(&self.report.urn));
                }
                old.clone()
            }
        };
        inputs.set(&field.property, name);
        match self.validate(inputs, request).await {
            // The user has chosen another way to name the object, such as a prefix.
            Err(Error::Provider(causeway_shim::Error::Diagnostics(errors)))
                if errors.iter().any(|error| CONFLICTS.contains(&error.summary.as_str())) =>
            {
                inputs.set(&field.property, Property::Null);
                self.validate(inputs, request).await
            }
            result => result,
        }
    }

    /// The input that named the object. A manifest may since have renamed its property.
    fn old_name<'a>(&self, field: &Field, inputs: &'a Property, outputs: &Property) -> &'a Property {
        let renamed = || {
            let RawState::Json(state) = record::load(outputs, None, self.ty.current()).ok()?.stored.state else {
                return None;
            };
            let Value::String(name) = state.get(&field.name) else { return None };
            let mut gone = inputs.members().filter(|(key, _)| self.ty.shape.by_property(key).is_none());
            gone.find(|(_, input)| input.as_str() == Some(name)).map(|(_, input)| input)
        };
        if inputs.members().next().is_none() {
            return &Property::Null;
        }
        // With no record, as from an engine that sends no outputs here, the likeliest earlier name is the usual one.
        let usual = || Some(camel_case(&field.name)).filter(|key| self.ty.shape.by_property(key).is_none());
        let earlier = record::property_of(outputs, &field.name).or_else(usual);
        // A refresh may have put the outputs ahead of the inputs, and then only the value tells.
        let mut candidates = earlier.iter().chain([&field.property]).map(|key| inputs.get(key));
        candidates.find(|input| !input.is_null()).or_else(renamed).unwrap_or(&Property::Null)
    }

    async fn validate(&mut self, inputs: &Property, request: &wire::CheckRequest) -> Result<()> {
        let digits = || record::digits(&Property::decode(request.old_outputs.clone()), self.ty.current());
        let config = self.config(inputs, digits)?;
        let _files = assets::lend(inputs, &self.ty.shape, &mut self.report).await?;
        Ok(self.ty.resource.validate(config, &mut self.report.warnings).await?)
    }
}

/// A name for a new object, or null if the stack has turned that off.
fn generate(logical: &str, seed: &[u8], options: Option<Autonaming>, form: &AutoName) -> Result<Property, String> {
    let name = match options.map(|options| (options.mode(), options.proposed_name)) {
        Some((Mode::Disable, _)) => return Ok(Property::Null),
        Some((Mode::Enforce, name)) => return Ok(name.as_str().into()),
        Some((Mode::Propose, name)) => name,
        None => {
            let fresh = RandomState::new().hash_one(()).to_le_bytes();
            let mut digits = hex(&Sha256::digest(if seed.is_empty() { &fresh } else { seed }));
            digits.truncate(form.digits.unwrap_or(7));
            let name = [logical, form.separator.as_deref().unwrap_or("-"), &digits].concat();
            if form.lowercase == Some(true) { name.to_lowercase() } else { name }
        }
    };
    match form.max_length.unwrap_or(255) {
        most if name.len() <= most => Ok(name.as_str().into()),
        most => Err(format!("the generated name is longer than {most} bytes; set one, or shorten the resource's name")),
    }
}
