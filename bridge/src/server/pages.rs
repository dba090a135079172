//! List's pages. A provider has none, so all that it finds is kept for the requests that ask for the rest.

use std::{collections::HashMap, vec::IntoIter};

use causeway_proto::pulumi::{
    self as wire,
    list_response::{self, Continuation, Response},
};
use parking_lot::Mutex;
use tonic::Status;
use uuid::Uuid;

use crate::{
    ops::{self, ListRequest, Listed},
    pulumi::Property,
    session::Session,
};

/// By continuation token, what a List has yet to give.
#[derive(Default)]
pub(crate) struct Pages(Mutex<HashMap<String, IntoIter<Listed>>>);

impl Pages {
    pub(crate) fn clear(&self) {
        self.0.lock().clear();
    }

    pub(crate) async fn next(&self, session: &Session, request: wire::ListRequest) -> Result<Vec<Response>, Status> {
        let mut rest = if request.continuation_token.is_empty() {
            let query = Property::decode(request.query);
            if query.any(&|property| *property == Property::Unknown) {
                return Ok(vec![Response::Computed(wire::Empty {})]);
            }
            ops::list(
                session,
                ListRequest {
                    token: request.token,
                    query,
                    limit: positive(request.limit),
                },
            )
            .await?
            .into_iter()
        } else {
            let used_up = "the continuation token is used up, or is another run's; list from the start";
            self.0
                .lock()
                .remove(&request.continuation_token)
                .ok_or_else(|| Status::unknown(used_up))?
        };
        let result = |Listed { id, name, .. }| Response::Result(list_response::Result { id, name });
        let mut page: Vec<_> = rest
            .by_ref()
            .take(positive(request.page_size).unwrap_or(usize::MAX))
            .map(result)
            .collect();
        if rest.len() > 0 {
            let continuation_token = Uuid::new_v4().to_string();
            self.0.lock().insert(continuation_token.clone(), rest);
            page.push(Response::Continuation(Continuation { continuation_token }));
        }
        Ok(page)
    }
}

/// A limit or a page size below 1 is none.
fn positive(count: i64) -> Option<usize> {
    usize::try_from(count).ok().filter(|count| *count > 0)
}
