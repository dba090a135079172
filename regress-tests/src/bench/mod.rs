//! `cargo benchmark`: Causeway beside the Go bridge, by turns, on the same providers. Needs Linux.
//!
//! `docs/performance.md` says what each measure is.

mod alone;
mod chart;
mod commands;
mod figures;
mod machines;
mod requests;
mod session;

use std::path::PathBuf;
use std::time::Instant;

use clap::Parser;
use fs_err as fs;

use self::figures::{Figures, Row, Side};
use crate::{Output, Sandbox, tools};

/// A published provider, and a resource of it with settings that need no cloud.
#[derive(Clone, Copy)]
struct Subject {
    name: &'static str,
    version: &'static str,
    resource: &'static str,
    token: &'static str,
    /// As JSON, by Terraform name. A provider with none cannot be configured offline, so it is only asked to validate.
    settings: Option<&'static str>,
    inputs: &'static str,
}

const AWS: Subject = Subject {
    name: "aws",
    version: "6.46.0",
    resource: "aws_sqs_queue",
    token: "aws:index/sqsQueue:SqsQueue",
    settings: Some(
        r#"{"region": "us-east-1", "access_key": "test", "secret_key": "test", "skip_credentials_validation": true,
            "skip_metadata_api_check": "true", "skip_requesting_account_id": true}"#,
    ),
    inputs: r#"{"name": "jobs"}"#,
};
/// A package that is large enough for a small service.
const TEN_AWS_TYPES: &str = "--include=aws_iam_role,aws_instance,aws_lambda_function,aws_route_table,aws_s3_bucket,\
                             aws_security_group,aws_sns_topic,aws_sqs_queue,aws_subnet,aws_vpc";
const GOOGLE: Subject = Subject {
    name: "google",
    version: "7.33.0",
    resource: "google_pubsub_topic",
    token: "google:index/pubsubTopic:PubsubTopic",
    settings: None,
    inputs: r#"{"name": "jobs"}"#,
};
const AZURERM: Subject = Subject {
    name: "azurerm",
    version: "4.74.0",
    resource: "azurerm_resource_group",
    token: "azurerm:index/resourceGroup:ResourceGroup",
    settings: None,
    inputs: r#"{"name": "jobs", "location": "westeurope"}"#,
};

/// A name, how many rounds it gets by default, and what it does.
type Measure = (&'static str, usize, fn(&mut Bench));

const MEASURES: [Measure; 20] = [
    ("launch", 9, |bench| requests::launch(bench, AWS)),
    ("new-machine", 5, machines::first_plan),
    ("four", 3, |bench| requests::four_instances(bench, AWS)),
    ("schema", 3, |bench| requests::get_schema(bench, AWS)),
    ("integers", 3, |bench| requests::learn_integers(bench, AWS)),
    ("queue", 5, |bench| requests::check_and_diff(bench, false)),
    ("queue-quiet", 3, |bench| requests::check_and_diff(bench, true)),
    ("set", 3, requests::large_set),
    ("flat", 1, requests::many_operations),
    ("add", 2, |bench| commands::package_add(bench, AWS)),
    ("launch-google", 5, |bench| requests::launch(bench, GOOGLE)),
    ("schema-google", 1, |bench| requests::get_schema(bench, GOOGLE)),
    ("add-google", 1, |bench| commands::package_add(bench, GOOGLE)),
    ("launch-azurerm", 5, |bench| requests::launch(bench, AZURERM)),
    ("schema-azurerm", 1, |bench| requests::get_schema(bench, AZURERM)),
    ("add-azurerm", 1, |bench| commands::package_add(bench, AZURERM)),
    ("queues-100", 3, |bench| commands::preview_queues(bench, 100)),
    ("queues-1000", 1, |bench| commands::preview_queues(bench, 1000)),
    ("deploy-100", 3, |bench| commands::deploy(bench, 100)),
    ("deploy-1000", 1, |bench| commands::deploy(bench, 1000)),
];

/// Runs Causeway and the Go bridge by turns, and prints medians, spread and ratios
#[derive(Parser)]
#[command(name = "cargo benchmark")]
struct Arguments {
    /// What to measure [default: everything, which takes about half an hour]
    #[arg(value_parser = MEASURES.map(|(name, ..)| name))]
    measures: Vec<String>,
    /// Take this many samples of each figure [default: from 1 to 9, by the measure's cost]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: Option<u16>,
    /// Run only these sides
    #[arg(long, value_delimiter = ',')]
    only: Vec<Side>,
    /// Measure nothing: print the last figures of each measure, and draw the main ones in this file
    #[arg(long, value_name = "SVG", conflicts_with_all = ["measures", "rounds", "only"])]
    report: Option<PathBuf>,
}

/// One measure under way.
struct Bench {
    /// The folder of Causeway's binaries.
    binaries: PathBuf,
    rounds: usize,
    only: Vec<Side>,
    figures: Figures,
}

impl Bench {
    /// Those of `sides` that are to run.
    fn chosen(&self, sides: &[Side]) -> Vec<Side> {
        sides
            .iter()
            .copied()
            .filter(|side| self.only.is_empty() || self.only.contains(side))
            .collect()
    }

    /// Gives each side a turn in each round. The order is reversed every other round, so that none always goes first.
    fn by_turns(&mut self, sides: &[Side], mut turn: impl FnMut(&mut Self, Side)) {
        let mut sides = self.chosen(sides);
        for _ in 0..self.rounds {
            sides.iter().for_each(|side| turn(self, *side));
            sides.reverse();
        }
    }

    fn record(&mut self, row: &Row, side: Side, sample: f64) {
        self.figures.add(row, side, sample);
    }

    /// Runs the `causeway` command, which must succeed.
    fn causeway(&self, sandbox: &Sandbox, words: &[&str]) {
        Output::of(sandbox.command(self.binaries.join("causeway")).args(words)).success();
    }

    fn plugin(&self, side: Side) -> PathBuf {
        if side == Side::Go {
            tools::go_bridge()
        } else {
            self.binaries.join("pulumi-resource-causeway")
        }
    }
}

/// The command.
pub fn main() {
    let arguments = Arguments::parse();
    // This program is `debug/benchmark` in Cargo's target folder.
    let saved = std::env::current_exe()
        .unwrap()
        .ancestors()
        .nth(2)
        .unwrap()
        .join("benchmark");
    let file = |name: &str| saved.join(format!("{name}.json"));
    if let Some(chart) = arguments.report {
        let read = |(name, ..): &Measure| serde_json::from_slice::<Figures>(&fs::read(file(name)).ok()?).ok();
        let all = Figures(MEASURES.iter().filter_map(read).flat_map(|figures| figures.0).collect());
        print!("{}{all}", Figures::HEADING);
        return fs::write(chart, chart::draw(&all)).unwrap();
    }
    fs::create_dir_all(&saved).unwrap();
    let binaries = std::env::var_os("CAUSEWAY_BIN_DIR").map_or_else(build, |at| std::path::absolute(at).unwrap());
    print!("{}", Figures::HEADING);
    for (name, rounds, measure) in MEASURES {
        if arguments.measures.is_empty() || arguments.measures.iter().any(|wanted| wanted == name) {
            let (binaries, only) = (binaries.clone(), arguments.only.clone());
            let rounds = arguments.rounds.map_or(rounds, usize::from);
            let mut bench = Bench {
                binaries,
                rounds,
                only,
                figures: Figures::default(),
            };
            let ((), seconds) = timed(|| measure(&mut bench));
            print!("{}", bench.figures);
            tools::progress(&format!("`{name}` took {seconds:.0} s"));
            if arguments.only.is_empty() {
                fs::write(file(name), serde_json::to_vec(&bench.figures).unwrap()).unwrap();
            }
        }
    }
}

/// Builds Causeway as it is released, and returns the binaries' folder.
fn build() -> PathBuf {
    tools::progress("Building Causeway for release");
    tools::build_causeway(&["--release"]).unwrap_or_else(|output| panic!("cannot build Causeway: {output}"))
}

/// What `work` returns, and the seconds that it takes.
fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64())
}

/// The tests' sandbox trades memory for speed in Go programs. Here they run as they do for users.
fn with_go_defaults(sandbox: &mut Sandbox) {
    sandbox.set_env("GOGC", "100");
}

/// An object by Terraform name as one by Pulumi name. No value in it may be an object of the schema.
fn camel_cased(object: &str) -> serde_json::Value {
    let camel = |name: &str| {
        let mut words = name.split('_');
        let first = words.next().unwrap().to_owned();
        words.fold(first, |key, word| key + &word[..1].to_uppercase() + &word[1..])
    };
    members(object)
        .into_iter()
        .map(|(name, value)| (camel(&name), value))
        .collect()
}

fn members(object: &str) -> serde_json::Map<String, serde_json::Value> {
    serde_json::from_str(object).unwrap()
}
