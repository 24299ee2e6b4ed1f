//! An exchange as JSON, for passing between the page and a pack. Its trace stays behind.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Ending, Exchange, Frame, Outgoing};
use crate::transport::http::{Head, Request};

#[derive(Deserialize, Serialize)]
struct Snapshot {
    request: Option<Request>,
    sent: Option<String>,
    head: Option<Head>,
    received: Vec<String>,
    ending: Option<Ending>,
}

impl Serialize for Exchange {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let snapshot = Snapshot {
            request: self.sent.as_ref().and_then(|sent| sent.http.clone()),
            sent: self.sent.as_ref().map(|sent| sent.body.text.clone()),
            head: self.head().clone(),
            received: self.received().iter().map(|frame| frame.text.clone()).collect(),
            ending: self.ending(),
        };
        snapshot.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Exchange {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Snapshot { request, sent, head, received, ending } = Snapshot::deserialize(deserializer)?;
        let exchange = Self::new(sent.map(|text| Outgoing { http: request, body: Frame::new(text) }));
        if let Some(head) = head {
            exchange.set_head(head);
        }
        for text in received {
            exchange.receive(Frame::new(text));
        }
        if let Some(ending) = ending {
            exchange.end(ending);
        }
        Ok(exchange)
    }
}
