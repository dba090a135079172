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

/// The Go bridge stores the asset as the output too. These are the `outputs` with its text, if there is such an asset.
///
/// The engine withholds an old asset's content, so that is known only if Check has just read the same. Otherwise its
/// path stands in, which differs from any text that the program has now.
pub(crate) async fn in_foreign_outputs(cx: &Context, outputs: &Property) -> Option<Property> {
    let mut changed = None;
    for field in holding_assets(cx, outputs) {
        let asset = outputs.get(&field.property);
        let text = cx.session.assets.text_of(asset.clone(), field.is_secret()).await;
        let text = text.unwrap_or_else(|_| stand_in(asset));
        changed
            .get_or_insert_with(|| outputs.clone())
            .set(&field.property, text);
    }
    changed
}

/// Puts each asset of the `old` outputs back where a refresh has only echoed its stand-in, which is no content.
pub(crate) fn keep_unread(cx: &Context, old: &Property, refreshed: &mut Property) {
    for Field { property, .. } in holding_assets(cx, old) {
        if *refreshed.get(&property).revealed() == stand_in(old.get(&property)) {
            refreshed.set(&property, old.get(&property).clone());
        }
    }
}

fn stand_in(asset: &Property) -> Property {
    Asset::of(asset).map(Asset::path).unwrap_or_default().as_str().into()
}

fn holding_assets(cx: &Context, object: &Property) -> Vec<Field> {
    let rules = cx.ty.rules.attributes.iter().filter(|(_, rule)| rule.asset_content);
    let fields = rules.filter_map(|(name, _)| cx.ty.shape.by_name(name));
    let holds_asset = |field: &&Field| Asset::of(object.get(&field.property)).is_some();
    fields.filter(holds_asset).cloned().collect()
}
