# Networks and disks, on moto. Where the cloud assigns the ID, the tag `case` marks a case's objects.

supports:
  network: {type: aws_vpc, config: {cidr_block: $value}, values: [10.0.0.0/16, 10.0.0.0/17]}
  gateway: {type: aws_internet_gateway, config: {vpc_id: "${network.id}"}}
  routes: {type: aws_route_table, config: {vpc_id: "${network.id}"}}
  subnet_a: {type: aws_subnet, config: {vpc_id: "${network.id}", cidr_block: 10.0.8.0/24, tags: {letter: a}}}
  subnet_b: {type: aws_subnet, config: {vpc_id: "${network.id}", cidr_block: 10.0.9.0/24, tags: {letter: b}}}
  firewall: {type: aws_security_group, config: {name: firewall, vpc_id: "${network.id}"}}
  acl: {type: aws_network_acl, config: {vpc_id: "${network.id}"}}
  island_a: {type: aws_vpc, config: {cidr_block: $value, tags: {letter: a}}, values: [10.8.0.0/16, 10.8.0.0/17]}
  island_b: {type: aws_vpc, config: {cidr_block: 10.9.0.0/16, tags: {letter: b}}}
  loose_gateway: {type: aws_internet_gateway, config: {tags: {case: gateway_attachment}}}

cases:
  vpc:
    type: aws_vpc
    config: {cidr_block: $value, tags: {case: vpc, note: $note}}
    values: [10.1.0.0/16, 10.2.0.0/16]
    twins: coexist
    probe: {aws: "[v['CidrBlock'] for v in ec2.describe_vpcs()['Vpcs'] if tag(v, 'case') == 'vpc']"}

  # No name and no ID shows that the two collide: their address ranges do.
  subnet_zone:
    type: aws_subnet
    config: {vpc_id: "${network.id}", cidr_block: 10.0.1.0/24, availability_zone: $value, tags: {note: $note}}
    values: [us-east-1a, us-east-1b]
    twins: collide
    probe:
      aws: "[s['AvailabilityZone'] for s in ec2.describe_subnets()['Subnets'] if s['CidrBlock'] == '10.0.1.0/24']"

  subnet_range:
    type: aws_subnet
    config: {vpc_id: "${network.id}", cidr_block: $value, tags: {case: subnet_range, note: $note}}
    values: [10.0.2.0/24, 10.0.3.0/24]
    twins: collide
    values_coexist: true
    probe: {aws: "[s['CidrBlock'] for s in ec2.describe_subnets()['Subnets'] if tag(s, 'case') == 'subnet_range']"}

  route_table:
    type: aws_route_table
    config: {vpc_id: "${island_$value.id}", tags: {case: route_table, island: $value, note: $note}}
    values: [a, b]
    twins: coexist
    probe:
      aws: "[tag(t, 'island') for t in ec2.describe_route_tables()['RouteTables'] if tag(t, 'case') == 'route_table']"

  security_group:
    type: aws_security_group
    config: {name: web, description: $value, vpc_id: "${network.id}", tags: {note: $note}}
    values: [one, two]
    twins: collide
    probe:
      aws: "[g['Description'] for g in ec2.describe_security_groups()['SecurityGroups'] if g['GroupName'] == 'web']"

  security_group_prefix:
    type: aws_security_group
    config: {name_prefix: db-, description: $value, vpc_id: "${network.id}", tags: {note: $note}}
    values: [one, two]
    twins: coexist
    probe:
      aws: "[g['Description'] for g in ec2.describe_security_groups()['SecurityGroups'] if g['GroupName'][:3] == 'db-']"

  # The two rules overlap in part.
  group_rule_grows:
    type: aws_security_group_rule
    config:
      security_group_id: ${firewall.id}
      type: ingress
      protocol: tcp
      from_port: 22
      to_port: 22
      cidr_blocks: $value
    values: [[10.1.0.0/16], [10.1.0.0/16, 10.2.0.0/16]]
    twins: collide
    probe:
      aws: "[r['CidrIpv4'] for r in ec2.describe_security_group_rules()['SecurityGroupRules'] if r.get('ToPort') == 22]"

  ingress_rule:
    type: aws_vpc_security_group_ingress_rule
    config:
      security_group_id: ${firewall.id}
      ip_protocol: tcp
      from_port: 443
      to_port: 443
      cidr_ipv4: $value
      tags: {note: $note}
    values: [10.3.0.0/16]
    twins: collide
    probe:
      aws: >-
        [r['CidrIpv4'] for r in ec2.describe_security_group_rules()['SecurityGroupRules']
         if r.get('ToPort') == 443]

  acl_rule:
    type: aws_network_acl_rule
    config: {network_acl_id: "${acl.id}", rule_number: 100, protocol: "-1", rule_action: allow, cidr_block: $value}
    values: [10.1.0.0/16, 10.2.0.0/16]
    twins: collide
    probe:
      aws: >-
        [e['CidrBlock'] for acl in ec2.describe_network_acls()['NetworkAcls'] if not acl['IsDefault']
         for e in acl['Entries'] if e['RuleNumber'] == 100]

  route:
    type: aws_route
    config: {route_table_id: "${routes.id}", destination_cidr_block: $value, gateway_id: "${gateway.id}"}
    values: [192.168.1.0/24, 192.168.2.0/24]
    twins: collide
    values_coexist: true
    probe:
      aws: >-
        [r['DestinationCidrBlock'] for t in ec2.describe_route_tables()['RouteTables'] for r in t['Routes']
         if r.get('GatewayId', '').startswith('igw-')]

  # The cloud assigns the ID, and gives the same one again to a second create.
  table_association:
    type: aws_route_table_association
    config: {subnet_id: "${subnet_$value.id}", route_table_id: "${routes.id}"}
    values: [a, b]
    twins: merge
    values_coexist: true
    probe:
      aws: >-
        [tag(s, 'letter') for t in ec2.describe_route_tables()['RouteTables'] for a in t['Associations']
         for s in ec2.describe_subnets()['Subnets'] if s['SubnetId'] == a.get('SubnetId')]

  # A gateway can be attached to one network only.
  gateway_attachment:
    type: aws_internet_gateway_attachment
    config: {internet_gateway_id: "${loose_gateway.id}", vpc_id: "${island_$value.id}"}
    values: [a, b]
    twins: collide
    probe:
      aws: >-
        [tag(v, 'letter') for g in ec2.describe_internet_gateways()['InternetGateways']
         if tag(g, 'case') == 'gateway_attachment'
         for a in g['Attachments'] for v in ec2.describe_vpcs(VpcIds=[a['VpcId']])['Vpcs']]

  key_pair:
    type: aws_key_pair
    config:
      key_name: deployer
      public_key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4$value
      tags: {key: $value, note: $note}
    values: [f, g]
    twins: collide
    probe: {aws: "[tag(k, 'key') for k in ec2.describe_key_pairs()['KeyPairs']]"}

  launch_template:
    type: aws_launch_template
    config: {name: $value, description: $note}
    values: [first, second]
    twins: collide
    values_coexist: true
    probe: {aws: "[t['LaunchTemplateName'] for t in ec2.describe_launch_templates()['LaunchTemplates']]"}

  volume:
    type: aws_ebs_volume
    config: {availability_zone: $value, size: 1, tags: {note: $note}}
    values: [us-east-1a, us-east-1b]
    twins: coexist
    probe: {aws: "[v['AvailabilityZone'] for v in ec2.describe_volumes()['Volumes']]"}

  target_group:
    type: aws_lb_target_group
    config: {name: web, port: $value, protocol: HTTP, vpc_id: "${network.id}", tags: {note: $note}}
    values: [80, 8080]
    twins: collide
    probe: {aws: "[g['Port'] for g in elbv2.describe_target_groups()['TargetGroups']]"}
