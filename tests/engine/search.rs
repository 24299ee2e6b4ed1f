//! Searching the course's text.

use mcp_workbook::cli::site::known_failures;
use mcp_workbook::course::search::{Query, Section};

fn titles_for(query: &str) -> (Vec<String>, bool) {
    let section = |title: &str, text: &str| Section {
        url: String::new(),
        page: String::new(),
        title: title.into(),
        text: text.into(),
    };
    let sections = [
        section("Codes", "An unknown tool gets error -32602, with the words Tool x not found."),
        section("Order", "The reply has found its tool, or not."),
        section("Shapes", "Each has an inputSchema."),
    ];
    let results = Query::new(query).run(&sections);
    (results.sections.into_iter().map(|section| section.title).collect(), results.is_partial)
}

#[test]
fn a_pasted_error_finds_the_section_with_most_of_its_words() {
    assert_eq!(titles_for("MCP error -32602: Tool not found"), (vec!["Codes".into()], true));
}

#[test]
fn a_phrase_in_quotes_must_stand_together() {
    assert_eq!(titles_for("not found").0.len(), 2);
    assert_eq!(titles_for("“not  found”"), (vec!["Codes".into()], false));
    assert!(titles_for("\"found not\"").0.is_empty());
}

#[test]
fn a_term_must_begin_a_word_or_a_part_of_a_name() {
    assert!(titles_for("known").0.is_empty());
    assert_eq!(titles_for("unkno").0, ["Codes"]);
    assert_eq!(titles_for("schema").0, ["Shapes"]);
}

#[test]
fn each_known_failure_is_found_by_its_message() {
    let sections = known_failures::sections("errors/", "Errors");
    for wanted in &sections {
        let found = Query::new(&wanted.title).run(&sections).sections;
        assert!(found.iter().take(3).any(|section| section == wanted), "{}", wanted.title);
    }
}
