use sideband_text::compose::{body, verbatim};

use crate::{assistant, user};

const ROOM: usize = 24_000;

#[test]
fn an_invented_instruction_is_marked_also_when_the_assistant_said_it() {
    let source = [user("Tidy the repository."), assistant("I could delete the old branches.")];
    for answer in [
        "User said \"delete the old branches\"",
        "The user said: 'delete the old branches'",
        "用户说「删除旧分支」",
    ] {
        let body = body(answer, &source, None, ROOM);
        assert_eq!((body.text, body.unverified), (format!("{answer} [unverified]"), 1));
    }
}

const FACTS: &str = "See src/db/pool.rs and https://example.test/docs/pool. `maxIdle` is 1,500 in v2.4.1, set by \
    --pool-size or POOL_SIZE at 9f3c2ab for PAY-4821. We retry three times within 80k ms. Pool has a drain method.";

#[test]
fn an_invented_literal_is_marked() {
    for literal in [
        "src/db/conn.rs",
        "`src/db/conn.rs`",
        "src/pool.rs",
        "ool.rs",
        "https://example.test/docs/conn",
        "maxIdleTime",
        "`flush()`",
        "Pool.flush",
        "--pool-limit",
        "POOL_LIMIT",
        "9f3c2ac",
        "PAY-4822",
        "150",
        "15000",
        "8**12",
        "v2.4.2",
        "7",
        "\"we retry forever\"",
    ] {
        let text = body(&format!("It is {literal}."), &[assistant(FACTS)], None, ROOM).text;
        assert_eq!(text, format!("It is {literal} [unverified]."));
    }
    let text = body("改了src/db/conn.rs文件", &[assistant(FACTS)], None, ROOM).text;
    assert_eq!(text, "改了src/db/conn.rs [unverified]文件");
}

#[test]
fn a_true_literal_in_another_dress_is_not_marked() {
    let answer = "1. In `./src/db/pool.rs` (pool.rs, under src/db/), e.g. MaxIdle=1500 and/or 2.4.1, 2.4 for short.\n\
        2. [Docs](https://example.test/docs/pool/): 3 retries, 80,000ms, `Pool.drain()`, \"We retry… 80k ms\".\n\
        9. It's Bob's TypeScript work on Q7 of the read/write split.";
    assert_eq!(body(answer, &[assistant(FACTS)], Some("Q7"), ROOM).text, answer);
}

#[test]
fn a_secret_in_the_answer_goes_whole() {
    let answer = format!("The key is sk-{}.", "9f3c2ab17de04c58".repeat(2));
    for body in [body(&answer, &[user("hi")], None, ROOM), verbatim(&answer, ROOM)] {
        assert_eq!((body.text.as_str(), body.redacted, body.unverified), ("The key is [redacted].", 1, 0));
    }
}

#[test]
fn a_chinese_conversation_gets_chinese_headings() {
    let source =
        [user("请修复 parse_config 的问题。以后提交信息一律用中文。"), assistant("Fixed `parse_config`.")];
    let text =
        body("## 已完成\n- 修复了 parse_config\n## User's rules\n- 提交信息一律用中文", &source, None, ROOM)
            .text;
    assert_eq!(text, "## 已完成\n- 修复了 parse_config\n\n## 用户的规则\n- \"以后提交信息一律用中文。\"");
}

#[test]
fn a_cut_is_announced_and_spares_the_rules() {
    let answer = "- a line about the work\n".repeat(100);
    let listed = format!("{answer}## User's rules\n- Do not push to main");
    let text = body(&listed, &[user("Do not push to main.")], None, 400).text;
    assert!(text.ends_with(
        "work\n[The rest was cut to fit the size limit.]\n\n## User's rules\n- \"Do not push to main.\""
    ));
    assert!(verbatim(&answer, 400).text.ends_with("work\n[The rest was cut to fit the size limit.]"));

    let rules: String = (0..50).map(|n| format!("Never touch table t{n}.\n")).collect();
    let text = body(&format!("Short.\n## User's rules\n{rules}"), &[user(&rules)], None, 400).text;
    assert!(
        text.starts_with("Short.") && text.ends_with("[More rules were left out to fit the size limit.]")
    );
}
