//! The engine, the doctor and the stored formats, through their public faces.

mod abilities;
mod changes;
mod doctor;
mod files;
mod formats;
mod grading;
mod layers;
mod lesson_problems;
mod masking;
mod matcher;
mod properties;
mod protocol;
mod recordings;
mod replay;
mod shapes;
mod spoiling;
mod stand_ins;
mod support;
mod targets;
