//! Invoke: a data source as a function.

use causeway_proto::pulumi as wire;
use tonic::Status;

use super::{assets, bridged::Bridged};
use crate::{
    convert::{Digits, show_in_order, to_config},
    mapping::Shape,
    secrets::mark_paths,
};

pub(super) async fn data_source(
    bridged: &Bridged,
    request: wire::InvokeRequest,
) -> Result<wire::InvokeResponse, Status> {
    let (name, source, shape) = bridged.report("", Shape::Dynamic).finish(bridged.data_source(&request.tok)).await?;
    let mut report = bridged.report("", shape.clone());
    let invoked = async {
        let arguments = report.receive(request.args);
        let config = to_config(&arguments, &shape, Some(name), &Digits::default());
        let _files = assets::lend(&arguments, &shape, &mut report).await?;
        let valid = match config.clone() {
            Ok(config) => source.validate(config, &mut report.warnings).await.map_err(Into::into),
            Err(error) => Err(error),
        };
        if valid.is_err() {
            return Ok(wire::InvokeResponse { r#return: None, failures: report.failures(valid)? });
        }
        let value = source.read(config?, &mut report.warnings).await?;
        report.warn_of_rounding(name, &value);
        let mut result = show_in_order(&value, &shape, &arguments);
        report.learn(&result);
        mark_paths(&mut result, &[&arguments]);
        report.secrets.mark_copies(&mut result, &shape, &arguments);
        Ok(wire::InvokeResponse { r#return: result.to_struct(), failures: Vec::new() })
    };
    let result = invoked.await;
    report.finish(result).await
}
