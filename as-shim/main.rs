fn main() -> std::process::ExitCode {
    rucc_as_shim::main()
}
