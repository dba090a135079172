//! Code that a plugin runs at five points, for what a manifest cannot say.
//!
//! ```no_run
//! # use causeway_bridge as causeway;
//! use causeway::{ProviderInfo, hooks::Value};
//!
//! # fn main() -> Result<(), causeway::manifest::Error> {
//! # let manifest = "";
//! let info = ProviderInfo::from_manifest(manifest)?
//!     .check_settings(|settings| match settings.text("endpoint") {
//!         Some(url) if !url.starts_with("https://") => Err("`endpoint` must start with https://".into()),
//!         _ => Ok(()),
//!     })
//!     .before_check("acme_bucket", |inputs| {
//!         if let Some(region) = inputs.text("region").map(str::to_lowercase) {
//!             inputs.set("region", region.as_str());
//!         }
//!         Ok(())
//!     })
//!     .compute_id("acme_bucket", |object| {
//!         let url = object.text("url").ok_or("the bucket has no `url`")?;
//!         Ok(url.trim_start_matches("https://").to_owned())
//!     })
//!     .before_upgrade("acme_bucket", |state, version| {
//!         if version == 0 && state.get("versioned").is_null() {
//!             state.set("versioned", Value::Bool(false));
//!         }
//!         Ok(version)
//!     })
//!     .change_outputs("acme_bucket", |object| {
//!         if let Some(url) = object.text("url").map(|url| format!("{url}/")) {
//!             object.set("url", url.as_str());
//!         }
//!         Ok(())
//!     });
//! causeway::serve(info);
//! # Ok(())
//! # }
//! ```
//!
//! Types and attributes go by their Terraform names, as in a manifest. A hook may be called several times for one
//! object, so it should give the same answer each time. It runs on the thread that serves all requests, so it should
//! not wait for anything.

use std::{
    borrow::Cow,
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    fmt,
    panic::{AssertUnwindSafe, Location, catch_unwind},
    sync::Arc,
};

pub use causeway_shim::{Number, Value};

/// What a hook returns. Make its error of a literal or a `String`, with `into` or `?`.
///
/// The user is shown a literal. A `String` could hold a secret in any form, so it is shown only if the hook has read none.
pub type Result<T> = std::result::Result<T, Cow<'static, str>>;

/// The top-level attributes of an object, or of the provider's settings.
///
/// It notes what a hook reads. What the hook sets after it has read a secret is secret too, and what it sets after it
/// has read an unknown value, in a preview, is unknown.
pub struct Attributes {
    values: BTreeMap<String, Value>,
    read: RefCell<BTreeSet<String>>,
    /// For each attribute that has been set, those that had been read by then.
    sources: BTreeMap<String, BTreeSet<String>>,
}

impl Attributes {
    /// An attribute's value, which is null if it is not set. A block of one item is a list, as it is to Terraform.
    pub fn get(&self, name: &str) -> &Value {
        self.read.borrow_mut().insert(name.to_owned());
        self.values.get(name).map_or(&Value::Null, Value::inner)
    }

    /// An attribute's value, if that is a string.
    pub fn text(&self, name: &str) -> Option<&str> {
        match self.get(name) {
            Value::String(text) => Some(text),
            _ => None,
        }
    }

    /// Sets an attribute, or with [`Value::Null`] unsets it.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) {
        self.sources.insert(name.to_owned(), self.read.borrow().clone());
        self.values.insert(name.to_owned(), value.into());
    }
}

/// The hooks of a package, each by resource type.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Hooks {
    pub(crate) check_settings: Option<Hook<()>>,
    pub(crate) before_check: BTreeMap<String, Hook<()>>,
    pub(crate) compute_id: BTreeMap<String, Hook<String>>,
    /// These are given the state's schema version, and return it.
    pub(crate) before_upgrade: BTreeMap<String, Hook<i64, i64>>,
    pub(crate) change_outputs: BTreeMap<String, Hook<()>>,
}

impl Hooks {
    /// Each resource type that is named, with what messages call the hook that names it.
    pub(crate) fn types(&self) -> Vec<(&str, &str)> {
        fn of<T, A>(hooks: &BTreeMap<String, Hook<T, A>>) -> Vec<(&str, &str)> {
            hooks.iter().map(|(name, hook)| (&**name, &*hook.title)).collect()
        }
        let all = [
            of(&self.before_check),
            of(&self.compute_id),
            of(&self.before_upgrade),
            of(&self.change_outputs),
        ];
        all.concat()
    }
}

type Code<T, A> = dyn Fn(&mut Attributes, A) -> Result<T> + Send + Sync;

/// Code that returns a `T`, and is given an `A` besides the attributes.
#[derive(Clone)]
pub(crate) struct Hook<T, A = ()> {
    /// What messages call it.
    pub(crate) title: String,
    code: Arc<Code<T, A>>,
}

/// What a hook has done.
pub(crate) struct HookRun<T> {
    pub(crate) returned: std::result::Result<T, HookFailure>,
    pub(crate) read: BTreeSet<String>,
    pub(crate) written: Vec<Written>,
}

pub(crate) enum HookFailure {
    Said(Cow<'static, str>),
    /// With its place. A panic's message could quote a value in any form.
    Panicked(String),
}

pub(crate) struct Written {
    pub(crate) name: String,
    pub(crate) value: Value,
    /// The attributes that it may derive from.
    pub(crate) sources: BTreeSet<String>,
}

thread_local! {
    /// While a hook runs on this thread: where it has panicked, or nothing.
    static PANIC_PLACE: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Whether a panic at `place` is a hook's, which then reports it.
pub(crate) fn claims_panic(place: &str) -> bool {
    PANIC_PLACE.with_borrow_mut(|noted| noted.as_mut().map(|noted| *noted = place.to_owned()).is_some())
}

impl<T, A> Hook<T, A> {
    /// `method` is that of `ProviderInfo`, whose caller's place is kept for messages.
    #[track_caller]
    pub(crate) fn new(method: &str, code: impl Fn(&mut Attributes, A) -> Result<T> + Send + Sync + 'static) -> Self {
        let added = Location::caller();
        Hook {
            title: format!("the plugin's hook `{method}` ({}:{})", added.file(), added.line()),
            code: Arc::new(code),
        }
    }

    pub(crate) fn run(&self, object: &Value, argument: A) -> HookRun<T> {
        let mut attributes = Attributes {
            values: match object {
                Value::Object(members) => members.clone(),
                _ => BTreeMap::new(),
            },
            read: RefCell::default(),
            sources: BTreeMap::new(),
        };
        PANIC_PLACE.set(Some(String::new()));
        let call = || (self.code)(&mut attributes, argument);
        let outcome = catch_unwind(AssertUnwindSafe(call));
        let place = PANIC_PLACE.take().unwrap_or_default();
        let returned = match outcome {
            Ok(returned) => returned.map_err(HookFailure::Said),
            Err(_) => Err(HookFailure::Panicked(place)),
        };
        let written = attributes.sources.into_iter().map(|(name, sources)| Written {
            value: attributes.values.remove(&name).unwrap_or_default(),
            name,
            sources,
        });
        HookRun {
            returned,
            written: written.collect(),
            read: attributes.read.into_inner(),
        }
    }
}

impl<T, A> fmt::Debug for Hook<T, A> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.title)
    }
}

impl<T, A> PartialEq for Hook<T, A> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.code, &other.code)
    }
}
