fn main() -> std::process::ExitCode {
    rucc_driver::main()
}
