//! Changing an object: plan, then apply.

use std::borrow::Cow;

use bytes::Bytes;
use causeway_proto::tfplugin as wire;

use super::Resource;
use crate::{
    client::{self, CAPABILITIES, check_deferral, check_diagnostics},
    error::{Diagnostic, Error, Result},
    plan::{apply_errors, ignore_changes, normalize, plan_errors, proposed_new, replace_paths, take_unstorable},
    stored::Object,
    value::{Path, Value, ValueError},
};

/// What a plan would do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Nothing.
    NoOp,
    /// Make the object.
    Create,
    /// Change it in place.
    Update,
    /// Make another and destroy this one. Plan and apply each half by itself, in the order that suits you.
    Replace,
    /// Destroy it.
    Delete,
}

/// The provider's plan for one object.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Plan {
    /// What it amounts to.
    pub action: Action,
    /// The object afterwards, with unknowns where only the apply can tell.
    pub planned: Value,
    /// The changes that cannot be made in place.
    pub replace_paths: Vec<Path>,
    /// The object's identity afterwards. It may be null, or hold unknowns.
    pub identity: Value,
    prior: Object,
    config: Value,
    private: Bytes,
}

/// What came of an apply. It may have both an object and an error, and the object must be stored even then.
#[derive(Debug)]
#[non_exhaustive]
#[must_use]
pub struct Applied {
    /// The object as the provider left it. With an error, `None` means that the prior state stands.
    ///
    /// If the error is that the provider's reply does not fit its schema, this is as much of it as could be read.
    pub object: Option<Object>,
    /// Why the apply failed, if it did. After a failed create, the object is not to be trusted.
    pub error: Option<Error>,
}

impl Resource {
    /// Plans for `prior`, or for a new object, to follow a valid `config` except at the paths in `ignore`.
    pub async fn plan(
        &self,
        prior: Option<&Object>,
        config: Value,
        ignore: &[Path],
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Plan> {
        let (block, prior) = (&self.schema().block, prior.cloned().unwrap_or_default());
        let config = block.coerce(config)?;
        let ignore = if prior.value.is_null() { &[] } else { ignore };
        let mut wanted = Cow::Borrowed(&config);
        if !ignore.is_empty() {
            ignore_changes(wanted.to_mut(), &prior.value, ignore);
        }
        let (mut planned, reply) = self.ask_for_plan(&prior, &wanted, warnings).await?;
        // The legacy SDK cannot keep the protocol's promises, and real providers rely on being excused.
        if reply.legacy_type_system {
            ignore_changes(&mut planned, &prior.value, ignore);
        } else {
            refuse_plan(plan_errors(block, &prior.value, &wanted, &planned))?;
        }
        let mut plan = Plan {
            action: Action::Create,
            planned,
            replace_paths: vec![],
            prior,
            config,
            private: reply.planned_private,
            identity: self.identity.decode_planned(reply.planned_identity)?,
        };
        if !plan.prior.value.is_null() {
            let candidates = reply.requires_replace.into_iter().map(client::path).collect();
            plan.replace_paths = replace_paths(block, &plan.prior.value, &plan.planned, candidates)
                .or_else(|fault| refuse_plan(vec![fault]).map(|()| Vec::new()))?;
            plan.action = if !plan.replace_paths.is_empty() {
                Action::Replace
            } else if plan.planned == plan.prior.value {
                Action::NoOp
            } else {
                Action::Update
            };
        }
        Ok(plan)
    }

    /// What the new half of a replacement would be. The provider may yet refuse it, before anything is destroyed.
    pub async fn plan_successor(&self, replace: &Plan, warnings: &mut Vec<Diagnostic>) -> Result<Value> {
        Ok(self.plan_successor_object(replace, warnings).await?.value)
    }

    /// [`Resource::plan_successor`], with the identity that it would have.
    pub async fn plan_successor_object(&self, replace: &Plan, warnings: &mut Vec<Diagnostic>) -> Result<Object> {
        let nothing = Object {
            private: replace.private.clone(),
            ..Object::default()
        };
        let (value, reply) = self.ask_for_plan(&nothing, &replace.config, warnings).await?;
        let identity = self.identity.decode_planned(reply.planned_identity)?;
        Ok(Object {
            value,
            private: reply.planned_private,
            identity,
        })
    }

    /// Plans to destroy `prior`. The provider is only asked if it has said that it wants to be.
    pub async fn plan_destroy(&self, prior: &Object, warnings: &mut Vec<Diagnostic>) -> Result<Plan> {
        let (mut private, mut identity) = (prior.private.clone(), Value::Null);
        if self.provider.capabilities.plan_destroy {
            let (planned, reply) = self.ask_for_plan(prior, &Value::Null, warnings).await?;
            refuse_plan(plan_errors(&self.schema().block, &prior.value, &Value::Null, &planned))?;
            (private, identity) = (
                reply.planned_private,
                self.identity.decode_planned(reply.planned_identity)?,
            );
        }
        let (planned, config, prior) = (Value::Null, Value::Null, prior.clone());
        Ok(Plan {
            action: Action::Delete,
            planned,
            replace_paths: Vec::new(),
            prior,
            config,
            private,
            identity,
        })
    }

    async fn ask_for_plan(
        &self,
        prior: &Object,
        config: &Value,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<(Value, wire::PlanResponse)> {
        let request = wire::PlanRequest {
            type_name: self.name.clone(),
            prior_state: self.codec.encode(&prior.value)?,
            proposed_new_state: self
                .codec
                .encode(&proposed_new(&self.schema().block, &prior.value, config))?,
            config: self.codec.encode(config)?,
            prior_private: prior.private.clone(),
            provider_meta: self.provider.meta.clone(),
            client_capabilities: CAPABILITIES,
            prior_identity: self.identity.encode(&prior.identity)?,
        };
        let mut reply = self.provider.plugin.plan_resource_change(request).await?;
        check_diagnostics(std::mem::take(&mut reply.diagnostics), warnings)?;
        check_deferral(reply.deferred)?;
        let mut planned = self.codec.decode(&reply.planned_state.take())?;
        refuse_plan(self.take_write_only(&mut planned))?;
        planned.share(config);
        // Applied, such a plan would be a destroy, so not even the legacy SDK is excused.
        if !config.is_null() && !matches!(planned, Value::Object(_)) {
            refuse_plan(vec![ValueError::new("it planned no object")])?;
        }
        Ok((planned, reply))
    }

    /// Carries out a plan whose config was wholly known.
    ///
    /// Do not drop this future: that cancels the call, and loses whatever the provider has made.
    pub async fn apply(&self, plan: Plan, warnings: &mut Vec<Diagnostic>) -> Applied {
        if plan.action == Action::NoOp {
            return Applied {
                object: Some(plan.prior),
                error: None,
            };
        }
        let reply = match self.ask_to_apply(&plan).await {
            Ok(reply) => reply,
            Err(error) => {
                return Applied {
                    object: None,
                    error: Some(error),
                };
            }
        };
        let mut error = check_diagnostics(reply.diagnostics, warnings).err();
        let mut value = match self.codec.decode(&reply.new_state) {
            Ok(value) => value,
            Err(schema_mismatch) => {
                error = error.or(Some(schema_mismatch));
                // Something was probably made, and the plan is the next best account of it.
                client::decode_untyped(&reply.new_state).unwrap_or_else(|| plan.planned.clone())
            }
        };
        let mut faults = self.take_write_only(&mut value);
        faults.extend(take_unstorable(&mut value));
        if faults.is_empty() && error.is_none() {
            if plan.planned.is_null() || value.is_null() {
                faults = apply_errors(&plan.planned, &value);
            } else if !reply.legacy_type_system {
                let mut sides = [plan.planned, value.clone()];
                sides.iter_mut().for_each(|side| normalize(&self.schema().block, side));
                faults = apply_errors(&sides[0], &sides[1]);
            }
        }
        if !faults.is_empty() {
            error = error.or(Some(Error::provider_bug(
                "produced an inconsistent result after apply",
                faults,
            )));
        }
        let object = (!value.is_null()).then(|| {
            let identity = self
                .identity
                .decode(reply.new_identity)
                .map_err(|invalid| _ = error.get_or_insert(invalid));
            Object {
                value,
                private: reply.private,
                identity: identity.unwrap_or_default(),
            }
        });
        Applied { object, error }
    }

    async fn ask_to_apply(&self, plan: &Plan) -> Result<wire::ApplyResponse> {
        if plan.action == Action::Replace {
            let fault =
                |path: &Path| ValueError::at(path, "this change needs a new object, and cannot be made in place");
            return Err(plan.replace_paths.iter().map(fault).collect::<Vec<_>>().into());
        }
        if !plan.config.is_wholly_known() {
            return Err(vec![ValueError::new("the config still holds unknown values")].into());
        }
        let request = wire::ApplyRequest {
            type_name: self.name.clone(),
            prior_state: self.codec.encode(&plan.prior.value)?,
            planned_state: self.codec.encode(&plan.planned)?,
            config: self.codec.encode(&plan.config)?,
            planned_private: plan.private.clone(),
            provider_meta: self.provider.meta.clone(),
            planned_identity: self.identity.encode(&plan.identity)?,
        };
        self.provider.plugin.apply_resource_change(request).await
    }
}

fn refuse_plan(faults: Vec<ValueError>) -> Result<()> {
    if faults.is_empty() {
        Ok(())
    } else {
        Err(Error::provider_bug("produced an invalid plan", faults))
    }
}
