# S3, on moto. A bucket has at most one of each kind of setting, so a setting's value is the bucket that it is on.

supports:
  bucket_a: {type: aws_s3_bucket, config: {bucket: a-$value}, values: [one, two]}
  bucket_b: {type: aws_s3_bucket, config: {bucket: b-one}}
  # With versioning on, a bucket that has held objects cannot be deleted.
  versioned_a: {type: aws_s3_bucket, config: {bucket: a-versioned-$value}, values: [one, two]}
  versioned_b: {type: aws_s3_bucket, config: {bucket: b-versioned}}

cases:
  bucket:
    type: aws_s3_bucket
    config: {bucket: own-$value, tags: {note: $note}}
    values: [one, two]
    twins: collide
    values_coexist: true
    probe: {aws: "[b['Name'][4:] for b in s3.list_buckets()['Buckets'] if b['Name'].startswith('own-')]"}

  bucket_policy:
    type: aws_s3_bucket_policy
    config:
      bucket: ${bucket_$value.id}
      policy:
        $json:
          Version: "2012-10-17"
          Statement: [{Sid: $note, Effect: Allow, Principal: "*", Action: "s3:*", Resource: "${bucket_$value.arn}/*"}]
    values: [a, b]
    twins: merge
    values_coexist: true
    probe:
      aws: "[b['Name'][0] for b in s3.list_buckets()['Buckets'] if found(s3.get_bucket_policy, Bucket=b['Name'])]"

  public_access_block:
    type: aws_s3_bucket_public_access_block
    config: {bucket: "${bucket_$value.id}", block_public_acls: true}
    values: [a, b]
    twins: merge
    values_coexist: true
    probe:
      aws: "[b['Name'][0] for b in s3.list_buckets()['Buckets'] if found(s3.get_public_access_block, Bucket=b['Name'])]"

  # Its delete only suspends versioning, so a read still finds an object.
  bucket_versioning:
    type: aws_s3_bucket_versioning
    config: {bucket: "${versioned_$value.id}", versioning_configuration: {status: Enabled}}
    values: [a, b]
    twins: merge
    values_coexist: true
    probe:
      aws: >-
        [b['Name'][0] for b in s3.list_buckets()['Buckets']
         if s3.get_bucket_versioning(Bucket=b['Name']).get('Status') == 'Enabled']

  bucket_cors:
    type: aws_s3_bucket_cors_configuration
    config:
      bucket: ${bucket_$value.id}
      cors_rule: [{allowed_methods: [GET], allowed_origins: ["https://$note.example.test"]}]
    values: [a, b]
    twins: merge
    values_coexist: true
    probe: {aws: "[b['Name'][0] for b in s3.list_buckets()['Buckets'] if found(s3.get_bucket_cors, Bucket=b['Name'])]"}

  bucket_website:
    type: aws_s3_bucket_website_configuration
    config: {bucket: "${bucket_$value.id}", index_document: {suffix: $note.html}}
    values: [a, b]
    twins: merge
    values_coexist: true
    probe:
      aws: "[b['Name'][0] for b in s3.list_buckets()['Buckets'] if found(s3.get_bucket_website, Bucket=b['Name'])]"

  object:
    type: aws_s3_object
    config: {bucket: "${bucket_a.id}", key: $value, content: $note}
    values: [a, b, c]
    twins: merge
    values_coexist: true
    probe:
      aws: >-
        [o['Key'] for b in s3.list_buckets()['Buckets']
         for o in s3.list_objects_v2(Bucket=b['Name']).get('Contents', [])]
