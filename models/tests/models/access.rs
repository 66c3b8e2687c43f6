//! Keys, proxies and certificates, as a caller's environment names them.

use std::{
    io::{Read, Write},
    sync::{Arc, mpsc},
};

use rustls::{ServerConfig, ServerConnection, StreamOwned, pki_types::PrivatePkcs8KeyDer};
use sideband_models::{Access, check_key_variable};

use crate::server::{ANSWER, call, listen, respond};

/// Only the proxies below know this host.
const BEHIND_PROXY: &str = "http://model.invalid/v1";

fn access(variables: &[(&str, &str)]) -> Access {
    let environment = variables.iter().map(|(name, value)| (name.to_string(), value.to_string()));
    Access::from_environment(&environment.collect(), Some("MY_KEY"))
}

#[test]
fn it_takes_only_what_it_needs_and_shows_none_of_it() {
    let access = access(&[("MY_KEY", "k"), ("OTHER_KEY", "o"), ("https_proxy", "http://me:pw@127.0.0.1:1")]);
    assert_eq!(
        serde_json::to_value(&access).unwrap(),
        serde_json::json!({ "key": "k", "network": { "https_proxy": "http://me:pw@127.0.0.1:1" } })
    );
    assert_eq!(format!("{access:?}"), "Access { .. }");
}

#[test]
fn a_key_is_no_variable_name() {
    for name in ["OPENAI_API_KEY", "myApiKey", "_KEY2", "AZURE_GPT4O_WESTEUROPE_KEY"] {
        assert_eq!(check_key_variable(name), Ok(()));
    }
    for key in ["$MY_KEY", "sk-local", "gsk_Zq7Lm2Vx9Tb4Rk8Wn3Hc", "F3A9C1D7B2E48A69", "9lives", ""] {
        assert!(check_key_variable(key).is_err(), "{key}");
    }
}

#[tokio::test]
async fn an_http_proxy_gets_the_request() {
    let (sender, heads) = mpsc::channel();
    let port = listen(move |mut stream| sender.send(respond(&mut stream, ANSWER).unwrap()).unwrap());
    let access = access(&[("http_proxy", &format!("127.0.0.1:{port}")), ("NO_PROXY", "other.invalid")]);
    assert_eq!(call(BEHIND_PROXY, access).await, Ok("Fixed.".into()));
    assert!(heads.recv().unwrap().starts_with("POST http://model.invalid/v1/chat/completions "));
}

#[tokio::test]
async fn a_socks_proxy_gets_the_request() {
    for (variable, scheme) in [("ALL_PROXY", "socks5h://"), ("all_proxy", "socks://"), ("SOCKS_PROXY", "")] {
        let port = listen(|mut stream| {
            stream.read_exact(&mut [0; 3]).unwrap();
            stream.write_all(&[5, 0]).unwrap();
            let mut connect = [0; 20];
            stream.read_exact(&mut connect).unwrap();
            assert_eq!(&connect[5..18], b"model.invalid");
            stream.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).unwrap();
            respond(&mut stream, ANSWER).unwrap();
        });
        let access = access(&[(variable, &format!("{scheme}127.0.0.1:{port}"))]);
        assert_eq!(call(BEHIND_PROXY, access).await, Ok("Fixed.".into()), "{variable}");
    }
}

#[tokio::test]
async fn a_server_on_this_machine_needs_no_proxy() {
    let (port, proxy) = (listen(|mut stream| drop(respond(&mut stream, ANSWER))), listen(drop));
    let access = access(&[("ALL_PROXY", &format!("http://127.0.0.1:{proxy}"))]);
    assert_eq!(call(&format!("http://127.0.0.1:{port}/v1"), access).await, Ok("Fixed.".into()));
}

#[tokio::test]
async fn a_private_certificate_is_trusted_only_when_a_variable_names_it() {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
    let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
    #[allow(deprecated, reason = "it takes the one provider that is built in")]
    let config = ServerConfig::builder()
        .with_no_client_auth()
        .with_single_cert(vec![made.cert.der().clone()], key.into());
    let config = Arc::new(config.unwrap());
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, made.cert.pem()).unwrap();
    for (variable, is_trusted) in [("NODE_EXTRA_CA_CERTS", true), ("SSL_CERT_FILE", true), ("OTHER", false)] {
        let connection = ServerConnection::new(config.clone()).unwrap();
        let port = listen(|stream| drop(respond(&mut StreamOwned::new(connection, stream), ANSWER)));
        let access = access(&[(variable, file.path().to_str().unwrap())]);
        let answer = call(&format!("https://127.0.0.1:{port}/v1"), access).await;
        assert_eq!(answer.is_ok(), is_trusted, "{variable}: {answer:?}");
    }
}
