//! GetMappings and GetMapping. `pulumi convert` asks every installed plugin, so to have none is no error.

use causeway_proto::pulumi as wire;
use tonic::Status;

use super::{
    bridged::{Bridged, ResourceType},
    invoke::{Callee, Invocable},
};
use crate::{
    conversion::{Conversion, KEYS},
    error::{Error, Result},
    manifest::Category,
    mapping::{Shape, rules},
};

pub(super) fn providers(bridged: Option<&Bridged>, key: &str) -> wire::MappingsResponse {
    let mapped = bridged
        .filter(|_| KEYS.contains(&key))
        .map(|bridged| bridged.tokens.prefix.clone());
    wire::MappingsResponse {
        providers: mapped.into_iter().collect(),
    }
}

pub(super) async fn mapping(
    bridged: Option<&Bridged>,
    request: wire::MappingRequest,
) -> Result<wire::MappingResponse, Status> {
    let is_meant = |bridged: &&Bridged| request.provider.is_empty() || request.provider == bridged.tokens.prefix;
    let Some(bridged) = bridged
        .filter(|_| KEYS.contains(&request.key.as_str()))
        .filter(is_meant)
    else {
        return Ok(wire::MappingResponse::default());
    };
    let data = bridged.report("", Shape::Dynamic).finish(describe(bridged)).await?;
    Ok(wire::MappingResponse {
        provider: bridged.tokens.prefix.clone(),
        data: data.into(),
    })
}

fn describe(bridged: &Bridged) -> Result<Vec<u8>> {
    let mut conversion = Conversion::new(&bridged.info, &bridged.provider.schema().block, &bridged.config_shape);
    for (token, name) in &bridged.tokens.resources {
        let ResourceType {
            resource,
            shape,
            rules: of_type,
            ..
        } = bridged.map_resource(name)?;
        conversion.add_resource(
            name,
            token,
            &resource.schema().block,
            &shape,
            &rules(&of_type.attributes),
        );
    }
    for token in bridged.tokens.functions.keys() {
        if let Invocable {
            name,
            callee: Callee::DataSource(source),
            result,
            ..
        } = bridged.invocable(token)?
        {
            let attributes = bridged.info.rules(Category::DataSource, name).attributes;
            conversion.add_data_source(name, token, &source.schema().block, &result, &rules(&attributes));
        }
    }
    serde_json::to_vec(&conversion).map_err(|error| Error::new(error.to_string()))
}
