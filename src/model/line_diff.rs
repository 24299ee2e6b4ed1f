//! How two texts differ, line by line.

use similar::algorithms::{Capture, Replace, myers};
use similar::{DiffOp, DiffTag, group_diff_ops};

const CONTEXT_LINES: usize = 2;
/// A diff takes time that grows with the square of what differs.
const MAX_LINES: usize = 2000;

#[derive(Clone, Debug, PartialEq)]
pub enum DiffLine {
    Same(String),
    Removed(String),
    Added(String),
    /// Lines that are the same, and not shown.
    Gap,
}

pub fn between(old: &str, new: &str) -> Vec<DiffLine> {
    let (old, new) = (lines_of(old), lines_of(new));
    let shown = |change: &DiffOp| -> Vec<DiffLine> {
        let before = old[change.old_range()].iter().map(|line| (*line).to_owned());
        let after = new[change.new_range()].iter().map(|line| (*line).to_owned());
        match change.tag() {
            DiffTag::Equal => before.map(DiffLine::Same).collect(),
            _ => before.map(DiffLine::Removed).chain(after.map(DiffLine::Added)).collect(),
        }
    };
    let groups = group_diff_ops(diff(&old, &new), CONTEXT_LINES);
    groups.iter().map(|group| group.iter().flat_map(shown).collect()).collect::<Vec<Vec<_>>>().join(&DiffLine::Gap)
}

/// The line of `old`, counted from 1, at which the largest change starts.
pub fn largest_change(old: &str, new: &str) -> Option<usize> {
    let changes = diff(&lines_of(old), &lines_of(new)).into_iter().filter(|change| change.tag() != DiffTag::Equal);
    let largest = changes.rev().max_by_key(|change| change.old_range().len() + change.new_range().len())?;
    Some(largest.old_range().start + 1)
}

fn lines_of(text: &str) -> Vec<&str> {
    text.lines().take(MAX_LINES).collect()
}

fn diff(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let mut changes = Replace::new(Capture::new());
    let Ok(()) = myers::diff(&mut changes, old, 0..old.len(), new, 0..new.len());
    changes.into_inner().into_ops()
}
