//! Creates one object, reads it back and destroys it, with neither Terraform nor Pulumi:
//!
//! ```sh
//! cargo run -p drive-provider -- ./terraform-provider-random random_pet '{"length": 3}'
//! ```

use anyhow::{Context, Result, bail};
use causeway_shim::{Diagnostic, Launch, Provider, Value, json};

#[tokio::main]
async fn main() -> Result<()> {
    let [_, binary, type_name, config] = &std::env::args().collect::<Vec<_>>()[..] else {
        bail!("usage: drive-provider BINARY TYPE CONFIG_JSON");
    };
    let (config, mut warnings) = (json::parse(config)?, Vec::new());
    let provider = Provider::start(Launch::binary(binary), &mut warnings).await?;
    let result = live(&provider, type_name, config, &mut warnings).await;
    provider.shut_down().await;
    warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    result
}

async fn live(provider: &Provider, type_name: &str, config: Value, warnings: &mut Vec<Diagnostic>) -> Result<()> {
    provider.configure(json::parse("{}")?, warnings).await?;
    let resource = provider.resource(type_name)?;
    resource.validate(config.clone(), warnings).await?;

    let plan = resource.plan(None, config.clone(), &[], warnings).await?;
    let applied = resource.apply(plan, warnings).await;
    // A create that fails may still have made an object, which a real tool would store.
    if let Some(object) = &applied.object {
        println!("created: {}", json::encode(&object.value)?);
    }
    applied.error.map_or(Ok(()), Err)?;
    let stored = resource.store(&applied.object.context("the provider made no object")?);

    // A later run starts from what was stored.
    let prior = resource.upgrade(stored, warnings).await?;
    let prior = resource.read(&prior, warnings).await?.context("the object is gone")?;
    println!(
        "planned again: {:?}",
        resource.plan(Some(&prior), config, &[], warnings).await?.action
    );

    let plan = resource.plan_destroy(&prior, warnings).await?;
    resource.apply(plan, warnings).await.error.map_or(Ok(()), Err)?;
    println!("destroyed");
    Ok(())
}
