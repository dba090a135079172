//! The gRPC service. Each request runs in a task of its own, which nothing cancels and whose panic harms no other.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicBool, Ordering},
};

use causeway_proto::pulumi::{self as wire, log_request::Severity, resource_provider_server::ResourceProvider};
use tokio::sync::watch;
use tonic::{Request, Response, Status, codegen::tokio_stream};

use super::{
    assets,
    bridged::Bridged,
    config, conversion, earlier_sdk,
    engine::Engine,
    find::Wanted,
    invoke, list, lock,
    operation::Operation,
    peers,
    report::Report,
    settings::{Role, Settings},
};
use crate::{info::ProviderInfo, mapping::Shape, property::Property};

type Reply<T> = Result<Response<T>, Status>;

pub(super) struct Plugin {
    name: String,
    version: String,
    /// In a plugin that is one package, that package. Its provider starts with the first request that needs it.
    own: Option<tokio::sync::Mutex<ProviderInfo>>,
    engine: Arc<Engine>,
    engine_address: Mutex<Option<String>>,
    bridged: Mutex<Option<Arc<Bridged>>>,
    /// Whether a program has declared this provider. One that the engine loads from the state is not checked.
    has_program: AtomicBool,
    /// How many requests are under way.
    busy: watch::Sender<usize>,
}

impl Plugin {
    pub(super) fn new(name: String, version: String, own: Option<ProviderInfo>) -> Plugin {
        let (own, busy) = (own.map(tokio::sync::Mutex::new), watch::Sender::new(0));
        let (engine_address, bridged, has_program) = Default::default();
        Plugin {
            name,
            version,
            own,
            engine: Arc::default(),
            engine_address,
            bridged,
            has_program,
            busy,
        }
    }

    pub(super) fn connect(&self, address: &str) {
        self.engine.connect(address);
        *lock(&self.engine_address) = Some(address.to_owned());
    }

    /// An engine has connected. A plugin that was started by hand serves one run after another, each with a provider
    /// of its own, and within a run is attached to once for each provider instance.
    async fn begin_run(&self, address: &str) {
        let is_other_engine = lock(&self.engine_address)
            .as_deref()
            .is_some_and(|known| known != address);
        let ended = lock(&self.bridged).take_if(|bridged| is_other_engine || bridged.cancelled.load(Ordering::SeqCst));
        self.connect(address);
        if let Some(ended) = ended {
            ended.provider.shut_down().await;
        }
    }

    /// Pulumi's YAML host stores the plugin's version as that of an explicit provider's package, and the engine lets no
    /// plugin correct it. A run with no program then warns that the package is older than the project's.
    async fn explain_version(&self, bridged: &Bridged, request: &wire::ConfigureRequest) {
        let (name, version) = (bridged.info.name(), bridged.info.version());
        let is_mistaken = Property::decode(request.args.clone()).get("version").as_str() == Some(&self.version);
        if is_mistaken && version != self.version && !self.has_program.load(Ordering::SeqCst) {
            let note = format!(
                "Pulumi may warn of an older version of the package '{name}', {}. That is the plugin's version, which \
                 YAML records by mistake; this provider does run on {version}",
                self.version
            );
            self.engine.log(Severity::Info, "", note).await;
        }
    }

    /// Lets the run's other processes ask this one before they delete.
    async fn join_peers(&self, bridged: &Arc<Bridged>) -> Result<(), Status> {
        let Some(address) = lock(&self.engine_address).clone() else {
            return Ok(());
        };
        let membership = peers::join(bridged, &address).await.map_err(|error| {
            Status::unknown(format!(
                "cannot write to the temporary folder ({error}); set TMPDIR to one that works"
            ))
        })?;
        *lock(&bridged.membership) = Some(Arc::new(membership));
        Ok(())
    }

    async fn start_own(&self) -> Result<(), Status> {
        let Some(own) = &self.own else { return Ok(()) };
        let info = own.lock().await;
        if lock(&self.bridged).is_none() {
            let mut report = Report::new(self.engine.clone(), "", Shape::Dynamic);
            let started = Bridged::open(Wanted::Known(Box::new(info.clone())), &self.engine, &mut report).await;
            let bridged = report.finish(started).await?;
            *lock(&self.bridged) = Some(Arc::new(bridged));
        }
        Ok(())
    }

    fn bridged(&self) -> Result<Arc<Bridged>, Status> {
        let remedy = || {
            format!(
                "no provider was named; run `pulumi package add {}@{} SOURCE`",
                self.name, self.version
            )
        };
        lock(&self.bridged)
            .clone()
            .ok_or_else(|| Status::failed_precondition(remedy()))
    }

    async fn run<T, F>(self: Arc<Self>, work: impl FnOnce(Arc<Self>) -> F) -> Reply<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T, Status>> + Send + 'static,
    {
        self.busy.send_modify(|count| *count += 1);
        let (busy, work) = (Busy(self.clone()), Box::pin(work(self)));
        let result = tokio::spawn(async move {
            let busy = busy;
            busy.0.start_own().await?;
            work.await
        });
        let bug = "Causeway failed on this request through a bug of its own; please report it";
        result
            .await
            .unwrap_or_else(|_| Err(Status::internal(bug)))
            .map(Response::new)
    }

    /// Starts no more applies, and has the provider cut short what it is doing.
    async fn stop(&self) {
        assets::stop_waiting();
        let Ok(bridged) = self.bridged() else { return };
        bridged.cancelled.store(true, Ordering::SeqCst);
        // The engine cancels at every normal end too, where core would send no Stop.
        if *self.busy.borrow() > 0 {
            _ = bridged.provider.stop().await;
        }
    }

    /// Waits for the requests under way, and then closes the ephemeral resources, which those may need.
    async fn settle(&self) {
        _ = self.busy.subscribe().wait_for(|count| *count == 0).await;
        if let Ok(bridged) = self.bridged() {
            lock(&bridged.membership).take();
            bridged.leases.close().await;
        }
    }

    /// Stops the provider, and waits for the replies that carry what it has made.
    pub(super) async fn wind_down(&self) {
        self.stop().await;
        self.settle().await;
    }

    pub(super) async fn shut_down(&self) {
        if let Ok(bridged) = self.bridged() {
            lock(&bridged.membership).take();
            bridged.provider.shut_down().await;
        }
    }
}

/// Notes whether the settings change in a way that objects could notice. The engine asks the new provider instance.
fn note_new_settings(bridged: &Bridged, request: &wire::DiffRequest) {
    let shape = &bridged.config_shape;
    let [old, new] = [&request.old_inputs, &request.news]
        .map(|inputs| Settings::of_inputs(&config::settings(&Property::decode(inputs.clone()), shape), shape));
    if old.differences(&new).values().any(|role| *role != Role::Credential) {
        bridged.has_new_settings.store(true, Ordering::SeqCst);
    }
}

/// Whether a Cancel is that of Ctrl-C, for which the engine waits 30 seconds. At the end of a run it waits 5.
fn is_interrupt(cancel: &Request<wire::Empty>) -> bool {
    let limit = cancel
        .metadata()
        .get("grpc-timeout")
        .and_then(|limit| limit.to_str().ok())
        .unwrap_or_default();
    let units = [('S', 1), ('m', 1_000), ('u', 1_000_000)];
    units
        .iter()
        .any(|(unit, each)| limit.strip_suffix(*unit).and_then(|it| it.parse::<u64>().ok()) > Some(10 * each))
}

struct Busy(Arc<Plugin>);

impl Drop for Busy {
    fn drop(&mut self) {
        self.0.busy.send_modify(|count| *count -= 1);
    }
}

/// Runs a method of [`Operation`] on the resource that a request names. `$stored` is the field with its outputs.
macro_rules! operate {
    ($plugin:ident, $request:ident, $method:ident $(, $stored:ident)?) => {
        $plugin.run(async move |plugin| {
            let (request, bridged) = ($request.into_inner(), plugin.bridged()?);
            $(bridged.note_stored(&request.urn, &request.$stored);)?
            let mut operation = Operation::begin(bridged, &request.urn)?;
            let result = operation.$method(request).await;
            operation.finish(result).await
        })
    };
}

#[tonic::async_trait]
impl ResourceProvider for Plugin {
    async fn handshake(self: Arc<Self>, request: Request<wire::HandshakeRequest>) -> Reply<wire::HandshakeResponse> {
        self.begin_run(&request.get_ref().engine_address).await;
        Ok(Response::new(wire::HandshakeResponse {
            accept_secrets: true,
            supports_autonaming_configuration: true,
        }))
    }

    async fn get_plugin_info(self: Arc<Self>, _: Request<wire::Empty>) -> Reply<wire::PluginInfo> {
        Ok(Response::new(wire::PluginInfo {
            version: self.version.clone(),
        }))
    }

    async fn attach(self: Arc<Self>, request: Request<wire::PluginAttach>) -> Reply<wire::Empty> {
        self.begin_run(&request.get_ref().address).await;
        Ok(Response::new(wire::Empty {}))
    }

    async fn parameterize(
        self: Arc<Self>,
        request: Request<wire::ParameterizeRequest>,
    ) -> Reply<wire::ParameterizeResponse> {
        if self.own.is_some() {
            return Err(Status::invalid_argument(format!(
                "the package {} takes no parameters; give none",
                self.name
            )));
        }
        self.run(async move |plugin| {
            let mut report = Report::new(plugin.engine.clone(), "", Shape::Dynamic);
            let result = Bridged::start(request.into_inner(), &plugin.engine, &mut report).await;
            let (bridged, response) = report.finish(result).await?;
            let earlier = lock(&plugin.bridged).replace(Arc::new(bridged));
            if let Some(earlier) = earlier {
                earlier.provider.shut_down().await;
            }
            Ok(response)
        })
        .await
    }

    async fn get_schema(self: Arc<Self>, _: Request<wire::Empty>) -> Reply<wire::GetSchemaResponse> {
        self.run(async move |plugin| {
            let bridged = plugin.bridged()?;
            let schema = tokio::task::block_in_place(|| bridged.package_schema((&plugin.name, &plugin.version)));
            bridged
                .report("", Shape::Dynamic)
                .finish(schema.map(|schema| wire::GetSchemaResponse { schema }))
                .await
        })
        .await
    }

    async fn get_mappings(self: Arc<Self>, request: Request<wire::MappingsRequest>) -> Reply<wire::MappingsResponse> {
        self.run(async move |plugin| {
            Ok(conversion::providers(
                plugin.bridged().ok().as_deref(),
                &request.get_ref().key,
            ))
        })
        .await
    }

    async fn get_mapping(self: Arc<Self>, request: Request<wire::MappingRequest>) -> Reply<wire::MappingResponse> {
        self.run(async move |plugin| conversion::mapping(plugin.bridged().ok().as_deref(), request.into_inner()).await)
            .await
    }

    async fn check_config(self: Arc<Self>, request: Request<wire::CheckRequest>) -> Reply<wire::CheckResponse> {
        self.has_program.store(true, Ordering::SeqCst);
        self.run(async move |plugin| config::check(&*plugin.bridged()?, request.into_inner()).await)
            .await
    }

    async fn diff_config(self: Arc<Self>, request: Request<wire::DiffRequest>) -> Reply<wire::DiffResponse> {
        self.run(async move |plugin| {
            if let Ok(bridged) = plugin.bridged() {
                note_new_settings(&bridged, request.get_ref());
            }
            Ok(config::diff(request.into_inner()))
        })
        .await
    }

    async fn configure(self: Arc<Self>, request: Request<wire::ConfigureRequest>) -> Reply<wire::ConfigureResponse> {
        self.run(async move |plugin| {
            let bridged = plugin.bridged()?;
            plugin.explain_version(&bridged, request.get_ref()).await;
            let response = config::configure(&bridged, request.into_inner()).await?;
            plugin.join_peers(&bridged).await?;
            Ok(response)
        })
        .await
    }

    async fn check(self: Arc<Self>, request: Request<wire::CheckRequest>) -> Reply<wire::CheckResponse> {
        operate!(self, request, check).await
    }

    async fn diff(self: Arc<Self>, request: Request<wire::DiffRequest>) -> Reply<wire::DiffResponse> {
        operate!(self, request, diff, olds).await
    }

    async fn create(self: Arc<Self>, request: Request<wire::CreateRequest>) -> Reply<wire::CreateResponse> {
        operate!(self, request, create).await
    }

    async fn read(self: Arc<Self>, request: Request<wire::ReadRequest>) -> Reply<wire::ReadResponse> {
        if let Ok(bridged) = self.bridged() {
            let plugin = (self.name.as_str(), self.version.as_str());
            earlier_sdk::prepare_import(&bridged, request.get_ref(), plugin);
        }
        operate!(self, request, read, properties).await
    }

    type ListStream = tokio_stream::Iter<std::vec::IntoIter<Result<wire::ListResponse, Status>>>;

    async fn list(self: Arc<Self>, request: Request<wire::ListRequest>) -> Reply<Self::ListStream> {
        self.run(async move |plugin| {
            let page = list::list(&*plugin.bridged()?, request.into_inner()).await?;
            Ok(tokio_stream::iter(page.into_iter().map(Ok).collect::<Vec<_>>()))
        })
        .await
    }

    async fn update(self: Arc<Self>, request: Request<wire::UpdateRequest>) -> Reply<wire::UpdateResponse> {
        operate!(self, request, update).await
    }

    async fn delete(self: Arc<Self>, request: Request<wire::DeleteRequest>) -> Reply<wire::Empty> {
        operate!(self, request, delete, properties).await
    }

    async fn invoke(self: Arc<Self>, request: Request<wire::InvokeRequest>) -> Reply<wire::InvokeResponse> {
        self.run(async move |plugin| invoke::invoke(&*plugin.bridged()?, request.into_inner()).await)
            .await
    }

    async fn call(self: Arc<Self>, request: Request<wire::InvokeRequest>) -> Reply<wire::CallResponse> {
        self.run(async move |plugin| config::terraform_config(&*plugin.bridged()?, &request.get_ref().tok))
            .await
    }

    async fn cancel(self: Arc<Self>, request: Request<wire::Empty>) -> Reply<wire::Empty> {
        let cancelled = async {
            self.stop().await;
            // After Ctrl-C another plugin may still be applying with an ephemeral value. A second Cancel ends the run.
            if !is_interrupt(&request) {
                self.settle().await;
            }
        };
        // Left without an answer, the engine would report a crash.
        _ = tokio::time::timeout(std::time::Duration::from_secs(3), cancelled).await;
        Ok(Response::new(wire::Empty {}))
    }
}

#[tokio::test]
async fn a_bug_fails_its_own_request_alone() {
    let plugin = Arc::new(Plugin::new("causeway".into(), String::new(), None));
    let (release, released) = tokio::sync::oneshot::channel();
    let other = tokio::spawn(plugin.clone().run(async |_| Ok(released.await.unwrap())));
    let bug = plugin.clone().run::<(), _>(async |plugin| {
        let _held = lock(&plugin.bridged);
        panic!("about a secret");
    });
    let status = bug.await.unwrap_err();
    assert!(
        status.message().contains("bug") && !status.message().contains("secret"),
        "{status}"
    );
    release.send(7).unwrap();
    assert_eq!(other.await.unwrap().unwrap().into_inner(), 7);
    // The lock is still usable, and the failed request no longer counts as under way.
    plugin.wind_down().await;
}
