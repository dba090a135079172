# Other services, on moto.

supports:
  holder_topic: {type: aws_sns_topic, config: {name: holder-$value}, values: [one, two]}
  holder_rule:
    type: aws_cloudwatch_event_rule
    config: {name: holder-$value, schedule_expression: rate(1 hour)}
    values: [one, two]
  holder_logs: {type: aws_cloudwatch_log_group, config: {name: holder-$value}, values: [one, two]}
  holder_repository:
    type: aws_ecr_repository
    config: {name: holder, encryption_configuration: [{encryption_type: $value}]}
    values: [AES256, KMS]

cases:
  table:
    type: aws_dynamodb_table
    config:
      name: orders
      billing_mode: PAY_PER_REQUEST
      hash_key: $value
      attribute: [{name: $value, type: S}]
      tags: {note: $note}
    values: [one, two]
    twins: collide
    probe:
      aws: "[t['Table']['KeySchema'][0]['AttributeName'] for t in found(dynamodb.describe_table, TableName='orders')]"

  parameter:
    type: aws_ssm_parameter
    config: {name: /image, type: String, data_type: $value, value: ami-$note}
    values: [text, "aws:ec2:image"]
    twins: collide
    probe: {aws: "[p['Parameter']['DataType'] for p in found(ssm.get_parameter, Name='/image')]"}

  parameter_overwritten:
    type: aws_ssm_parameter
    config: {name: /overwritten/$value, type: String, value: $note, overwrite: true}
    values: [a, b, c]
    twins: merge
    values_coexist: true
    probe: {aws: "[p['Name'][-1] for p in ssm.get_parameters_by_path(Path='/overwritten')['Parameters']]"}

  secret:
    type: aws_secretsmanager_secret
    config: {name: $value, description: $note, recovery_window_in_days: 0}
    values: [first, second]
    twins: collide
    values_coexist: true
    probe: {aws: "[s['Name'] for s in secretsmanager.list_secrets()['SecretList']]"}

  repository:
    type: aws_ecr_repository
    config: {name: images, encryption_configuration: [{encryption_type: $value}], tags: {note: $note}}
    values: [AES256, KMS]
    twins: collide
    probe:
      aws: >-
        [r['encryptionConfiguration']['encryptionType'] for r in ecr.describe_repositories()['repositories']
         if r['repositoryName'] == 'images']

  # Every input forces a replacement.
  lifecycle_policy:
    type: aws_ecr_lifecycle_policy
    config:
      repository: ${holder_repository.id}
      policy:
        $json:
          rules:
            - rulePriority: 1
              description: $value
              selection: {tagStatus: any, countType: imageCountMoreThan, countNumber: 5}
              action: {type: expire}
    values: [one, two]
    twins: merge
    probe:
      aws: >-
        [json.loads(p['lifecyclePolicyText'])['rules'][0]['description']
         for p in found(ecr.get_lifecycle_policy, repositoryName='holder')]

  # Each create makes a new revision under the same ID, which is the family.
  task_definition:
    type: aws_ecs_task_definition
    config:
      family: app
      container_definitions: {$json: [{name: app, image: $value, memory: 128, essential: true}]}
      tags: {note: $note}
    values: [one, two]
    twins: coexist
    probe:
      aws: >-
        [d['containerDefinitions'][0]['image'] for arn in ecs.list_task_definitions()['taskDefinitionArns']
         for d in [ecs.describe_task_definition(taskDefinition=arn)['taskDefinition']] if d['status'] == 'ACTIVE']

  log_group:
    type: aws_cloudwatch_log_group
    config: {name: own-$value, tags: {note: $note}}
    values: [one, two]
    twins: collide
    values_coexist: true
    probe: {aws: "[g['logGroupName'][4:] for g in logs.describe_log_groups(logGroupNamePrefix='own-')['logGroups']]"}

  log_stream:
    type: aws_cloudwatch_log_stream
    config: {name: $value, log_group_name: "${holder_logs.id}"}
    values: [one, two]
    twins: collide
    values_coexist: true
    probe:
      aws: >-
        [s['logStreamName'] for g in logs.describe_log_groups()['logGroups']
         for s in logs.describe_log_streams(logGroupName=g['logGroupName'])['logStreams']]

  alarm:
    type: aws_cloudwatch_metric_alarm
    config:
      alarm_name: $value
      alarm_description: $note
      namespace: app
      metric_name: errors
      statistic: Sum
      period: 60
      evaluation_periods: 1
      comparison_operator: GreaterThanThreshold
      threshold: 1
    values: [a, b, c]
    twins: merge
    values_coexist: true
    probe: {aws: "[a['AlarmName'] for a in cloudwatch.describe_alarms()['MetricAlarms']]"}

  event_rule:
    type: aws_cloudwatch_event_rule
    config: {name: own-$value, description: $note, schedule_expression: rate(1 hour)}
    values: [a, b, c]
    twins: merge
    values_coexist: true
    probe: {aws: "[r['Name'][4:] for r in events.list_rules(NamePrefix='own-')['Rules']]"}

  event_target:
    type: aws_cloudwatch_event_target
    config: {rule: "${holder_rule.id}", target_id: $value, arn: "arn:aws:sns:us-east-1:123456789012:$note"}
    values: [a, b, c]
    twins: merge
    values_coexist: true
    probe:
      aws: >-
        [t['Id'] for r in events.list_rules()['Rules']
         for t in events.list_targets_by_rule(Rule=r['Name'])['Targets']]

  topic:
    type: aws_sns_topic
    config: {name: own-$value, display_name: $note}
    values: [a, b, c]
    twins: merge
    values_coexist: true
    probe: {aws: "[t['TopicArn'][-1] for t in sns.list_topics()['Topics'] if ':own-' in t['TopicArn']]"}

  topic_generated_name:
    type: aws_sns_topic
    config: {display_name: generated, tags: {note: $note}}
    values: [generated]
    twins: coexist
    probe:
      aws: >-
        ['generated' for t in sns.list_topics()['Topics']
         if sns.get_topic_attributes(TopicArn=t['TopicArn'])['Attributes']['DisplayName'] == 'generated']

  # Its delete puts the default policy back, so a read still finds an object.
  topic_policy:
    type: aws_sns_topic_policy
    config:
      arn: ${holder_topic.arn}
      policy:
        $json:
          Version: "2012-10-17"
          Id: ours
          Statement: [{Sid: $note, Effect: Allow, Principal: {AWS: "*"}, Action: "sns:Publish", Resource: "*"}]
    values: [ours]
    twins: merge
    probe:
      aws: >-
        ['ours' for t in sns.list_topics()['Topics']
         if 'ours' in sns.get_topic_attributes(TopicArn=t['TopicArn'])['Attributes']['Policy']]
