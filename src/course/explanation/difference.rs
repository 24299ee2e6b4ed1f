//! Finds the smallest part of what a step showed that is not as expected, and words it.

use serde_json::Value;

use super::subject::{Subject, wish};
use super::{code, counted};
use crate::course::Pattern;
use crate::course::matcher::{child, matches, size_of};
use crate::course::observation::Observed;
use crate::course::pattern::{Key, Operator};
use crate::protocol::json::{self, Loosely};

/// The members by which the items of MCP's lists are known.
const NAMES: [&str; 4] = ["name", "uri", "uriTemplate", "method"];
/// Beyond this, a demand is a list of alternatives that no one could follow.
const MAX_DEMAND_CHARACTERS: usize = 180;
const CHARACTERS_BEFORE_DIFFERENCE: usize = 30;

/// `actual` must not match `expected`.
pub fn in_words(expected: &Pattern, actual: &Value) -> String {
    let words = locate(&Subject::default(), expected, Some(actual));
    let is_about_console = words.starts_with(&Subject::default().member("console").in_words());
    match actual["stray"].items().first() {
        Some(line) if is_about_console => {
            format!(
                "{words}. Your {} went to standard output, which is the wire. {}",
                code(line.text()),
                super::WAY_TO_LOG
            )
        }
        _ => words,
    }
}

fn locate(subject: &Subject, pattern: &Pattern, actual: Option<&Value>) -> String {
    match (pattern, actual) {
        (_, Some(Value::Array(lines))) if subject.key == Some(Observed::Stray) && !lines.is_empty() => {
            format!("standard output should carry only messages, but it has {}", code(lines[0].text()))
        }
        (Pattern::Table(conditions), _) => {
            let is_unmet = |condition: &&(Key, Pattern)| !matches(&Pattern::Table(vec![(*condition).clone()]), actual);
            match conditions.iter().find(is_unmet) {
                Some((Key::Field(name), _))
                    if name.parse::<i32>().is_ok() && actual.is_some_and(|it| !it.is_array()) =>
                {
                    should(subject, "be a list", &it_is(actual))
                }
                Some((Key::Field(name), operand)) => {
                    let member = actual.and_then(|value| child(value, name));
                    let words = locate(&subject.member(name), operand, member);
                    match actual
                        .filter(|_| member.is_none() && subject.key.is_some())
                        .and_then(|it| look_alike(it, name))
                    {
                        Some(slip) => format!("{words}. There is a {}: is that a slip for {}?", code(slip), code(name)),
                        None => words,
                    }
                }
                Some((Key::Operator(operator), operand)) => locate_within(subject, *operator, operand, actual)
                    .unwrap_or_else(|| of_operator(subject, *operator, operand, actual)),
                None => should(subject, "be an object", &it_is(actual)),
            }
        }
        (Pattern::List(patterns), Some(Value::Array(items))) if patterns.len() == items.len() => {
            first_unmet_item(subject, patterns.iter(), items).unwrap_or_default()
        }
        (Pattern::List(patterns), _) if patterns.is_empty() => should(subject, "be empty", &it_has(actual)),
        (Pattern::List(patterns), Some(Value::Array(_))) if !is_literal(pattern) => {
            should(subject, &format!("have {}", counted(patterns.len(), subject.item_noun())), &it_has(actual))
        }
        (Pattern::List(_), _) => should(subject, &format!("be {}", describe(subject, pattern)), &it_has(actual)),
        (Pattern::Literal(wanted), _) => of_literal(subject, wanted, actual),
    }
}

/// A member whose name differs from this one only in its case, or by a last `s`.
fn look_alike<'a>(object: &'a Value, name: &str) -> Option<&'a str> {
    let mut names = object.fields().map(|(key, _)| key.as_str());
    names.find(|key| key.trim_end_matches('s').eq_ignore_ascii_case(name.trim_end_matches('s')))
}

fn first_unmet_item<'a>(
    subject: &Subject,
    patterns: impl Iterator<Item = &'a Pattern>,
    items: &[Value],
) -> Option<String> {
    let (index, (pattern, item)) = patterns.zip(items).enumerate().find(|(_, (it, item))| !matches(it, Some(item)))?;
    Some(locate(&subject.member(&index.to_string()), pattern, Some(item)))
}

/// For the operators that look inside a value.
fn locate_within(subject: &Subject, operator: Operator, operand: &Pattern, actual: Option<&Value>) -> Option<String> {
    match operator {
        Operator::All => Some(locate(subject, operand.items().iter().find(|it| !matches(it, actual))?, actual)),
        Operator::Every => first_unmet_item(subject, std::iter::repeat(operand), actual?.as_array()?),
        Operator::Json => Some(locate(subject, operand, Some(&json::parse(actual?.as_str()?).ok()?))),
        Operator::Is => Some(of_literal(subject, operand.literal(), actual)),
        Operator::Has => {
            let wanted = Value::from(operand.clone());
            let Some(key) = NAMES.into_iter().find(|key| wanted[key].is_string()) else {
                let [only] = actual?.items() else { return None };
                return has_fields(operand).then(|| locate(&subject.member("0"), operand, Some(only)));
            };
            Some(match actual.unwrap_or(&Value::Null).items().iter().find(|item| item[key] == wanted[key]) {
                Some(item) => locate(&subject.named_item(item[key].text()), operand, Some(item)),
                None => should(subject, &format!("include {}", code(wanted[key].text())), &it_has_by(&[key], actual)),
            })
        }
        // Alternatives about different things do not fit one sentence, so the first stands for them.
        Operator::Any if subject.key.is_none() || operand.items().iter().any(has_fields) => {
            Some(locate(subject, operand.items().first()?, actual) + ". That is one of several ways to pass")
        }
        _ => None,
    }
}

fn has_fields(pattern: &Pattern) -> bool {
    matches!(pattern, Pattern::Table(conditions) if conditions.iter().any(|(key, _)| matches!(key, Key::Field(_))))
}

fn is_literal(pattern: &Pattern) -> bool {
    pattern.items().iter().all(|item| matches!(item, Pattern::Literal(_)))
}

fn should(subject: &Subject, demand: &str, found: &str) -> String {
    let demand = if demand.len() > MAX_DEMAND_CHARACTERS { "be as the brief describes it" } else { demand };
    format!("{}{} should {demand}, but {found}", subject.lead(), subject.in_words())
}

fn of_literal(subject: &Subject, wanted: &Value, actual: Option<&Value>) -> String {
    if let (true, Some(key), Some(is_wanted)) = (subject.is_whole(), subject.key, wanted.as_bool())
        && let Some(wish) = wish(key, is_wanted)
    {
        return format!("{}{wish}", subject.lead());
    }
    let Some(actual) = actual else { return should(subject, &format!("be {}", show(wanted)), &it_is(None)) };
    // Long values are shown from just before the place where they part.
    let [wanted, actual] = [wanted, actual].map(quoted);
    let shared = wanted.chars().zip(actual.chars()).take_while(|(one, other)| one == other).count();
    if shared <= 2 * CHARACTERS_BEFORE_DIFFERENCE {
        let expectation = format!("{}{} should be {}", subject.lead(), subject.in_words(), code(&wanted));
        // The story has just quoted the answer.
        let is_told = subject.key == Some(Observed::Text) && subject.is_whole() && subject.lead().is_empty();
        return if is_told { expectation } else { format!("{expectation}, but it is {}", code(&actual)) };
    }
    let rest =
        |text: &str| code(&format!("…{}", String::from_iter(text.chars().skip(shared - CHARACTERS_BEFORE_DIFFERENCE))));
    should(subject, &format!("be {}", rest(&wanted)), &format!("it is {}", rest(&actual)))
}

fn of_operator(subject: &Subject, operator: Operator, operand: &Pattern, actual: Option<&Value>) -> String {
    let described = describe(subject, operand);
    let is_there = actual.is_some();
    let (demand, found) = match operator {
        Operator::Exists if is_there && subject.key == Some(Observed::Problem) => {
            return "the host should get an answer".into();
        }
        Operator::Exists if subject.key == Some(Observed::Threw) => {
            return if is_there { "it should not throw" } else { "it should have thrown" }.into();
        }
        Operator::Exists if is_there => ("not be there".into(), it_is(actual)),
        Operator::Exists => return format!("{}{} is missing", subject.lead(), subject.in_words()),
        Operator::Has => (format!("contain {}", describe_item(subject, operand)), it_has(actual)),
        Operator::Mentions if is_there => (format!("mention {described}"), "it does not".into()),
        Operator::Mentions => (format!("mention {described}"), it_is(actual)),
        Operator::Lacks => (format!("not contain {}", describe_item(subject, operand)), "it does".into()),
        Operator::Omits => (format!("not mention {described}"), "it does".into()),
        Operator::Not => match described.strip_prefix("something with ") {
            Some(part) => (format!("not contain {part}"), "it does".into()),
            None => (format!("not be {described}"), "it is".into()),
        },
        Operator::Count => {
            let noun = if actual.is_some_and(Value::is_string) { "character" } else { subject.item_noun() };
            let wanted = match operand.literal().as_u64() {
                Some(count) => counted(count as usize, noun),
                None => format!("{} {noun}s", described.replace('`', "")),
            };
            match actual.and_then(size_of) {
                Some(size) if size > 0 && actual.is_some_and(|it| it.is_array() && !it[0].is_object()) => {
                    (format!("have {wanted}"), format!("it has {size}: {}", actual.map(show).unwrap_or_default()))
                }
                Some(size) => (format!("have {wanted}"), format!("it has {size}")),
                None => return of_operator(subject, Operator::Exists, operand, None),
            }
        }
        Operator::Rising => {
            let path = operand.literal().text();
            let number = |item| path.split('.').try_fold(item, child).map_or("none".into(), Value::to_string);
            let numbers: Vec<String> = actual.map_or(&[][..], Loosely::items).iter().map(number).collect();
            return format!("{} should grow each time, but it goes {}", code(path), code(&numbers.join(", ")));
        }
        _ => (format!("be {}", describe_operator(subject, operator, operand)), it_is(actual)),
    };
    should(subject, &demand, &found)
}

fn show(value: &Value) -> String {
    code(&quoted(value))
}

/// A string has its quotes, so that it is told from a number, and no escapes.
fn quoted(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), |text| format!("\"{text}\""))
}

fn it_is(actual: Option<&Value>) -> String {
    actual.map_or("there is none".into(), |value| format!("it is {}", show(value)))
}

/// A list of tools or messages is too long to show, so its items are named.
fn it_has(actual: Option<&Value>) -> String {
    it_has_by(&["path"], actual)
}

/// `first` are the members to name an item by, if it has them.
fn it_has_by(first: &[&str], actual: Option<&Value>) -> String {
    let Some(Value::Array(items)) = actual else { return it_is(actual) };
    let name_of = |item: &Value| {
        first.iter().chain(&NAMES).find_map(|key| item[key].as_str().or(item["sent"][key].as_str())).map(code)
    };
    match items.iter().take(8).map(name_of).collect::<Option<Vec<_>>>() {
        _ if items.is_empty() => "it is empty".into(),
        Some(names) => {
            format!("it has {}{}", names.join(", "), if items.len() > names.len() { " and more" } else { "" })
        }
        None => it_is(actual),
    }
}

fn describe_item(list: &Subject, item: &Pattern) -> String {
    describe(&list.member("0"), item)
}

/// What a value must be, as words that can follow "be".
fn describe(subject: &Subject, pattern: &Pattern) -> String {
    match pattern {
        Pattern::Literal(value) => show(value),
        Pattern::List(_) if is_literal(pattern) => show(&pattern.clone().into()),
        Pattern::List(items) => format!("a list of {}", counted(items.len(), "item")),
        Pattern::Table(conditions) if conditions.is_empty() => "an object".into(),
        Pattern::Table(_) if has_fields(pattern) => {
            let mut clauses = vec![];
            collect_clauses(subject, "", pattern, &mut clauses);
            format!("one where {}", clauses.join(" and "))
        }
        Pattern::Table(conditions) => {
            let operators = conditions.iter().filter_map(|(key, operand)| match key {
                Key::Operator(operator) => Some(describe_operator(subject, *operator, operand)),
                Key::Field(_) => None,
            });
            operators.collect::<Vec<_>>().join(" and ")
        }
    }
}

/// `path` leads from the object that is being described to `pattern`.
fn collect_clauses(subject: &Subject, path: &str, pattern: &Pattern, clauses: &mut Vec<String>) {
    let name = || if path.is_empty() { subject.in_words() } else { code(path) };
    let Pattern::Table(conditions) = pattern else {
        let wish = subject.key.zip(pattern.literal().as_bool()).and_then(|(key, is_wanted)| wish(key, is_wanted));
        let clause = wish.map(|wish| wish.replace(" should be", " is"));
        return clauses.push(clause.unwrap_or_else(|| format!("{} is {}", name(), describe(subject, pattern))));
    };
    for (key, operand) in conditions {
        match key {
            // At the top the keys are the grader's, and have names of their own.
            Key::Field(field) if path.is_empty() && (subject.key.is_none() || subject.is_named_by_grader()) => {
                collect_clauses(&subject.member(field), "", operand, clauses);
            }
            Key::Field(field) => {
                let path = if path.is_empty() { field.clone() } else { format!("{path}.{field}") };
                collect_clauses(&subject.member(field), &path, operand, clauses);
            }
            Key::Operator(operator) => {
                clauses.push(format!("{} is {}", name(), describe_operator(subject, *operator, operand)));
            }
        }
    }
}

fn describe_operator(subject: &Subject, operator: Operator, operand: &Pattern) -> String {
    let described = || describe(subject, operand);
    let each = |joint: &str| operand.items().iter().map(|it| describe(subject, it)).collect::<Vec<_>>().join(joint);
    match operator {
        Operator::Exists => if *operand.literal() == true { "there" } else { "absent" }.into(),
        Operator::Is => described(),
        Operator::Any => each(" or "),
        Operator::All => each(" and "),
        Operator::Not => match described().strip_prefix("something with ") {
            Some(part) => format!("free of {part}"),
            None => format!("other than {}", described()),
        },
        Operator::Has => format!("something with {}", describe_item(subject, operand)),
        Operator::Lacks => format!("free of {}", describe_item(subject, operand)),
        Operator::Mentions => format!("something that mentions {}", described()),
        Operator::Omits => format!("free of {}", described()),
        Operator::Min => format!("at least {}", operand.literal()),
        Operator::Max => format!("at most {}", operand.literal()),
        Operator::Count => format!("{} long", described().replace('`', "")),
        Operator::Every => format!("a list in which each item is {}", describe_item(subject, operand)),
        Operator::Rising => format!("a list in which {} grows each time", code(operand.literal().text())),
        Operator::Json => format!("JSON text for {}", described()),
    }
}
