//! Assets that a manifest has passed as their text. Check puts the text in their place, so no later step sees them.

use super::context::Context;
use crate::{
    error::{Fault, Result},
    pulumi::{Asset, Property, PropertyPath},
    shape::Field,
};

/// Puts each such asset's text among a resource's inputs.
pub(crate) async fn read_in(cx: &mut Context, inputs: &mut Property) -> Result<()> {
    for field in holding_assets(cx, inputs) {
        let asset = inputs.get(&field.property).clone();
        let text = cx.session.assets.text_of(asset, field.is_secret()).await;
        let text = text.map_err(|reason| Fault::at(&PropertyPath::root(&field.property), reason))?;
        inputs.set(&field.property, text);
        cx.report.register(inputs);
    }
    Ok(())
}

/// The Go bridge stores the asset as the output too. These are the `outputs` with its text, where that is still to be
/// had; if it is not, the program has other content by now.
pub(crate) async fn in_foreign_outputs(cx: &Context, outputs: &Property) -> Option<Property> {
    let mut changed = None;
    for field in holding_assets(cx, outputs) {
        let asset = outputs.get(&field.property).clone();
        if let Ok(text) = cx.session.assets.text_of(asset, field.is_secret()).await {
            changed
                .get_or_insert_with(|| outputs.clone())
                .set(&field.property, text);
        }
    }
    changed
}

/// A refresh would store what stands in for text that is not to be had.
pub(crate) async fn ensure_readable(cx: &Context, outputs: &Property) -> Result<()> {
    let changed = in_foreign_outputs(cx, outputs).await;
    let Some(field) = holding_assets(cx, changed.as_ref().unwrap_or(outputs)).pop() else {
        return Ok(());
    };
    let reason = "the Go bridge has stored an asset here, whose file is missing or has changed; restore that, or run \
                  `pulumi up` with no refresh first";
    Err(Fault::at(&PropertyPath::root(&field.property), reason).into())
}

fn holding_assets(cx: &Context, object: &Property) -> Vec<Field> {
    let rules = cx.ty.rules.attributes.iter().filter(|(_, rule)| rule.asset_content);
    let fields = rules.filter_map(|(name, _)| cx.ty.shape.by_name(name));
    let holds_asset = |field: &&Field| Asset::of(object.get(&field.property)).is_some();
    fields.filter(holds_asset).cloned().collect()
}
