fn main() -> std::process::ExitCode {
    rucc_cpp::main()
}
