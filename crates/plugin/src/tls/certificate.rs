//! A plugin's own certificate, which differs from the last one only in its key.
//!
//! A library for certificates would add seven crates to each provider's build.

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::error::Unspecified;
use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{ECDSA_P256_SHA256_ASN1_SIGNING, EcdsaKeyPair, KeyPair};
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use yasna::models::ObjectIdentifier;
use yasna::tags::{TAG_GENERALIZEDTIME, TAG_UTCTIME};
use yasna::{DERWriter, Tag, construct_der};

/// The name that the engine asks for.
const HOST: &str = "localhost";
const ECDSA_WITH_SHA256: &[u64] = &[1, 2, 840, 10045, 4, 3, 2];
const COMMON_NAME: &[u64] = &[2, 5, 4, 3];
const ALTERNATIVE_NAMES: &[u64] = &[2, 5, 29, 17];

pub(super) fn self_signed() -> Result<(CertificateDer<'static>, PrivateKeyDer<'static>), Unspecified>
{
    let key = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_ASN1_SIGNING)?;
    let content = content(key.public_key().as_der()?.as_ref());
    let signature = key.sign(&SystemRandom::new(), &content)?;
    let certificate = construct_der(|writer| {
        writer.write_sequence(|parts| {
            parts.next().write_der(&content);
            algorithm(parts.next());
            parts.next().write_bitvec_bytes(signature.as_ref(), signature.as_ref().len() * 8);
        })
    });
    let private = key.to_pkcs8v1()?.as_ref().to_vec();
    Ok((certificate.into(), PrivateKeyDer::Pkcs8(private.into())))
}

/// The `TBSCertificate` of RFC 5280.
fn content(public_key: &[u8]) -> Vec<u8> {
    const VERSION_3: u8 = 2;
    const SERIAL_NUMBER: u8 = 1;
    construct_der(|writer| {
        writer.write_sequence(|parts| {
            parts.next().write_tagged(Tag::context(0), |version| version.write_u8(VERSION_3));
            parts.next().write_u8(SERIAL_NUMBER);
            algorithm(parts.next());
            name(parts.next());
            validity(parts.next());
            name(parts.next());
            parts.next().write_der(public_key);
            parts.next().write_tagged(Tag::context(3), |extensions| {
                extensions.write_sequence(|list| alternative_name(list.next()))
            });
        })
    })
}

fn identifier(writer: DERWriter<'_>, numbers: &[u64]) {
    writer.write_oid(&ObjectIdentifier::from_slice(numbers));
}

fn algorithm(writer: DERWriter<'_>) {
    writer.write_sequence(|parts| identifier(parts.next(), ECDSA_WITH_SHA256));
}

fn name(writer: DERWriter<'_>) {
    writer.write_sequence(|names| {
        names.next().write_set(|attributes| {
            attributes.next().write_sequence(|parts| {
                identifier(parts.next(), COMMON_NAME);
                parts.next().write_utf8_string(HOST);
            })
        })
    });
}

/// Any clock is within it: the key ends with the process.
fn validity(writer: DERWriter<'_>) {
    writer.write_sequence(|times| {
        times.next().write_tagged_implicit(TAG_UTCTIME, |time| time.write_bytes(b"700101000000Z"));
        times.next().write_tagged_implicit(TAG_GENERALIZEDTIME, |time| {
            time.write_bytes(b"99991231235959Z")
        });
    });
}

fn alternative_name(writer: DERWriter<'_>) {
    const DNS_NAME: u64 = 2;
    let names = construct_der(|writer| {
        writer.write_sequence(|names| {
            let tag = Tag::context(DNS_NAME);
            names.next().write_tagged_implicit(tag, |name| name.write_ia5_string(HOST))
        })
    });
    writer.write_sequence(|parts| {
        identifier(parts.next(), ALTERNATIVE_NAMES);
        parts.next().write_bytes(&names);
    });
}
