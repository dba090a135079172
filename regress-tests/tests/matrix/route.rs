//! The ways in which a resource comes to be replaced: the columns of the matrix.

/// Why the resource is replaced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// An input changes that forces a replacement.
    Input,
    /// A resource that it refers to is replaced.
    Dependency,
    /// `pulumi up --replace`.
    Flag,
    /// An input changes that could be updated, under the option `replaceOnChanges`.
    ReplaceOnChanges,
    /// The resource that its option `replaceWith` names is replaced.
    ReplaceWith,
    /// `pulumi state taint`.
    StateTaint,
    /// Its record has the status `tainted`, as after a create that failed partway.
    RecordTaint,
    /// It gets another name in the program, with no alias.
    Rename,
    /// It is one of three that are named by their place in a list, and the list loses its first item.
    Shift,
}

/// What else happens in the run that replaces.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Twist {
    None,
    /// The resource moves from the default provider to an explicit one with the same settings.
    NewProvider,
    /// Each provider moves to a new release.
    NewRelease,
    /// Another resource fails, so that the late deletes are left to the next run.
    LateDelete,
}

#[derive(Clone, Copy)]
pub struct Route {
    pub name: &'static str,
    pub cause: Cause,
    pub twist: Twist,
}

pub const ROUTES: [Route; 15] = [
    Route {
        name: "input",
        cause: Cause::Input,
        twist: Twist::None,
    },
    Route {
        name: "dependency",
        cause: Cause::Dependency,
        twist: Twist::None,
    },
    Route {
        name: "flag",
        cause: Cause::Flag,
        twist: Twist::None,
    },
    Route {
        name: "on_changes",
        cause: Cause::ReplaceOnChanges,
        twist: Twist::None,
    },
    Route {
        name: "with",
        cause: Cause::ReplaceWith,
        twist: Twist::None,
    },
    Route {
        name: "state_taint",
        cause: Cause::StateTaint,
        twist: Twist::None,
    },
    Route {
        name: "record_taint",
        cause: Cause::RecordTaint,
        twist: Twist::None,
    },
    Route {
        name: "input_provider",
        cause: Cause::Input,
        twist: Twist::NewProvider,
    },
    Route {
        name: "flag_provider",
        cause: Cause::Flag,
        twist: Twist::NewProvider,
    },
    Route {
        name: "input_release",
        cause: Cause::Input,
        twist: Twist::NewRelease,
    },
    Route {
        name: "flag_release",
        cause: Cause::Flag,
        twist: Twist::NewRelease,
    },
    Route {
        name: "input_late",
        cause: Cause::Input,
        twist: Twist::LateDelete,
    },
    Route {
        name: "flag_late",
        cause: Cause::Flag,
        twist: Twist::LateDelete,
    },
    Route {
        name: "rename",
        cause: Cause::Rename,
        twist: Twist::None,
    },
    Route {
        name: "shift",
        cause: Cause::Shift,
        twist: Twist::None,
    },
];

impl Route {
    pub fn named(name: &str) -> Self {
        let route = ROUTES.into_iter().find(|route| route.name == name);
        route.unwrap_or_else(|| panic!("no route `{name}` among {:?}", ROUTES.map(|route| route.name)))
    }

    /// Where the engine creates without asking for a diff, a create may collide. Its error must name this remedy.
    pub fn remedy_for_collision(self) -> Option<&'static str> {
        match self.cause {
            Cause::Flag | Cause::ReplaceWith | Cause::StateTaint => Some("deleteBeforeReplace"),
            Cause::Rename => Some("aliases"),
            Cause::Input | Cause::Dependency | Cause::ReplaceOnChanges | Cause::RecordTaint | Cause::Shift => None,
        }
    }
}
