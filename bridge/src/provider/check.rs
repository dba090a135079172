//! Check. It returns the user's own inputs, never a default: what it returns is config from then on.

use std::hash::{BuildHasher, RandomState};

use causeway_proto::pulumi::{
    self as wire,
    check_request::{Autonaming, autonaming::Mode},
};
use causeway_shim::{RawState, Value};
use sha2::{Digest as _, Sha256};

use super::{assets, lock, memory::Digest, operation::Operation};
use crate::{
    error::{Error, Fault, Result},
    manifest::AutoName,
    mapping::Field,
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
        lock(&self.bridged.memory).refreshed.remove(&self.urn);
        let mut inputs = self.receive_unchecked(std::mem::take(&mut request.news));
        let result = self.name_and_validate(&mut inputs, request).await;
        mark_sensitive(&mut inputs, &self.ty.shape);
        self.withhold(&mut inputs);
        Ok(wire::CheckResponse { failures: self.report.failures(result)?, inputs: inputs.to_struct() })
    }

    async fn name_and_validate(&mut self, inputs: &mut Property, request: wire::CheckRequest) -> Result<()> {
        let (old_inputs, old_outputs) = (self.report.receive(request.olds), Property::decode(request.old_outputs));
        let Some(field) = self.ty.shape.auto_named().filter(|field| inputs.get(&field.property).is_null()).cloned()
        else {
            return self.validate(inputs, &old_outputs).await;
        };
        let name = match self.old_name(&field, &old_inputs, &old_outputs) {
            // An object that has done without a name would be replaced for the sake of one.
            Property::Null if record::is_stored(&old_outputs) && !field.usage.required => Property::Null,
            Property::Null => {
                let named =
                    generate(self.report.name(), &request.random_seed, request.autonaming, &self.ty.rules.auto_name);
                named.map_err(|reason| Fault::at(&PropertyPath::root(&field.property), reason))?
            }
            old => {
                if request.autonaming.is_none() {
                    lock(&self.bridged.memory).renamed_if_replaced.insert(Digest::of(&self.urn));
                }
                old.clone()
            }
        };
        inputs.set(&field.property, name);
        match self.validate(inputs, &old_outputs).await {
            // The user has chosen another way to name the object, such as a prefix.
            Err(Error::Provider(causeway_shim::Error::Diagnostics(errors)))
                if errors.iter().any(|error| CONFLICTS.contains(&error.summary.as_str())) =>
            {
                inputs.set(&field.property, Property::Null);
                self.validate(inputs, &old_outputs).await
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
        match inputs.get(&field.property) {
            Property::Null if inputs.members().next().is_some() => renamed().unwrap_or(&Property::Null),
            input => input,
        }
    }

    async fn validate(&mut self, inputs: &Property, old_outputs: &Property) -> Result<()> {
        let config = self.config(inputs, || record::digits(old_outputs, self.ty.current()))?;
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
