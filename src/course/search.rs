//! Searches the text of the course.

use serde::{Deserialize, Serialize};
use std::cmp::Reverse;

const POINTS_IN_TITLE: usize = 10;
const MAX_POINTS_IN_TEXT: usize = 5;
const WORDS_BEFORE_MATCH: usize = 8;
const WORDS_IN_EXCERPT: usize = 32;

/// The text under one heading.
#[derive(Clone, PartialEq, Deserialize, Serialize)]
pub struct Section {
    pub url: String,
    /// The title of its lesson.
    pub page: String,
    pub title: String,
    pub text: String,
}

#[derive(Clone, PartialEq)]
pub struct Query {
    /// Words and quoted phrases, in lower case.
    terms: Vec<String>,
}

#[derive(Clone, Default, PartialEq)]
pub struct Results {
    /// The best comes first.
    pub sections: Vec<Section>,
    /// No section has every term, so these have most of them.
    pub is_partial: bool,
}

impl Query {
    pub fn new(text: &str) -> Self {
        let mut terms = vec![];
        for (index, piece) in text.to_lowercase().split(['"', '“', '”']).enumerate() {
            let words = piece.split_whitespace();
            if index % 2 == 1 {
                terms.push(words.collect::<Vec<_>>().join(" "));
            } else {
                terms.extend(
                    words.map(|word| word.trim_matches([':', ',', '.', ';', '?', '!', '(', ')', '`', '\'']).into()),
                );
            }
        }
        terms.retain(|term| !term.is_empty());
        Self { terms }
    }

    pub fn is_empty(&self) -> bool {
        self.terms.is_empty()
    }

    pub fn run(&self, sections: &[Section]) -> Results {
        let mut scored: Vec<_> = sections.iter().map(|section| (self.score(section), section)).collect();
        let most_terms = scored.iter().map(|((terms, _), _)| *terms).max().unwrap_or_default();
        scored.retain(|((terms, _), _)| *terms == most_terms && 2 * terms > self.terms.len());
        scored.sort_by_key(|(score, _)| Reverse(*score));
        let sections = scored.into_iter().map(|(_, section)| section.clone()).collect();
        Results { sections, is_partial: most_terms < self.terms.len() }
    }

    /// How many of the terms it has, and how prominently.
    fn score(&self, section: &Section) -> (usize, usize) {
        let title = format!("{} {}", section.page, section.title).to_lowercase();
        let text = section.text.to_lowercase();
        let points = |term: &String| {
            POINTS_IN_TITLE * title.matches(term).count() + text.matches(term).count().min(MAX_POINTS_IN_TEXT)
        };
        let found: Vec<usize> = self.terms.iter().map(points).filter(|points| *points > 0).collect();
        (found.len(), found.iter().sum())
    }

    /// The words around the first match, each with whether it matches.
    pub fn excerpt(&self, section: &Section) -> Vec<(String, bool)> {
        let words: Vec<&str> = section.text.split_whitespace().collect();
        let lower: Vec<String> = words.iter().map(|word| word.to_lowercase()).collect();
        let mut matches = vec![false; words.len()];
        for term in &self.terms {
            let length = term.split(' ').count();
            for (start, _) in lower.windows(length).enumerate().filter(|(_, run)| run.join(" ").contains(term)) {
                matches[start..start + length].fill(true);
            }
        }
        let start =
            matches.iter().position(|is_match| *is_match).unwrap_or_default().saturating_sub(WORDS_BEFORE_MATCH);
        words.into_iter().map(str::to_owned).zip(matches).skip(start).take(WORDS_IN_EXCERPT).collect()
    }
}
