//! The engine, the doctor and the stored formats, through their public faces.

mod abilities;
mod bench;
mod changes;
mod doctor;
mod explanations;
mod files;
mod formats;
mod grading;
mod layers;
mod lesson_problems;
mod masking;
mod matcher;
mod page;
mod properties;
mod protocol;
mod recordings;
mod replay;
mod request;
mod search;
mod shapes;
mod spoiling;
mod stand_ins;
mod support;
mod targets;
mod wandering;
