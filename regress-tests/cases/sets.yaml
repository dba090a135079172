# Set blocks, whose elements are paired with prior ones by content, computed members aside.

set_block_absent_empty_filled:
  schema: &plain {blocks: {rule: {nesting: set, attributes: {port: {required, type: int}, note: {optional}}}}}
  steps: [{}, {rule: []}, {rule: [{port: 1}]}, {}]
set_block_reordered:
  schema: *plain
  steps: [{rule: [{port: 3}, {port: 1}, {port: 2}]}, {rule: [{port: 1}, {port: 2}, {port: 3}]}]
set_block_element_changed:
  schema: *plain
  steps: [{rule: [{port: 1}, {port: 2}]}, {rule: [{port: 1}, {port: 2, note: a}]}, {rule: [{port: 2, note: a}]}]
set_block_duplicates_merge:
  schema: *plain
  steps: [{rule: [{port: 1}, {port: 1, note: null}]}, {rule: [{port: 1}]}]
set_block_empty_string_member:
  schema: *plain
  steps: [{rule: [{port: 0, note: ""}]}, {rule: [{port: 0}]}]

set_computed_member_unchanged:
  schema: &computed {attributes: {text: {optional}}, blocks: {rule: {nesting: set, attributes: {port: {required, type: int}, arn: {computed}}}}}
  steps: [{rule: [{port: 1}, {port: 2}]}, {rule: [{port: 2}, {port: 1}]}, {text: a, rule: [{port: 2}, {port: 1}]}]
set_computed_member_added_and_removed:
  schema: *computed
  steps: [{rule: [{port: 1}]}, {rule: [{port: 2}, {port: 1}]}, {rule: [{port: 2}, {port: 3}]}]
set_optional_computed_member_set_then_removed:
  schema: &optional_computed {blocks: {rule: {nesting: set, attributes: {port: {required, type: int}, zone: {optional, computed}}}}}
  steps: [{rule: [{port: 1}]}, {rule: [{port: 1, zone: a}]}, {rule: [{port: 1}]}]
set_elements_differ_only_in_computed_member:
  schema: *optional_computed
  steps: [{rule: [{port: 1, zone: a}, {port: 1, zone: b}]}, {rule: [{port: 1, zone: b}]}]
# Either prior element fits, so the order in which they are tried shows.
set_pairing_is_ambiguous:
  sdks: [framework, raw6]
  schema: *optional_computed
  steps: [{rule: [{port: 1, zone: b}, {port: 1, zone: a}]}, {rule: [{port: 1}]}]
set_only_computed_members:
  schema: {blocks: {rule: {nesting: set, attributes: {zone: {optional, computed}, arn: {computed}}}}}
  steps: [{rule: [{}]}, {rule: [{zone: a}]}]
set_default_member:
  schema: {blocks: {rule: {nesting: set, attributes: {port: {required, type: int}, mode: {optional, default: allow}}}}}
  steps: [{rule: [{port: 1}]}, {rule: [{port: 1, mode: allow}]}, {rule: [{port: 1}, {port: 2}]}]
set_sensitive_member:
  schema: {blocks: {login: {nesting: set, attributes: {user: {required}, password: {optional, sensitive}, arn: {computed}}}}}
  steps: [{login: [{user: b, password: p}, {user: a}]}, {login: [{user: a}, {user: b, password: q}]}]
set_with_collection_members:
  schema: {blocks: {rule: {nesting: set, attributes: {zone: {optional, type: [set, string]}, port: {optional, type: [list, int]}, arn: {computed}}}}}
  steps: [{rule: [{zone: [b, a], port: [1, 2]}]}, {rule: [{zone: [a, b], port: [1, 2]}]}, {rule: [{zone: [a, b], port: [2, 1]}]}]
set_with_fractions:
  schema: {blocks: {rule: {nesting: set, attributes: {weight: {required, type: number}, arn: {computed}}}}}
  steps: [{rule: [{weight: 0.1}, {weight: 0.5}]}, {rule: [{weight: 0.7}, {weight: 0.1}]}]
# In rising order, which is Causeway's for such a tie. OpenTofu keeps the order of the config.
set_elements_with_one_double:
  sdks: [framework, raw6]
  schema: {blocks: {rule: {nesting: set, attributes: {serial: {required, type: number}, arn: {computed}}}}}
  steps:
    - {rule: [{serial: {$number: "9007199254740992"}}, {serial: {$number: "9007199254740993"}}]}
    - {rule: [{serial: {$number: "9007199254740993"}}]}

set_with_omitted_inner_block:
  schema: &inner_list
    blocks: {group: {nesting: set, attributes: {path: {required}}, blocks: {rule: {nesting: list, attributes: {port: {required, type: int}, zone: {optional, computed}}}}}}
  steps: [{group: [{path: a}]}, {group: [{path: a}, {path: b}]}]
set_ordered_by_inner_block:
  schema: {blocks: {group: {nesting: set, blocks: {rule: {nesting: list, attributes: {port: {required, type: int}}}}}}}
  steps: [{group: [{}, {rule: [{port: 1}]}, {rule: [{port: 1}, {port: 2}]}]}]
set_with_computed_in_inner_list:
  schema: *inner_list
  steps: [{group: [{path: a, rule: [{port: 1}]}]}, {group: [{path: a, rule: [{port: 1}]}, {path: b, rule: [{port: 2}]}]}]
set_with_inner_one_item_block:
  sdks: [sdkv2, raw6]
  schema: {blocks: {group: {nesting: set, attributes: {path: {required}}, blocks: {rule: {nesting: list, max_items: 1, attributes: {port: {optional, type: int}}}}}}}
  steps: [{group: [{path: a, rule: [{port: 1}]}, {path: b}]}, {group: [{path: a}, {path: b, rule: [{port: 1}]}]}]
set_inside_set:
  schema: {blocks: {group: {nesting: set, attributes: {path: {required}, arn: {computed}}, <<: *plain}}}
  steps: [{group: [{path: a, rule: [{port: 1}, {port: 2}]}]}, {group: [{path: a, rule: [{port: 2}, {port: 1}]}]}, {group: [{path: a, rule: [{port: 2}]}]}]
# An inner set must be wholly equal to pair its parent, so its computed members prevent that.
set_with_computed_in_inner_set:
  schema: {blocks: {group: {nesting: set, attributes: {path: {required}, arn: {computed}}, <<: *optional_computed}}}
  steps: [{group: [{path: a, rule: [{port: 1}]}]}]
set_inside_list:
  schema: {blocks: {group: {nesting: list, <<: *computed}}}
  steps: [{group: [{rule: [{port: 1}, {port: 2}]}, {}]}, {group: [{rule: [{port: 2}]}, {rule: [{port: 1}]}]}]
set_with_single_and_map_blocks:
  sdks: [raw5, raw6]
  schema:
    blocks:
      group:
        nesting: set
        blocks: {rule: {nesting: single, attributes: &with_arn {port: {optional, type: int}, arn: {computed}}}, peer: {nesting: map, attributes: *with_arn}}
  steps: [{group: [{rule: {port: 1}}, {peer: {a: {port: 2}}}]}, {group: [{peer: {a: {port: 2}}}, {rule: {port: 1}}, {}]}]
