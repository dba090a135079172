//! Starting and ending a session, and all that it holds meanwhile.

use std::sync::{Arc, LazyLock, OnceLock, atomic::AtomicBool};

use anyhow::Context as _;
use causeway_shim::{Provider, Value};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use tracing::{Instrument, debug_span};

use super::{
    assets::Assets,
    docs::Docs,
    earlier_sdk,
    find::{self, FoundPackage, WantedPackage},
    launch,
    leases::Leases,
    ledger::Ledger,
    membership::Membership,
    package::RunningPackage,
    report::Report,
    reporter::{Reporter, Severity},
    underway::Underway,
};
use crate::{
    error::{Error, Failure, Result},
    host::{TypedPackage, variable, working_dir},
    pulumi::{Property, Urn},
    secrets::{Secrets, hide_credentials},
    shape::Shape,
    spec::PackageSpec,
    state::SettingHashes,
};

pub(crate) struct Session {
    pub(crate) package: RunningPackage,
    pub(crate) reporter: Arc<Reporter>,
    pub(crate) configuration: OnceLock<Configuration>,
    /// Whether the engine has shown us earlier settings that objects would notice the lack of.
    pub(crate) has_new_settings: AtomicBool,
    pub(crate) cancelled: CancellationToken,
    pub(crate) ledger: Mutex<Ledger>,
    pub(crate) underway: Mutex<Underway>,
    pub(crate) membership: Mutex<Option<Arc<Membership>>>,
    pub(crate) assets: Assets,
    pub(crate) leases: Leases,
}

/// What the provider has been configured with.
pub(crate) struct Configuration {
    pub(crate) config: Value,
    pub(crate) secrets: Secrets,
    pub(crate) hashes: SettingHashes,
    /// Of the `hashes`. Each request asks for it.
    pub(crate) fingerprint: Option<String>,
}

impl Session {
    /// Starts the provider, downloaded if need be.
    pub(crate) async fn start(wanted: WantedPackage, reporter: &Arc<Reporter>) -> Result<Arc<Session>, Failure> {
        // The provider inherits our environment.
        hide_credentials(std::env::vars_os());
        let mut report = Report::new(reporter.clone(), &Urn::default(), Shape::Dynamic);
        let package = start_package(wanted, reporter, &mut report).await;
        let package = report.finish(package).await?;
        Ok(Arc::new(Session {
            assets: Assets::new(package.folder().to_owned()),
            package,
            reporter: reporter.clone(),
            configuration: OnceLock::new(),
            has_new_settings: AtomicBool::new(false),
            cancelled: CancellationToken::new(),
            ledger: Mutex::default(),
            underway: Mutex::default(),
            membership: Mutex::default(),
            leases: Leases::default(),
        }))
    }

    /// Runs the provider for the length of `work`, as a command does, with no engine.
    pub(crate) async fn with<T>(
        spec: &PackageSpec,
        work: impl AsyncFnOnce(&Arc<Session>) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let wanted = WantedPackage::Known(Box::new(spec.clone()));
        let started = Session::start(wanted, &Arc::new(Reporter::for_terminal())).await;
        let session = started.with_context(|| format!("cannot run {} {}", spec.name(), spec.version()))?;
        let result = work(&session).await;
        session.shut_down().await;
        result
    }

    /// The spec that `pulumi package add` would make, once the provider and its documentation have been got, and the
    /// flags held to it.
    pub(crate) async fn try_package(typed: TypedPackage) -> Result<PackageSpec, Failure> {
        let wanted = WantedPackage::Read(Box::new(typed));
        let session = Session::start(wanted, &Arc::new(Reporter::for_terminal())).await?;
        session.shut_down().await;
        let docs = Docs::open(&session.package, &session.reporter);
        docs.check().map_err(|error| session.explain(error))?;
        Ok(session.package.spec.clone())
    }

    pub(crate) async fn shut_down(&self) {
        self.membership.lock().take();
        self.package.provider.shut_down().await;
    }

    /// A report for one request. `shape` is that of the object that the provider's paths lead into.
    pub(crate) fn report(&self, urn: &Urn, shape: Shape) -> Report {
        let mut report = Report::new(self.reporter.clone(), urn, shape);
        report.secrets = self.setting_secrets();
        report
    }

    /// Puts an error that concerns no resource in words.
    pub(crate) fn explain(&self, error: Error) -> Failure {
        self.report(&Urn::default(), Shape::Dynamic).failure(error)
    }

    pub(crate) fn setting_secrets(&self) -> Secrets {
        self.configuration
            .get()
            .map(|configuration| configuration.secrets.clone())
            .unwrap_or_default()
    }

    pub(crate) fn settings_fingerprint(&self) -> Option<String> {
        self.configuration.get()?.fingerprint.clone()
    }

    pub(crate) fn setting_hashes(&self) -> &SettingHashes {
        static NONE: LazyLock<SettingHashes> = LazyLock::new(SettingHashes::default);
        self.configuration
            .get()
            .map_or(&NONE, |configuration| &configuration.hashes)
    }
}

async fn start_package(wanted: WantedPackage, reporter: &Arc<Reporter>, report: &mut Report) -> Result<RunningPackage> {
    let FoundPackage {
        mut spec,
        flags,
        mut launch,
    } = find::package(wanted, reporter)
        .instrument(debug_span!("FindProvider"))
        .await?;
    let is_added = flags.is_some();
    tracing::info!(
        package = spec.name(),
        version = spec.version(),
        is_added,
        "starting the provider"
    );
    suspect_environment(&spec, report);
    let working_dir = working_dir(&spec)?;
    if let Some(folder) = &working_dir {
        launch = launch.working_dir(folder);
    }
    let launch = launch::with_schema_cache(launch, is_added);
    let launch = launch::with_log(launch, reporter)?;
    let span = debug_span!("StartProvider", package = spec.name(), version = spec.version());
    let provider = Provider::start(launch, &mut report.warnings).instrument(span).await?;
    if let Some(warning) = launch::schema_cache_warning(&provider) {
        reporter.show(Severity::Warning, &Urn::default(), warning).await;
    }
    if is_added {
        earlier_sdk::keep_as_aliases(&mut spec, &provider);
        spec.has_bare_results = provider.function_names().any(|name| spec.includes(name));
    }
    let package = RunningPackage::new(spec, provider, working_dir, is_added);
    if let Err(error) = super::audit::at_start(&package, flags.as_ref(), report) {
        package.provider.shut_down().await;
        return Err(error);
    }
    Ok(package)
}

/// A provider inherits the variables that the manifest takes settings from, before its schema says which are sensitive.
fn suspect_environment(spec: &PackageSpec, report: &mut Report) {
    let names = spec.manifest.config.values().flat_map(|rule| &rule.env);
    let values = names
        .filter_map(|name| variable(name))
        .map(|value| value.as_str().into());
    report
        .secrets
        .suspect_settings(&Property::Array(values.collect()), &Shape::Dynamic);
}
