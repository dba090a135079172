//! The operations, each a request in and a result out. The gRPC server and the commands both call them.

pub(crate) mod action;
mod check;
mod configure;
mod create;
mod delete;
mod describe;
mod diff;
mod invoke;
mod list;
mod read;
mod update;

pub(crate) use self::{
    check::{CheckRequest, Checked, check},
    configure::{check_config, configure, diff_config, mark_secret_settings, terraform_config},
    create::{CreateRequest, Created, create},
    delete::{DeleteRequest, delete, join_run},
    describe::{converter_mapping, names_record, package_schema},
    diff::{DiffRequest, Diffed, PropertyDiff, Verdict, diff},
    invoke::{InvokeRequest, Invoked, invoke},
    list::{ListRequest, Listed, list},
    read::{ReadRequest, ReadResult, read},
    update::{UpdateRequest, Updated, update},
};
