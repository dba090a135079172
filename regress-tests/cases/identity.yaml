# Resource identities. Terraform runs these in OpenTofu's place.

identity_through_update_and_replacement:
  refresh: true
  schema: &identified
    <<: &plain {attributes: {zone: {optional, force_new}, text: {optional}}}
    identity: {attributes: {id: {required}, zone: {optional}}}
  sdks: &sdks [sdkv2, framework]
  steps: [{zone: a}, {zone: a, text: t}, {zone: b, text: t}]
identity_and_drift:
  sdks: *sdks
  refresh: true
  schema: *identified
  steps: [{zone: a}, {$drift: {text: t}, zone: a}, {$drift: gone, zone: a}]
identity_of_many_types:
  sdks: *sdks
  refresh: true
  schema:
    <<: *plain
    identity:
      attributes: {id: {required}, shard: {type: int, value: 7}, live: {type: bool, value: true}, path: {type: [list, string], value: [a, b]}}
  steps: [{}, {text: t}]
identity_with_a_long_number:
  sdks: [framework]
  refresh: true
  schema: {<<: *plain, identity: {attributes: {id: {required}, account: {type: number, value: 9007199254740993}}}}
  steps: [{}, {text: t}]
identity_that_changes:
  sdks: *sdks
  refresh: true
  schema: {<<: *plain, identity: {mutable, attributes: {id: {required}, text: {optional}}}}
  steps: [{text: a}, {text: b}, {$drift: {text: c}, text: b}]
identity_known_in_the_plan:
  sdks: [framework]
  refresh: true
  schema: {attributes: {key: {required, force_new}, text: {optional}}, identity: {known_at_plan, attributes: {key: {required}}}}
  steps: [{key: a}, {key: a, text: t}, {key: b}]
identity_is_upgraded:
  sdks: *sdks
  refresh: true
  schema: *identified
  steps:
    - {zone: a}
    - $schema: &renamed
        <<: *plain
        identity:
          version: 2
          upgraders: {"0": [{op: rename, path: id, to: key}], "1": [{op: rename, path: zone, to: area}]}
          attributes: {key: {required, copy_of: id}, area: {optional, copy_of: zone}}
      zone: a
      text: t
    - {zone: a, text: u}
identity_is_upgraded_with_no_change:
  sdks: *sdks
  refresh: true
  schema: *identified
  steps: [{zone: a}, {$schema: *renamed, zone: a}, {zone: a, text: t}]
identity_is_gained_in_a_refresh:
  sdks: *sdks
  refresh: true
  schema: *plain
  steps: [{zone: a}, {$schema: *identified, zone: a}, {zone: a, text: t}]
identity_is_gained_in_an_update:
  sdks: *sdks
  refresh: true
  schema: *plain
  steps: [{zone: a}, {$schema: *identified, zone: a, text: t}, {zone: a, text: u}]
