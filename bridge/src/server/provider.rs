//! What the server holds from one request to the next: the engine, the session, and the requests under way.

use std::{
    sync::{Arc, atomic::AtomicBool},
    time::Instant,
};

use parking_lot::Mutex;
use tokio_util::task::TaskTracker;
use tonic::{Response, Status};
use tracing::Span;

use super::{pages::Pages, spans::within};
use crate::{
    pulumi::PluginName,
    session::{Reporter, Session, WantedPackage},
    spec::PackageSpec,
};

pub(crate) struct ProviderServer {
    pub(crate) plugin: PluginName,
    /// In a plugin that is one package, that package. Its provider starts with the first request that needs it.
    own: Option<tokio::sync::Mutex<PackageSpec>>,
    reporter: Arc<Reporter>,
    engine_address: Mutex<Option<String>>,
    session: Mutex<Option<Arc<Session>>>,
    /// Whether a program has declared this provider. One that the engine loads from the state is not checked.
    pub(crate) has_program: AtomicBool,
    pub(crate) pages: Pages,
    requests: TaskTracker,
}

impl ProviderServer {
    pub(crate) fn new(plugin: PluginName, own: Option<PackageSpec>) -> ProviderServer {
        let requests = TaskTracker::new();
        // A closed tracker still takes tasks, and can be waited on for the moment when it has none.
        requests.close();
        ProviderServer {
            plugin,
            own: own.map(tokio::sync::Mutex::new),
            reporter: Arc::default(),
            engine_address: Mutex::default(),
            session: Mutex::default(),
            has_program: AtomicBool::new(false),
            pages: Pages::default(),
            requests,
        }
    }

    pub(crate) fn is_one_package(&self) -> bool {
        self.own.is_some()
    }

    pub(crate) fn engine_address(&self) -> Option<String> {
        self.engine_address.lock().clone()
    }

    pub(crate) fn connect(&self, address: &str) {
        self.reporter.connect(address);
        *self.engine_address.lock() = Some(address.to_owned());
    }

    /// An engine has connected. A plugin that was started by hand serves one run after another, each with a session of
    /// its own, and within a run is attached to once for each provider instance.
    pub(crate) async fn begin_run(&self, address: &str) {
        let is_other_engine = self.engine_address().is_some_and(|known| known != address);
        let ended = self
            .session
            .lock()
            .take_if(|session| is_other_engine || session.cancelled.is_cancelled());
        self.connect(address);
        if let Some(ended) = ended {
            ended.shut_down().await;
        }
    }

    /// Starts a session, in the place of any earlier one.
    pub(crate) async fn start(&self, wanted: WantedPackage) -> Result<Arc<Session>, Status> {
        let session = Session::start(wanted, &self.reporter).await?;
        self.pages.clear();
        let earlier = self.session.lock().replace(session.clone());
        if let Some(earlier) = earlier {
            earlier.shut_down().await;
        }
        Ok(session)
    }

    async fn start_own(&self) -> Result<(), Status> {
        let Some(own) = &self.own else { return Ok(()) };
        let spec = own.lock().await;
        if self.session().is_err() {
            self.start(WantedPackage::Known(Box::new(spec.clone()))).await?;
        }
        Ok(())
    }

    pub(crate) fn session(&self) -> Result<Arc<Session>, Status> {
        let PluginName { name, version } = &self.plugin;
        let remedy = || format!("no provider was named; run `pulumi package add {name}@{version} SOURCE`");
        self.session
            .lock()
            .clone()
            .ok_or_else(|| Status::failed_precondition(remedy()))
    }

    /// Runs a request in a task of its own. Nothing cancels that, since a dropped apply would lose what it made, and its
    /// panic harms no other.
    pub(crate) async fn run<T, F>(
        self: Arc<Self>,
        span: Span,
        work: impl FnOnce(Arc<Self>) -> F,
    ) -> Result<Response<T>, Status>
    where
        T: Send + 'static,
        F: Future<Output = Result<T, Status>> + Send + 'static,
    {
        let server = self.clone();
        let work = Box::pin(work(self.clone()));
        let request = async move {
            let start = Instant::now();
            server.start_own().await?;
            let result = work.await;
            tracing::debug!(duration = ?start.elapsed(), failed = result.is_err(), "answered the engine");
            result
        };
        let bug = "Causeway failed on this request through a bug of its own; please report it";
        let result = self.requests.spawn(within(span, request)).await;
        result.unwrap_or_else(|_| Err(Status::internal(bug))).map(Response::new)
    }

    /// Starts no more applies, and has the provider cut short what it is doing.
    pub(crate) async fn stop(&self) {
        let Ok(session) = self.session() else { return };
        session.assets.stop_waiting();
        session.cancelled.cancel();
        // The engine cancels at every normal end too, where core would send no Stop.
        if !self.requests.is_empty() {
            _ = session.package.provider.stop().await;
        }
    }

    /// Waits for the requests under way, and then closes the ephemeral resources, which those may need.
    pub(crate) async fn finish_requests(&self) {
        self.requests.wait().await;
        if let Ok(session) = self.session() {
            session.membership.lock().take();
            session.leases.close().await;
        }
    }

    /// Stops the provider, and waits for the replies that carry what it has made.
    pub(crate) async fn wind_down(&self) {
        self.stop().await;
        self.finish_requests().await;
    }

    pub(crate) async fn shut_down(&self) {
        if let Ok(session) = self.session() {
            session.shut_down().await;
        }
    }
}

#[tokio::test]
async fn a_bug_fails_its_own_request_alone() {
    let server = Arc::new(ProviderServer::new(PluginName::causeway(), None));
    let (release, released) = tokio::sync::oneshot::channel();
    let other = tokio::spawn(server.clone().run(Span::none(), async |_| Ok(released.await.unwrap())));
    let bug = server.clone().run::<(), _>(Span::none(), async |server| {
        let _held = server.session.lock();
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
    server.wind_down().await;
}
