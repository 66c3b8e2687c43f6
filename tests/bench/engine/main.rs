//! The engine's figures, each beside its baseline from the same run. Arguments choose sections.

mod commands;
#[path = "../../common/mod.rs"]
mod common;
mod conversations;
mod hook;
mod load;
mod scale;
mod throughput;
mod timing;

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let sections: [(&str, fn()); 6] = [
        ("throughput", throughput::run),
        ("scale", scale::run),
        ("commands", commands::run),
        ("conversations", conversations::run),
        ("hook", hook::run),
        ("cold", commands::cold_start),
    ];
    for (name, run) in
        sections.into_iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name))
    {
        println!("\n## {name}");
        run();
    }
}
