//! The rules, by objects as published providers store them.

use causeway_shim::{Object, Path, Step, Usage, Value, json};

use super::{
    evidence::Footprint,
    leaf::FootprintType,
    order::{Collision, Replacement},
    overlap::{Relation, could_be_same, relation_to},
};
use crate::{
    shape::{Field, Shape},
    values::members,
};

/// A type and an object of it, from text such as `aws_vpc id=vpc-0a1b2c arn:=arn cidr_block!=10.0.0.0/16`.
///
/// `!=` gives a required input, `=` an optional one, `?=` one that the provider has filled in, and `:=` an output.
struct Sample {
    type_name: String,
    shape: Shape,
    value: Value,
    config: Value,
}

impl Sample {
    fn new(text: &str) -> Sample {
        let (type_name, attributes) = text.split_once(' ').unwrap();
        let (mut fields, mut values, mut config) = (Vec::new(), Vec::new(), Vec::new());
        for (name, text) in attributes
            .split(' ')
            .map(|attribute| attribute.split_once('=').unwrap())
        {
            let mut usage = Usage::default();
            usage.required = name.ends_with('!');
            usage.computed = name.ends_with(['?', ':']) || name == "id";
            usage.optional = !name.ends_with(['!', ':']);
            let name = name.trim_end_matches(['!', '?', ':']);
            let value = parse(text);
            let shape = match value {
                Value::List(_) => Shape::Set(Box::new(Shape::String)),
                Value::Number(_) => Shape::Number,
                Value::Bool(_) => Shape::Bool,
                _ => Shape::String,
            };
            fields.push(Field {
                name: name.into(),
                property: name.into(),
                shape,
                usage,
                description: String::new(),
                declared: None,
            });
            config.extend((!usage.computed).then(|| (name, value.clone())));
            values.push((name, value));
        }
        let (value, config) = (values.into_iter().collect(), config.into_iter().collect());
        Sample {
            type_name: type_name.into(),
            shape: Shape::object(fields),
            value,
            config,
        }
    }

    fn kind(&self) -> FootprintType<'_> {
        FootprintType {
            type_name: &self.type_name,
            shape: &self.shape,
            identity: None,
            folder: "".as_ref(),
            resolve_path,
        }
    }

    fn footprint(&self) -> Footprint {
        Footprint::of(self.kind(), &self.value, &Value::Null)
    }
}

/// Stands for the machine, on which these three are one file.
fn resolve_path(_: &std::path::Path, path: &str) -> String {
    path.trim_start_matches("./").trim_start_matches("out/../").to_owned()
}

fn parse(text: &str) -> Value {
    match text {
        "unknown" => Value::Unknown,
        _ if text.starts_with('[') => Value::List(text.trim_matches(['[', ']']).split(',').map(Value::from).collect()),
        _ => json::parse(text).unwrap_or_else(|_| text.into()),
    }
}

fn with(value: &Value, changes: &str) -> Value {
    let changes = changes.split(' ').filter_map(|change| change.split_once('='));
    let own = members(value).map(|(name, member)| (name, member.clone()));
    own.chain(changes.map(|(name, text)| (name, parse(text)))).collect()
}

const ROLE: &str = "aws_iam_role id=app name=app path=/ arn:=arn:aws:iam::123456789012:role/app";
const NAMED_BY_PROVIDER: &str = "aws_iam_role id=app-2026 name?=app-2026 name_prefix=app- path=/";
const POLICY: &str = "aws_iam_policy id=arn:aws:iam::123456789012:policy/a/read name=read path=/a/";
const INLINE: &str = "aws_iam_role_policy id=app:read role!=app name=read policy!={}";
const BUCKET_POLICY: &str = "aws_s3_bucket_policy id=logs bucket!=logs policy!={}";
const FILE: &str = "local_file id=356a192b7913b04c54574d18c28d46e6395428ab filename!=a.txt content=one md5:=c4ca";
const GRANT: &str = "postgresql_grant id=app_db_public_table_a role!=app database!=db schema=public objects=[a]";
const MEMBER: &str = "postgresql_grant_role id=app_admin_false role!=app grant_role!=admin with_admin_option=false";
const RULE: &str = "aws_security_group_rule id=sgrule-2859128 security_group_id!=sg-0a1b2c3d port!=22 cidr_blocks=[a]";
const ATTACHED: &str = "aws_iam_user_policy_attachment id=ann-20260101000001 user!=ann policy_arn!=arn:1:read";
const GATEWAY: &str = "aws_internet_gateway_attachment id=igw-01:vpc-01 internet_gateway_id!=igw-01 vpc_id!=vpc-01";
const VPC: &str = "aws_vpc id=vpc-0a1b2c3d cidr_block=10.0.0.0/16 tenancy=default arn:=arn:vpc-0a1b2c3d";
const SUBNET: &str = "aws_subnet id=subnet-0a1b2c vpc_id!=vpc-0a1b2c3d cidr_block=10.0.1.0/24 zone=a arn:=arn:1";
const TASK: &str = "aws_ecs_task_definition id=web family!=web cpu=256 revision:=3 arn:=arn:aws:ecs:web:3";
const MAPPING: &str = "aws_lambda_event_source_mapping id=7c1-9e2f4a function_name!=app starting_position=LATEST";
const ASSIGNED: &str =
    "azurerm_role_assignment id=/sub1/roles/7c1 name?=7c1 scope!=/sub1 principal_id!=ann-1 description=a";
const DATABASE: &str = "aws_db_instance id=db-A1B2C3D4 identifier=main username=admin arn:=arn:1:db";
const PET: &str = "random_pet id=web-happy-dog prefix=web separator=- length=2";
const PASSWORD: &str = "random_password id=none length!=20 result:=abc";

#[test]
fn the_old_object_goes_first_only_where_the_two_cannot_coexist() {
    let keys = |paths: &[&str]| Some(Collision::Keys(paths.iter().map(|path| path.to_string()).collect()));
    let name = |path: &str| Some(Collision::Name(path.into()));
    let exclusive = |path: &str| Some(Collision::Exclusive(path.into()));
    for (object, change, expected) in [
        (ROLE, "path=/new/", keys(&["name"])),
        (ROLE, "name=other", None),
        (ROLE, "name=APP", keys(&["name"])),
        (ROLE, "name=unknown", None),
        (NAMED_BY_PROVIDER, "path=/new/", None),
        (POLICY, "path=/b/", name("name")),
        (INLINE, "role=other", None),
        (BUCKET_POLICY, "bucket=other", None),
        // As under `replaceOnChanges`, with nothing that the provider would replace for.
        (BUCKET_POLICY, "", keys(&["bucket"])),
        (VPC, "", None),
        (FILE, "content=two", name("filename")),
        (FILE, "filename=./a.txt", name("filename")),
        (FILE, "filename=out/../a.txt", name("filename")),
        (FILE, "filename=b.txt", None),
        (GRANT, "objects=[a,b]", keys(&["database", "objects", "role", "schema"])),
        (GRANT, "objects=[b]", None),
        (MEMBER, "with_admin_option=true", keys(&["grant_role", "role"])),
        (RULE, "cidr_blocks=[a,b]", Some(Collision::Link)),
        (RULE, "port=80", None),
        (ATTACHED, "policy_arn=arn:1:write", None),
        (GATEWAY, "vpc_id=vpc-02", exclusive("internet_gateway_id")),
        (VPC, "tenancy=dedicated", None),
        (SUBNET, "zone=b", exclusive("cidr_block")),
        (SUBNET, "cidr_block=10.0.0.0/23", exclusive("cidr_block")),
        (SUBNET, "cidr_block=10.0.2.0/24", None),
        (SUBNET, "vpc_id=unknown", None),
        (MAPPING, "starting_position=TRIM_HORIZON", Some(Collision::Link)),
        (MAPPING, "function_name=other", None),
        (ASSIGNED, "description=new", Some(Collision::Link)),
        (ASSIGNED, "principal_id=bob-1", None),
        (DATABASE, "username=root", name("identifier")),
        (DATABASE, "identifier=other", None),
        (TASK, "cpu=512", None),
        (PET, "length=3", None),
        (PASSWORD, "length=21", None),
    ] {
        let sample = Sample::new(object);
        let changed = change
            .split_once('=')
            .map(|(name, _)| Path(vec![Step::Attribute(name.into())]));
        let replacement = Replacement {
            prior: &Object::new(sample.value.clone()),
            config: &with(&sample.config, change),
            planned: &with(&sample.value, change),
            replace_paths: changed.as_slice(),
            renamed: None,
        };
        assert_eq!(replacement.collision(sample.kind()), expected, "{change} in {object}");
    }
}

#[test]
fn a_name_that_we_generate_anew_is_no_collision() {
    let sample = Sample::new(ROLE);
    let prior = &Object::new(sample.value.clone());
    let (config, planned) = (&sample.config, &sample.value);
    let replacement = Replacement {
        prior,
        config,
        planned,
        replace_paths: &[],
        renamed: Some("name"),
    };
    assert_eq!(replacement.collision(sample.kind()), None);
}

#[test]
fn an_object_of_the_same_type_overlaps_where_a_delete_could_reach_it() {
    use Relation::{Apart, Overlaps};
    for (object, difference, expected) in [
        (BUCKET_POLICY, "policy=[]", Overlaps),
        (BUCKET_POLICY, "id=other bucket=other", Apart),
        (
            FILE,
            "id=da4b9237bacccdf19c0760cab7aec4a8359010b0 content=two",
            Overlaps,
        ),
        (FILE, "filename=b.txt", Apart),
        (GRANT, "id=app_db_public_table_a_b objects=[a,b]", Overlaps),
        (GRANT, "id=app_db_public_table objects=null", Overlaps),
        (GRANT, "id=app_db_public_column_a_x object_type=column", Overlaps),
        (GRANT, "id=bob_db_public_table_a role=bob", Apart),
        (GRANT, "id=app_db_public_table_b objects=[b]", Apart),
        (ATTACHED, "id=ann-20260101000002", Overlaps),
        (ATTACHED, "id=bob-20260101000002 user=bob", Apart),
        (RULE, "id=sgrule-77 cidr_blocks=[a,b]", Overlaps),
        (RULE, "id=sgrule-77 cidr_blocks=[b]", Apart),
        (VPC, "", Overlaps),
        (VPC, "id=vpc-99887766 arn=arn:vpc-99887766", Apart),
        (PASSWORD, "result=xyz", Apart),
        ("time_sleep id=2026-03-01T12:00:00Z destroy_duration=30s", "", Apart),
    ] {
        let sample = Sample::new(object);
        let other = Footprint::of(sample.kind(), &with(&sample.value, difference), &Value::Null);
        assert_eq!(
            relation_to(&sample.footprint(), &other, true),
            expected,
            "{difference} in {object}"
        );
    }
}

#[test]
fn equal_ids_in_two_regions_are_apart() {
    let sample = Sample::new(BUCKET_POLICY);
    let in_region = |region: &str| {
        let identity = [("bucket", "logs".into()), ("region", region.into())]
            .into_iter()
            .collect();
        Footprint::of(sample.kind(), &sample.value, &identity)
    };
    assert_eq!(
        relation_to(&in_region("north"), &in_region("south"), true),
        Relation::Apart
    );
    assert_eq!(
        relation_to(&in_region("north"), &in_region("north"), true),
        Relation::Overlaps
    );
}

#[test]
fn an_object_of_another_type_may_be_the_same_or_go_with_it() {
    use Relation::{Apart, Depends, Overlaps};
    let bucket = "aws_s3_bucket id=logs bucket=logs arn:=arn:aws:s3:::logs";
    for (deleted, other, expected) in [
        (FILE, "local_sensitive_file id=1 filename!=a.txt", Overlaps),
        (VPC, "aws_default_vpc id=vpc-0a1b2c3d", Overlaps),
        (
            "kubernetes_namespace id=app name!=app",
            "kubernetes_namespace_v1 id=app name!=app",
            Overlaps,
        ),
        (
            "google_project_iam_binding id=p/viewer project!=p role!=viewer members!=[ann]",
            "google_project_iam_member id=p/viewer/ann project!=p role!=viewer member!=ann",
            Overlaps,
        ),
        (
            "aws_iam_group_membership id=team name!=team group!=admins users!=[ann,bob]",
            "aws_iam_user_group_membership id=terraform-2026 user!=ann groups!=[admins]",
            Overlaps,
        ),
        (
            INLINE,
            "aws_iam_role_policy_attachment id=app-2026 role!=app policy_arn!=arn:1:read",
            Apart,
        ),
        (VPC, SUBNET, Depends),
        (ROLE, INLINE, Depends),
        (bucket, BUCKET_POLICY, Depends),
        // Its ID is the bucket's.
        (BUCKET_POLICY, "aws_s3_object id=logs/a bucket!=logs key!=a", Apart),
        (VPC, "aws_other id=vpc-0a1b2c3d", Apart),
        (ROLE, "aws_sns_topic id=arn:1:app name=app display=app", Apart),
        (SUBNET, VPC, Apart),
    ] {
        let relation = relation_to(
            &Sample::new(deleted).footprint(),
            &Sample::new(other).footprint(),
            false,
        );
        assert_eq!(relation, expected, "{other} beside {deleted}");
    }
}

#[test]
fn two_facets_of_one_parent_are_never_one_object() {
    let footprint = |text: &str| Sample::new(text).footprint();
    let access = footprint("aws_ecr_repository_policy id=app repository!=app policy!={}");
    let lifecycle = footprint("aws_ecr_lifecycle_policy id=app repository!=app policy!={}");
    assert!(!could_be_same(&access, &lifecycle));
    let topic = |facet| format!("aws_sns_topic_{facet} id=arn:1:news arn!=arn:1:news policy!={{}}");
    assert!(!could_be_same(
        &footprint(&topic("policy")),
        &footprint(&topic("data_protection_policy"))
    ));
    assert!(could_be_same(
        &footprint(VPC),
        &footprint("aws_default_vpc id=vpc-0a1b2c3d")
    ));
}

#[test]
fn manifests_go_by_their_kind_and_name() {
    let mut usage = Usage::default();
    usage.required = true;
    let (name, description) = ("manifest".to_owned(), String::new());
    let shape = Shape::object(vec![Field {
        declared: None,
        property: name.clone(),
        name,
        shape: Shape::Dynamic,
        usage,
        description,
    }]);
    let footprint = |kind: &str, name: &str| {
        let value = parse(&format!(
            r#"{{"manifest": {{"kind": "{kind}", "metadata": {{"name": "{name}"}}}}}}"#
        ));
        Footprint::of(
            FootprintType {
                type_name: "kubernetes_manifest",
                shape: &shape,
                identity: None,
                folder: "".as_ref(),
                resolve_path,
            },
            &value,
            &Value::Null,
        )
    };
    let deleted = footprint("Service", "web");
    assert_eq!(
        relation_to(&deleted, &footprint("Service", "web"), false),
        Relation::Overlaps
    );
    assert_eq!(
        relation_to(&deleted, &footprint("Service", "api"), false),
        Relation::Apart
    );
    assert_eq!(
        relation_to(&deleted, &footprint("Deployment", "web"), false),
        Relation::Apart
    );
}
