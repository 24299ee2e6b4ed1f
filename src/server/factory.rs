//! Runs the learner's factory, which makes a server instance.

use std::rc::Rc;

use super::handler::outbound;
use super::instance::Instance;
use crate::protocol::{Era, Message};
use crate::sandbox::protocol::{HttpContext, InstanceEvent, RunFactory};
use crate::sandbox::{Failure, Generation, Notice, Sandbox};
use crate::trace::{Rule, Trace};

#[derive(Clone)]
pub struct Factory {
    pub sandbox: Sandbox,
    /// The handle of the program that it belongs to.
    pub program: u32,
    /// Its number among that program's factories.
    pub number: u32,
    pub generation: Generation,
    pub notify: Rc<dyn Fn(Notice)>,
}

impl Factory {
    /// `message` is the one that the instance is made for, if it is made for only one.
    pub async fn new_instance(
        &self,
        era: Era,
        http: Option<HttpContext>,
        message: Option<&Message>,
        trace: &Trace,
    ) -> Result<Rc<Instance>, Failure> {
        let handle = self.sandbox.new_handle();
        // With a listener, the handle releases the instance even if the client leaves while the factory runs.
        handle.on_event(|_: Result<InstanceEvent, Failure>| {});
        let call = message.filter(|message| era == Era::Modern && message.method() == "tools/call");
        let tool = call.and_then(|call| call.params()["name"].as_str()).map(str::to_owned);
        let operation =
            RunFactory { instance: handle.id, program: self.program, factory: self.number, era, http, tool };

        let description = self.sandbox.start(&operation).output().await.inspect_err(|failure| {
            trace.pass(Rule::Factory, "The SDK calls your factory for a server");
            trace.refuse(Rule::FactoryOutcome, format!("Your factory failed: {failure}"));
        })?;
        trace.pass(Rule::Factory, "Your factory ran and made a server");
        let instance = Rc::new(Instance::new(handle, self.generation, era, description, self.notify.clone()));
        follow_events(&instance);
        Ok(instance)
    }
}

fn follow_events(instance: &Rc<Instance>) {
    let weak = Rc::downgrade(instance);
    instance.handle.on_event(move |event| {
        let Some(instance) = weak.upgrade() else { return };
        match event {
            Ok(InstanceEvent::MethodsChanged(methods)) => *instance.methods.borrow_mut() = methods,
            Ok(InstanceEvent::Outbound(message)) => outbound::send(&instance, *message),
            Err(failure) => (instance.notify)(Notice::Threw(failure)),
        }
    });
}
