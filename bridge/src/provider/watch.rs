//! One process's watch over its live resources, for the length of one delete: which of them the delete could harm,
//! whether one has the very object, and what must be applied again afterwards.

use std::{sync::Arc, time::Duration};

use causeway_shim::{Object, RawState, Stored, Value, json};
use serde::{Deserialize, Serialize};
use tokio::sync::OwnedMutexGuard;

use super::{
    bridged::Bridged,
    ledger::{Live, Origin, Underway},
    lock,
    operation::{MISSING_ID, Operation},
    report::resource_name,
    settings::Settings,
};
use crate::{
    error::Result,
    footprint::{Footprint, Relation},
    property::Property,
    record,
};

/// How long a read of a permission may go on showing what was there before a change, as in IAM.
pub(super) const LAG: Duration = Duration::from_secs(2);

/// A delete that is about to be sent.
#[derive(Serialize, Deserialize)]
pub(super) struct Deletion {
    pub(super) urn: String,
    pub(super) type_name: String,
    pub(super) object: Snapshot,
    /// What tells the state that is deleted from an equal one that another create gave.
    pub(super) creation: Option<String>,
    /// Whether the object is deleted ahead of its replacement.
    pub(super) is_early: bool,
    /// Those of the provider that deletes it.
    pub(super) settings: Settings,
}

/// An object as core stores it, which a process on another release can read too.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Snapshot {
    #[serde(with = "as_json")]
    pub(super) value: Value,
    #[serde(with = "as_json")]
    pub(super) identity: Value,
    pub(super) version: i64,
}

/// Whose object the one to be deleted is.
#[derive(Serialize, Deserialize)]
pub(super) enum Claim {
    /// That of its own resource, which has imported it again.
    Imported,
    /// That of its own resource, which has replaced it or now only reads it.
    Successor,
    Other {
        name: String,
    },
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Repairs {
    /// The names of the resources that were applied again.
    pub(super) restored: Vec<String>,
    pub(super) failures: Vec<String>,
}

/// Errors here are text, since they may be for another process. They are rid of the secrets that this one knows.
pub(super) struct Watch {
    deletion: Arc<Deletion>,
    /// Those that overlap come first, so that they are back before what depends on them is looked at.
    suspects: Vec<Suspect>,
    _underway: Option<Underway>,
}

/// A live resource that the delete could harm.
pub(super) struct Suspect {
    pub(super) live: Arc<Live>,
    pub(super) relation: Relation,
    /// Whether its type allows it to have the very object that is deleted.
    pub(super) could_be_same: bool,
    pub(super) stored: Object,
    /// What a read found before the delete.
    pub(super) before: Option<Object>,
    pub(super) operation: Operation,
    _turn: OwnedMutexGuard<()>,
}

impl Watch {
    pub(super) async fn begin(bridged: &Arc<Bridged>, deletion: Arc<Deletion>) -> Result<Watch, String> {
        // A release that lacks the type has no way to judge it.
        let Ok(ty) = bridged.resource_named(&deletion.type_name) else {
            return Ok(Watch {
                deletion,
                suspects: Vec::new(),
                _underway: None,
            });
        };
        let old = Arc::new(Footprint::of(
            ty.kind(),
            &deletion.object.value,
            &deletion.object.identity,
        ));
        let (underway, creates) = lock(&bridged.ledger).begin_delete(&deletion.urn, old.clone());
        for create in creates {
            create.ended().await;
        }

        let is_early = deletion.is_early || lock(&bridged.ledger).awaits_create(&deletion.urn);
        let candidates = lock(&bridged.ledger).live(&deletion.urn, is_early);
        let mut related = Vec::new();
        for live in candidates {
            if live.urn == deletion.urn && deletion.is_of(&live) {
                lock(&bridged.ledger).forget(&live.urn);
                continue;
            }
            let Some(footprint) = footprint(bridged, &live) else {
                continue;
            };
            match old.relation(footprint, live.origin != Origin::Stored) {
                Relation::Apart => {}
                // Nothing can be applied on an object that is about to be made again.
                Relation::Depends if is_early => {}
                relation => related.push((live, relation)),
            }
        }

        // Every delete takes its turns in one order, so that no two wait for each other.
        related.sort_by(|(a, _), (b, _)| a.urn.cmp(&b.urn));
        let mut suspects = Vec::new();
        for (live, relation) in related {
            match Suspect::observe(bridged, live, relation, &old).await {
                Ok(suspect) => suspects.push(suspect),
                Err(reason) if relation == Relation::Overlaps => return Err(reason),
                // That something unreadable refers to an object is too little to keep the object for.
                Err(_) => {}
            }
        }
        suspects.sort_by_key(|suspect| suspect.relation);
        Ok(Watch {
            deletion,
            suspects,
            _underway: Some(underway),
        })
    }

    pub(super) fn has_overlap(&self) -> bool {
        self.suspects
            .iter()
            .any(|suspect| suspect.relation == Relation::Overlaps)
    }

    /// Finds the resource whose object `old` is, given as a read has just found it.
    pub(super) async fn claim(&mut self, old: &Snapshot) -> Result<Option<Claim>, String> {
        for suspect in self
            .suspects
            .iter_mut()
            .filter(|suspect| suspect.relation == Relation::Overlaps)
        {
            let name = resource_name(&suspect.live.urn).to_owned();
            let is_taken = suspect.take_over(&self.deletion, old).await.map_err(|error| {
                format!(
                    "this may also be the object of '{name}', so it is not deleted: {}",
                    suspect.explain(error)
                )
            })?;
            if is_taken {
                let is_imported = suspect.live.origin == Origin::Found && suspect.live.inputs.is_some();
                return Ok(Some(match suspect.live.urn == self.deletion.urn {
                    true if is_imported => Claim::Imported,
                    true => Claim::Successor,
                    false => Claim::Other { name },
                }));
            }
        }
        Ok(None)
    }

    pub(super) async fn repair(mut self) -> Repairs {
        let mut repairs = Repairs::default();
        let mut doubtful = Vec::new();
        for suspect in &mut self.suspects {
            let is_unharmed = repairs.attempt(suspect).await;
            if is_unharmed && suspect.relation == Relation::Overlaps && suspect.stored_footprint().holds_no_data() {
                doubtful.push(suspect);
            }
        }
        if !doubtful.is_empty() {
            tokio::time::sleep(LAG).await;
        }
        for suspect in doubtful {
            repairs.attempt(suspect).await;
        }
        repairs
    }
}

impl Repairs {
    /// Repairs one resource, and returns true if it needed nothing.
    async fn attempt(&mut self, suspect: &mut Suspect) -> bool {
        let name = resource_name(&suspect.live.urn).to_owned();
        match suspect.repair().await {
            Ok(false) => return true,
            Ok(true) => self.restored.push(name),
            Err(error) => self.failures.push(format!(
                "deleting this object may have removed all or part of the object of '{name}', which could not be put \
                 right: {}\nRun `pulumi up --refresh` to make it again",
                suspect.explain(error)
            )),
        }
        false
    }
}

impl Suspect {
    async fn observe(
        bridged: &Arc<Bridged>,
        live: Arc<Live>,
        relation: Relation,
        old: &Footprint,
    ) -> Result<Suspect, String> {
        let could_be_same = footprint(bridged, &live).is_some_and(|own| old.could_be(own));
        let turn = live.turn.clone().lock_owned().await;
        let mut operation =
            Operation::begin(bridged.clone(), &live.urn).map_err(|status| status.message().to_owned())?;
        let outputs = operation.report.receive(live.outputs.clone());
        let observed = async {
            let (stored, _) = operation.load(&live.id, &outputs).await?;
            let before = operation.read_object(&stored).await?;
            Result::<_>::Ok((stored, before))
        };
        match observed.await {
            Ok((stored, before)) => Ok(Suspect {
                live,
                relation,
                could_be_same,
                stored,
                before,
                operation,
                _turn: turn,
            }),
            Err(error) => Err(format!(
                "this may also be the object of '{}', which cannot be read, so it is not deleted: {}",
                resource_name(&live.urn),
                operation.report.lines(error).join("; ")
            )),
        }
    }

    pub(super) fn stored_footprint(&self) -> Footprint {
        Footprint::of(self.operation.ty.kind(), &self.stored.value, &self.stored.identity)
    }

    fn explain(&self, error: crate::error::Error) -> String {
        self.operation.report.lines(error).join("; ")
    }
}

impl Deletion {
    /// Whether this deletes the very state that `live` has, and not an older one of the same resource.
    fn is_of(&self, live: &Live) -> bool {
        let creation = self.creation.as_deref().filter(|creation| *creation != record::FOUND);
        creation.is_some() && record::creation(&Property::decode(live.outputs.clone())) == creation
    }
}

impl Snapshot {
    pub(super) fn of(stored: &Stored) -> Snapshot {
        let value = match &stored.state {
            RawState::Json(value) => value.clone(),
            RawState::Flatmap(_) => Value::Null,
        };
        let identity = stored
            .identity
            .as_ref()
            .map(|identity| identity.value.clone())
            .unwrap_or_default();
        Snapshot {
            value,
            identity,
            version: stored.version,
        }
    }
}

/// A live resource's footprint, from its outputs alone: the provider is not called for what no delete comes near.
fn footprint<'a>(bridged: &Bridged, live: &'a Live) -> Option<&'a Footprint> {
    let work_out = || {
        let outputs = Property::decode(live.outputs.clone());
        let ty = bridged.resource_of(&live.urn).ok()?;
        let id = Some(live.id.as_str()).filter(|id| *id != MISSING_ID);
        let object = Snapshot::of(&record::load(&outputs, id, ty.current()).ok()?.stored);
        Some(Footprint::of(ty.kind(), &object.value, &object.identity))
    };
    live.footprint.get_or_init(work_out).as_ref()
}

/// A value as its JSON text, which keeps every digit.
mod as_json {
    use serde::{Deserialize, Deserializer, Serializer, de, ser};

    use super::{Value, json};

    pub(super) fn serialize<S: Serializer>(value: &Value, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&json::encode(value).map_err(ser::Error::custom)?)
    }

    pub(super) fn deserialize<'a, D: Deserializer<'a>>(deserializer: D) -> Result<Value, D::Error> {
        json::parse(&String::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}
