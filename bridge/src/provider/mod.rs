//! The resource provider that the Pulumi engine talks to.

mod adopt;
mod apply;
mod assets;
mod bridged;
mod check;
mod config;
mod conversion;
mod defaults;
mod delete;
mod diff;
mod direct;
mod discover;
mod earlier_sdk;
mod engine;
mod find;
mod foreign_move;
mod id;
mod identity;
mod import;
mod invoke;
mod launch;
mod leases;
mod ledger;
mod list;
mod memory;
mod naming;
mod numbers;
mod operation;
mod options;
mod order;
mod peers;
mod read;
mod rehearse;
mod repair;
mod report;
mod restate;
mod serve;
mod service;
mod settings;
mod take_over;
mod timeouts;
mod watch;
mod write_only;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use self::{
    direct::Direct,
    rehearse::{Forecast, Outcome},
    report::abridged,
    serve::{runtime, serve},
};

/// A request that panicked has failed alone, and others go on with what it left.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
