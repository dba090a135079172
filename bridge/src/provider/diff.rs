//! Diff. The provider plans, and we only report.

use std::collections::BTreeSet;

use causeway_proto::pulumi::{self as wire, diff_response::Changes, property_diff::Kind as WireKind};
use causeway_shim::{Action, Object, Plan, Step, Value};

use super::{assets, identity::Likeness, lock, memory::Digest, operation::Operation, report::abridged};
use crate::{
    convert::Digits,
    diff::{Change, Diff, Kind, Sides, diff},
    error::Result,
    path::{PropertyPath, Segment},
    record::{Status, keep_lists},
};

/// How many of the provider's own changes are put in words.
const MAX_UNASKED: usize = 12;

impl Operation {
    pub(super) async fn diff(&mut self, request: wire::DiffRequest) -> Result<wire::DiffResponse> {
        let drifted = lock(&self.bridged.memory).refreshed.remove(&self.report.urn);
        match drifted {
            None => {
                // The engine also replaces of its own accord, as for `replaceOnChanges`, and then too obeys this reply.
                lock(&self.bridged.memory).existing.insert(Digest::of(&self.report.urn));
                let mut response = self.compare(request, false).await?;
                if !response.replaces.is_empty() {
                    lock(&self.bridged.memory).imported.remove(&Digest::of(&self.report.urn));
                }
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
        let (mut old_inputs, old_outputs) =
            (self.report.receive(request.old_inputs), &self.report.receive(request.olds));
        old_inputs.share(old_outputs);
        let old_inputs = &old_inputs;
        let (stored, status) = self.load(&request.id, old_outputs).await?;
        let mut config = self.config(new_inputs, || Digits::large(&stored.value, &self.ty.shape))?;
        if self.has_go_lists {
            keep_lists(&mut config, &stored.value, &self.ty.shape, old_inputs);
        }
        let _files = assets::lend(new_inputs, &self.ty.shape, &mut self.report).await?;
        let prior = match status {
            _ if is_refresh => stored,
            Status::Tainted => {
                let name = self.report.name();
                let why =
                    format!("its create failed, so it is tainted. To keep it, run `causeway state untaint {name}`");
                return self.start_over(config, &why).await;
            }
            _ => match self.current(stored, status).await? {
                Some(prior) => prior,
                None => return self.start_over(config, "it no longer exists").await,
            },
        };
        let plan = self.plan(Some(&prior), config.clone(), &request.ignore_changes).await?;
        if let (Action::NoOp, Some(origin), false) = (plan.action, &self.moved_from, is_refresh) {
            // Found unchanged, the resource would keep the outputs of its old type.
            self.report
                .inform(format!("moved from `{origin}`, so it is stored anew; the object itself does not change"));
            return Ok(wire::DiffResponse { changes: Changes::DiffSome.into(), ..response(Diff::default(), false) });
        }
        if plan.action == Action::NoOp {
            let restated = if is_refresh {
                Diff::default()
            } else {
                self.restated(&prior.value, old_outputs, old_inputs, new_inputs)
            };
            if !is_refresh && restated.changes.is_empty() {
                self.warn_of_renames(old_outputs, &prior.value);
            }
            return Ok(response(restated, false));
        }
        self.learn(&plan.planned);
        let (shape, planned) = (&self.ty.shape, &plan.planned);
        let diff = diff(
            Sides { shape, prior: &prior.value, planned, old_outputs, old_inputs, new_inputs },
            &plan.replace_paths,
        );
        if is_refresh {
            return Ok(response(diff, false));
        }
        if !diff.unasked.is_empty() {
            let lines = abridged(diff.unasked.iter().map(|line| self.report.secrets.redact(line)), MAX_UNASKED);
            self.report.inform(format!("planned by the provider, not by your inputs: {}", lines.join("; ")));
        }
        if plan.action == Action::Replace {
            self.warn_of_unseen_move(old_outputs);
        }
        let delete_first = plan.action == Action::Replace && self.collides(&plan, &prior, config).await?;
        Ok(response(diff, delete_first))
    }

    /// Plans the new half of a replacement. With the old object's `id` or identity, the late delete would destroy it.
    async fn collides(&mut self, replace: &Plan, prior: &Object, mut config: Value) -> Result<bool> {
        let old = Likeness::of(&prior.value, &prior.identity);
        let is_same = |new: Likeness| old.is(&new) || old.has_id_of(&new);
        let successor = self.ty.resource.plan_successor_object(replace, &mut self.report.warnings).await?;
        if !is_same(Likeness::of(&successor.value, &successor.identity)) {
            return Ok(false);
        }
        let is_renamed = lock(&self.bridged.memory).renamed_if_replaced.contains(&Digest::of(&self.report.urn));
        let name = self.ty.shape.auto_named().filter(|_| is_renamed).map(|field| [Step::Attribute(field.name.clone())]);
        let Some(name) = name.and_then(|path| config.at_mut(&path)) else { return Ok(true) };
        *name = Value::Unknown;
        let renamed = self.plan(None, config, &[]).await?;
        Ok(is_same(Likeness::of(&renamed.planned, &renamed.identity)))
    }

    /// Replaces an object that cannot be planned from. The new one may need its name, so it goes first.
    async fn start_over(&mut self, config: Value, why: &str) -> Result<wire::DiffResponse> {
        // The provider gets its chance to refuse before anything is destroyed.
        self.plan(None, config, &[]).await?;
        self.report.inform(format!("this object is replaced because {why}"));
        Ok(response(
            Diff { changes: [(PropertyPath::root("id"), Change::update(true))].into(), ..Diff::default() },
            true,
        ))
    }
}

fn response(diff: Diff, delete_before_replace: bool) -> wire::DiffResponse {
    let roots = |only_replacing: bool| {
        let paths = diff.changes.iter().filter(|(_, change)| change.replaces || !only_replacing);
        let roots = paths
            .filter_map(|(path, _)| if let Segment::Key(root) = path.0.first()? { Some(root.clone()) } else { None });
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
        (path.to_string(), wire::PropertyDiff { kind: kind.into(), input_diff: false })
    };
    wire::DiffResponse {
        changes: if diff.changes.is_empty() { Changes::DiffNone } else { Changes::DiffSome }.into(),
        diffs: roots(false),
        replaces: roots(true),
        detailed_diff: diff.changes.iter().map(detail).collect(),
        has_detailed_diff: true,
        delete_before_replace,
    }
}
