//! The resource provider that the Pulumi engine talks to.

mod adopt;
mod apply;
mod assets;
mod bridged;
mod check;
mod config;
mod conversion;
mod defaults;
mod diff;
mod direct;
mod discover;
mod engine;
mod find;
mod identity;
mod import;
mod invoke;
mod launch;
mod leases;
mod list;
mod memory;
mod operation;
mod options;
mod read;
mod rehearse;
mod report;
mod restate;
mod serve;
mod service;
mod timeouts;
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
