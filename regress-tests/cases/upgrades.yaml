# A new release with another schema. Each kind of change comes with the version raised or equal, and with the inputs
# changed in the same step or only later, when Pulumi still holds the old release's state.

rename_raised_same_inputs:
  sdks: &all [sdkv2, framework, raw5, raw6]
  schema: &old_name {attributes: {old_name: {optional}, text: {optional}}}
  steps:
    - {old_name: a}
    - $schema: &renamed {version: 1, upgraders: {"0": [{op: require, path: old_name}, {op: rename, path: old_name, to: new_name}]}, attributes: &new_name {new_name: {optional}, text: {optional}}}
      new_name: a
    - {new_name: a, text: t}
rename_raised_new_inputs:
  schema: *old_name
  steps: [{old_name: a}, {$schema: *renamed, new_name: b}]
rename_raised_then_destroyed:
  schema: *old_name
  steps: [{old_name: a}, {$schema: *renamed, new_name: a}]
rename_raised_null_value:
  schema: *old_name
  steps: [{}, {$schema: *renamed}, {new_name: a}]
rename_raised_unknown_input:
  schema: *old_name
  steps: [{old_name: a}, {$schema: *renamed, new_name: {$unknown: b}}]
rename_equal_same_inputs:
  schema: *old_name
  steps: [{old_name: a}, {$schema: {attributes: *new_name}, new_name: a}]
rename_equal_input_dropped:
  schema: *old_name
  steps: [{old_name: a}, {$schema: {attributes: *new_name}}, {text: t}]
rename_to_the_same_pulumi_name:
  schema: {attributes: {zone: {optional, type: [list, string]}}}
  steps: [{zone: [a]}, {$schema: {version: 1, upgraders: {"0": [{op: rename, path: zone, to: zones}]}, attributes: {zones: {optional, type: [list, string]}}}, zones: [a]}, {zones: [b]}]
rename_inside_set_block:
  schema: {blocks: {rule: {nesting: set, <<: *old_name}}}
  steps:
    - {rule: [{old_name: a}, {old_name: b}]}
    - $schema: {version: 1, upgraders: {"0": [{op: rename, path: rule.old_name, to: new_name}]}, blocks: {rule: {nesting: set, attributes: *new_name}}}
      rule: [{new_name: a}, {new_name: b}]
    - {rule: [{new_name: a}]}
rename_block:
  schema: {blocks: {rule: &rule {nesting: list, attributes: &port {port: {optional, type: int}}}}}
  steps: [{rule: [{port: 1}]}, {$schema: {version: 1, upgraders: {"0": [{op: rename, path: rule, to: filter}]}, blocks: {filter: *rule}}, filter: [{port: 1}]}, {}]
rename_sensitive_computed:
  schema: {attributes: {text: {optional}, secret: &token {computed, sensitive}}}
  steps: [{}, {$schema: {version: 1, upgraders: {"0": [{op: rename, path: secret, to: token}]}, attributes: {text: {optional}, token: *token}}}, {text: t}]

retype_raised_same_inputs:
  schema: &string_port {attributes: {port: {optional}, text: {optional}}}
  steps:
    - {port: "80"}
    - {$schema: &retyped {version: 1, upgraders: {"0": [{op: require, path: port, value: "80"}, {op: to_number, path: port}]}, attributes: &number_port {port: {optional, type: int}, text: {optional}}}, port: 80}
    - {port: 80, text: t}
retype_raised_new_inputs:
  schema: *string_port
  steps: [{port: "80"}, {$schema: *retyped, port: 443}]
retype_equal_same_inputs:
  sdks: [sdkv2]
  schema: {attributes: *number_port}
  steps: [{port: 80}, {$schema: *string_port, port: "80"}, {port: "80", text: t}]
retype_equal_new_inputs:
  sdks: [sdkv2]
  schema: *string_port
  steps: [{port: "80"}, {$schema: {attributes: *number_port}, port: 443}]
retype_large_number_to_string:
  sdks: &modern [framework, raw6]
  schema: {attributes: {text: {optional}, serial: {computed, type: number, value: 18446744073709551615}}}
  steps: [{}, {$schema: {version: 1, upgraders: {"0": [{op: to_string, path: serial}]}, attributes: {text: {optional}, serial: {computed, use_state_for_unknown}}}}, {text: t}]
retype_string_to_list:
  schema: {attributes: {zone: {optional}}}
  steps: [{zone: a}, {$schema: {version: 1, upgraders: {"0": [{op: wrap, path: zone}]}, attributes: &zone_list {zone: {optional, type: [list, string]}}}, zone: [a]}, {zone: [a, b]}]
retype_list_to_set_equal:
  schema: {attributes: *zone_list}
  steps: [{zone: [b, a]}, {$schema: &zone_set {attributes: {zone: {optional, type: [set, string]}}}, zone: [a, b]}, {zone: [c]}]
# The order in which a set was stored becomes the order of the list.
retype_set_to_list_equal:
  schema: *zone_set
  steps: [{zone: [c, a, b]}, {$schema: {attributes: *zone_list}, zone: [a, b, c]}]
retype_set_block_to_list_equal:
  schema: {blocks: {rule: {nesting: set, attributes: *port}}}
  steps: [{rule: [{port: 9}, {port: 10}, {port: 1}]}, {$schema: {blocks: {rule: *rule}}, rule: [{port: 1}, {port: 9}, {port: 10}]}]
retype_map_to_object_equal:
  sdks: *modern
  schema: {attributes: {peer: {optional, type: [map, string]}}}
  steps: [{peer: {host_name: a}}, {$schema: {attributes: {peer: {optional, type: [object, {host_name: string}]}}}, peer: {host_name: a}}, {peer: {host_name: b}}]
retype_to_dynamic:
  sdks: *modern
  schema: *string_port
  steps: [{port: "80"}, {$schema: {version: 1, upgraders: {"0": [{op: to_dynamic, path: port}]}, attributes: {port: {optional, type: dynamic}}}, port: "80"}, {port: 80}]
retype_block_to_nested_attribute:
  sdks: *modern
  schema: {blocks: {rule: *rule}}
  steps: [{rule: [{port: 1}]}, {$schema: {attributes: {rule: {optional, nested: *rule}}}, rule: [{port: 1}]}, {}]
retype_list_block_to_single:
  sdks: *modern
  schema: &one_item {blocks: {rule: {nesting: list, max_items: 1, attributes: *port}}}
  steps:
    - {rule: [{port: 1}]}
    - {$schema: {version: 1, upgraders: {"0": [{op: unwrap, path: rule}]}, blocks: {rule: {nesting: single, attributes: *port}}}, rule: {port: 1}}
    - {rule: {port: 2}}

remove_raised_same_inputs:
  schema: &removable {attributes: {text: {optional}, legacy: {computed, value: old}, unused: {optional}}, blocks: {rule: *rule}}
  steps:
    - {text: a}
    - {$schema: &removed {version: 1, upgraders: {"0": [{op: require, path: legacy, value: old}, {op: require, path: unused}, {op: require, path: rule}]}, attributes: &text {text: {optional}}}, text: a}
    - {text: b}
remove_raised_new_inputs:
  schema: *removable
  steps: [{text: a, unused: u, rule: [{port: 1}]}, {$schema: *removed, text: b}]
remove_equal_same_inputs:
  schema: *removable
  steps: [{text: a}, {$schema: {attributes: *text}, text: a}, {text: b}]
remove_equal_new_inputs:
  schema: *removable
  steps: [{text: a, unused: u, rule: [{port: 1}]}, {$schema: {attributes: *text}, text: b}]
remove_equal_inside_blocks:
  schema: {blocks: {route: {nesting: list, <<: *removable}, peer: {nesting: set, <<: *removable}}}
  steps:
    - {route: [{text: a, unused: u}], peer: [{text: a}, {text: b}]}
    - {$schema: {blocks: {route: {nesting: list, attributes: *text}, peer: {nesting: set, attributes: *text}}}, route: [{text: a}], peer: [{text: a}, {text: b}]}

add_equal:
  schema: {attributes: *text}
  steps: [{text: a}, {$schema: *removable, text: a}, {text: b, rule: [{port: 1}]}]
add_default_equal:
  schema: {attributes: *text}
  steps: [{text: a}, {$schema: {attributes: {text: {optional}, mode: {optional, default: allow}}}, text: a}]
add_replacing_default_raised:
  schema: {attributes: *text}
  steps: [{text: a}, {$schema: {version: 1, upgraders: {"0": [{op: default, path: mode, value: allow}]}, attributes: {text: {optional}, mode: {optional, default: allow, force_new}}}, text: a}]
change_default_equal:
  schema: {attributes: {mode: {optional, default: allow}}}
  steps: [{}, {$schema: {attributes: {mode: {optional, default: deny}}}}]

limit_lifted_equal_same_inputs:
  sdks: &limiting [sdkv2, raw6]
  schema: *one_item
  steps: [{rule: [{port: 1}]}, {$schema: &unlimited {blocks: {rule: *rule}}, rule: [{port: 1}]}, {rule: [{port: 2}]}]
limit_lifted_equal_new_inputs:
  sdks: *limiting
  schema: *one_item
  steps: [{rule: [{port: 1}]}, {$schema: *unlimited, rule: [{port: 1}, {port: 2}]}]
limit_lifted_raised_same_inputs:
  sdks: *limiting
  schema: *one_item
  steps: [{rule: [{port: 1}]}, {$schema: &unlimited_raised {version: 1, upgraders: &sees_list {"0": [{op: require, path: rule.0.port, value: 1}]}, <<: *unlimited}, rule: [{port: 1}]}, {}]
limit_lifted_raised_new_inputs:
  sdks: *limiting
  schema: *one_item
  steps: [{rule: [{port: 1}]}, {$schema: *unlimited_raised, rule: [{port: 2}, {port: 1}]}]
limit_lifted_on_absent_block:
  sdks: *limiting
  schema: *one_item
  steps: [{}, {$schema: *unlimited}, {rule: [{port: 1}]}]
limit_imposed_equal_same_inputs:
  sdks: *limiting
  schema: *unlimited
  steps: [{rule: [{port: 1}]}, {$schema: *one_item, rule: [{port: 1}]}, {rule: [{port: 2}]}]
limit_imposed_equal_new_inputs:
  sdks: *limiting
  schema: *unlimited
  steps: [{rule: [{port: 1}, {port: 2}]}, {$schema: *one_item, rule: [{port: 2}]}]
limit_imposed_raised_same_inputs:
  sdks: *limiting
  schema: *unlimited
  steps: [{rule: [{port: 1}]}, {$schema: &one_item_raised {version: 1, upgraders: *sees_list, <<: *one_item}, rule: [{port: 1}]}, {}]
limit_imposed_raised_new_inputs:
  sdks: *limiting
  schema: *unlimited
  steps: [{rule: [{port: 1}]}, {$schema: *one_item_raised, rule: [{port: 2}]}]
limits_swapped_between_levels:
  sdks: *limiting
  schema: {blocks: {route: {nesting: set, max_items: 1, <<: *unlimited}}}
  steps: [{route: [{rule: [{port: 1}]}]}, {$schema: {blocks: {route: {nesting: set, <<: *one_item}}}, route: [{rule: [{port: 1}]}]}, {route: [{}]}]

state_outlives_two_releases:
  schema: *old_name
  steps:
    - {old_name: "1"}
    - {$schema: *renamed, new_name: "1"}
    - $schema:
        version: 2
        upgraders: {"0": [{op: rename, path: old_name, to: new_name}], "1": [{op: to_number, path: new_name}]}
        attributes: {new_name: {optional, type: int}, text: {optional}}
      new_name: 1
    - {new_name: 2}
# No output changes in these three, so Pulumi still holds the first release's state under the third.
unstored_state_skips_a_version:
  schema: &spare {attributes: &spare_attributes {text: {optional}, spare: {optional}, unused: {optional}}}
  steps:
    - {text: a}
    - {$schema: {version: 1, attributes: *spare_attributes}, text: a}
    - {$schema: {version: 2, attributes: *spare_attributes}, text: a}
unstored_state_loses_one_attribute_after_another:
  schema: *spare
  steps:
    - {text: a}
    - {$schema: &less {attributes: {text: {optional}, spare: {optional}}}, text: a}
    - {$schema: {attributes: *text}, text: a}
unstored_state_is_whole_for_a_later_upgrader:
  schema: *spare
  steps: [{text: a}, {$schema: *less, text: a}, {$schema: {version: 1, <<: *less}, text: a}]
first_release_has_a_version:
  schema: {version: 3, attributes: *text}
  steps: [{text: a}, {$schema: {version: 5, upgraders: {"4": [{op: set, path: text, value: b}]}, attributes: *text}, text: b}, {text: c}]
upgrader_rewrites_the_id:
  schema: {id_prefix: old-, attributes: *text}
  steps: [{text: a}, {$schema: {version: 1, upgraders: {"0": [{op: replace, path: id, from: old-, to: new-}]}, attributes: *text}, text: a}]
upgrade_keeps_private_bytes:
  sdks: *modern
  schema: {private: {create: created}, <<: *old_name}
  steps: [{old_name: a}, {$schema: *renamed, new_name: a}, {new_name: b}]
upgrade_with_replacement:
  schema: *old_name
  steps: [{old_name: a}, {$schema: &replacing {<<: *renamed, attributes: {new_name: {optional, force_new}}}, new_name: b}]
upgrade_then_replacement:
  schema: *old_name
  steps: [{old_name: a}, {$schema: *replacing, new_name: a}, {new_name: b}]
upgrade_then_refresh:
  refresh: true
  schema: *old_name
  steps: [{old_name: a}, {$schema: *renamed, new_name: a}, {new_name: a, text: t}]

# The example in docs/testing.md.
port_becomes_a_number:
  schema: {attributes: {port: {required}, note: {optional}}}
  steps:
    - {port: "80"}
    - $schema:
        version: 1
        upgraders: {"0": [{op: to_number, path: port}]}
        attributes: {port: {required, type: int}, note: {optional}}
      port: 80
    - {port: {$unknown: 443}, note: {$secret: hush}}

remove_attribute_and_replace_at_once:
  schema: {attributes: {zone: {optional, force_new}, note: {optional}}}
  steps:
    - {zone: a, note: old}
    - {$schema: {attributes: {zone: {optional, force_new}}}, zone: b}
