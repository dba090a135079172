//! Everyday edits on a database server, whose objects hold data and follow a rename.

use regress_tests::{Deployment, Postgres, Stack};
use serde_json::{Value, json};

struct Project {
    stack: Stack,
    server: Postgres,
}

impl Project {
    fn new() -> Project {
        let stack = Stack::new();
        stack.add_published("postgresql", "1.26.0");
        Project {
            stack,
            server: Postgres::start(),
        }
    }

    /// An instance of the provider, with `changes` to the server's own settings.
    fn provider(&self, changes: Value) -> Value {
        let mut properties = self.server.provider_block();
        properties
            .as_object_mut()
            .unwrap()
            .extend(changes.as_object().unwrap().clone());
        json!({"type": "pulumi:providers:postgresql", "properties": properties})
    }

    fn up(&self, resources: Value) -> Deployment {
        self.stack.program(json!({"resources": resources}));
        self.stack.deploy(&["up", "--skip-preview"])
    }
}

fn resource(kind: &str, provider: &str, properties: Value) -> Value {
    let options = json!({"provider": format!("${{{provider}}}")});
    json!({"type": format!("postgresql:{kind}"), "properties": properties, "options": options})
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_schema_that_passes_to_another_instance_on_its_server_keeps_its_rows() {
    let project = Project::new();
    project.server.query("create role admin superuser login");
    let program = |name: &str, changes: Value| {
        let provider = format!("{name}_provider");
        let schema = json!({"name": "shop", "database": "postgres", "dropCascade": true});
        json!({&provider: project.provider(changes), name: resource("Schema", &provider, schema)})
    };
    project.up(program("first", json!({}))).success();
    project.server.query("create table shop.orders as select 42");
    project.up(program("second", json!({"database": "postgres"}))).success();
    project.up(program("third", json!({"host": "localhost"}))).success();
    // Another user could be one of another account, so this is left to the user, however often it is tried.
    for _ in 0..2 {
        project
            .up(program("fourth", json!({"username": "admin"})))
            .fails_with("pulumi state delete");
    }
    assert_eq!(project.server.query("select * from shop.orders"), ["42"]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_grant_on_a_table_that_narrows_to_a_column_still_grants_that() {
    let project = Project::new();
    project
        .server
        .query("create table orders (a int, b int); create role reader");
    let mut grant = json!({
        "database": "postgres", "role": "reader", "schema": "public",
        "objectType": "table", "objects": ["orders"], "privileges": ["SELECT"],
    });
    let program =
        |grant: &Value| json!({"pg": project.provider(json!({})), "grant": resource("Grant", "pg", grant.clone())});
    project.up(program(&grant)).success();
    grant["objectType"] = json!("column");
    grant["columns"] = json!(["a"]);
    project.up(program(&grant)).success();
    let may_read = "select has_column_privilege('reader', 'orders', name, 'select') from unnest('{a,b}'::text[]) name";
    assert_eq!(project.server.query(may_read), ["t", "f"]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_role_with_a_grant_can_be_renamed() {
    let project = Project::new();
    let program = |name: &str| {
        let grant = json!({
            "database": "postgres", "role": "${role.name}", "schema": "public",
            "objectType": "schema", "privileges": ["CREATE"],
        });
        json!({
            "pg": project.provider(json!({})),
            "role": resource("Role", "pg", json!({"name": name})),
            "grant": resource("Grant", "pg", grant),
        })
    };
    project.up(program("before")).success();
    project.up(program("after")).success();
    assert_eq!(
        project
            .server
            .query("select has_schema_privilege('after', 'public', 'create')"),
        ["t"]
    );
    project.stack.destroy();
    assert_eq!(
        project
            .server
            .query("select rolname from pg_roles where rolname in ('before', 'after')"),
        [""; 0]
    );
}
