//! Compiles the declarations with protox, so that a build needs no `protoc`.

use std::{env, error::Error, fs, path::PathBuf};

use prost::Message;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");
    let descriptors = protox::compile(
        ["tfplugin5.proto", "tfplugin6.proto", "plugin.proto", "pulumi.proto"],
        ["proto"],
    )?;
    fs::write(
        PathBuf::from(env::var("OUT_DIR")?).join("descriptors.bin"),
        descriptors.encode_to_vec(),
    )?;
    tonic_prost_build::configure()
        .bytes(".")
        .btree_map(".")
        .use_arc_self(true)
        .compile_fds(descriptors)?;
    Ok(())
}
