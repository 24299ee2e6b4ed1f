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
        for (index, piece) in text.to_ascii_lowercase().split(['"', '“', '”']).enumerate() {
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
        let title = format!("{} {}", section.page, section.title);
        let (title, text) = (Text::new(&title), Text::new(&section.text));
        let points = |term: &String| POINTS_IN_TITLE * title.count(term) + text.count(term).min(MAX_POINTS_IN_TEXT);
        let found: Vec<usize> = self.terms.iter().map(points).filter(|points| *points > 0).collect();
        (found.len(), found.iter().sum())
    }

    /// The words around the first match, each with whether it matches.
    pub fn excerpt(&self, section: &Section) -> Vec<(String, bool)> {
        let words: Vec<&str> = section.text.split_whitespace().collect();
        let mut matches = vec![false; words.len()];
        for term in &self.terms {
            let length = term.split(' ').count();
            let has_term = |run: &[&str]| Text::new(&run.join(" ")).count(term) > 0;
            for (start, _) in words.windows(length).enumerate().filter(|(_, run)| has_term(run)) {
                matches[start..start + length].fill(true);
            }
        }
        let start =
            matches.iter().position(|is_match| *is_match).unwrap_or_default().saturating_sub(WORDS_BEFORE_MATCH);
        words.into_iter().map(str::to_owned).zip(matches).skip(start).take(WORDS_IN_EXCERPT).collect()
    }
}

struct Text<'a> {
    as_written: &'a [u8],
    lower: String,
}

impl<'a> Text<'a> {
    fn new(text: &'a str) -> Self {
        Self { as_written: text.as_bytes(), lower: text.to_ascii_lowercase() }
    }

    /// A term must begin a word, or a part of a name such as `inputSchema`. So "era" does not find "several".
    fn count(&self, term: &str) -> usize {
        let is_inside_word = |at: usize| {
            at > 0 && self.as_written[at - 1].is_ascii_alphabetic() && self.as_written[at].is_ascii_lowercase()
        };
        self.lower.match_indices(term).filter(|(at, _)| !is_inside_word(*at)).count()
    }
}
