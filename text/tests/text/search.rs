use sideband_text::search::rank;

#[test]
fn a_query_finds_its_words_in_any_form_and_no_others() {
    let texts = [
        "We retry the upload twice.",
        "Set `maxRetries` in src/net/pool.rs.",
        "The author of the authority page.",
        "数据库迁移已经完成了。",
        "这是我的缓存。",
        "Кэш and WebSockets use auth.",
    ];
    for (query, found) in [
        ("what about retrying uploads?", &[0, 1][..]),
        ("net/POOL.rs", &[1]),
        ("auth", &[5]),
        ("websocket", &[5]),
        ("кэш", &[5]),
        ("关于数据库的迁移", &[3]),
        ("the and of 的", &[]),
    ] {
        assert_eq!(rank(texts, query).iter().map(|hit| hit.index).collect::<Vec<_>>(), found, "{query}");
    }
}
