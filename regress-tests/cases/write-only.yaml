# Write-only attributes.

write_only_with_a_version:
  sdks: &all [sdkv2, framework, framework5, raw5, raw6]
  schema: &login
    attributes: {password: {optional, write_only}, revision: {optional, type: int}, zone: {optional, force_new}}
  steps: [{password: a, revision: 1}, {password: b, revision: 1}, {password: c, revision: 2}, {password: d, zone: z}]
write_only_set_and_unset:
  sdks: *all
  schema: *login
  steps: [{}, {password: a}, {password: a, revision: 1}, {revision: 2}]
write_only_unknown_and_secret:
  sdks: *all
  schema: *login
  steps: [{password: {$unknown: a}}, {password: {$secret: b}, revision: 1}, {password: {$unknown: c}, revision: 2}]
write_only_required:
  sdks: *all
  schema: {attributes: {pin: {required, write_only, type: int}, on_call: {optional, write_only, type: bool}, text: {optional}}}
  steps: [{pin: 1, on_call: true}, {pin: 2, on_call: false, text: t}]
write_only_in_list_block:
  sdks: *all
  schema: {blocks: {user: {nesting: list, attributes: &user {login: {required}, token: {optional, write_only}}}}}
  steps:
    - {user: [{login: a, token: x}]}
    - {user: [{login: a, token: y}]}
    - {user: [{login: b}, {login: a, token: z}]}
write_only_in_nested_attributes:
  sdks: [framework, raw6]
  schema:
    attributes:
      owner: {optional, nested: {nesting: single, attributes: *user}}
      teams: {optional, nested: {nesting: map, attributes: *user}}
  steps:
    - {owner: {login: a, token: x}, teams: {k: {login: b, token: y}}}
    - {owner: {login: a, token: z}, teams: {k: {login: b}}}
    - {owner: {login: c, token: z}, teams: {k: {login: b}, l: {login: d, token: w}}}
write_only_collections:
  sdks: [framework, raw6]
  schema:
    attributes:
      text: {optional}
      keys: {optional, write_only, type: [list, string]}
      headers: {optional, write_only, type: [map, string]}
      payload: {optional, write_only, type: dynamic}
      account: {optional, write_only, nested: {nesting: single, attributes: {token: {required, write_only}}}}
  steps:
    - {keys: [a], headers: {k: v}, payload: {depth: [1]}, account: {token: x}}
    - {text: t, keys: [a, b], headers: {}, payload: plain, account: {token: y}}
write_only_replaces:
  sdks: [framework, framework5]
  schema: {attributes: {seed: {optional, write_only, force_new}, text: {optional}}}
  steps: [{seed: a, text: t}, {seed: b, text: t}, {text: u}]
write_only_and_drift:
  sdks: [sdkv2, framework, raw6]
  refresh: true
  schema: *login
  steps: [{password: a, revision: 1}, {$drift: {revision: 5}, password: b, revision: 1}]
write_only_from_a_later_release:
  sdks: [sdkv2]
  schema: {attributes: {password: {optional}, revision: {optional, type: int}}}
  steps: [{password: a}, {$schema: *login, password: a, revision: 1}]
