//! Writes the Rust stubs for the descriptor set on stdin into the folder that is the argument.

use std::io::Read;

use prost::Message;
use prost_types::FileDescriptorSet;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::args().nth(1).ok_or("name the output folder")?;
    let mut descriptors = Vec::new();
    std::io::stdin().read_to_end(&mut descriptors)?;
    tonic_prost_build::configure()
        .build_server(false)
        .build_transport(false)
        .emit_rerun_if_changed(false)
        .out_dir(folder)
        .compile_fds(FileDescriptorSet::decode(descriptors.as_slice())?)?;
    Ok(())
}
