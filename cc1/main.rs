fn main() -> std::process::ExitCode {
    rucc_cc1::main()
}
