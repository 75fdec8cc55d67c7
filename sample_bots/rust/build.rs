//! Generates the gRPC stubs from proto/, with no need for protoc.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=proto");
    let files = protox::compile(["upcard/v1/referee.proto"], ["proto"])?;
    tonic_prost_build::configure()
        .build_server(false)
        .build_transport(false)
        // rustdoc would take the protocol's indented tables for Rust and run them as tests.
        .disable_comments([".upcard.v1.Card", ".upcard.v1.SixtySixMove"])
        .compile_fds(files)?;
    Ok(())
}
