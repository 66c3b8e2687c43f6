use sideband_text::reasoning::strip;

#[test]
fn thoughts_are_left_out() {
    for (text, said) in [
        ("<think>Maybe drop the table.</think>\n\nThe index is added.", "The index is added."),
        ("Maybe drop the table.\n</think>\nThe index is added.", "The index is added."),
        ("先删表？不行。</think>已添加索引。", "已添加索引。"),
        ("The index is added.\n<think>Or should I", "The index is added."),
        ("<THINKING>\nOnly this.\n</THINKING>", ""),
        ("One.\n<think>a</think>Two.\n<think>b</think>Three.", "One.\nTwo.\nThree."),
        ("Done. <think>Was it?</think>It passes.", "Done. It passes."),
        ("<think>It ends in `</think>`, so</think>Fixed.", "Fixed."),
        ("<think>\n```rust\nfn a\n</think>\nOne.\n<think>b</think>", "One."),
        ("<think>a</think>b</think>Fixed.", "Fixed."),
        ("◁think▷a◁/think▷[THINK]b[/THINK]Fixed.", "Fixed."),
    ] {
        assert_eq!(strip(text), said, "{text}");
    }
}

#[test]
fn talk_about_the_tags_stays() {
    for text in [
        "  The parser drops `<think>` and `</think>`.\n",
        "It gets:\n```\n<think>a</think>\nb\n```\nand keeps b.",
        "It gets:\n~~~xml\n</think>\n~~~",
        "The model opens with <think> and ends with </think>.",
        "We strip \"<think>\" first. <think>…</think> blocks are gone.",
        "- <think> is handled\n- </think> is too",
    ] {
        assert_eq!(strip(text), text);
    }
}
