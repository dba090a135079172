//! As much of a schema as it takes to write a config for either client.
//! It owes nothing to Causeway's own mapping, which it checks.

use std::collections::BTreeMap;

use serde_json::Value;

#[derive(Debug, Clone)]
pub(super) enum Shape {
    /// A primitive or a dynamic value. Whatever is inside keeps its keys.
    Plain,
    /// A list or a set.
    List(Box<Shape>),
    Map(Box<Shape>),
    Tuple(Vec<Shape>),
    Object(BTreeMap<String, Member>),
}

#[derive(Debug, Clone)]
pub(super) struct Member {
    pub shape: Shape,
    pub kind: Kind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Attribute,
    /// A member of an object type, which Terraform's language does not let one leave out.
    Field,
    Block,
    /// A list or set block of at most one item, which Pulumi shows as that item.
    OneItemBlock,
}

static UNDECLARED: Member = Member {
    shape: Shape::Plain,
    kind: Kind::Attribute,
};

impl Shape {
    /// The shape of a resource, block or nested attribute type in the fixture's format.
    pub fn of_block(block: &Value, sdk: &str) -> Self {
        let entries = |key| block[key].as_object().into_iter().flatten();
        let attributes = entries("attributes").map(|(name, attribute)| {
            let shape = match attribute.get("nested") {
                Some(nested) => Self::of_block(nested, sdk).into_fields(sdk == "sdkv2"),
                None => Self::of_type(&attribute["type"]),
            };
            (
                name.clone(),
                Member {
                    shape,
                    kind: Kind::Attribute,
                },
            )
        });
        let blocks = entries("blocks").map(|(name, block)| {
            // The Framework publishes no item limits.
            let has_one_item = block["max_items"] == 1 && !sdk.starts_with("framework");
            let kind = if has_one_item { Kind::OneItemBlock } else { Kind::Block };
            (
                name.clone(),
                Member {
                    shape: Self::of_block(block, sdk),
                    kind,
                },
            )
        });
        Self::nest(&block["nesting"], Self::Object(attributes.chain(blocks).collect()))
    }

    /// The shape of a type in cty's JSON.
    fn of_type(cty: &Value) -> Self {
        let field = |cty| Member {
            shape: Self::of_type(cty),
            kind: Kind::Field,
        };
        match (cty[0].as_str(), &cty[1]) {
            (Some("object"), Value::Object(fields)) => {
                Self::Object(fields.iter().map(|(name, cty)| (name.clone(), field(cty))).collect())
            }
            (Some("tuple"), Value::Array(items)) => Self::Tuple(items.iter().map(Self::of_type).collect()),
            (Some(_), element) => Self::nest(&cty[0], Self::of_type(element)),
            (None, _) => Self::Plain,
        }
    }

    fn nest(nesting: &Value, element: Self) -> Self {
        match nesting.as_str() {
            Some("list" | "set") => Self::List(element.into()),
            Some("map") => Self::Map(element.into()),
            _ => element,
        }
    }

    /// SDKv2 publishes a nested attribute as a collection of plain objects.
    fn into_fields(mut self, is_plain: bool) -> Self {
        if let (true, Self::List(element)) = (is_plain, &mut self)
            && let Self::Object(members) = element.as_mut()
        {
            members.values_mut().for_each(|member| member.kind = Kind::Field);
        }
        self
    }

    /// Drops from a resource's state the attributes that this shape lacks, at any depth.
    pub fn drop_undeclared(&self, state: &mut Value) {
        let Value::Object(attributes) = state else { return };
        // The SDKs declare these two themselves.
        attributes.retain(|name, value| ["id", "timeouts"].contains(&name.as_str()) || self.prune_member(name, value));
    }

    /// Whether this object has the member `name`, whose value then loses its own undeclared members.
    fn prune_member(&self, name: &str, value: &mut Value) -> bool {
        let member = self.members().find(|(declared, _)| *declared == name);
        member.inspect(|(_, member)| member.shape.prune(value)).is_some()
    }

    fn prune(&self, value: &mut Value) {
        match (self, value) {
            (Self::Object(_), Value::Object(members)) => members.retain(|name, value| self.prune_member(name, value)),
            (Self::Map(element), Value::Object(entries)) => entries.values_mut().for_each(|entry| element.prune(entry)),
            (Self::List(element), Value::Array(items)) => items.iter_mut().for_each(|item| element.prune(item)),
            _ => {}
        }
    }

    /// The shape of the item at `index` of an array.
    pub fn item(&self, index: usize) -> &Self {
        match self {
            Self::List(element) => element,
            Self::Tuple(items) => &items[index],
            _ => &Self::Plain,
        }
    }

    /// The shape of the value under `key` of a map or object.
    pub fn entry(&self, key: &str) -> &Self {
        match self {
            Self::Map(element) => element,
            _ => &self.member(key).shape,
        }
    }

    pub fn members(&self) -> impl Iterator<Item = (&String, &Member)> {
        if let Self::Object(members) = self {
            Some(members)
        } else {
            None
        }
        .into_iter()
        .flatten()
    }

    pub fn member(&self, name: &str) -> &Member {
        match self {
            Self::Object(members) => members.get(name).unwrap_or(&UNDECLARED),
            _ => &UNDECLARED,
        }
    }
}
