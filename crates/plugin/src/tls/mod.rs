//! The engine's side is mutual TLS, in which each end knows the other's one certificate in advance.

mod certificate;
#[cfg(feature = "client")]
mod streams;

use std::path::Path;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use rustls::client::danger::HandshakeSignatureValid;
use rustls::crypto::{
    WebPkiSupportedAlgorithms, aws_lc_rs, verify_tls12_signature, verify_tls13_signature,
};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, UnixTime};
use rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use rustls::{
    CertificateError, DigitallySignedStruct, DistinguishedName, Error, ServerConfig,
    SignatureScheme,
};
use schema_engine::terraform::Protocol;
use tokio::net::UnixListener;
use tokio_rustls::TlsAcceptor;

use crate::error::{StartError, cannot};
use crate::unary::{self, Service};

#[derive(Default)]
pub struct Identity {
    /// What accepts connections, unless the engine has switched TLS off, and the private folder is
    /// the only protection.
    acceptor: Option<TlsAcceptor>,
    /// As the handshake line has it.
    certificate: String,
}

impl Identity {
    pub fn for_engine() -> Result<Identity, StartError> {
        let Some(pem) = std::env::var_os("PLUGIN_CLIENT_CERT").filter(|pem| !pem.is_empty()) else {
            return Ok(Identity::default());
        };
        let engine = CertificateDer::from_pem_slice(pem.as_encoded_bytes())
            .map_err(cannot("read the engine's certificate"))?;
        Identity::new(engine).map_err(cannot("set up TLS"))
    }

    /// Gives each connection of the engine's to a `service`, for as long as the socket lasts.
    pub async fn serve_unary(self, listener: UnixListener, service: impl Fn() -> Arc<dyn Service>) {
        while let Ok((stream, _)) = listener.accept().await {
            let acceptor = self.acceptor.clone();
            let service = service();
            tokio::spawn(async move {
                let stream: Box<dyn unary::Stream> = match acceptor {
                    Some(acceptor) => Box::new(acceptor.accept(stream).await.ok()?),
                    None => Box::new(stream),
                };
                unary::serve(stream, service).await.ok()
            });
        }
    }

    /// What a plugin prints once it listens at `socket`.
    pub fn handshake_line(&self, protocol: Protocol, socket: &Path) -> String {
        format!("1|{}|unix|{}|grpc|{}\n", protocol.number(), socket.display(), self.certificate)
    }

    fn new(
        engine: CertificateDer<'static>,
    ) -> Result<Identity, Box<dyn std::error::Error + Send + Sync>> {
        let (own, key) = certificate::self_signed().map_err(|_| "no key can be made")?;
        let certificate = STANDARD_NO_PAD.encode(&own);
        let provider = Arc::new(aws_lc_rs::default_provider());
        let verifier = Pinned { engine, algorithms: provider.signature_verification_algorithms };
        let mut config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .with_client_cert_verifier(Arc::new(verifier))
            .with_single_cert(vec![own], key)?;
        config.alpn_protocols = vec![b"h2".to_vec()];
        Ok(Identity { acceptor: Some(Arc::new(config).into()), certificate })
    }
}

/// The engine's certificate is marked as an authority, which the usual verifier refuses of a
/// client.
#[derive(Debug)]
struct Pinned {
    engine: CertificateDer<'static>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ClientCertVerifier for Pinned {
    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        &[]
    }

    fn verify_client_cert(
        &self,
        given: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: UnixTime,
    ) -> Result<ClientCertVerified, Error> {
        if *given == self.engine {
            Ok(ClientCertVerified::assertion())
        } else {
            Err(CertificateError::UnknownIssuer.into())
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        cert: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, cert, signed, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        cert: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(message, cert, signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
