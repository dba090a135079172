//! Check. It returns the user's own inputs, and adds no default: what it returns is config from then on.

use causeway_proto::pulumi as wire;

use super::{assets, defaults, lock, operation::Operation};
use crate::{error::Result, property::Property, record, secrets::mark_sensitive};

impl Operation {
    pub(super) async fn check(&mut self, mut request: wire::CheckRequest) -> Result<wire::CheckResponse> {
        lock(&self.bridged.memory).refreshed.remove(&self.report.urn);
        let order_note = lock(&self.bridged.ledger).checked(&self.report.urn);
        order_note.into_iter().for_each(|note| self.report.inform(note));
        let mut inputs = self.receive_unchecked(std::mem::take(&mut request.news));
        let old_inputs = self.report.receive(std::mem::take(&mut request.olds));
        self.deployed = assets::Deployed::of(&old_inputs);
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
        Ok(wire::CheckResponse {
            failures: self.report.failures(result)?,
            inputs: inputs.to_struct(),
        })
    }

    pub(super) async fn validate(&mut self, inputs: &Property, request: &wire::CheckRequest) -> Result<()> {
        let digits = || record::digits(&Property::decode(request.old_outputs.clone()), self.ty.current());
        let config = self.config(inputs, digits)?;
        let _files = assets::lend_since(&self.deployed, inputs, &self.ty.shape, &mut self.report).await?;
        Ok(self.ty.resource.validate(config, &mut self.report.warnings).await?)
    }
}
