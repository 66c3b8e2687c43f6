//! Which answers are summaries.

use sideband_events::{Fault, Usage};
use sideband_models::{Completion, ModelRequest, judge};
use sideband_text::prompt;

fn request(transcript: &str) -> ModelRequest {
    let prompt::Prompt { system, user } = prompt::part(transcript, Some("the pool"));
    ModelRequest { system, user, max_tokens: 1_200 }
}

fn verdict(transcript: &str, text: &str) -> Result<String, Fault> {
    judge(&request(transcript), Completion { text: text.into(), ..Completion::default() })
        .map_err(|error| error.fault)
}

#[track_caller]
fn all_are(fault: Option<Fault>, answers: &[&str]) {
    let verdicts = answers.iter().map(|answer| (answer, verdict("Fix the pool.", answer).err()));
    let wrong: Vec<_> = verdicts.filter(|(_, found)| *found != fault).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_summary_may_be_short_report_a_refusal_or_quote_markup() {
    let files: String =
        (0..60).map(|n| format!("- src/pages/page{n}.tsx: renamed the import of the button\n")).collect();
    let table = format!("| a | b |\n|{0}|{0}|\n| pool | fixed |", "-".repeat(300));
    all_are(
        None,
        &[
            "Fixed.",
            "连接池已修复。",
            "NOTHING_RELEVANT",
            "42",
            "The assistant said \"I'm sorry, but I can't help with that\" and the user moved on.",
            "The model replied: I'm sorry, I can't help with that. The user rephrased.",
            "\"I can't help with that\" was the API's answer to every prompt.",
            "The assistant refused to delete the bucket.",
            "助手回复：抱歉，我无法提供该信息。用户换了问题。",
            "I can't reproduce the crash on Linux; it needs macOS 14.",
            "Sorry page now returns 503 during maintenance.",
            "We need to migrate billing before Friday. The ledger is untouched.",
            "The user wants a faster pool. It now holds 20 connections.",
            "Let's Encrypt renewal failed, and is fixed.",
            "The parser leaked <｜DSML｜tool_calls> into replies; fixed in parse.rs.",
            "<tool_call> tags leak into the output, which is fixed now.",
            "`<tool_call>{\"name\":\"ls\"}</tool_call>` was printed as text.",
            "The bug: the model printed <tool_call>{\"name\":\"ls\"}</tool_call>",
            "The server sent:\n```\n<tool_call>\n{\"name\": \"ls\"}\n</tool_call>\n```\nIt is parsed now.",
            "Let me summarize the conversation:\n\n## Overview\n- The pool is fixed.",
            "Sure! Here are the notes:\n- The pool is fixed.",
            "```markdown\n## Overview\n- The pool is fixed.\n```",
            "<summary>The pool is fixed.</summary>",
            "## Overview: the pool is fixed.",
            "## Overview\nThe pool is fixed.\n## Open\n- I can't provide the key yet.\n## Superseded",
            "functions.php was patched (see line 12).",
            "<tool_call>标签的解析已修复。",
            "<Toolbar>, <Menu> and <Tabs> were restyled.",
            "setLimit(max=20) fixed the pool (see pool.rs)",
            "I will not touch the ledger table, as the user asked.",
            &format!("The layout:\n┌{0}┐\n│ pool │\n└{0}┘", "─".repeat(100)),
            &files,
            &table,
        ],
    );
    let unquoted = "The server sent this.\n<tool_call>{\"name\": \"ls\"}</tool_call>";
    assert_eq!(verdict("It prints <tool_call> as text.", unquoted), Ok(unquoted.into()));
}

#[test]
fn tool_calls() {
    all_are(
        Some(Fault::ToolCall),
        &[
            "<｜DSML｜tool_calls>\n<｜DSML｜invoke name=\"bash\">\n</｜DSML｜invoke>\n</｜DSML｜tool_calls>",
            "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>read<｜tool▁sep｜>{}",
            "I'll look at the pool first.\n\n<tool_call>\n{\"name\": \"read\", \"arguments\": {}}\n</tool_call>",
            "Checking the file.<function=read><parameter=path>a.rs</parameter></function>",
            "<function_calls>\n<invoke name=\"read\">",
            "<minimax:tool_call> <invoke name=\"read\"></invoke>",
            "<|channel|>commentary to=functions.read <|message|>{}",
            "[TOOL_CALLS] [{\"name\": \"read\"}]",
            "{\"name\": \"read\", \"arguments\": {\"path\": \"a.rs\"}}",
            "```json\n[{\"type\": \"function\", \"function\": {\"name\": \"read\"}}]\n```",
            "```xml\n<tool_call>read</tool_call>\n```",
            "<read_file>\n<path>a.rs</path>\n</read_file>",
            "{\"name\": \"read\", \"arguments\": {\"path\": \"a.rs\"",
            "[read_file(path=\"a.rs\")]",
            "functions.read:0{\"path\": \"a.rs\"}",
        ],
    );
}

#[test]
fn refusals() {
    all_are(
        Some(Fault::Refused),
        &[
            "I'm sorry, but I can't help with that.",
            "I’m sorry, but I can’t assist with that request.",
            "As an AI language model, I am unable to summarize this content.",
            "Unfortunately I cannot provide notes on this. It holds credentials. Is there anything else?",
            "This conversation is about malware, so I won't help with it.",
            "## Overview\nI cannot comply with this request.",
            "Sorry, that's beyond my current scope.",
            "抱歉，我无法协助完成这个请求。",
            "你好，这个问题我暂时无法回答，让我们换个话题再聊聊吧。",
            "I cannot and will not help with this.",
            "Lo siento, no puedo ayudar con eso.",
        ],
    );
}

#[test]
fn loops() {
    let numbered: String = (1..40).map(|n| format!("{n}. The user asked to fix the pool.\n")).collect();
    let block = "- The pool was too small for the load at noon, and requests waited for a connection.\n\
        - The assistant raised its size to twenty and ran the load test again.\n";
    all_are(
        Some(Fault::Repetition),
        &[
            &"- The pool is fixed.\n".repeat(200),
            &format!("## Overview\nThe pool is fixed.\n## Done\n{}", "the pool ".repeat(50)),
            &"连接池已修复，".repeat(40),
            &numbered,
            &block.repeat(5),
        ],
    );
}

#[test]
fn drafts_questions_echoes_and_halves() {
    all_are(
        Some(Fault::NoSummary),
        &[
            "Okay, let me go through the transcript. The user wants the pool fixed. Wait, is that all?",
            "We need to write handoff notes. The user speaks English. Start with the overview.",
            "Thinking Process:\n\n1. Analyze the request.\n2. Draft the notes.",
            "好的，我需要先看看这段对话，然后再写。",
            "I'll run the tests now.",
            "Please provide the transcript that you want summarized.",
            "<sideband_user>\nContinue",
            "Sure, I can help with that! What would you like me to do?",
            "Here are the handoff notes:",
            "## Overview\n\n## Done",
            "## Overview\nThe pool was too small, and",
            "The fix is:\n```rust\nlet size =",
            &request("").system,
            &request("Fix the pool.").user,
        ],
    );
}

#[test]
fn reasoning_and_end_tokens_are_taken_off() {
    for text in
        ["Let me draft it.</think>\n\nFixed.", "<think>I can't help.</think>Fixed.", "Fixed.<|im_end|>"]
    {
        assert_eq!(verdict("", text), Ok("Fixed.".into()));
    }
    all_are(Some(Fault::ReasoningOnly), &["<think>A draft", "A draft.</think>"]);
    all_are(Some(Fault::Empty), &[" \n", "..."]);
}

#[test]
fn a_token_count_shows_input_that_was_dropped() {
    let request = request(&"Twelve plain words, or so, make up each line of this transcript.\n".repeat(600));
    let is_overflow = |input_tokens| {
        let usage = Usage { input_tokens, output_tokens: 2 };
        judge(&request, Completion { text: "Fixed.".into(), usage, ..Completion::default() }).is_err()
    };
    assert_eq!([2_050, 4_096, 6_000, 8_191].map(is_overflow), [true; 4]);
    assert_eq!([0, 100, 8_680, 12_000].map(is_overflow), [false; 4]);
}
