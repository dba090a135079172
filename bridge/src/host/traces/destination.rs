//! Whether traces are wanted and where they go, by Pulumi's variable and those of OpenTelemetry's specification.

use anyhow::{Context as _, Result, bail};
use url::Url;

/// Set by the engine under `--otel-traces`, to the `HOST:PORT` at which it takes gRPC with no TLS.
const PULUMI_ENDPOINT: &str = "PULUMI_OTEL_EXPORTER_OTLP_ENDPOINT";
const TRACES_ENDPOINT: &str = "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT";
const SHARED_ENDPOINT: &str = "OTEL_EXPORTER_OTLP_ENDPOINT";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Receiver {
    Engine,
    GrpcCollector,
    HttpCollector,
}

/// It has no `Debug`, since the URL may hold a password.
pub(super) struct Destination {
    pub(super) receiver: Receiver,
    pub(super) url: Url,
}

/// A variable that is set.
struct Setting {
    name: &'static str,
    value: String,
}

impl Destination {
    /// Gives none if traces are off. `variable` reads the environment.
    pub(super) fn find(variable: impl Fn(&str) -> Option<String>) -> Result<Option<Destination>> {
        let first_of = |names: &[&'static str]| {
            names.iter().find_map(|&name| {
                let value = variable(name)?.trim().to_owned();
                Some(Setting { name, value })
            })
        };
        let is_true = |names| first_of(names).is_some_and(|it| it.value.eq_ignore_ascii_case("true"));
        let exporters = variable("OTEL_TRACES_EXPORTER").map(|list| list.to_lowercase());
        let has_exporter = |wanted| {
            let mut names = exporters.iter().flat_map(|list| list.split(','));
            names.any(|name| name.trim() == wanted)
        };

        if is_true(&["OTEL_SDK_DISABLED"]) || has_exporter("none") {
            return Ok(None);
        }
        if let Some(endpoint) = first_of(&[PULUMI_ENDPOINT]) {
            return Ok(Some(Destination {
                receiver: Receiver::Engine,
                url: endpoint.url(Some("http"))?,
            }));
        }
        let endpoint = first_of(&[TRACES_ENDPOINT, SHARED_ENDPOINT]);
        let is_wanted = has_exporter("otlp") || (exporters.is_none() && endpoint.is_some());
        if !is_wanted {
            return Ok(None);
        }

        let protocol = first_of(&["OTEL_EXPORTER_OTLP_TRACES_PROTOCOL", "OTEL_EXPORTER_OTLP_PROTOCOL"]);
        let receiver = protocol.map_or(Ok(Receiver::HttpCollector), |it| it.receiver())?;
        let is_insecure = is_true(&["OTEL_EXPORTER_OTLP_TRACES_INSECURE", "OTEL_EXPORTER_OTLP_INSECURE"]);
        let url = match (receiver, endpoint) {
            (Receiver::HttpCollector, None) => "http://localhost:4318/v1/traces".parse()?,
            (Receiver::HttpCollector, Some(endpoint)) => endpoint.http_url()?,
            (_, None) => "http://localhost:4317".parse()?,
            (_, Some(endpoint)) => endpoint.url(Some(if is_insecure { "http" } else { "https" }))?,
        };
        Ok(Some(Destination { receiver, url }))
    }
}

impl Setting {
    fn receiver(&self) -> Result<Receiver> {
        let Setting { name, value } = self;
        match value.to_lowercase().as_str() {
            "grpc" => Ok(Receiver::GrpcCollector),
            // A collector takes both encodings at one address.
            "http/protobuf" | "http/json" => Ok(Receiver::HttpCollector),
            _ => bail!("{name} is `{value}`; set it to grpc or http/protobuf"),
        }
    }

    /// `scheme` is that of an address that has none.
    fn url(&self, scheme: Option<&str>) -> Result<Url> {
        let url = match scheme {
            Some(scheme) if !self.value.contains("://") => Url::parse(&format!("{scheme}://{}", self.value)),
            _ => Url::parse(&self.value),
        };
        url.ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .with_context(|| format!("{} is not an http: or https: URL; correct or unset it", self.name))
    }

    /// The endpoint that all signals share is a base, and that of traces is whole.
    fn http_url(&self) -> Result<Url> {
        let mut url = self.url(None)?;
        if self.name == SHARED_ENDPOINT {
            url.set_path(&format!("{}/v1/traces", url.path().trim_end_matches('/')));
        }
        Ok(url)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `settings` are words `NAME=VALUE`, in which `~` stands for `OTEL_EXPORTER_OTLP_`.
    fn find(settings: &str) -> String {
        let settings = settings.replace('~', "OTEL_EXPORTER_OTLP_");
        let variable = |name: &str| {
            let mut pairs = settings.split(' ').filter_map(|word| word.split_once('='));
            pairs.find(|pair| pair.0 == name).map(|pair| pair.1.to_owned())
        };
        match Destination::find(variable) {
            Ok(Some(Destination { receiver, url })) => format!("{receiver:?} {url}"),
            Ok(None) => "off".into(),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn the_variables_choose_the_destination() {
        #[rustfmt::skip]
        let cases = [
            ("", "off"),
            ("~PROTOCOL=other OTEL_SERVICE_NAME=a", "off"),
            ("PULUMI_~ENDPOINT=localhost:7 ~ENDPOINT=http://a", "Engine http://localhost:7/"),
            ("PULUMI_~ENDPOINT=localhost:7 OTEL_TRACES_EXPORTER=console", "Engine http://localhost:7/"),
            ("PULUMI_~ENDPOINT=localhost:7 OTEL_SDK_DISABLED=TRUE", "off"),
            ("PULUMI_~ENDPOINT=localhost:7 OTEL_TRACES_EXPORTER=none", "off"),
            ("~ENDPOINT=http://a OTEL_TRACES_EXPORTER=console", "off"),
            ("~ENDPOINT=http://a OTEL_SDK_DISABLED=1", "HttpCollector http://a/v1/traces"),
            ("~ENDPOINT=https://a/b/?c ~PROTOCOL=http/json", "HttpCollector https://a/b/v1/traces?c"),
            ("~ENDPOINT=http://a ~TRACES_ENDPOINT=http://b/c", "HttpCollector http://b/c"),
            ("OTEL_TRACES_EXPORTER=console,OTLP", "HttpCollector http://localhost:4318/v1/traces"),
            ("OTEL_TRACES_EXPORTER=otlp ~PROTOCOL=grpc", "GrpcCollector http://localhost:4317/"),
            ("~ENDPOINT=a:7 ~PROTOCOL=http/protobuf ~TRACES_PROTOCOL=GRPC", "GrpcCollector https://a:7/"),
            ("~ENDPOINT=a:7 ~PROTOCOL=grpc ~INSECURE=true", "GrpcCollector http://a:7/"),
            ("~ENDPOINT=https://a:7 ~PROTOCOL=grpc ~INSECURE=true", "GrpcCollector https://a:7/"),
            ("~ENDPOINT=http://a ~PROTOCOL=udp", "OTEL_EXPORTER_OTLP_PROTOCOL is `udp`; set it to grpc or http/protobuf"),
            ("~ENDPOINT=me:secret@a", "OTEL_EXPORTER_OTLP_ENDPOINT is not an http: or https: URL; correct or unset it"),
        ];
        for (settings, expected) in cases {
            assert_eq!(find(settings), expected, "{settings}");
        }
    }
}
