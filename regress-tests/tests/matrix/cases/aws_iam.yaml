# IAM, on moto.

supports:
  holder_role:
    type: aws_iam_role
    config:
      name: holder
      path: /$value/
      assume_role_policy: &trust
        $json:
          Version: "2012-10-17"
          Statement: [{Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: ec2.amazonaws.com}}]
    values: [one, two]
  holder_user: {type: aws_iam_user, config: {name: holder}}
  holder_group: {type: aws_iam_group, config: {name: holder}}
  policy_a:
    type: aws_iam_policy
    config:
      name: a
      policy: &access
        $json: {Version: "2012-10-17", Statement: [{Sid: $note, Effect: Allow, Action: "s3:GetObject", Resource: "*"}]}
  policy_b: {type: aws_iam_policy, config: {name: b, policy: *access}}
  policy_c: {type: aws_iam_policy, config: {name: c, policy: *access}}
  group_a: {type: aws_iam_group, config: {name: a}}
  group_b: {type: aws_iam_group, config: {name: b}}
  group_c: {type: aws_iam_group, config: {name: c}}
  user_a: {type: aws_iam_user, config: {name: a}}
  user_b: {type: aws_iam_user, config: {name: b}}

cases:
  role:
    type: aws_iam_role
    config: {name: worker, path: $value, description: $note, assume_role_policy: *trust}
    values: [/one/, /two/]
    twins: collide
    probe: {aws: "[r['Path'] for r in iam.list_roles()['Roles'] if r['RoleName'] == 'worker']"}

  role_new_name:
    type: aws_iam_role
    config: {name: $value, path: /new-name/, description: $note, assume_role_policy: *trust}
    values: [first, second]
    twins: collide
    values_coexist: true
    probe: {aws: "[r['RoleName'] for r in iam.list_roles()['Roles'] if r['Path'] == '/new-name/']"}

  role_generated_name:
    type: aws_iam_role
    config: {path: /generated/$value/, description: $note, assume_role_policy: *trust}
    values: [one, two]
    twins: coexist
    probe: {aws: "[r['Path'].split('/')[2] for r in iam.list_roles()['Roles'] if 'generated' in r['Path']]"}

  policy:
    type: aws_iam_policy
    config: {name: reader, description: $value, policy: *access}
    values: [one, two]
    twins: collide
    probe:
      aws: >-
        [iam.get_policy(PolicyArn=p['Arn'])['Policy']['Description']
         for p in iam.list_policies(Scope='Local')['Policies'] if p['PolicyName'] == 'reader']

  instance_profile:
    type: aws_iam_instance_profile
    config: {name: web, path: $value, tags: {note: $note}}
    values: [/one/, /two/]
    twins: collide
    probe: {aws: "[p['Path'] for p in iam.list_instance_profiles()['InstanceProfiles']]"}

  user:
    type: aws_iam_user
    config: {name: alice, tags: {note: $note}}
    values: [alice]
    twins: collide
    probe: {aws: "[u['UserName'] for u in iam.list_users()['Users'] if u['UserName'] == 'alice']"}

  group:
    type: aws_iam_group
    config: {name: staff, path: /$note/}
    values: [staff]
    twins: collide
    probe: {aws: "[g['GroupName'] for g in iam.list_groups()['Groups'] if g['GroupName'] == 'staff']"}

  role_policy:
    type: aws_iam_role_policy
    config: {name: $value, role: "${holder_role.id}", policy: *access}
    values: [a, b, c]
    twins: merge
    values_coexist: true
    probe: {aws: "[name for r in found(iam.list_role_policies, RoleName='holder') for name in r['PolicyNames']]"}

  user_policy:
    type: aws_iam_user_policy
    config: {name: $value, user: "${holder_user.name}", policy: *access}
    values: [a, b, c]
    twins: merge
    values_coexist: true
    probe: {aws: "iam.list_user_policies(UserName='holder')['PolicyNames']"}

  group_policy:
    type: aws_iam_group_policy
    config: {name: $value, group: "${holder_group.name}", policy: *access}
    values: [a, b, c]
    twins: merge
    values_coexist: true
    probe: {aws: "iam.list_group_policies(GroupName='holder')['PolicyNames']"}

  role_attachment:
    type: aws_iam_role_policy_attachment
    config: {role: "${holder_role.id}", policy_arn: "${policy_$value.arn}"}
    values: [a, b, c]
    twins: merge
    values_coexist: true
    probe:
      aws: >-
        [p['PolicyName'] for r in found(iam.list_attached_role_policies, RoleName='holder')
         for p in r['AttachedPolicies']]

  user_attachment:
    type: aws_iam_user_policy_attachment
    config: {user: "${holder_user.name}", policy_arn: "${policy_$value.arn}"}
    values: [a, b, c]
    twins: merge
    values_coexist: true
    probe: {aws: "[p['PolicyName'] for p in iam.list_attached_user_policies(UserName='holder')['AttachedPolicies']]"}

  group_attachment:
    type: aws_iam_group_policy_attachment
    config: {group: "${holder_group.name}", policy_arn: "${policy_$value.arn}"}
    values: [a, b, c]
    twins: merge
    values_coexist: true
    probe: {aws: "[p['PolicyName'] for p in iam.list_attached_group_policies(GroupName='holder')['AttachedPolicies']]"}

  # Its ID is random, though the object is the same each time.
  user_groups:
    type: aws_iam_user_group_membership
    config: {user: "${user_$value.name}", groups: ["${holder_group.name}"]}
    values: [a, b]
    twins: merge
    values_coexist: true
    probe: {aws: "[u['UserName'] for u in iam.get_group(GroupName='holder')['Users']]"}

  # Its name exists only in the state. But it is the ID, and stays, so the old object may go first.
  group_members:
    type: aws_iam_group_membership
    config: {name: members, group: "${group_$value.name}", users: ["${holder_user.name}"]}
    values: [a, b, c]
    twins: merge
    probe: {aws: "[g['GroupName'] for g in iam.list_groups_for_user(UserName='holder')['Groups']]"}

  access_key:
    type: aws_iam_access_key
    config: {user: "${user_$value.name}"}
    values: [a, b]
    twins: coexist
    probe:
      aws: >-
        [key['UserName'] for user in iam.list_users()['Users']
         for key in iam.list_access_keys(UserName=user['UserName'])['AccessKeyMetadata']]
