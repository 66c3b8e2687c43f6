//! One call to a server on loopback that plays a script.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    thread,
    time::Duration,
};

use sideband_events::Route;
use sideband_models::{Access, CallError, Endpoints, ModelRequest, judge};

pub const ANSWER: &str = r#"{"choices":[{"message":{"content":"Fixed."},"finish_reason":"stop"}]}"#;

/// Serves one connection, and gives the port.
pub fn listen(serve: impl FnOnce(TcpStream) + Send + 'static) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || serve(listener.accept().unwrap().0));
    port
}

/// Reads a request, answers 200 with `body`, and gives the request's head.
pub fn respond(stream: &mut (impl Read + Write), body: &str) -> std::io::Result<String> {
    let (mut reader, mut head) = (BufReader::new(&mut *stream), String::new());
    while reader.read_line(&mut head)? > 2 {}
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    reader.read_exact(&mut vec![0; length.unwrap_or(0)])?;
    write!(stream, "HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n{body}", body.len())?;
    stream.flush()?;
    Ok(head)
}

pub async fn call(url: &str, access: Access) -> Result<String, CallError> {
    let endpoints = Endpoints::default();
    let route = Route::Endpoint { url: url.into(), model: "m".into(), key_env: None };
    endpoints.admit(Some(&route), Some(access)).unwrap();
    let request = ModelRequest { system: "Summarize.".into(), user: "Fix it.".into(), max_tokens: 100 };
    let completion = endpoints.complete(url, "m", None, request.clone());
    judge(&request, tokio::time::timeout(Duration::from_secs(60), completion).await.unwrap())
}
