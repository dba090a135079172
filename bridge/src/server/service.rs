//! The RPCs.

use std::{
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use causeway_proto::pulumi::{
    self as wire, parameterize_request::Parameters, resource_provider_server::ResourceProvider,
};
use tonic::{Request, Response, Status, codegen::tokio_stream};

use super::{
    messages::diff_of_keys,
    provider::ProviderServer,
    spans::{span_of, within},
};
use crate::{
    generate::{CONVERTER_KEYS, terraform_config_token},
    ops::{self, CheckRequest, CreateRequest, DeleteRequest, DiffRequest, ReadRequest, UpdateRequest, action},
    pulumi::{Property, Urn},
    session::{Session, Severity, WantedPackage, earlier_sdk, learn_integers},
    spec::parameter,
};

type Reply<T> = Result<Response<T>, Status>;

/// Left without an answer to Cancel, the engine would report a crash.
const MAX_CANCEL: Duration = Duration::from_secs(3);

#[tonic::async_trait]
impl ResourceProvider for ProviderServer {
    async fn handshake(self: Arc<Self>, request: Request<wire::HandshakeRequest>) -> Reply<wire::HandshakeResponse> {
        within(span_of!(request, "Handshake"), async {
            self.begin_run(&request.get_ref().engine_address).await;
            Ok(Response::new(wire::HandshakeResponse {
                accept_secrets: true,
                supports_autonaming_configuration: true,
            }))
        })
        .await
    }

    async fn get_plugin_info(self: Arc<Self>, request: Request<wire::Empty>) -> Reply<wire::PluginInfo> {
        within(span_of!(request, "GetPluginInfo"), async {
            Ok(Response::new(wire::PluginInfo {
                version: self.plugin.version.clone(),
            }))
        })
        .await
    }

    async fn attach(self: Arc<Self>, request: Request<wire::PluginAttach>) -> Reply<wire::Empty> {
        within(span_of!(request, "Attach"), async {
            self.begin_run(&request.get_ref().address).await;
            Ok(Response::new(wire::Empty {}))
        })
        .await
    }

    async fn parameterize(
        self: Arc<Self>,
        request: Request<wire::ParameterizeRequest>,
    ) -> Reply<wire::ParameterizeResponse> {
        if self.is_one_package() {
            let name = &self.plugin.name;
            return Err(Status::invalid_argument(format!(
                "the package {name} takes no parameters; give none"
            )));
        }
        self.run(span_of!(request, "Parameterize"), async move |server| {
            match request.into_inner().parameters {
                Some(Parameters::Args(typed)) => {
                    let session = server.start(WantedPackage::Typed(typed.args)).await?;
                    let spec = &session.package.spec;
                    Ok(wire::ParameterizeResponse {
                        name: spec.name().into(),
                        version: spec.version().into(),
                    })
                }
                Some(Parameters::Value(stored)) => {
                    let spec = parameter::read(&stored.value);
                    let spec = spec.map_err(|error| Status::unknown(error.into_unredacted().to_string()))?;
                    server.start(WantedPackage::Known(Box::new(spec))).await?;
                    // The engine insists on what it stored, which for a binary's version the Go bridge derives otherwise.
                    Ok(wire::ParameterizeResponse {
                        name: stored.name,
                        version: stored.version,
                    })
                }
                None => Err(Status::unknown("the engine named no provider")),
            }
        })
        .await
    }

    async fn get_schema(self: Arc<Self>, request: Request<wire::Empty>) -> Reply<wire::GetSchemaResponse> {
        self.run(span_of!(request, "GetSchema"), async move |server| {
            let session = server.session()?;
            learn_integers(&session).await?;
            let schema = tokio::task::block_in_place(|| ops::package_schema(&session, &server.plugin))?;
            Ok(wire::GetSchemaResponse { schema })
        })
        .await
    }

    // `pulumi convert` asks every installed plugin for mappings, so to have none is no error.
    async fn get_mappings(self: Arc<Self>, request: Request<wire::MappingsRequest>) -> Reply<wire::MappingsResponse> {
        self.run(span_of!(request, "GetMappings"), async move |server| {
            let session = server
                .session()
                .ok()
                .filter(|_| CONVERTER_KEYS.contains(&request.get_ref().key.as_str()));
            let providers = session
                .iter()
                .map(|session| session.package.tokens.prefix.clone())
                .collect();
            Ok(wire::MappingsResponse { providers })
        })
        .await
    }

    async fn get_mapping(self: Arc<Self>, request: Request<wire::MappingRequest>) -> Reply<wire::MappingResponse> {
        self.run(span_of!(request, "GetMapping"), async move |server| {
            let wire::MappingRequest { key, provider } = request.into_inner();
            let Ok(session) = server.session() else {
                return Ok(wire::MappingResponse::default());
            };
            let own = &session.package.tokens.prefix;
            if !CONVERTER_KEYS.contains(&key.as_str()) || !(provider.is_empty() || provider == *own) {
                return Ok(wire::MappingResponse::default());
            }
            Ok(wire::MappingResponse {
                provider: own.clone(),
                data: ops::converter_mapping(&session)?.into(),
            })
        })
        .await
    }

    async fn check_config(self: Arc<Self>, request: Request<wire::CheckRequest>) -> Reply<wire::CheckResponse> {
        self.has_program.store(true, Ordering::SeqCst);
        self.run(span_of!(request, "CheckConfig"), async move |server| {
            let wire::CheckRequest { urn, news, .. } = request.into_inner();
            Ok(
                ops::check_config(&*server.session()?, &urn.into(), Property::decode(news))
                    .await?
                    .into(),
            )
        })
        .await
    }

    async fn diff_config(self: Arc<Self>, request: Request<wire::DiffRequest>) -> Reply<wire::DiffResponse> {
        self.run(span_of!(request, "DiffConfig"), async move |server| {
            let DiffRequest { old_inputs, inputs, .. } = request.into_inner().into();
            Ok(diff_of_keys(ops::diff_config(
                server.session().ok().as_deref(),
                &old_inputs,
                &inputs,
            )))
        })
        .await
    }

    async fn configure(self: Arc<Self>, request: Request<wire::ConfigureRequest>) -> Reply<wire::ConfigureResponse> {
        self.run(span_of!(request, "Configure"), async move |server| {
            let session = server.session()?;
            let inputs = Property::decode(request.into_inner().args);
            explain_version(&server, &session, &inputs).await;
            ops::configure(&session, &inputs).await?;
            if let Some(address) = server.engine_address() {
                ops::join_run(&session, &address).await?;
            }
            Ok(wire::ConfigureResponse {
                accept_secrets: true,
                supports_preview: true,
                supports_autonaming_configuration: true,
            })
        })
        .await
    }

    async fn check(self: Arc<Self>, request: Request<wire::CheckRequest>) -> Reply<wire::CheckResponse> {
        let span = span_of!(request, "Check", urn = request.get_ref().urn);
        self.run(span, async move |server| {
            let (session, request) = (server.session()?, CheckRequest::from(request.into_inner()));
            if action::is_action(&session, &request.urn, &request.old_outputs) {
                return Ok(action::check(&session, request).await?.into());
            }
            Ok(ops::check(&session, request).await?.into())
        })
        .await
    }

    async fn diff(self: Arc<Self>, request: Request<wire::DiffRequest>) -> Reply<wire::DiffResponse> {
        let span = span_of!(request, "Diff", urn = request.get_ref().urn);
        self.run(span, async move |server| {
            let (session, request) = (server.session()?, DiffRequest::from(request.into_inner()));
            if action::is_action(&session, &request.urn, &request.old_outputs) {
                return Ok(action::diff(&session, request).await?.into());
            }
            Ok(ops::diff(&session, request).await?.into())
        })
        .await
    }

    async fn create(self: Arc<Self>, request: Request<wire::CreateRequest>) -> Reply<wire::CreateResponse> {
        let span = span_of!(
            request,
            "Create",
            urn = request.get_ref().urn,
            preview = request.get_ref().preview
        );
        self.run(span, async move |server| {
            let (session, request) = (server.session()?, CreateRequest::from(request.into_inner()));
            if session.package.is_action(request.urn.token()) {
                return Ok(action::create(&session, request).await?.into());
            }
            Ok(ops::create(&session, request).await?.into())
        })
        .await
    }

    async fn read(self: Arc<Self>, request: Request<wire::ReadRequest>) -> Reply<wire::ReadResponse> {
        let span = span_of!(request, "Read", urn = request.get_ref().urn);
        self.run(span, async move |server| {
            let session = server.session()?;
            let request = ReadRequest::from(request.into_inner());
            if action::is_action(&session, &request.urn, &request.outputs) {
                return Ok(action::read(&session, request)?.into());
            }
            if !request.outputs.has_members() {
                earlier_sdk::prepare_import(&session.package, request.urn.token(), &server.plugin);
            }
            // An empty reply says that there is no such object.
            Ok(ops::read(&session, request).await?.map(Into::into).unwrap_or_default())
        })
        .await
    }

    type ListStream = tokio_stream::Iter<std::vec::IntoIter<Result<wire::ListResponse, Status>>>;

    async fn list(self: Arc<Self>, request: Request<wire::ListRequest>) -> Reply<Self::ListStream> {
        let span = span_of!(request, "List", token = request.get_ref().token);
        self.run(span, async move |server| {
            let page = server.pages.next(&*server.session()?, request.into_inner()).await?;
            let messages: Vec<_> = page
                .into_iter()
                .map(|it| Ok(wire::ListResponse { response: Some(it) }))
                .collect();
            Ok(tokio_stream::iter(messages))
        })
        .await
    }

    async fn update(self: Arc<Self>, request: Request<wire::UpdateRequest>) -> Reply<wire::UpdateResponse> {
        let span = span_of!(
            request,
            "Update",
            urn = request.get_ref().urn,
            preview = request.get_ref().preview
        );
        self.run(span, async move |server| {
            let request = UpdateRequest::from(request.into_inner());
            if action::has_run(&request.old_outputs) {
                return Ok(action::update(request).into());
            }
            Ok(ops::update(&server.session()?, request).await?.into())
        })
        .await
    }

    async fn delete(self: Arc<Self>, request: Request<wire::DeleteRequest>) -> Reply<wire::Empty> {
        let span = span_of!(request, "Delete", urn = request.get_ref().urn);
        self.run(span, async move |server| {
            let request = DeleteRequest::from(request.into_inner());
            if !action::has_run(&request.outputs) {
                ops::delete(&server.session()?, request).await?;
            }
            Ok(wire::Empty {})
        })
        .await
    }

    async fn invoke(self: Arc<Self>, request: Request<wire::InvokeRequest>) -> Reply<wire::InvokeResponse> {
        let span = span_of!(request, "Invoke", token = request.get_ref().tok);
        self.run(span, async move |server| {
            Ok(ops::invoke(&*server.session()?, request.into_inner().into())
                .await?
                .into())
        })
        .await
    }

    async fn call(self: Arc<Self>, request: Request<wire::CallRequest>) -> Reply<wire::CallResponse> {
        self.run(span_of!(request, "Call"), async move |server| {
            let (session, token) = (server.session()?, &request.get_ref().tok);
            if *token != terraform_config_token(session.package.spec.name()) {
                return Err(Status::unimplemented(format!("the package has no method `{token}`")));
            }
            let result =
                ops::terraform_config(&session).ok_or(Status::failed_precondition("the provider is not configured"))?;
            Ok(wire::CallResponse {
                r#return: Some(result.to_struct()),
            })
        })
        .await
    }

    async fn cancel(self: Arc<Self>, request: Request<wire::Empty>) -> Reply<wire::Empty> {
        within(span_of!(request, "Cancel"), async {
            tracing::debug!(is_interrupt = is_interrupt(&request), "the engine ends the run");
            let cancelled = async {
                self.stop().await;
                // After Ctrl-C another plugin may still be applying with an ephemeral value. A second Cancel ends the run.
                if !is_interrupt(&request) {
                    self.finish_requests().await;
                }
            };
            _ = tokio::time::timeout(MAX_CANCEL, cancelled).await;
            Ok(Response::new(wire::Empty {}))
        })
        .await
    }
}

/// Pulumi's YAML host stores the plugin's version as that of an explicit provider's package, and the engine lets no
/// plugin correct it. A run with no program then warns that the package is older than the project's.
async fn explain_version(server: &ProviderServer, session: &Session, inputs: &Property) {
    let (spec, own) = (&session.package.spec, &server.plugin.version);
    let (name, version) = (spec.name(), spec.version());
    let is_mistaken = inputs.get("version").as_str() == Some(own) && version != own;
    if is_mistaken && !server.has_program.load(Ordering::SeqCst) {
        let note = format!(
            "Pulumi may warn of an older version of the package '{name}', {own}. That is the plugin's version, which \
             YAML records by mistake; this provider does run on {version}"
        );
        session.reporter.show(Severity::Info, &Urn::default(), note).await;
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
