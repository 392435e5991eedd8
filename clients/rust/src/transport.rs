//! From options to a channel, and to what each request passes through on its way there.

use std::sync::Arc;
use std::time::Duration;

use tonic::metadata::AsciiMetadataValue;
use tonic::service::Interceptor;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Channel, Endpoint};
use tonic::{Request, Status};

use crate::Error;
use crate::retry::ATTEMPT_LIMIT;

/// How to reach a server.
#[derive(Clone)]
pub struct Options {
    /// `HOST:PORT` or `unix:PATH`; `$AZUL_SERVER` or `127.0.0.1:50051` by default.
    pub address: String,
    /// The key that the server asks for; `$AZUL_API_KEY` by default, and empty for none.
    pub api_key: String,
    /// Encrypts the connection, trusting the system's authorities. Needs the feature `tls`.
    pub tls: bool,
    /// Encrypts the connection, trusting only this certificate in PEM. Needs the feature `tls`.
    pub ca: Option<String>,
    /// How long an outage may last before a call gives up; a minute by default, and at most five
    /// seconds until the server has answered once.
    pub retry_for: Duration,
}

impl Default for Options {
    fn default() -> Self {
        let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        Self {
            address: variable("AZUL_SERVER").unwrap_or_else(|| "127.0.0.1:50051".into()),
            api_key: variable("AZUL_API_KEY").unwrap_or_default(),
            tls: false,
            ca: None,
            retry_for: Duration::from_secs(60),
        }
    }
}

/// What the generated stubs of a [`Client`](crate::Client) run on.
pub type Transport = InterceptedService<Channel, Interceptors>;

type SharedInterceptor = Arc<dyn Fn(Request<()>) -> Result<Request<()>, Status> + Send + Sync>;

/// Sends the key, and then hands the request to the user's interceptors in their order.
#[derive(Clone)]
pub struct Interceptors {
    authorization: Option<AsciiMetadataValue>,
    added: Vec<SharedInterceptor>,
}

impl Interceptors {
    pub(crate) fn new(api_key: &str) -> Result<Self, Error> {
        let key = api_key.trim();
        if !key.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
            return Err(Error::invalid("an API key must be printable ASCII"));
        }
        let authorization = format!("Bearer {key}").parse().ok().filter(|_| !key.is_empty());
        Ok(Self { authorization, added: Vec::new() })
    }

    pub(crate) fn add(&mut self, interceptor: SharedInterceptor) {
        self.added.push(interceptor);
    }
}

impl Interceptor for Interceptors {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        // A server keeps a client that does not say this from a game whose moves it could not read.
        let understood = AsciiMetadataValue::from_static("special_factories");
        request.metadata_mut().insert("azul-understands", understood);
        if let Some(header) = &self.authorization {
            request.metadata_mut().insert("authorization", header.clone());
        }
        self.added.iter().try_fold(request, |request, intercept| intercept(request))
    }
}

pub(crate) fn open(options: &Options) -> Result<Channel, Error> {
    Ok(endpoint(options)?
        .connect_timeout(ATTEMPT_LIMIT)
        .http2_keep_alive_interval(Duration::from_secs(15))
        .keep_alive_timeout(Duration::from_secs(10))
        .connect_lazy())
}

fn endpoint(options: &Options) -> Result<Endpoint, Error> {
    let address = &options.address;
    let malformed = || Error::invalid(format!("{address:?} is not HOST:PORT or unix:PATH"));
    let secure = options.tls || options.ca.is_some();
    let uri = match address.rsplit_once(':') {
        _ if address.starts_with("unix:") => address.clone(),
        Some((host, port)) if !host.contains('/') && port.parse::<u16>().is_ok() => {
            format!("{}://{address}", if secure { "https" } else { "http" })
        }
        _ => return Err(malformed()),
    };
    let endpoint = Endpoint::from_shared(uri).map_err(|_| malformed())?;
    if secure { encrypted(endpoint, options.ca.as_deref()) } else { Ok(endpoint) }
}

#[cfg(feature = "tls")]
fn encrypted(endpoint: Endpoint, ca: Option<&str>) -> Result<Endpoint, Error> {
    use tonic::transport::{Certificate, ClientTlsConfig};

    let config = match ca {
        Some(pem) => ClientTlsConfig::new().ca_certificate(Certificate::from_pem(pem)),
        None => ClientTlsConfig::new().with_native_roots(),
    };
    endpoint
        .tls_config(config)
        .map_err(|cause| Error::invalid(format!("cannot use TLS: {cause:?}")))
}

#[cfg(not(feature = "tls"))]
fn encrypted(_: Endpoint, _: Option<&str>) -> Result<Endpoint, Error> {
    Err(Error::invalid("azul-client was built without the feature `tls`"))
}
