//! The shapes that the SDKs hold messages to, with fields in the order that they check them.

use super::envelope::{CLIENT_CAPABILITIES, CLIENT_INFO, LOG_LEVEL, PROTOCOL_VERSION};
use super::shape::Shape::{self, *};
use super::{Era, Kind, LOG_LEVELS};

const MAYBE_TEXT: Shape = Optional(&Text);
const MAYBE_BOOLEAN: Shape = Optional(&Boolean);
const MAYBE_RECORD: Shape = Optional(&Record(&Any));
const MAYBE_TEXTS: Shape = Optional(&Record(&Text));
const ID: Shape = Either(&[Text, Integer]);
const JSONRPC: (&str, Shape) = ("jsonrpc", OneOf(&["2.0"]));
const META: (&str, Shape) = (
    "_meta",
    Optional(&Loose(&[
        ("progressToken", Optional(&ID)),
        ("io.modelcontextprotocol/related-task", Optional(&Object(&[("taskId", Text)]))),
    ])),
);
const PARAMS: (&str, Shape) = ("params", Optional(&Loose(&[META])));

pub fn message(kind: Kind) -> &'static Shape {
    match kind {
        Kind::Request => &Object(&[JSONRPC, ("id", ID), ("method", Text), PARAMS]),
        Kind::Notification => &Object(&[JSONRPC, ("method", Text), PARAMS]),
        Kind::Result => &Object(&[JSONRPC, ("id", ID), ("result", Loose(&[("_meta", Optional(&Loose(&[])))]))]),
        Kind::Error => {
            &Object(&[JSONRPC, ("id", Optional(&ID)), ("error", Loose(&[("code", Integer), ("message", Text)]))])
        }
    }
}

const ICONS: (&str, Shape) = (
    "icons",
    Optional(&List(&Object(&[
        ("src", Text),
        ("mimeType", MAYBE_TEXT),
        ("sizes", Optional(&List(&Text))),
        ("theme", Optional(&OneOf(&["light", "dark"]))),
    ]))),
);
const IMPLEMENTATION: Shape = Object(&[
    ("name", Text),
    ("title", MAYBE_TEXT),
    ICONS,
    ("version", Text),
    ("websiteUrl", MAYBE_TEXT),
    ("description", MAYBE_TEXT),
]);
const ELICITATION: Shape = Both(
    &Object(&[
        ("form", Optional(&Both(&Object(&[("applyDefaults", MAYBE_BOOLEAN)]), &Record(&Any)))),
        ("url", MAYBE_RECORD),
    ]),
    &Record(&Any),
);
const CAPABILITIES: Shape = Object(&[
    ("experimental", Optional(&Record(&Record(&Any)))),
    ("sampling", Optional(&Object(&[("context", MAYBE_RECORD), ("tools", MAYBE_RECORD)]))),
    ("elicitation", Optional(&ELICITATION)),
    ("roots", Optional(&Object(&[("listChanged", MAYBE_BOOLEAN)]))),
    ("tasks", Any),
    ("extensions", Optional(&Record(&Record(&Any)))),
]);

pub const ENVELOPE: Shape = Loose(&[
    ("progressToken", Optional(&ID)),
    (PROTOCOL_VERSION, Text),
    (CLIENT_INFO, Optional(&IMPLEMENTATION)),
    (CLIENT_CAPABILITIES, CAPABILITIES),
    (LOG_LEVEL, Optional(&OneOf(&LOG_LEVELS))),
]);

macro_rules! with_params {
    ($($field:expr),*) => { &Loose(&[("params", Object(&[META, $($field),*]))]) };
}

/// The shape of a whole request, for the methods that the specification defines.
pub fn request(method: &str, era: Era) -> Option<&'static Shape> {
    const NAME: (&str, Shape) = ("name", Text);
    const TASK: (&str, Shape) = ("task", Optional(&Object(&[("ttl", Optional(&Number))])));
    const REFERENCE: Shape = Either(&[
        Object(&[("type", OneOf(&["ref/prompt"])), NAME]),
        Object(&[("type", OneOf(&["ref/resource"])), ("uri", Text)]),
    ]);
    const FILTER: Shape = Object(&[
        ("toolsListChanged", MAYBE_BOOLEAN),
        ("promptsListChanged", MAYBE_BOOLEAN),
        ("resourcesListChanged", MAYBE_BOOLEAN),
        ("resourceSubscriptions", Optional(&List(&Text))),
    ]);
    Some(match method {
        "initialize" => {
            with_params![("protocolVersion", Text), ("capabilities", CAPABILITIES), ("clientInfo", IMPLEMENTATION)]
        }
        "tools/call" if era == Era::Legacy => with_params![TASK, NAME, ("arguments", MAYBE_RECORD)],
        "tools/call" => with_params![NAME, ("arguments", MAYBE_RECORD)],
        "prompts/get" => with_params![NAME, ("arguments", MAYBE_TEXTS)],
        "resources/read" | "resources/subscribe" | "resources/unsubscribe" => with_params![("uri", Text)],
        "logging/setLevel" => with_params![("level", OneOf(&LOG_LEVELS))],
        "subscriptions/listen" => with_params![("notifications", FILTER)],
        "completion/complete" => with_params![
            ("ref", REFERENCE),
            ("argument", Object(&[NAME, ("value", Text)])),
            ("context", Optional(&Object(&[("arguments", MAYBE_TEXTS)])))
        ],
        "tools/list" | "prompts/list" | "resources/list" | "resources/templates/list" => {
            &Loose(&[("params", Optional(&Object(&[META, ("cursor", MAYBE_TEXT)])))])
        }
        _ => return None,
    })
}

const ROLE: Shape = OneOf(&["user", "assistant"]);
const OWN_META: (&str, Shape) = ("_meta", MAYBE_RECORD);
const ANNOTATIONS: (&str, Shape) = (
    "annotations",
    Optional(&Object(&[
        ("audience", Optional(&List(&ROLE))),
        ("priority", Optional(&Fraction)),
        ("lastModified", MAYBE_TEXT),
    ])),
);
const RESOURCE_CONTENTS: Shape = Either(&[
    Object(&[("uri", Text), ("mimeType", MAYBE_TEXT), OWN_META, ("text", Text)]),
    Object(&[("uri", Text), ("mimeType", MAYBE_TEXT), OWN_META, ("blob", Base64)]),
]);
const CONTENT: Shape = Either(&[
    Object(&[("type", OneOf(&["text"])), ("text", Text), ANNOTATIONS, OWN_META]),
    Object(&[("type", OneOf(&["image"])), ("data", Base64), ("mimeType", Text), ANNOTATIONS, OWN_META]),
    Object(&[("type", OneOf(&["audio"])), ("data", Base64), ("mimeType", Text), ANNOTATIONS, OWN_META]),
    Object(&[
        ("name", Text),
        ("title", MAYBE_TEXT),
        ICONS,
        ("uri", Text),
        ("description", MAYBE_TEXT),
        ("mimeType", MAYBE_TEXT),
        ("size", Optional(&Number)),
        ANNOTATIONS,
        ("_meta", Optional(&Loose(&[]))),
        ("type", OneOf(&["resource_link"])),
    ]),
    Object(&[("type", OneOf(&["resource"])), ("resource", RESOURCE_CONTENTS), ANNOTATIONS, OWN_META]),
]);

pub fn tool_result(era: Era) -> &'static Shape {
    const RESULT_META: (&str, Shape) = ("_meta", Optional(&Loose(&[])));
    const BLOCKS: (&str, Shape) = ("content", List(&CONTENT));
    match era {
        Era::Modern => &Loose(&[RESULT_META, BLOCKS, ("isError", MAYBE_BOOLEAN)]),
        Era::Legacy => &Loose(&[RESULT_META, BLOCKS, ("structuredContent", MAYBE_RECORD), ("isError", MAYBE_BOOLEAN)]),
    }
}

/// What a client may answer to the server's own requests.
pub fn client_result(method: &str) -> Option<&'static Shape> {
    const ANSWER: Shape = Either(&[Text, Number, Boolean, List(&Text)]);
    Some(match method {
        "elicitation/create" => {
            &Loose(&[("action", OneOf(&["accept", "decline", "cancel"])), ("content", Optional(&Record(&ANSWER)))])
        }
        "sampling/createMessage" => {
            &Loose(&[("model", Text), ("role", ROLE), ("content", Either(&[Loose(&[("type", Text)]), List(&Any)]))])
        }
        "roots/list" => &Loose(&[("roots", List(&Loose(&[("uri", Text), ("name", MAYBE_TEXT)])))]),
        _ => return None,
    })
}

/// The fields that a server's complete result must have in either era. A client refuses a result without them.
pub fn server_result(method: &str, era: Era) -> Option<&'static Shape> {
    const NAME: (&str, Shape) = ("name", Text);
    const CURSOR: (&str, Shape) = ("nextCursor", MAYBE_TEXT);
    const TOOL: Shape =
        Loose(&[NAME, ("description", MAYBE_TEXT), ("inputSchema", Loose(&[("type", OneOf(&["object"]))]))]);
    Some(match method {
        "initialize" => {
            &Loose(&[("protocolVersion", Text), ("capabilities", Loose(&[])), ("serverInfo", IMPLEMENTATION)])
        }
        "server/discover" => &Loose(&[("supportedVersions", List(&Text)), ("capabilities", Loose(&[]))]),
        "tools/list" => &Loose(&[("tools", List(&TOOL)), CURSOR]),
        "tools/call" => tool_result(era),
        "prompts/list" => &Loose(&[("prompts", List(&Loose(&[NAME]))), CURSOR]),
        "prompts/get" => &Loose(&[("messages", List(&Loose(&[("role", ROLE), ("content", CONTENT)])))]),
        "resources/list" => &Loose(&[("resources", List(&Loose(&[NAME, ("uri", Text)]))), CURSOR]),
        "resources/templates/list" => {
            &Loose(&[("resourceTemplates", List(&Loose(&[NAME, ("uriTemplate", Text)]))), CURSOR])
        }
        "resources/read" => &Loose(&[("contents", List(&RESOURCE_CONTENTS))]),
        "completion/complete" => &Loose(&[("completion", Loose(&[("values", List(&Text))]))]),
        _ => return None,
    })
}
