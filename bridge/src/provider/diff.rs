//! Diff. The provider plans, and we only report.

use std::collections::BTreeSet;

use causeway_proto::pulumi::{self as wire, diff_response::Changes, property_diff::Kind as WireKind};
use causeway_shim::{Action, Value};

use super::{lock, operation::Operation, report::abridged};
use crate::{
    convert::Digits,
    diff::{Change, Diff, Kind, Sides, diff},
    error::Result,
    mapping::Shape,
    path::{PropertyPath, Segment},
    property::Property,
    record::Status,
    secrets::{Secrets, mark_paths},
};

/// How many of the provider's own changes are put in words.
const MAX_UNASKED: usize = 12;

impl Operation {
    pub(super) async fn diff(&mut self, request: wire::DiffRequest) -> Result<wire::DiffResponse> {
        let drifted = lock(&self.bridged.memory).refreshed.remove(&self.urn);
        match drifted {
            None => self.compare(request, false).await,
            Some(false) => Ok(response(Diff::default(), false)),
            // The stored inputs may suit an older release only, and that must not fail the refresh.
            Some(true) => Ok(self.compare(request, true).await.unwrap_or_default()),
        }
    }

    async fn compare(&mut self, request: wire::DiffRequest, is_refresh: bool) -> Result<wire::DiffResponse> {
        let new_inputs = &self.report.receive(request.news);
        let (mut old_inputs, old_outputs) =
            (self.report.receive(request.old_inputs), &self.report.receive(request.olds));
        old_inputs.share(old_outputs);
        let old_inputs = &old_inputs;
        let (stored, status) = self.load(&request.id, old_outputs).await?;
        let config = self.config(new_inputs, || Digits::large(&stored.value, &self.ty.shape))?;
        let prior = match status {
            _ if is_refresh => stored,
            Status::Tainted => {
                let name = self.name();
                let why =
                    format!("its create failed, so it is tainted. To keep it, run `causeway state untaint {name}`");
                return self.start_over(config, &why).await;
            }
            _ => match self.current(stored, status).await? {
                Some(prior) => prior,
                None => return self.start_over(config, "it no longer exists").await,
            },
        };
        let plan = self.plan(Some(&prior), config, &request.ignore_changes).await?;
        if plan.action == Action::NoOp {
            let restated =
                if is_refresh { Diff::default() } else { self.restated(old_outputs, old_inputs, new_inputs) };
            return Ok(response(restated, false));
        }
        self.learn(&plan.planned);
        let (shape, prior, planned) = (&self.ty.shape, &prior.value, &plan.planned);
        let diff = diff(Sides { shape, prior, planned, old_outputs, old_inputs, new_inputs }, &plan.replace_paths);
        if is_refresh {
            return Ok(response(diff, false));
        }
        if !diff.unasked.is_empty() {
            let lines = abridged(diff.unasked.iter().map(|line| self.report.secrets.redact(line)), MAX_UNASKED);
            self.report.inform(format!("planned by the provider, not by your inputs: {}", lines.join("; ")));
        }
        let mut delete_first = false;
        if plan.action == Action::Replace {
            let successor = self.ty.resource.plan_successor(&plan, &mut self.report.warnings).await?;
            // Were the new object to take the old one's ID, the late delete would destroy it.
            delete_first = (!prior.get("id").is_null() && successor.get("id") == prior.get("id"))
                || self.bridged.info.options.delete_first.iter().any(|listed| listed == self.ty.resource.name());
            lock(&self.bridged.memory).replacing.insert(self.urn.clone());
        }
        Ok(response(diff, delete_first))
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

    /// The outputs that must be stored anew though the object stays as it is. With no diff, the engine keeps the old.
    fn restated(&mut self, outputs: &Property, old_inputs: &Property, new_inputs: &Property) -> Diff {
        let (shape, mut marked) = (&self.ty.shape, outputs.clone());
        let mut as_secret = old_inputs.clone();
        mark_paths(&mut as_secret, &[new_inputs]);
        if as_secret != *old_inputs && old_inputs != new_inputs {
            let mut secrets = Secrets::default();
            secrets.learn(new_inputs, shape);
            mark_paths(&mut marked, &[new_inputs]);
            secrets.mark_copies(&mut marked, shape, new_inputs);
        }
        let mut restated = Diff::default();
        for field in shape.fields() {
            let (key, output) = (&field.property, outputs.get(&field.property));
            let why = match () {
                () if marked.get(key) != output => "is now secret",
                () if shows_rounded(output, &field.shape) => "is now exact",
                () => continue,
            };
            restated.changes.insert(PropertyPath::root(key), Change::update(false));
            self.report.inform(format!("{key} {why}, so it is stored anew; the object itself does not change"));
        }
        restated
    }
}

/// Whether an output has a number where `--exact` now promises a string.
fn shows_rounded(output: &Property, shape: &Shape) -> bool {
    matches!((output.revealed(), shape), (Property::Number(_), Shape::Exact))
        || output.items().iter().enumerate().any(|(index, item)| shows_rounded(item, shape.element(index)))
        || output.members().any(|(key, member)| shows_rounded(member, shape.member(key)))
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
