//! An OpenTelemetry collector on loopback.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use opentelemetry_proto::tonic::collector::trace::v1::trace_service_server::{TraceService, TraceServiceServer};
use opentelemetry_proto::tonic::collector::trace::v1::{ExportTraceServiceRequest, ExportTraceServiceResponse};
use opentelemetry_proto::tonic::common::v1::{KeyValue, any_value::Value};
use opentelemetry_proto::tonic::trace::v1::{self as otlp, status::StatusCode};
use prost::Message;
use tokio::runtime::Runtime;
use tonic::transport::{Identity, Server, ServerTlsConfig, server::TcpIncoming};

pub struct Collector {
    pub port: u16,
    exports: Arc<Exports>,
    _runtime: Option<Runtime>,
}

#[derive(Default)]
struct Exports(Mutex<Vec<Export>>);

#[derive(Clone)]
pub struct Export {
    /// The request's headers as text, and for HTTP its first line.
    pub head: String,
    pub body: Vec<u8>,
}

#[derive(Debug)]
pub struct Span {
    pub service: String,
    pub attributes: BTreeMap<String, String>,
    pub has_failed: bool,
    pub otlp: otlp::Span,
}

#[tonic::async_trait]
impl TraceService for Exports {
    async fn export(
        &self,
        request: tonic::Request<ExportTraceServiceRequest>,
    ) -> Result<tonic::Response<ExportTraceServiceResponse>, tonic::Status> {
        self.0.lock().unwrap().push(Export {
            head: format!("{:?}", request.metadata()),
            body: request.get_ref().encode_to_vec(),
        });
        Ok(ExportTraceServiceResponse::default().into())
    }
}

impl Collector {
    pub fn grpc(identity: Option<Identity>) -> Collector {
        let runtime = Runtime::new().unwrap();
        let (exports, _context) = (Arc::<Exports>::default(), runtime.enter());
        let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap();
        let port = incoming.local_addr().unwrap().port();
        let mut server = Server::builder();
        if let Some(identity) = identity {
            server = server.tls_config(ServerTlsConfig::new().identity(identity)).unwrap();
        }
        runtime.spawn(server.serve_with_incoming(TraceServiceServer::from_arc(exports.clone()), incoming));
        Collector {
            port,
            exports,
            _runtime: Some(runtime),
        }
    }

    /// Answers each request with `status`.
    pub fn http(status: &'static str) -> Collector {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (port, exports) = (listener.local_addr().unwrap().port(), Arc::<Exports>::default());
        let kept = exports.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                // A client that hangs up wants no answer.
                _ = answer(&stream, &kept, status);
            }
        });
        Collector {
            port,
            exports,
            _runtime: None,
        }
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    pub fn exports(&self) -> Vec<Export> {
        self.exports.0.lock().unwrap().clone()
    }

    pub fn spans(&self) -> Vec<Span> {
        let mut spans = Vec::new();
        for export in self.exports() {
            for of_resource in ExportTraceServiceRequest::decode(&*export.body).unwrap().resource_spans {
                let service = &texts(&of_resource.resource.unwrap().attributes)["service.name"];
                let all = of_resource.scope_spans.into_iter().flat_map(|scope| scope.spans);
                spans.extend(all.map(|otlp| Span {
                    service: service.clone(),
                    attributes: texts(&otlp.attributes),
                    has_failed: otlp.status.as_ref().is_some_and(|it| it.code() == StatusCode::Error),
                    otlp,
                }));
            }
        }
        spans
    }
}

fn texts(attributes: &[KeyValue]) -> BTreeMap<String, String> {
    let text = |pair: &KeyValue| match pair.value.clone().and_then(|it| it.value) {
        Some(Value::StringValue(text)) => text,
        other => format!("{other:?}"),
    };
    attributes.iter().map(|pair| (pair.key.clone(), text(pair))).collect()
}

fn answer(mut stream: &TcpStream, exports: &Exports, status: &str) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    let lines = (&mut reader).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let length = head
        .iter()
        .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;
    exports.0.lock().unwrap().push(Export {
        head: head.join("\n"),
        body,
    });
    write!(
        stream,
        "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"
    )
}
