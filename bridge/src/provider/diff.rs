//! Diff. The provider plans, and we only report.

use std::{borrow::Cow, collections::BTreeSet};

use causeway_proto::pulumi::{self as wire, diff_response::Changes, property_diff::Kind as WireKind};
use causeway_shim::{Action, Object, Value};

use super::{
    assets,
    ledger::{Live, Origin},
    lock, numbers,
    operation::Operation,
    report::abridged,
};
use crate::{
    diff::{Change, Diff, Kind, Sides, diff},
    error::{Fault, Result},
    path::{PropertyPath, Segment},
    property::Property,
    record::Status,
};

/// How many of the provider's own changes are put in words.
const MAX_UNASKED: usize = 12;

/// A request's three objects.
pub(super) struct Compared<'a> {
    pub(super) id: &'a str,
    pub(super) old_inputs: &'a Property,
    pub(super) old_outputs: &'a Property,
    pub(super) new_inputs: &'a Property,
}

impl Operation {
    pub(super) async fn diff(&mut self, request: wire::DiffRequest) -> Result<wire::DiffResponse> {
        let drifted = lock(&self.bridged.memory).refreshed.remove(&self.report.urn);
        // The engine may not diff after a refresh at all. When it does, it gives the stored inputs as the new ones.
        let is_unchanged = || Property::decode(request.news.clone()) == Property::decode(request.old_inputs.clone());
        match drifted.filter(|_| is_unchanged()) {
            None => {
                lock(&self.bridged.ledger).diffed(&request.urn, || {
                    let live = Live::new(&request.urn, &request.id, request.olds.clone(), Origin::Stored);
                    live.managed(request.news.clone(), &request.ignore_changes)
                });
                let mut response = self.compare(request, false).await?;
                response.delete_before_replace |= self.ty.rules.delete_first;
                Ok(response)
            }
            Some(false) => Ok(response(Diff::default(), false)),
            // The stored inputs may suit an older release only, and that must not fail the refresh.
            Some(true) => Ok(self.compare(request, true).await.unwrap_or_default()),
        }
    }

    async fn compare(&mut self, request: wire::DiffRequest, is_refresh: bool) -> Result<wire::DiffResponse> {
        let new_inputs = &self.receive_checked(request.news);
        let (mut old_inputs, old_outputs) = (
            self.report.receive(request.old_inputs),
            &self.report.receive(request.olds),
        );
        old_inputs.share(old_outputs);
        let old_inputs = &old_inputs;
        let (stored, status) = self.load(&request.id, old_outputs).await?;
        if self.has_go_lists {
            self.old_inputs = old_inputs.clone();
        }
        let mut config = self.config_for(new_inputs, &stored)?;
        let deployed = assets::Deployed::of(old_inputs);
        let _files = assets::lend_since(&deployed, new_inputs, &self.ty.shape, &mut self.report).await?;
        let prior = match status {
            _ if is_refresh => Cow::Borrowed(&stored),
            Status::Tainted => {
                let name = self.report.name();
                let why =
                    format!("its create failed, so it is tainted. To keep it, run `causeway state untaint {name}`");
                return self.start_over(config, &why).await;
            }
            _ => match self.current(&stored, status).await? {
                Some(prior) => prior,
                None => return self.make_again(config).await,
            },
        };
        self.ignore_within(&mut config, new_inputs, &prior, &request.ignore_changes);
        let plan = match self.plan(Some(&prior), config.clone(), &request.ignore_changes).await {
            Err(refusal) => self
                .plan_unnamed(&prior, &mut config, &request.ignore_changes)
                .await
                .ok_or(refusal)?,
            Ok(plan) => plan,
        };
        self.warn_of_secret_in_id(&request.id, &stored.value, old_outputs);
        if plan.action == Action::NoOp && is_refresh {
            return Ok(response(Diff::default(), false));
        }
        let compared = Compared {
            id: &request.id,
            old_inputs,
            old_outputs,
            new_inputs,
        };
        if plan.action == Action::NoOp {
            return self.unchanged(&stored, compared);
        }
        self.learn(&plan.planned);
        let (shape, planned) = (&self.ty.shape, &plan.planned);
        let mut diff = diff(
            Sides {
                shape,
                prior: &prior.value,
                planned,
                old_outputs,
                old_inputs,
                new_inputs,
            },
            &plan.replace_paths,
        );
        if is_refresh {
            return Ok(response(diff, false));
        }
        self.newly_secret(&compared);
        if !diff.unasked.is_empty() {
            let lines = abridged(
                diff.unasked.iter().map(|line| self.report.secrets.redact(line)),
                MAX_UNASKED,
            );
            self.report.inform(format!(
                "planned by the provider, not by your inputs: {}",
                lines.join("; ")
            ));
        }
        if plan.action == Action::Replace {
            self.refuse_unseen_move(old_outputs, &prior.value, &plan)?;
            self.show_new_name(&mut diff);
        }
        let mut response = response_for_inputs(diff);
        response.delete_before_replace = self.deletes_first(&plan, &prior, &config).await?;
        Ok(response)
    }

    /// The reply for an object that stays as it is. The engine would keep its outputs too, so where those are out of
    /// date there is an update that applies nothing.
    fn unchanged(&mut self, stored: &Object, compared: Compared) -> Result<wire::DiffResponse> {
        numbers::check_stored(self.ty.resource.name(), &stored.value, &self.ty.shape, &mut self.report)?;
        let reasons = self.reasons_to_store(&stored.value, compared);
        if reasons.is_empty() {
            return Ok(response(Diff::default(), false));
        }
        let reasons = abridged(reasons.into_iter(), MAX_UNASKED).join("; ");
        self.report.inform(format!(
            "{reasons}, so it is stored anew; the object itself does not change"
        ));
        // For a path the engine would print the old value, which may be secret now, and `replaceOnChanges` would act.
        // Given no path it prints all the old inputs, and given only a key that nothing has it prints none.
        Ok(wire::DiffResponse {
            changes: Changes::DiffSome.into(),
            diffs: vec![String::new()],
            ..Default::default()
        })
    }

    /// A replacement gets another generated name, though only once the engine has checked it again.
    fn show_new_name(&self, diff: &mut Diff) {
        let is_inherited = lock(&self.bridged.ledger).is_renamed_if_replaced(&self.report.urn);
        if let Some(field) = self.ty.shape.auto_named().filter(|_| is_inherited) {
            diff.changes
                .entry(PropertyPath::root(&field.property))
                .or_insert(Change::update(false));
        }
    }

    async fn make_again(&mut self, config: Value) -> Result<wire::DiffResponse> {
        lock(&self.bridged.ledger).found_gone(&self.report.urn);
        if self.has_other_settings {
            self.report.warn(Fault::new(
                "the provider's settings have changed, and it does not find this object with the new ones. If they \
                 lead to another region or account, the old object is deleted only if another provider resource still \
                 has the old settings; otherwise restore them and destroy it first",
            ));
        }
        self.start_over(config, "it no longer exists").await
    }

    /// Replaces an object that cannot be planned from. The new one may need its name, so it goes first.
    async fn start_over(&mut self, config: Value, why: &str) -> Result<wire::DiffResponse> {
        // The provider gets its chance to refuse before anything is destroyed.
        self.plan(None, config, &[]).await?;
        self.report.inform(format!("this object is replaced because {why}"));
        Ok(response(
            Diff {
                changes: [(PropertyPath::root("id"), Change::update(true))].into(),
                ..Diff::default()
            },
            true,
        ))
    }
}

/// Leaves out the paths that the engine, which has only the inputs for the new side, would show as removals.
fn response_for_inputs(diff: Diff) -> wire::DiffResponse {
    let misleading = diff
        .changes
        .iter()
        .filter(|(_, change)| change.is_beyond_inputs && !change.replaces);
    let misleading: Vec<_> = misleading.map(|(path, _)| path.to_string()).collect();
    let mut response = response(diff, false);
    for path in misleading {
        response.detailed_diff.remove(&path);
    }
    response
}

fn response(diff: Diff, delete_before_replace: bool) -> wire::DiffResponse {
    let roots = |only_replacing: bool| {
        let paths = diff
            .changes
            .iter()
            .filter(|(_, change)| change.replaces || !only_replacing);
        let roots = paths.filter_map(|(path, _)| {
            if let Segment::Key(root) = path.0.first()? {
                Some(root.clone())
            } else {
                None
            }
        });
        roots.collect::<BTreeSet<_>>().into_iter().collect()
    };
    let detail = |(path, change): (&PropertyPath, &Change)| {
        let kind = match (change.kind, change.replaces) {
            (Kind::Add, false) => WireKind::Add,
            (Kind::Add, true) => WireKind::AddReplace,
            (Kind::Delete, false) => WireKind::Delete,
            (Kind::Delete, true) => WireKind::DeleteReplace,
            (Kind::Update, false) => WireKind::Update,
            (Kind::Update, true) => WireKind::UpdateReplace,
        };
        (
            path.to_string(),
            wire::PropertyDiff {
                kind: kind.into(),
                input_diff: false,
            },
        )
    };
    wire::DiffResponse {
        changes: if diff.changes.is_empty() {
            Changes::DiffNone
        } else {
            Changes::DiffSome
        }
        .into(),
        diffs: roots(false),
        replaces: roots(true),
        detailed_diff: diff.changes.iter().map(detail).collect(),
        has_detailed_diff: true,
        delete_before_replace,
    }
}
