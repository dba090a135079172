//! moto, a stand-in for AWS, on loopback.

use serde_json::{Value, json};

use crate::{Output, Running, Sandbox, tools};

/// The services that [`Moto::stack_config`] points at moto. The sandbox's proxy stops calls to any other.
const SERVICES: [&str; 15] = [
    "cloudwatch",
    "dynamodb",
    "ec2",
    "ecr",
    "ecs",
    "elbv2",
    "events",
    "iam",
    "logs",
    "s3",
    "s3control",
    "secretsmanager",
    "sns",
    "ssm",
    "sts",
];

/// Serves on a free port, and writes that port to a file once it listens.
const SERVE: &str = "
import os, threading, xmltodict
from moto.s3.responses import S3Response
from moto.server import ThreadedMotoServer

# moto ignores tags that come with CreateBucket, which is how recent providers send them.
def put_with_tags(self, request, name, query, put=S3Response._bucket_response_put):
    reply = put(self, request, name, query)
    if not query and self.body:
        tags = xmltodict.parse(self.body, force_list=['Tag'])['CreateBucketConfiguration'].get('Tags') or {}
        self.backend.put_bucket_tagging(name, {tag['Key']: tag['Value'] for tag in tags.get('Tag', [])})
    return reply
S3Response._bucket_response_put = put_with_tags

server = ThreadedMotoServer('127.0.0.1', 0, verbose=False)
server.start()
with open('port.tmp', 'w') as file:
    file.write(str(server.get_host_and_port()[1]))
os.rename('port.tmp', 'port')
threading.Event().wait()
";

/// Makes one call with boto3 and prints the reply.
const CALL: &str = "
import boto3, json, sys
url, service, operation, arguments = sys.argv[1:]
session = boto3.Session(aws_access_key_id='test', aws_secret_access_key='test', region_name='us-east-1')
print(json.dumps(getattr(session.client(service, endpoint_url=url), operation)(**json.loads(arguments)), default=str))
";

/// Evaluates Python expressions and prints the list of their values.
const ASK: &str = "
import boto3, botocore, json, sys
url, services, *questions = sys.argv[1:]
session = boto3.Session(aws_access_key_id='test', aws_secret_access_key='test', region_name='us-east-1')

def client(service, region=None):
    return session.client(service, endpoint_url=url, region_name=region)

def found(call, **arguments):
    try:
        return [call(**arguments)]
    except botocore.exceptions.ClientError as error:
        if any(word in error.response['Error']['Code'] for word in ['NoSuch', 'NotFound']):
            return []
        raise

def tag(holder, key):
    return next((tag['Value'] for tag in holder.get('Tags', []) if tag['Key'] == key), None)

names = {'client': client, 'found': found, 'tag': tag, 'json': json}
# A client is slow to make.
names.update({service: client(service) for service in services.split() if service + '.' in ' '.join(questions)})
print(json.dumps([eval(question, names) for question in questions], default=str))
";

/// A running moto server with an empty account. Dropping it stops the server.
pub struct Moto {
    url: String,
    _server: Running,
    sandbox: Sandbox,
}

impl Moto {
    /// Starts a server and waits until it listens.
    pub fn start() -> Self {
        let sandbox = Sandbox::new();
        let port = sandbox.folder("project").join("port");
        let server = Running::start(sandbox.command(tools::moto_python()).args(["-c", SERVE]));
        let server = server.wait_until(|| port.exists());
        let url = format!("http://127.0.0.1:{}", fs_err::read_to_string(port).unwrap());
        Self {
            url,
            _server: server,
            sandbox,
        }
    }

    /// The endpoint of every service.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Calls moto behind the provider's back, in boto3's words: `call("s3", "list_buckets", json!({}))`.
    #[track_caller]
    pub fn call(&self, service: &str, operation: &str, arguments: Value) -> Value {
        self.run_client(CALL, &[service, operation, &arguments.to_string()])
    }

    /// The values of Python expressions, such as `s3.list_buckets()['Buckets']`, all from one process.
    ///
    /// Each service's name is its boto3 client. An expression may also use:
    /// - `client(SERVICE, REGION)`, a client for another region;
    /// - `found(CALL, ARGUMENTS...)`, a list of the call's reply, which is empty if there is no such object;
    /// - `tag(OBJECT, KEY)`, the value of one of an object's `Tags`;
    /// - the module `json`.
    #[track_caller]
    pub fn ask(&self, questions: &[&str]) -> Vec<Value> {
        let services = SERVICES.join(" ");
        let answers = self.run_client(ASK, &[&[services.as_str()], questions].concat());
        serde_json::from_value(answers).unwrap()
    }

    #[track_caller]
    fn run_client(&self, script: &str, args: &[&str]) -> Value {
        let mut python = self.sandbox.command(tools::moto_python());
        // Unlike Go, Python would send even loopback requests to the proxy.
        python.env("NO_PROXY", "127.0.0.1");
        python.args(["-c", script, &self.url]).args(args);
        Output::of(&mut python).json()
    }

    /// The aws provider's settings, for a `provider` block of [`Tofu::config`](crate::Tofu::config).
    pub fn provider_block(&self) -> Value {
        let endpoints: Value = SERVICES.iter().map(|&service| (service, self.url())).collect();
        json!({
            "region": "us-east-1",
            "access_key": "test",
            "secret_key": "test",
            "skip_credentials_validation": true,
            "skip_metadata_api_check": "true",
            "skip_region_validation": true,
            "skip_requesting_account_id": true,
            "s3_use_path_style": true,
            // On a busy machine, the AWS SDK now and then closes a connection to moto before it has read the reply.
            "max_retries": 4,
            "endpoints": [endpoints],
        })
    }

    /// The same settings, for [`Stack::configure`](crate::Stack::configure).
    pub fn stack_config(&self) -> Value {
        let key = |name: &str| {
            let mut words = name.split('_');
            let first = format!("aws:{}", words.next().unwrap());
            words.fold(first, |key, word| key + &word[..1].to_uppercase() + &word[1..])
        };
        self.provider_block()
            .as_object()
            .unwrap()
            .iter()
            .map(|(name, value)| (key(name), value.clone()))
            .collect()
    }
}
