//! The plugin's wire types and settings schemas are what the Rust types say.

use std::{env, fs, path::Path};

#[test]
fn generated_files_are_current() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("dsh/generated");
    for (name, expected) in sideband_bridge::typescript::generated() {
        if env::var_os("UPDATE").is_some() {
            fs::create_dir_all(&folder).unwrap();
            fs::write(folder.join(name), &expected).unwrap();
        }
        let found = fs::read_to_string(folder.join(name)).unwrap_or_default();
        assert!(found == expected, "{name} is out of date: run this test with UPDATE=1");
    }
}
