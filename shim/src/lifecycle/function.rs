//! A provider's functions. They need no configuration.

use std::sync::Arc;

use causeway_proto::tfplugin as wire;

use super::running::Running;
use crate::{
    client,
    error::{Error, Result},
    schema::Signature,
    value::{Step, Value, ValueError},
};

/// One of a provider's functions.
pub struct Function {
    pub(super) provider: Arc<Running>,
    pub(super) name: String,
    pub(super) signature: Signature,
}

impl Function {
    /// What it takes and returns.
    pub fn signature(&self) -> &Signature {
        &self.signature
    }

    /// Calls it. The path of an error about an argument starts with that argument's index.
    pub async fn call(&self, arguments: Vec<Value>) -> Result<Value> {
        let Signature {
            parameters,
            variadic,
            returns,
            ..
        } = &self.signature;
        let (count, needed) = (arguments.len(), parameters.len());
        if count < needed || (count > needed && variadic.is_none()) {
            let more = if variadic.is_some() { " or more" } else { "" };
            return Err(vec![ValueError::new(format!(
                "expected {needed}{more} argument(s), found {count}"
            ))]
            .into());
        }
        let (mut encoded, mut faults, mut is_known, mut is_callable) = (Vec::new(), Vec::new(), true, true);
        for (index, (argument, parameter)) in arguments
            .into_iter()
            .zip(parameters.iter().chain(variadic.iter().cycle()))
            .enumerate()
        {
            match argument.convert(&parameter.ty) {
                Ok(null) if null.is_null() && !parameter.allows_null => {
                    faults.push(ValueError::at(
                        &[Step::Index(index)],
                        "this argument is required, and may not be null",
                    ));
                }
                Ok(mut argument) => {
                    is_known &= argument.is_wholly_known();
                    is_callable &= parameter.allows_unknown || argument.is_wholly_known();
                    argument.order_sets(&parameter.ty);
                    encoded.push(client::encode(&argument));
                }
                Err(fault) => faults.push(fault.under(Step::Index(index))),
            }
        }
        if !faults.is_empty() {
            return Err(faults.into());
        }
        if !is_callable {
            return Ok(Value::Unknown);
        }
        let request = wire::CallRequest {
            name: self.name.clone(),
            arguments: encoded,
        };
        let reply = self.provider.plugin.call_function(request).await?;
        if let Some(error) = reply.error {
            let index = error
                .function_argument
                .and_then(|index| index.try_into().ok())
                .filter(|index| *index < count);
            return Err(vec![ValueError::at(
                index.map(Step::Index).as_slice(),
                String::from_utf8_lossy(&error.text),
            )]
            .into());
        }
        // The fault's path leads into the result, and would be taken for an argument's.
        let invalid = |fault: String| Error::provider_bug("returned an invalid result", [ValueError::new(fault)]);
        match client::decode(&reply.result, returns).map_err(|fault| invalid(fault.to_string()))? {
            result if is_known && !result.is_wholly_known() => Err(invalid("it is not wholly known".to_owned())),
            result => Ok(result),
        }
    }
}
