//! What a route does to the cases: the resources before and after, and what the cloud should then hold.
//! OpenTofu and Causeway follow the same plan, and are held to the same ends.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::case::{CATALOG, Case, Twins, fill};
use crate::cloud::Objects;
use crate::resource::Resource;
use crate::route::{Cause, Route, Twist};

/// The file that the option `replaceWith` names.
pub const TRIGGER: &str = "trigger";
/// The file that fails a run in which deletes are to be left for later.
pub const BREAKER: &str = "breaker";

const FIRST_NOTE: &str = "first";
const SECOND_NOTE: &str = "second";

/// The program before the change, or after it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Before,
    After,
}

pub struct Plan {
    pub route: Route,
    pub cells: Vec<Cell>,
}

/// One case on one route.
pub struct Cell {
    pub case: &'static Case,
    pub before: Side,
    pub after: Side,
    /// Whether the old object and the new can exist together.
    pub can_coexist: bool,
}

/// A cell at one stage.
pub struct Side {
    /// One resource, or the items of a list.
    pub resources: Vec<Resource>,
    /// What they refer to, directly or not.
    pub supports: Vec<Resource>,
    /// What the case's probe should find.
    pub objects: Objects,
}

impl Plan {
    /// The plan for those of `cases` that can take the route.
    pub fn new(route: Route, cases: &[&'static Case]) -> Self {
        Self {
            route,
            cells: cases.iter().filter_map(|case| Cell::new(route.cause, case)).collect(),
        }
    }

    /// The resources of all cells, without their supports.
    pub fn subjects(&self, stage: Stage) -> Vec<&Resource> {
        self.cells.iter().flat_map(|cell| &cell.side(stage).resources).collect()
    }

    /// All other resources. Each support exists at both stages, so that none is made or removed by the change.
    pub fn supports(&self, stage: Stage) -> Vec<Resource> {
        let other_stage = if stage == Stage::Before {
            Stage::After
        } else {
            Stage::Before
        };
        let mut by_name = BTreeMap::new();
        for stage in [other_stage, stage] {
            let supports = self.cells.iter().flat_map(|cell| &cell.side(stage).supports);
            by_name.extend(supports.map(|support| (&support.name, support.clone())));
        }
        let mut supports: Vec<_> = by_name.into_values().collect();
        if self.route.cause == Cause::ReplaceWith {
            supports.push(file(
                TRIGGER,
                if stage == Stage::Before {
                    "trigger-1"
                } else {
                    "trigger-2"
                },
                "",
            ));
        }
        supports
    }

    /// The resource that fails the first run of a late delete, if the route has one.
    pub fn breaker(&self, is_broken: bool) -> Option<Resource> {
        // No file can be made below a device.
        let path = if is_broken { "/dev/null/breaker" } else { "breaker" };
        (self.route.twist == Twist::LateDelete).then(|| file(BREAKER, path, ""))
    }

    /// The Terraform types of all resources.
    pub fn types(&self) -> BTreeSet<String> {
        let subjects = self.subjects(Stage::Before).into_iter().cloned();
        let all = subjects.chain(self.supports(Stage::Before)).chain(self.breaker(false));
        all.map(|resource| resource.type_name).collect()
    }
}

impl Cell {
    /// `None` if the case lacks what the cause needs, such as an input that forces a replacement.
    fn new(cause: Cause, case: &'static Case) -> Option<Self> {
        let name = &case.name;
        let first = &case.values[0];
        let unchanged = || Side::single(case, name, first, FIRST_NOTE);
        let changed = || Some(Side::single(case, name, case.values.get(1)?, FIRST_NOTE));
        let (before, after) = match cause {
            Cause::Input => (unchanged(), changed()?),
            Cause::Dependency if unchanged().has_replaceable_support() => {
                (unchanged(), unchanged().with_replaced_supports())
            }
            Cause::Dependency => (Side::fed(case, first)?, Side::fed(case, case.values.get(1)?)?),
            Cause::ReplaceOnChanges if case.has_note() => (unchanged(), Side::single(case, name, first, SECOND_NOTE)),
            Cause::ReplaceOnChanges => (unchanged(), changed()?),
            Cause::Flag | Cause::ReplaceWith | Cause::StateTaint | Cause::RecordTaint => (unchanged(), unchanged()),
            Cause::Rename => (
                unchanged(),
                Side::single(case, &format!("{name}_renamed"), first, FIRST_NOTE),
            ),
            Cause::Shift if case.values.len() == 3 => {
                (Side::list(case, &case.values), Side::list(case, &case.values[1..]))
            }
            Cause::Shift => return None,
        };
        let has_new_value = before.objects != after.objects && cause != Cause::Shift;
        let can_coexist = case.twins == Twins::Coexist || (case.values_coexist && has_new_value);
        Some(Self {
            case,
            before,
            after,
            can_coexist,
        })
    }

    pub fn side(&self, stage: Stage) -> &Side {
        match stage {
            Stage::Before => &self.before,
            Stage::After => &self.after,
        }
    }

    /// Whether the resource of this name belongs to the cell, at either stage.
    pub fn owns(&self, name: &str) -> bool {
        self.before
            .resources
            .iter()
            .chain(&self.after.resources)
            .any(|resource| resource.name == name)
    }
}

impl Side {
    fn new(resources: Vec<Resource>, values: &[Value]) -> Self {
        let mut supports: Vec<Resource> = Vec::new();
        let mut wanted: Vec<_> = resources.iter().flat_map(Resource::references).collect();
        while let Some(name) = wanted.pop() {
            if CATALOG.supports.contains_key(&name) && supports.iter().all(|known| known.name != name) {
                let support = support(&name, 0);
                wanted.extend(support.references());
                supports.push(support);
            }
        }
        Self {
            resources,
            supports,
            objects: Objects::of(values),
        }
    }

    fn single(case: &Case, name: &str, value: &Value, note: &str) -> Self {
        let resource = Resource::new(name, &case.type_name, fill(&case.config, value, note));
        Self::new(vec![resource], std::slice::from_ref(value))
    }

    fn list(case: &Case, values: &[Value]) -> Self {
        let item = |(index, value)| {
            let name = format!("{}_{index}", case.name);
            Resource::new(&name, &case.type_name, fill(&case.config, value, FIRST_NOTE))
        };
        Self::new(values.iter().enumerate().map(item).collect(), values)
    }

    /// Gives a dependency to a case that has none to replace: its value is the content of a file.
    /// `None` if the value is no string, or chooses among supports.
    fn fed(case: &Case, value: &Value) -> Option<Self> {
        if case.config.to_string().contains("_$value.") {
            return None;
        }
        let name = format!("{}_feed", case.name);
        let mut side = Self::single(case, &case.name, &json!(format!("${{{name}.content}}")), FIRST_NOTE);
        side.supports.push(file(&name, &name, value.as_str()?));
        side.objects = Objects::of(std::slice::from_ref(value));
        Some(side)
    }

    fn has_replaceable_support(&self) -> bool {
        self.supports.iter().any(|support| is_replaceable(&support.name))
    }

    fn with_replaced_supports(mut self) -> Self {
        for replaceable in self.supports.iter_mut().filter(|support| is_replaceable(&support.name)) {
            *replaceable = support(&replaceable.name, 1);
        }
        self
    }
}

fn is_replaceable(support: &str) -> bool {
    CATALOG.supports[support].values.len() > 1
}

fn support(name: &str, value_index: usize) -> Resource {
    let support = &CATALOG.supports[name];
    let value = support.values.get(value_index).unwrap_or(&Value::Null);
    Resource::new(name, &support.type_name, fill(&support.config, value, FIRST_NOTE))
}

fn file(name: &str, path: &str, content: &str) -> Resource {
    Resource::new(name, "local_file", json!({"filename": path, "content": content}))
}
