//! Everything that `proto/` declares is the same on the wire as in upstream's own descriptors.
//!
//! Our messages have names of their own, so each is paired with upstream's by where it is used.

use std::collections::{BTreeMap, BTreeSet};

use prost::Message;
use prost_types::field_descriptor_proto::{Label, Type};
use prost_types::{
    DescriptorProto, EnumDescriptorProto, FieldDescriptorProto, FileDescriptorSet, MethodDescriptorProto,
};
use regress_tests::tools;

/// Our messages that travel inside bytes, where no RPC's types lead, and upstream's for each.
const HIDDEN: [(&str, &str); 17] = [
    (".tfplugin.ActionSchema", ".tfplugin5.ActionSchema"),
    (".tfplugin.ActionSchema", ".tfplugin6.ActionSchema"),
    (".tfplugin.Schema", ".tfplugin5.Schema"),
    (".tfplugin.Schema", ".tfplugin6.Schema"),
    (".tfplugin.Block", ".tfplugin5.Schema.Block"),
    (".tfplugin.Block", ".tfplugin6.Schema.Block"),
    (".tfplugin.IdentitySchema", ".tfplugin5.ResourceIdentitySchema"),
    (".tfplugin.IdentitySchema", ".tfplugin6.ResourceIdentitySchema"),
    (".tfplugin.Function", ".tfplugin5.Function"),
    (".tfplugin.Function", ".tfplugin6.Function"),
    (".tfplugin5.Attribute", ".tfplugin5.Schema.Attribute"),
    (".tfplugin6.Attribute", ".tfplugin6.Schema.Attribute"),
    (".pulumirpc.LazyStruct", ".google.protobuf.Struct"),
    (".pulumirpc.LazyList", ".google.protobuf.ListValue"),
    (".pulumirpc.LazyValue", ".google.protobuf.Value"),
    (".pulumirpc.RichStatus", ".google.rpc.Status"),
    (
        ".pulumirpc.ErrorResourceInitFailed",
        ".pulumirpc.ErrorResourceInitFailed",
    ),
];

#[test]
fn our_declarations_are_upstreams() {
    let faults = faults(&Declarations::ours(), &Declarations::upstream());
    assert!(faults.is_empty(), "{}", Vec::from_iter(faults).join("\n"));
}

#[test]
fn each_kind_of_mistake_is_caught() {
    const PLAN: &str = ".tfplugin.PlanRequest";
    const STDIO: &str = ".plugin.GRPCStdio/StreamStdio";
    type Mistake = fn(&mut Declarations);
    let mistakes: [(Mistake, &str); 11] = [
        (
            |ours| ours.field(PLAN, "config").number = Some(3),
            "PlanRequest.config: the name is config",
        ),
        (
            |ours| ours.field(PLAN, "config").number = Some(99),
            "PlanRequest.config: upstream has no field 99",
        ),
        (
            |ours| ours.field(PLAN, "config").set_label(Label::Repeated),
            "PlanRequest.config: the label is Repeated",
        ),
        (
            |ours| ours.field(PLAN, "config").set_type(Type::Bytes),
            "PlanRequest.config: the type is Bytes",
        ),
        (
            |ours| ours.field(".tfplugin.Schema", "version").set_type(Type::Sint64),
            "version: the type is Sint64",
        ),
        (
            |ours| ours.field(".tfplugin6.Attribute", "write_only").number = Some(10),
            "write_only: the name is",
        ),
        (
            |ours| ours.field(".tfplugin.AttributePath.Step", "attribute_name").oneof_index = None,
            "the oneof is None",
        ),
        (
            |ours| ours.enums.get_mut(".tfplugin.NestingMode").unwrap().value[2].number = Some(3),
            "no value LIST = 3",
        ),
        (
            |ours| ours.methods.get_mut(STDIO).unwrap().server_streaming = None,
            "StreamStdio: the streaming is",
        ),
        (
            |ours| _ = ours.methods.insert(".plugin.GRPCStdio/Tail".into(), Default::default()),
            "has no such RPC",
        ),
        (
            |ours| _ = ours.methods.remove(STDIO),
            ".plugin.StdioData: nothing leads to it",
        ),
    ];
    let upstream = Declarations::upstream();
    for (make, expected) in mistakes {
        let mut ours = Declarations::ours();
        make(&mut ours);
        let faults = faults(&ours, &upstream);
        assert!(
            faults.iter().any(|fault| fault.contains(expected)),
            "`{expected}` is not among {faults:#?}"
        );
    }
}

/// The contents of a descriptor set, by full name.
#[derive(Default)]
struct Declarations {
    methods: BTreeMap<String, MethodDescriptorProto>,
    messages: BTreeMap<String, DescriptorProto>,
    enums: BTreeMap<String, EnumDescriptorProto>,
}

impl Declarations {
    fn ours() -> Self {
        Self::decode(causeway_proto::DESCRIPTORS)
    }

    fn upstream() -> Self {
        Self::decode(&tools::upstream_descriptors())
    }

    fn decode(bytes: &[u8]) -> Self {
        let mut all = Self::default();
        for file in FileDescriptorSet::decode(bytes).unwrap().file {
            let package = format!(".{}", file.package());
            all.add(&package, &file.message_type, &file.enum_type);
            for service in &file.service {
                for method in &service.method {
                    all.methods.insert(
                        format!("{package}.{}/{}", service.name(), method.name()),
                        method.clone(),
                    );
                }
            }
        }
        all
    }

    fn add(&mut self, scope: &str, messages: &[DescriptorProto], enums: &[EnumDescriptorProto]) {
        self.enums.extend(
            enums
                .iter()
                .map(|each| (format!("{scope}.{}", each.name()), each.clone())),
        );
        for message in messages {
            let name = format!("{scope}.{}", message.name());
            self.add(&name, &message.nested_type, &message.enum_type);
            self.messages.insert(name, message.clone());
        }
    }

    fn field(&mut self, message: &str, name: &str) -> &mut FieldDescriptorProto {
        self.messages
            .get_mut(message)
            .unwrap()
            .field
            .iter_mut()
            .find(|field| field.name() == name)
            .unwrap()
    }
}

fn faults(ours: &Declarations, upstream: &Declarations) -> BTreeSet<String> {
    let mut walk = Walk {
        ours,
        upstream,
        visited: BTreeSet::new(),
        faults: BTreeSet::new(),
    };
    for (name, method) in &ours.methods {
        walk.method(name, method);
    }
    for (our_name, their_name) in HIDDEN {
        walk.message(our_name, their_name);
    }
    for name in ours.messages.keys().chain(ours.enums.keys()) {
        if !walk.visited.iter().any(|(visited, _)| visited == name) {
            walk.fault(name, "nothing leads to it, so it was not compared");
        }
    }
    walk.faults
}

struct Walk<'a> {
    ours: &'a Declarations,
    upstream: &'a Declarations,
    /// Pairs of names, since one message of ours may stand for several of upstream's.
    visited: BTreeSet<(&'a str, &'a str)>,
    faults: BTreeSet<String>,
}

impl<'a> Walk<'a> {
    fn method(&mut self, name: &str, ours: &'a MethodDescriptorProto) {
        let Some(theirs) = self.upstream.methods.get(name) else {
            return self.fault(name, "upstream has no such RPC");
        };
        let streaming = |method: &MethodDescriptorProto| (method.client_streaming(), method.server_streaming());
        self.compare(name, "streaming", streaming(ours), streaming(theirs));
        self.message(ours.input_type(), theirs.input_type());
        self.message(ours.output_type(), theirs.output_type());
    }

    fn message(&mut self, our_name: &'a str, their_name: &'a str) {
        if !self.visited.insert((our_name, their_name)) {
            return;
        }
        let (our_message, their_message) = (&self.ours.messages[our_name], &self.upstream.messages[their_name]);
        for ours in &our_message.field {
            let place = format!("{their_name}, as {our_name}.{}", ours.name());
            match their_message.field.iter().find(|theirs| theirs.number == ours.number) {
                Some(theirs) => {
                    self.compare(&place, "oneof", oneof(our_message, ours), oneof(their_message, theirs));
                    self.field(&place, ours, theirs);
                }
                None => self.fault(&place, &format!("upstream has no field {}", ours.number())),
            }
        }
    }

    fn field(&mut self, place: &str, ours: &'a FieldDescriptorProto, theirs: &'a FieldDescriptorProto) {
        if ours.name != theirs.name {
            return self.fault(
                place,
                &format!("the name is {}, and upstream's is {}", ours.name(), theirs.name()),
            );
        }
        self.compare(place, "label", ours.label(), theirs.label());
        match (ours.r#type(), theirs.r#type()) {
            (Type::Message, Type::Message) => self.message(ours.type_name(), theirs.type_name()),
            (Type::Enum, Type::Enum) => self.enumeration(ours.type_name(), theirs.type_name()),
            (Type::Bytes, Type::String) => {}
            (Type::Bytes, Type::Message) if HIDDEN.iter().any(|(_, name)| *name == theirs.type_name()) => {}
            (ours, theirs) => self.compare(place, "type", ours, theirs),
        }
    }

    fn enumeration(&mut self, our_name: &'a str, their_name: &'a str) {
        self.visited.insert((our_name, their_name));
        let theirs = &self.upstream.enums[their_name].value;
        for ours in &self.ours.enums[our_name].value {
            if !theirs
                .iter()
                .any(|theirs| (&theirs.name, theirs.number) == (&ours.name, ours.number))
            {
                self.fault(
                    our_name,
                    &format!("{their_name} has no value {} = {}", ours.name(), ours.number()),
                );
            }
        }
    }

    fn compare<T: PartialEq + std::fmt::Debug>(&mut self, place: &str, what: &str, ours: T, theirs: T) {
        if ours != theirs {
            self.fault(place, &format!("the {what} is {ours:?}, and upstream's is {theirs:?}"));
        }
    }

    fn fault(&mut self, place: &str, what: &str) {
        self.faults.insert(format!("{place}: {what}"));
    }
}

/// The name of a field's oneof. The one that the compiler makes up for an `optional` field does not count.
fn oneof<'a>(message: &'a DescriptorProto, field: &FieldDescriptorProto) -> Option<&'a str> {
    field
        .oneof_index
        .filter(|_| !field.proto3_optional())
        .map(|index| message.oneof_decl[index as usize].name())
}
