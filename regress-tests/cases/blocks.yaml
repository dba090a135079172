# Blocks in every nesting mode, with required, optional, defaulted and computed members.

list_block_absent_empty_filled:
  schema: &list
    blocks:
      rule:
        nesting: list
        attributes: &members {port: {required, type: int}, note: {optional}, mode: {optional, default: allow}, zone: {optional, computed}, arn: {computed}}
  steps: [{}, {rule: []}, {rule: [{port: 1}]}, {}]
list_block_grows_and_shrinks:
  schema: *list
  steps: [{rule: [{port: 1}]}, {rule: [{port: 1}, {port: 2}]}, {rule: [{port: 2}]}, {rule: []}]
list_block_reordered:
  schema: *list
  steps: [{rule: [{port: 1, zone: a}, {port: 2}]}, {rule: [{port: 2}, {port: 1, zone: a}]}]
list_block_members_set_then_removed:
  schema: *list
  steps: [{rule: [{port: 1}]}, {rule: [{port: 1, note: a, mode: deny, zone: z}]}, {rule: [{port: 1}]}]
list_block_null_and_zero_members:
  schema: *list
  steps: [{rule: [{port: 0, note: null, zone: null}]}, {rule: [{port: 0, note: "", mode: "", zone: ""}]}]
list_block_of_empty_objects:
  schema: {blocks: {rule: {nesting: list, attributes: {note: {optional}}}}}
  steps: [{rule: [{}]}, {rule: [{}, {note: a}, {}]}, {rule: [{}]}]
list_block_with_collections:
  schema: {blocks: {rule: {nesting: list, attributes: {port: {optional, type: [list, int]}, zone: {optional, type: [set, string]}, tags: {optional, type: [map, string]}}}}}
  steps: [{rule: [{port: [], zone: [], tags: {}}]}, {rule: [{port: [1], zone: [b, a], tags: {some_key: v}}]}, {rule: [{}]}]
list_block_with_limits:
  schema: {blocks: {rule: {nesting: list, min_items: 1, max_items: 2, attributes: *members}}}
  steps: [{rule: [{port: 1}]}, {rule: [{port: 1}, {port: 2}]}]

one_item_list_absent_and_present:
  sdks: [sdkv2, raw5, raw6]
  schema: &one_list {blocks: {rule: {nesting: list, max_items: 1, attributes: *members}}}
  steps: [{}, {rule: [{port: 1}]}, {rule: []}]
one_item_list_members:
  sdks: [sdkv2, raw6]
  schema: *one_list
  steps: [{rule: [{port: 1, note: a, mode: deny, zone: z}]}, {rule: [{port: 1}]}, {rule: [{port: 2}]}]
one_item_list_of_an_empty_object:
  sdks: [sdkv2, raw6]
  schema: {blocks: {rule: {nesting: list, max_items: 1, attributes: {note: {optional}}}}}
  steps: [{rule: [{}]}, {}, {rule: [{}]}, {rule: [{note: a}]}]
one_item_list_with_no_members:
  sdks: [sdkv2, raw6]
  schema: {blocks: {allow: {nesting: list, max_items: 1}, deny: {nesting: list, max_items: 1}}}
  steps: [{allow: [{}]}, {deny: [{}]}]
one_item_set:
  sdks: [sdkv2, raw6]
  schema: {blocks: {rule: {nesting: set, max_items: 1, attributes: *members}}}
  steps: [{rule: [{port: 1}]}, {rule: [{port: 2, zone: z}]}, {}]
one_item_blocks_nested:
  sdks: [sdkv2, raw6]
  schema: {blocks: {rule: {nesting: list, max_items: 1, blocks: {filter: {nesting: list, max_items: 1, attributes: *members}}}}}
  steps: [{rule: [{}]}, {rule: [{filter: [{port: 1}]}]}, {rule: [{filter: []}]}]

single_block_absent_and_present:
  sdks: &modern [framework, raw6]
  # The Framework demands a required member even of an absent block.
  schema: {blocks: {rule: {nesting: single, attributes: {<<: *members, port: {optional, type: int}}}}}
  steps: [{rule: {port: 1}}, {}, {rule: {port: 2}}, {rule: null}]
single_block_members:
  sdks: [framework, raw5, raw6]
  schema: {blocks: {rule: {nesting: single, attributes: *members}}}
  steps: [{rule: {port: 1, note: a, mode: deny, zone: z}}, {rule: {port: 1}}, {rule: {port: 2}}]
single_block_empty_is_not_absent:
  sdks: *modern
  schema: {blocks: {rule: {nesting: single, attributes: {note: {optional}}, blocks: {filter: {nesting: list, attributes: {note: {optional}}}}}}}
  steps: [{rule: {}}, {}, {rule: {filter: [{}]}}]

map_block_absent_empty_filled:
  sdks: &raw [raw5, raw6]
  schema: &map {blocks: {rule: {nesting: map, attributes: *members}}}
  steps: [{}, {rule: {}}, {rule: {some_key: {port: 1}}}, {}]
map_block_pairs_by_key:
  sdks: *raw
  schema: *map
  steps: [{rule: {a: {port: 1}, b: {port: 2}}}, {rule: {b: {port: 2}, camelKey: {port: 1}}}, {rule: {b: {port: 3, mode: deny, zone: z}}}]
group_block_absent_is_empty:
  sdks: *raw
  schema: &group
    blocks:
      rule:
        nesting: group
        attributes: {note: {optional}, mode: {optional, default: allow}, zone: {optional, computed}, arn: {computed}}
        blocks: {filter: {nesting: list, attributes: {note: {optional}}}}
  steps: [{}, {rule: {}}, {rule: {note: a, mode: deny, zone: z, filter: [{note: b}]}}, {}]
group_block_with_required_member:
  sdks: *raw
  schema: {blocks: {rule: {nesting: group, attributes: *members}}}
  steps: [{rule: {port: 1}}, {rule: {port: 2, note: a}}]
group_inside_list:
  sdks: *raw
  schema: {blocks: {route: {nesting: list, <<: *group}}}
  steps: [{route: [{}]}, {route: [{rule: {note: a}}, {}]}]

omitted_block_inside_list:
  schema: &deep
    blocks:
      route:
        nesting: list
        attributes: {path: {required}}
        blocks: {rule: {nesting: list, attributes: *members}, filter: {nesting: set, attributes: {note: {optional}}}}
  steps: [{route: [{path: a}]}, {route: [{path: b, rule: [], filter: []}]}]
inner_blocks_move_between_parents:
  schema: *deep
  steps:
    - {route: [{path: a, rule: [{port: 1}], filter: [{note: f}]}, {path: b}]}
    - {route: [{path: a}, {path: b, rule: [{port: 1}], filter: [{note: f}]}]}
four_levels:
  schema: {blocks: {route: {nesting: list, blocks: {step: {nesting: list, blocks: {filter: {nesting: list, <<: *list}}}}}}}
  steps: [{route: [{step: [{filter: [{rule: [{port: 1}]}]}]}]}, {route: [{step: [{filter: [{rule: [{port: 2}]}, {}]}]}]}, {route: [{}]}]
maps_inside_maps:
  sdks: *raw
  schema: {blocks: {route: {nesting: map, <<: *map}}}
  steps: [{route: {a: {rule: {b: {port: 1}}}, c: {}}}, {route: {a: {}, c: {rule: {b: {port: 1}}}}}]
secret_block:
  schema: *list
  steps: [{rule: {$secret: [{port: 1}]}}, {rule: [{$secret: {port: 1}}]}, {rule: [{port: {$secret: 2}}]}]
sensitive_member:
  schema: {blocks: {login: {nesting: list, attributes: {user: {required}, password: {optional, sensitive}}}}}
  steps: [{login: [{user: a, password: p}]}, {login: [{user: a, password: q}, {user: b}]}]

# SDKv2 can keep blocks in state that the config lacks.
computed_list_block_left_out:
  sdks: [sdkv2]
  schema: {attributes: {text: {optional}}, blocks: {rule: {nesting: list, computed, value: [{note: made}], attributes: {note: {optional}}}}}
  steps: [{}, {text: a}, {text: a, rule: [{note: mine}]}, {text: a}]
computed_one_item_block_left_out:
  sdks: [sdkv2]
  schema: {attributes: {text: {optional}}, blocks: {rule: {nesting: list, max_items: 1, computed, value: [{note: made}], attributes: {note: {optional}}}}}
  steps: [{}, {text: a}, {rule: [{note: mine}]}]
computed_set_block_left_out:
  sdks: [sdkv2]
  schema: {attributes: {text: {optional}}, blocks: {rule: {nesting: set, computed, value: [{note: b}, {note: a}], attributes: {note: {optional}}}}}
  steps: [{}, {text: a}, {rule: [{note: a}]}, {}]
attribute_style_blocks:
  sdks: [sdkv2]
  schema: {attributes: {rule: {optional, computed, nested: {nesting: set, attributes: {port: {required, type: int}, note: {optional}}}}}}
  steps: [{rule: [{port: 1}, {port: 2, note: a}]}, {}, {rule: []}]
