//! moto, a stand-in for AWS, on loopback.

use serde_json::{Value, json};

use crate::{Running, Sandbox, tools};

/// The services that [`Moto::stack_config`] points at moto. The sandbox's proxy stops calls to any other.
const SERVICES: [&str; 7] = ["dynamodb", "ec2", "iam", "s3", "s3control", "ssm", "sts"];

/// Serves on a free port, and writes that port to a file once it listens.
const SERVE: &str = "
import os, threading
from moto.server import ThreadedMotoServer
server = ThreadedMotoServer('127.0.0.1', 0, verbose=False)
server.start()
with open('port.tmp', 'w') as file:
    file.write(str(server.get_host_and_port()[1]))
os.rename('port.tmp', 'port')
threading.Event().wait()
";

/// A running moto server with an empty account. Dropping it stops the server.
pub struct Moto {
    url: String,
    _server: Running,
    _sandbox: Sandbox,
}

impl Moto {
    /// Starts a server and waits until it listens.
    pub fn start() -> Self {
        let sandbox = Sandbox::new();
        let port = sandbox.folder("project").join("port");
        let server = Running::start(sandbox.command(tools::moto_python()).args(["-c", SERVE]));
        let server = server.wait_until(|| port.exists());
        let url = format!("http://127.0.0.1:{}", fs_err::read_to_string(port).unwrap());
        Self { url, _server: server, _sandbox: sandbox }
    }

    /// The endpoint of every service.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The aws provider's settings, for [`Stack::configure`](crate::Stack::configure).
    pub fn stack_config(&self) -> Value {
        let endpoints: Value = SERVICES.iter().map(|&service| (service, self.url())).collect();
        json!({
            "aws:region": "us-east-1",
            "aws:accessKey": "test",
            "aws:secretKey": "test",
            "aws:skipCredentialsValidation": true,
            "aws:skipMetadataApiCheck": "true",
            "aws:skipRegionValidation": true,
            "aws:skipRequestingAccountId": true,
            "aws:s3UsePathStyle": true,
            "aws:maxRetries": 1,
            "aws:endpoints": [endpoints],
        })
    }
}
