//! One running provider, for the length of one run.

mod action;
mod assets;
mod audit;
mod docs;
pub(crate) mod earlier_sdk;
mod find;
mod integers;
mod invocable;
mod launch;
mod leases;
mod ledger;
mod membership;
mod package;
mod report;
mod reporter;
mod running;
mod underway;

pub(crate) use self::{
    action::MappedAction,
    assets::{DeployedAssets, Lent, is_named_for_content},
    audit::audit_manifest,
    docs::Docs,
    find::WantedPackage,
    integers::learn_integers,
    invocable::{Callee, Invocable},
    launch::SCHEMAS_ARE_FRESH,
    ledger::{FirstPlan, Ledger, Live, Moved, NameOrigin, ObjectOrigin, Refresh, WriteOnlyValues},
    membership::{Connection, Membership},
    package::{ResourceType, RunningPackage, other_types},
    report::Report,
    reporter::{Reporter, Severity},
    running::{Configuration, Session},
};
