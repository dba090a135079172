# The postgresql provider. Cases that grant have a schema and a role each, since PostgreSQL refuses concurrent changes
# to one object's privileges.

sql: |
  CREATE ROLE a; CREATE ROLE b; CREATE ROLE c;
  CREATE ROLE grower; CREATE SCHEMA growing; CREATE TABLE growing.a (); CREATE TABLE growing.b ();
  CREATE ROLE shrinker; CREATE SCHEMA shrinking; CREATE TABLE shrinking.a (); CREATE TABLE shrinking.b ();
  CREATE ROLE mover; CREATE SCHEMA moving; CREATE TABLE moving.a (); CREATE TABLE moving.b (); CREATE TABLE moving.c ();
  CREATE ROLE member;
  CREATE ROLE admin_member;
  CREATE ROLE heir; CREATE SCHEMA inherited;

cases:
  pg_role:
    type: postgresql_role
    config: {name: app, search_path: [$note]}
    values: [app]
    twins: collide
    probe: {sql: "SELECT rolname FROM pg_roles WHERE rolname = 'app'"}

  pg_database:
    type: postgresql_database
    config: {name: shop, template: template0, encoding: $value}
    values: [UTF8, LATIN1]
    twins: collide
    probe: {sql: "SELECT pg_encoding_to_char(encoding) FROM pg_database WHERE datname = 'shop'"}

  # The provider adopts a schema that exists.
  pg_schema:
    type: postgresql_schema
    config: {name: reports}
    values: [reports]
    twins: merge
    probe: {sql: "SELECT nspname FROM pg_namespace WHERE nspname = 'reports'"}

  pg_extension:
    type: postgresql_extension
    config: {name: $value}
    values: [citext, hstore, ltree]
    twins: merge
    values_coexist: true
    probe: {sql: "SELECT extname FROM pg_extension WHERE extname <> 'plpgsql'"}

  # The two grants have different IDs, and overlap in part.
  pg_grant_grows:
    type: postgresql_grant
    config:
      {database: postgres, role: grower, schema: growing, object_type: table, objects: $value, privileges: [SELECT]}
    values: [[a], [a, b]]
    twins: merge
    probe: {sql: "SELECT table_name FROM information_schema.table_privileges WHERE grantee = 'grower'"}

  pg_grant_shrinks:
    type: postgresql_grant
    config:
      {database: postgres, role: shrinker, schema: shrinking, object_type: table, objects: $value, privileges: [SELECT]}
    values: [[a, b], [a]]
    twins: merge
    probe: {sql: "SELECT table_name FROM information_schema.table_privileges WHERE grantee = 'shrinker'"}

  pg_grant_moves:
    type: postgresql_grant
    config:
      {database: postgres, role: mover, schema: moving, object_type: table, objects: [$value], privileges: [SELECT]}
    values: [a, b, c]
    twins: merge
    values_coexist: true
    probe: {sql: "SELECT table_name FROM information_schema.table_privileges WHERE grantee = 'mover'"}

  pg_grant_role:
    type: postgresql_grant_role
    config: {role: member, grant_role: $value}
    values: [a, b, c]
    twins: merge
    values_coexist: true
    probe: {sql: "SELECT roleid::regrole FROM pg_auth_members WHERE member = 'member'::regrole"}

  # One membership under two IDs.
  pg_grant_role_option:
    type: postgresql_grant_role
    config: {role: admin_member, grant_role: pg_monitor, with_admin_option: $value}
    values: [false, true]
    twins: merge
    probe: {sql: "SELECT admin_option::text FROM pg_auth_members WHERE member = 'admin_member'::regrole"}

  pg_default_privileges:
    type: postgresql_default_privileges
    config: {database: postgres, role: heir, owner: $value, schema: inherited, object_type: table, privileges: [SELECT]}
    values: [a, b, c]
    twins: merge
    values_coexist: true
    probe: {sql: "SELECT defaclrole::regrole FROM pg_default_acl"}
