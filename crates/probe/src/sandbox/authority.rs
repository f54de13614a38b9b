//! The only certificate authority that a provider trusts. Its key never leaves this process.

use std::error::Error;
use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, DnType, IsCa, Issuer, KeyPair};
use rustls::ServerConfig;
use rustls::pki_types::PrivateKeyDer;
use tokio_rustls::TlsAcceptor;

pub(super) type AnyError = Box<dyn Error + Send + Sync>;

pub(super) struct Authority {
    issuer: Issuer<'static, KeyPair>,
    /// In PEM.
    pub(super) certificate: String,
}

impl Authority {
    pub(super) fn new() -> Result<Authority, AnyError> {
        let mut own = CertificateParams::default();
        own.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        own.distinguished_name.push(DnType::CommonName, "the probe's stub");
        let key = KeyPair::generate()?;
        let certificate = own.self_signed(&key)?.pem();
        Ok(Authority { issuer: Issuer::new(own, key), certificate })
    }

    /// A server's side of TLS, under these names.
    pub(super) fn acceptor(&self, hosts: &[&str]) -> Result<TlsAcceptor, AnyError> {
        let names = Vec::from_iter(hosts.iter().map(|host| host.to_string()));
        let key = KeyPair::generate()?;
        let certificate = CertificateParams::new(names)?.signed_by(&key, &self.issuer)?;
        let ciphers = rustls::crypto::aws_lc_rs::default_provider();
        let config = ServerConfig::builder_with_provider(ciphers.into())
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(
                vec![certificate.der().clone()],
                PrivateKeyDer::Pkcs8(key.serialize_der().into()),
            )?;
        Ok(Arc::new(config).into())
    }
}
