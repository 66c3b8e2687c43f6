//! What providers' errors mean.

use sideband_events::Fault::{self, *};
use sideband_models::{CallError, ModelError};

#[test]
fn words_count_before_the_status() {
    let cases: [(&str, Option<u16>, &str, Fault); 14] = [
        ("INVALID_REQUEST", Some(400), "Your credit balance is too low", Quota),
        ("", Some(429), "余额不足，请充值", Quota),
        ("", Some(400), "API key not valid. Please pass a valid API key.", Auth),
        ("", Some(400), "max_tokens is too large: 9600", Rejected),
        ("", Some(400), "'max_tokens' is too large: this model's maximum context length is 4096", Overflow),
        ("", Some(500), "the request exceeds the available context size", Overflow),
        ("", Some(500), "context deadline exceeded", Server),
        ("", Some(429), "Rate limit reached; reduce the length of your prompts or wait", RateLimit),
        ("content_filter", Some(400), "The response was filtered", Refused),
        ("CONTEXT_WINDOW_EXCEEDED", None, "", Overflow),
        ("PI_AI_ERROR", None, "{\"type\":\"overloaded_error\"}", Server),
        ("PI_AI_ERROR", None, "404 no such model", Rejected),
        ("PI_AI_ERROR", None, "Something new", Server),
        ("UNKNOWN_MODEL", None, "No such model", Rejected),
    ];
    for (code, status, message, fault) in cases {
        let error = CallError::from(ModelError {
            code: code.into(),
            status,
            message: message.into(),
            retry_after_ms: None,
        });
        assert_eq!((error.fault, error.is_unexplained), (fault, false), "{code} {message}");
    }
}
