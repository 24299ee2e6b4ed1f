//! The edits with which graders play the attacker.

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use mcp_workbook::course::spoil::{forge, hex, postdate};

#[test]
fn forging_reaches_into_each_encoding_and_leaves_the_signature() {
    let state = |order: &str| format!(r#"{{"order":"{order}"}}"#);
    let encodings: [fn(String) -> String; 4] = [
        |state| state,
        |state| hex(&state),
        |state| BASE64_STANDARD.encode(state),
        |state| format!("v1.{}.c2lnbmVk", BASE64_URL_SAFE_NO_PAD.encode(state)),
    ];
    for encode in encodings {
        assert_eq!(forge(&encode(state("A-17")), "A-17", "B-99"), encode(state("B-99")));
    }
}

#[test]
fn postdating_moves_times_and_no_other_number() {
    assert_eq!(postdate("é20.1800000000.1800000000000", 5), "é20.1800000005.1800000005000");
    let state = |time: u64| BASE64_URL_SAFE_NO_PAD.encode(format!(r#"{{"amount":20,"exp":{time}}}"#)) + ".c2ln";
    assert_eq!(postdate(&state(1_800_000_000), 60), state(1_800_000_060));
}
