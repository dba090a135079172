//! Check. It returns the user's own inputs, never a default: what it returns is config from then on.

use std::hash::{BuildHasher, RandomState};

use causeway_proto::pulumi::{
    self as wire,
    check_request::{Autonaming, autonaming::Mode},
};
use sha2::{Digest as _, Sha256};

use super::{assets, lock, memory::Digest, operation::Operation};
use crate::{
    error::{Error, Fault, Result},
    package::auto_named,
    path::PropertyPath,
    property::{Property, hex},
    record,
    secrets::mark_sensitive,
};

const MAX_NAME: usize = 255;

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
        let Some(field) = auto_named(&self.ty.shape).filter(|field| inputs.get(&field.property).is_null()).cloned()
        else {
            return self.validate(inputs, &old_outputs).await;
        };
        let name = match old_inputs.get(&field.property) {
            // An object that has done without a name would be replaced for the sake of one.
            Property::Null if record::is_stored(&old_outputs) && !field.usage.required => Property::Null,
            Property::Null => {
                let named = generate(self.report.name(), &request.random_seed, request.autonaming);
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

    async fn validate(&mut self, inputs: &Property, old_outputs: &Property) -> Result<()> {
        let config = self.config(inputs, || record::digits(old_outputs, self.ty.current()))?;
        let _files = assets::lend(inputs, &self.ty.shape, &mut self.report).await?;
        Ok(self.ty.resource.validate(config, &mut self.report.warnings).await?)
    }
}

/// A name for a new object, or null if the stack has turned that off.
fn generate(logical: &str, seed: &[u8], options: Option<Autonaming>) -> Result<Property, String> {
    let name = match options.map(|options| (options.mode(), options.proposed_name)) {
        Some((Mode::Disable, _)) => return Ok(Property::Null),
        Some((Mode::Enforce, name)) => return Ok(name.as_str().into()),
        Some((Mode::Propose, name)) => name,
        None => {
            let fresh = RandomState::new().hash_one(()).to_le_bytes();
            format!("{logical}-{}", &hex(&Sha256::digest(if seed.is_empty() { &fresh } else { seed }))[..7])
        }
    };
    match name.len() {
        ..=MAX_NAME => Ok(name.as_str().into()),
        _ => {
            Err(format!("the generated name is longer than {MAX_NAME} bytes; set one, or shorten the resource's name"))
        }
    }
}
