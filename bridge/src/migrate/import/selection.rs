//! Importing a part of a state, and what makes Terraform forget that part.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use causeway_shim::statefile::{Instance, InstanceAddress, StateFile};

use crate::text::suggestion;

/// By position, whether an instance is at one of the `targets`, or something there depends on it.
pub(crate) fn select(instances: &[Instance], targets: &[String]) -> Result<Vec<bool>> {
    let addresses: Vec<_> = instances.iter().map(|instance| instance.address.to_string()).collect();
    let mut selected = vec![targets.is_empty(); instances.len()];
    for target in targets {
        let is_within = |address: &String| {
            address
                .strip_prefix(target.trim())
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        };
        let near = || {
            let with_modules = addresses.iter().flat_map(|address| {
                let ends = address.match_indices(['.', '[']).map(|(end, _)| &address[..end]);
                ends.chain([address.as_str()])
            });
            suggestion(
                target,
                with_modules.filter(|name| name.contains('.')).collect::<BTreeSet<_>>(),
            )
        };
        ensure!(
            addresses.iter().any(is_within),
            "the state has no object at `{target}`{}",
            near()
        );
        selected
            .iter_mut()
            .zip(&addresses)
            .for_each(|(is_selected, address)| *is_selected |= is_within(address));
    }
    for (position, instance) in instances.iter().enumerate().rev() {
        if selected[position] {
            instance.dependencies.iter().for_each(|need| selected[*need] = true);
        }
    }
    Ok(selected)
}

/// The file with the `selected` instances alone. Its outputs stay with Terraform.
pub(crate) fn part_of(mut file: StateFile, selected: &[bool]) -> StateFile {
    let mut new_positions = Vec::new();
    for (mut instance, is_selected) in std::mem::take(&mut file.instances).into_iter().zip(selected) {
        new_positions.push(file.instances.len());
        if *is_selected {
            instance
                .dependencies
                .iter_mut()
                .for_each(|need| *need = new_positions[*need]);
            file.instances.push(instance);
        }
    }
    file.outputs.clear();
    file.left_out.clear();
    file
}

/// What the user must do in Terraform, which would otherwise go on managing the `selected` instances.
pub(crate) fn hand_over(instances: &[Instance], selected: &[bool]) -> String {
    let all = || instances.iter().zip(selected);
    let mut is_all_moved = BTreeMap::new();
    for (instance, is_selected) in all() {
        for scope in scopes(&instance.address) {
            *is_all_moved.entry(scope).or_insert(true) &= *is_selected;
        }
    }
    let (mut blocks, mut commands) = (BTreeSet::new(), BTreeSet::new());
    for (instance, _) in all().filter(|(_, is_selected)| **is_selected) {
        match scopes(&instance.address).into_iter().find(|scope| is_all_moved[scope]) {
            Some(from) => blocks.insert(format!(
                "removed {{\n  from = {from}\n  lifecycle {{\n    destroy = false\n  }}\n}}\n"
            )),
            None => commands.insert(format!(
                "tofu state rm '{}'\n",
                instance.address.to_string().replace('\'', r"'\''")
            )),
        };
    }
    let mut text = String::new();
    if !blocks.is_empty() {
        text += "\nTo make Terraform forget these objects, put this in the place of their blocks, and apply it:\n\n";
        text.extend(blocks);
    }
    if !commands.is_empty() {
        text +=
            "\nA `removed` block cannot name one instance. Take these out of their `count` or `for_each`, and run:\n\n";
        text.extend(commands);
    }
    let stays_behind = |(instance, is_selected): &(&Instance, &bool)| {
        !**is_selected && instance.dependencies.iter().any(|need| selected[*need])
    };
    let dependents: BTreeSet<_> = all()
        .filter(stays_behind)
        .map(|(it, _)| it.address.resource().to_string())
        .collect();
    if !dependents.is_empty() {
        text += "\nTerraform keeps these, which depend on them. Where one of these or an output refers to them, give it a \
                 data source or a literal:\n\n";
        text.extend(dependents.iter().map(|address| format!("  {address}\n")));
    }
    text
}

/// What a `removed` block can name that holds this instance, from its outermost module to its resource.
fn scopes(address: &InstanceAddress) -> Vec<String> {
    let calls: Vec<_> = address
        .module()
        .iter()
        .map(|call| format!("module.{}", call.name))
        .collect();
    let modules = (1..=calls.len()).map(|depth| calls[..depth].join("."));
    modules.chain([address.resource().to_string()]).collect()
}
