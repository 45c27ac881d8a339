//! Messages in the form of gcc's `-fdiagnostics-format=json`.

use crate::render::{Label, visible_chain};
use rucc_tokens::{Loc, Message, Places};
use serde_json::{Value, json};

pub fn describe(message: &Message, label: Label, option: Option<&str>, places: &Places) -> Value {
    let mut value = entry(label, &message.text, message.loc, places);
    value["children"] = message.notes.iter().map(|note| entry(Label::Note, &note.text, note.loc, places)).collect();
    value["column-origin"] = 1.into();
    if let Some(option) = option {
        value["option"] = option.into();
    }
    value
}

/// Columns count bytes.
fn entry(label: Label, text: &str, loc: Loc, places: &Places) -> Value {
    let spot = visible_chain(places.spot(loc), places)[0];
    let place = places.place(spot);
    let file = String::from_utf8_lossy(places.file_name(place.file));
    let at = |column: u32| json!({ "file": file, "line": place.line, "column": column, "byte-column": column });
    let last = place.column + u32::from(spot.length.saturating_sub(1));
    let location = (spot.unit_line != 0).then(|| json!({ "caret": at(place.column), "finish": at(last) }));
    json!({ "kind": label.text_and_colour().0, "message": text, "locations": Vec::from_iter(location) })
}
