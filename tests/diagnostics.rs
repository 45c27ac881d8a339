//! The forms that messages take.

use assert_cmd::Command;
use serde_json::{Value, json};

#[test]
fn json_holds_every_message_with_its_notes() {
    let source = "#warning \"quoted\"\nint twice;\nlong twice;\n";
    let mut command = Command::new(env!("CARGO_BIN_EXE_rucc"));
    command.args(["-fdiagnostics-format=json", "-fsyntax-only", "-xc", "-"]).write_stdin(source);
    let messages: Value = serde_json::from_slice(&command.assert().code(1).get_output().stderr).unwrap();
    let [warning, error] = messages.as_array().unwrap().as_slice() else { panic!("{messages}") };
    assert_eq!((&warning["message"], &warning["option"]), (&json!("#warning \"quoted\""), &json!("-Wcpp")));
    assert_eq!(error["kind"], "error");
    assert_eq!(error["locations"][0]["caret"], json!({ "file": "<stdin>", "line": 3, "column": 6, "byte-column": 6 }));
    assert_eq!(error["children"][0]["locations"][0]["caret"]["line"], 2);
}
