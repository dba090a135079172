//! Generated names: for an object whose program gives none, and for as long as that object lives.

use causeway_proto::pulumi::{
    self as wire,
    check_request::{Autonaming, autonaming::Mode},
};
use causeway_shim::{Action, Object, Plan, RawState, Step, Value};
use sha2::{Digest as _, Sha256};

use super::{
    assets,
    ledger::{FirstPlan, Name},
    lock,
    operation::Operation,
};
use crate::{
    convert::Digits,
    error::{Error, Fault, Result},
    manifest::AutoName,
    mapping::Field,
    naming::camel_case,
    path::PropertyPath,
    property::{Property, hex, random_hex},
    record,
};

/// How HashiCorp's SDKs begin to say that two attributes exclude each other.
const CONFLICTS: [&str; 3] = [
    "Conflicting configuration arguments",
    "Invalid combination of arguments",
    "Invalid Attribute Combination",
];

impl Operation {
    pub(super) async fn name_and_validate(
        &mut self,
        inputs: &mut Property,
        old_inputs: &Property,
        request: &wire::CheckRequest,
    ) -> Result<()> {
        let Some(field) = self
            .ty
            .shape
            .auto_named()
            .filter(|field| inputs.get(&field.property).is_null())
            .cloned()
        else {
            return self.validate(inputs, request).await;
        };
        let old_outputs = &Property::decode(request.old_outputs.clone());
        let options = request.autonaming.clone();
        let generated = generate(
            self.report.name(),
            &request.random_seed,
            options,
            &self.ty.rules.auto_name,
        );
        match self.old_name(&field, old_inputs, old_outputs) {
            // An object that has done without a name would be replaced for the sake of one.
            Property::Null if old_outputs.members().next().is_some() && !field.usage.required => {
                self.validate(inputs, request).await
            }
            Property::Null => {
                let name = generated.map_err(|reason| Fault::at(&PropertyPath::root(&field.property), reason))?;
                self.try_name(&field, name, inputs, request).await
            }
            old => {
                let is_renewed = generated.ok().as_ref() != Some(old.revealed());
                lock(&self.bridged.ledger).named(&self.report.urn, Name::Inherited { is_renewed });
                self.keep_name(&field, old.clone(), inputs, request).await
            }
        }
    }

    async fn keep_name(
        &mut self,
        field: &Field,
        name: Property,
        inputs: &mut Property,
        request: &wire::CheckRequest,
    ) -> Result<()> {
        inputs.set(&field.property, name);
        let result = self.validate(inputs, request).await;
        if !is_conflict(&result) {
            return result;
        }
        inputs.set(&field.property, Property::Null);
        self.validate(inputs, request).await
    }

    /// Gives a new object `name`, unless the provider refuses that and can do without.
    async fn try_name(
        &mut self,
        field: &Field,
        name: Property,
        inputs: &mut Property,
        request: &wire::CheckRequest,
    ) -> Result<()> {
        let unnamed = inputs.clone();
        inputs.set(&field.property, name);
        let validated = self.validate(inputs, request).await;
        if *inputs == unnamed {
            return validated;
        }
        // The user has chosen another way to name the object, such as a prefix.
        if is_conflict(&validated) {
            *inputs = unnamed;
            return self.validate(inputs, request).await;
        }
        let can_do_without = !field.usage.required && self.bridged.config.get().is_some();
        let mut first_plan = None;
        if can_do_without {
            // Some rules for a name, such as a suffix that another input calls for, are checked only in a plan.
            let planned = match &validated {
                Ok(()) => self.plan_new(inputs).await,
                Err(error) => Err(error.clone()),
            };
            match planned {
                Ok(plan) => first_plan = Some(Box::new(plan)),
                Err(Error::Provider(causeway_shim::Error::Diagnostics(_))) => {
                    if self.validate(&unnamed, request).await.is_ok() && self.plan_new(&unnamed).await.is_ok() {
                        *inputs = unnamed;
                        return Ok(());
                    }
                }
                Err(error) => return Err(error),
            }
        }
        lock(&self.bridged.ledger).named(&self.report.urn, Name::Generated { first_plan });
        validated.map_err(|error| self.with_name_hint(error, inputs, true))
    }

    async fn plan_new(&mut self, inputs: &Property) -> Result<FirstPlan> {
        let config = self.config(inputs, Digits::default)?;
        let _files = assets::lend(inputs, &self.ty.shape, &mut self.report).await?;
        let plan = self.plan(None, config.clone(), &[]).await?;
        Ok(FirstPlan { config, plan })
    }

    /// The replacement that `config` calls for, if only the name that it has inherited made its plan fail.
    pub(super) async fn plan_unnamed(&mut self, prior: &Object, config: &mut Value, ignore: &[String]) -> Option<Plan> {
        let is_inherited = lock(&self.bridged.ledger).has_inherited_name(&self.report.urn);
        let field = self
            .ty
            .shape
            .auto_named()
            .filter(|field| is_inherited && !field.usage.required)?;
        *config.at_mut(&[Step::Attribute(field.name.clone())])? = Value::Null;
        self.plan(Some(prior), config.clone(), ignore)
            .await
            .ok()
            .filter(|plan| plan.action == Action::Replace)
    }

    /// Says that we chose the name, if `error` is about that.
    pub(super) fn with_name_hint(&self, error: Error, inputs: &Property, is_generated: bool) -> Error {
        let Some(field) = self.ty.shape.auto_named().filter(|_| is_generated) else {
            return error;
        };
        let name = inputs.get(&field.property).as_str().unwrap_or_default();
        let is_about_name = |line: &String| line.contains(name) || line.starts_with(&format!("{}:", field.property));
        if !self.report.lines(error.clone()).iter().any(is_about_name) {
            return error;
        }
        let hint = format!(
            "Causeway generated this name, since `{}` is not set; set it to choose another",
            field.property
        );
        self.with_hint(error, &hint)
    }

    /// The input that named the object. A manifest may since have renamed its property.
    fn old_name<'a>(&self, field: &Field, inputs: &'a Property, outputs: &Property) -> &'a Property {
        let renamed = || {
            let RawState::Json(state) = record::load(outputs, None, self.ty.current()).ok()?.stored.state else {
                return None;
            };
            let Value::String(name) = state.get(&field.name) else {
                return None;
            };
            let mut gone = inputs
                .members()
                .filter(|(key, _)| self.ty.shape.by_property(key).is_none());
            gone.find(|(_, input)| input.as_str() == Some(name))
                .map(|(_, input)| input)
        };
        if inputs.members().next().is_none() {
            return &Property::Null;
        }
        // With no record, as from an engine that sends no outputs here, the likeliest earlier name is the usual one.
        let usual = || Some(camel_case(&field.name)).filter(|key| self.ty.shape.by_property(key).is_none());
        let earlier = record::property_of(outputs, &field.name).or_else(usual);
        // A refresh may have put the outputs ahead of the inputs, and then only the value tells.
        let mut candidates = earlier.iter().chain([&field.property]).map(|key| inputs.get(key));
        candidates
            .find(|input| !input.is_null())
            .or_else(renamed)
            .unwrap_or(&Property::Null)
    }
}

fn is_conflict(validated: &Result<()>) -> bool {
    let Err(Error::Provider(causeway_shim::Error::Diagnostics(errors))) = validated else {
        return false;
    };
    errors.iter().any(|error| CONFLICTS.contains(&error.summary.as_str()))
}

/// A name for a new object, or null if the stack has turned that off.
fn generate(logical: &str, seed: &[u8], options: Option<Autonaming>, form: &AutoName) -> Result<Property, String> {
    let name = match options.map(|options| (options.mode(), options.proposed_name)) {
        Some((Mode::Disable, _)) => return Ok(Property::Null),
        Some((Mode::Enforce, name)) => return Ok(name.as_str().into()),
        Some((Mode::Propose, name)) => name,
        None => {
            let fresh = random_hex();
            let mut digits = hex(&Sha256::digest(if seed.is_empty() { fresh.as_bytes() } else { seed }));
            digits.truncate(form.digits.unwrap_or(7));
            let name = [logical, form.separator.as_deref().unwrap_or("-"), &digits].concat();
            if form.lowercase == Some(true) {
                name.to_lowercase()
            } else {
                name
            }
        }
    };
    match form.max_length.unwrap_or(255) {
        most if name.len() <= most => Ok(name.as_str().into()),
        most => Err(format!(
            "the generated name is longer than {most} bytes; set one, or shorten the resource's name"
        )),
    }
}
