//! Reads `lesson.toml` or `python.toml` past its first mistake, so that one run reports them all.
//!
//! Serde stops at the first key or value that it cannot read. That one is then taken out, and the file is read again.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::ops::Range;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer, ValueDeserializer};

use crate::course::Pattern;

/// A file with more than this is not a lesson with mistakes, but something else.
const MAX_MISTAKES: usize = 200;

pub struct Reading<Manifest> {
    /// What is left without the mistakes. `None` if that is no lesson.
    pub manifest: Option<Manifest>,
    /// Each mistake, after its offset in the text.
    pub mistakes: Vec<(usize, String)>,
    /// Each `expect` and `holds`, after the offset of its key. It is here even if what holds it had to be left out.
    pub patterns: Vec<(usize, Pattern)>,
    /// Where each button, question, task and table stands in the text.
    pub entries: Vec<Range<usize>>,
}

pub fn read<Manifest: DeserializeOwned>(text: &str) -> Reading<Manifest> {
    let (mut document, syntax_errors) = DeTable::parse_recoverable(text);
    let mistake_of = |error: &toml::de::Error| (error.span().map_or(0, |span| span.start), error.message().to_owned());
    let mistakes = syntax_errors.iter().map(mistake_of).collect();
    let mut reading = Reading { manifest: None, mistakes, patterns: vec![], entries: vec![] };
    // What follows broken syntax may be read as anything.
    if !syntax_errors.is_empty() {
        return reading;
    }
    gather_patterns(document.get_ref(), &mut reading.patterns);
    reading.entries = entries_in(document.get_ref(), text.len());
    // The places of the tables that have lost a key, which may be one that they need.
    let mut incomplete: Vec<Range<usize>> = vec![];
    while reading.mistakes.len() < MAX_MISTAKES {
        let error = match Manifest::deserialize(Deserializer::from(document.clone())) {
            Ok(manifest) => {
                reading.manifest = Some(manifest);
                break;
            }
            Err(error) => error,
        };
        let span = error.span().unwrap_or_default();
        if !incomplete.contains(&span) {
            reading.mistakes.push(mistake_of(&error));
        }
        let whole = document.span();
        let Some(parent) = remove_from_table(document.get_mut(), whole, &span) else { break };
        incomplete.push(parent);
    }
    reading
}

/// A table's span is only its header, so each entry is taken to reach to whatever starts next.
fn entries_in(document: &DeTable, text_end: usize) -> Vec<Range<usize>> {
    let mut entry_starts = vec![];
    let mut other_starts = vec![];
    for (key, value) in document {
        match (key.get_ref().as_ref(), value.get_ref().as_array()) {
            ("try" | "question" | "task" | "table", Some(items)) => {
                entry_starts.extend(items.iter().map(|item| item.span().start));
            }
            _ => other_starts.push(key.span().start),
        }
    }
    let next_after = |start| entry_starts.iter().chain(&other_starts).copied().filter(|other| *other > start).min();
    entry_starts.iter().map(|start| *start..next_after(*start).unwrap_or(text_end)).collect()
}

fn gather_patterns(table: &DeTable, patterns: &mut Vec<(usize, Pattern)>) {
    for (key, value) in table {
        match key.get_ref().as_ref() {
            // A row's `holds` is a list of flags, and no pattern.
            "holds" if value.get_ref().is_array() => {}
            "expect" | "holds" => {
                if let Ok(pattern) = Pattern::deserialize(ValueDeserializer::from(value.clone())) {
                    patterns.push((key.span().start, pattern));
                }
            }
            // Under other keys, such as `args`, the names are the author's own.
            "opening" | "try" | "question" | "answer" | "wrong" | "task" | "check" | "table" | "row" | "steps" => {
                let items = value.get_ref().as_array().map_or(std::slice::from_ref(value), |items| items);
                for inner in items.iter().filter_map(|item| item.get_ref().as_table()) {
                    gather_patterns(inner, patterns);
                }
            }
            _ => {}
        }
    }
}

/// Removes the innermost entry whose key or value stands at `span`, and gives the place of what held it.
/// `place` is the table's own.
fn remove_from_table(table: &mut DeTable, place: Range<usize>, span: &Range<usize>) -> Option<Range<usize>> {
    if let Some(parent) = table.iter_mut().find_map(|(_, value)| remove_within(value, span)) {
        return Some(parent);
    }
    let (key, _) = table.iter().find(|(key, value)| key.span() == *span || value.span() == *span)?;
    table.remove(&key.clone());
    Some(place)
}

fn remove_within(value: &mut Spanned<DeValue>, span: &Range<usize>) -> Option<Range<usize>> {
    let place = value.span();
    match value.get_mut() {
        DeValue::Table(table) => remove_from_table(table, place, span),
        DeValue::Array(items) => {
            if let Some(parent) = items.iter_mut().find_map(|item| remove_within(item, span)) {
                return Some(parent);
            }
            items.iter().find(|item| item.span() == *span)?;
            *items = items.iter().filter(|item| item.span() != *span).cloned().collect();
            Some(place)
        }
        _ => None,
    }
}
