# Values that are unknown while planning, at every depth, on create and on update.

unknown_primitives:
  schema: &primitives {attributes: {text: {optional}, size: {optional, type: int}, flag: {optional, type: bool}, arn: {computed}}}
  steps: [{text: {$unknown: a}, size: {$unknown: 1}, flag: {$unknown: true}}, {text: {$unknown: b}, size: 1, flag: {$unknown: false}}]
unknown_turns_out_unchanged:
  schema: *primitives
  steps: [{text: a}, {text: {$unknown: a}}]
unknown_turns_out_null:
  schema: *primitives
  steps: [{text: {$unknown: null}, size: 1}, {text: a, size: 1}, {text: {$unknown: null}, size: 2}]
unknown_secret:
  schema: *primitives
  steps: [{text: {$secret: {$unknown: a}}}, {text: {$unknown: {$secret: b}}}]
unknown_optional_computed:
  schema: {attributes: {zone: {optional, computed}, mode: {optional, default: allow}}}
  steps: [{zone: {$unknown: a}, mode: {$unknown: deny}}, {zone: {$unknown: b}, mode: {$unknown: log}}]
unknown_whole_collections:
  schema: &collections {attributes: {zone: {optional, type: [list, string]}, port: {optional, type: [set, int]}, tags: {optional, type: [map, string]}}}
  steps: [{zone: {$unknown: [a]}, port: {$unknown: [1]}, tags: {$unknown: {k: v}}}, {zone: {$unknown: [a, b]}, port: {$unknown: [2]}, tags: {$unknown: {l: w}}}]
unknown_collections_turn_out_empty:
  schema: *collections
  steps: [{zone: [a], port: [1], tags: {k: v}}, {zone: {$unknown: []}, port: {$unknown: []}, tags: {$unknown: {}}}]
unknown_list_element:
  schema: *collections
  steps: [{zone: [a, {$unknown: b}]}, {zone: [{$unknown: c}, b]}]
unknown_map_value:
  schema: *collections
  steps: [{tags: {a: x, b: {$unknown: z}}}, {tags: {a: {$unknown: w}, b: z}}]
unknown_set_element:
  schema: *collections
  steps: [{port: [1, {$unknown: 2}]}, {port: [{$unknown: 3}, 1]}]
unknown_set_elements_are_not_merged:
  schema: *collections
  steps: [{port: [{$unknown: 1}, {$unknown: 1}]}, {port: [2, {$unknown: 2}, {$unknown: 3}]}]
unknown_in_object_type:
  sdks: &modern [framework, raw6]
  schema: {attributes: {peer: {optional, type: [list, [object, {host_name: string, port: [list, int]}]]}}}
  steps: [{peer: [{host_name: {$unknown: a}, port: [{$unknown: 1}]}]}, {peer: [{$unknown: {host_name: b}}, {port: {$unknown: [2]}}]}]

unknown_member_of_list_block:
  schema: &list {blocks: {rule: {nesting: list, attributes: &members {port: {required, type: int}, zone: {optional, computed}}}}}
  steps: [{rule: [{port: {$unknown: 1}}]}, {rule: [{port: 1}, {port: {$unknown: 2}, zone: {$unknown: z}}]}]
unknown_list_block:
  schema: *list
  steps: [{rule: {$unknown: [{port: 1}]}}, {rule: {$unknown: [{port: 2}, {port: 3}]}}]
unknown_list_block_turns_out_empty:
  schema: *list
  steps: [{rule: [{port: 1}]}, {rule: {$unknown: []}}]
unknown_block_escapes_its_limits:
  schema: {blocks: {rule: {nesting: list, min_items: 2, max_items: 3, attributes: *members}}}
  steps: [{rule: {$unknown: [{port: 1}, {port: 2}]}}]
unknown_one_item_block:
  sdks: [sdkv2, raw6]
  schema: {blocks: {rule: {nesting: list, max_items: 1, attributes: *members}}}
  steps: [{rule: {$unknown: [{port: 1}]}}, {rule: [{port: {$unknown: 2}}]}, {rule: {$unknown: [{port: 3}]}}]
unknown_member_of_set_block:
  schema: &set {blocks: {rule: {nesting: set, attributes: *members}}}
  steps: [{rule: [{port: 1}, {port: {$unknown: 2}}]}, {rule: [{port: 1}, {port: {$unknown: 3}}]}]
unknown_in_two_set_elements:
  sdks: *modern
  schema: *set
  steps: [{rule: [{port: {$unknown: 1}}, {port: {$unknown: 2}}]}, {rule: [{port: 1, zone: {$unknown: a}}, {port: {$unknown: 2}}]}]
unknown_set_block:
  schema: *set
  steps: [{rule: {$unknown: [{port: 1, zone: a}]}}, {rule: {$unknown: [{port: 1, zone: a}, {port: 2, zone: b}]}}]
unknown_member_of_single_block:
  sdks: *modern
  schema: {blocks: {rule: {nesting: single, attributes: *members}}}
  steps: [{rule: {port: {$unknown: 1}}}, {rule: {port: 1, zone: {$unknown: z}}}]
unknown_in_map_and_group_blocks:
  sdks: &raw [raw5, raw6]
  schema: {blocks: {rule: {nesting: map, attributes: *members}, peer: {nesting: group, attributes: *members}}}
  steps: [{rule: {a: {port: {$unknown: 1}}}, peer: {port: {$unknown: 1}}}, {rule: {$unknown: {a: {port: 2}, b: {port: 3}}}, peer: {port: 1}}]
unknown_block_inside_block:
  schema: {blocks: {route: {nesting: list, attributes: {path: {required}}, <<: *list}}}
  steps: [{route: [{path: a, rule: {$unknown: [{port: 1}]}}]}, {route: [{path: a, rule: [{port: {$unknown: 2}}]}, {path: b, rule: {$unknown: [{port: 3}]}}]}]
unknown_element_inside_blocks:
  schema: {blocks: {route: {nesting: list, blocks: {filter: {nesting: list, <<: *collections}}}}}
  steps: [{route: [{filter: [{zone: [{$unknown: a}], tags: {k: {$unknown: v}}}]}]}, {route: [{filter: [{zone: [a], port: {$unknown: [1]}}]}]}]

unknown_nested_attributes:
  sdks: *modern
  schema: &nested
    attributes:
      peer: {optional, nested: {nesting: single, attributes: &optional {<<: *members, port: {optional, type: int}}}}
      rule: {optional, nested: {nesting: list, attributes: *optional}}
      member: {optional, nested: {nesting: set, attributes: *optional}}
      route: {optional, nested: {nesting: map, attributes: *optional}}
  steps:
    - {peer: {$unknown: {port: 1, zone: a}}, rule: {$unknown: [{port: 1}]}, member: {$unknown: [{port: 1}]}, route: {$unknown: {k: {port: 1}}}}
    - {peer: {$unknown: {port: 2}}, rule: {$unknown: [{port: 2}]}, member: {$unknown: [{port: 2}]}, route: {$unknown: {k: {port: 2}}}}
unknown_elements_of_nested_attributes:
  sdks: *modern
  schema: *nested
  steps:
    - {rule: [{port: 1}], member: [{port: 1}], route: {k: {port: 1}}}
    - {rule: [{$unknown: {port: 2}}], member: [{port: 1}, {$unknown: {port: 2}}], route: {k: {$unknown: {port: 2}}}}
unknown_members_of_nested_attributes:
  sdks: *modern
  schema: *nested
  steps:
    - {peer: {port: {$unknown: 1}}, rule: [{port: {$unknown: 1}}], member: [{port: {$unknown: 1}}], route: {k: {port: {$unknown: 1}}}}
    - {peer: {port: {$unknown: 2}}, rule: [{port: 1, zone: {$unknown: a}}], member: [{port: {$unknown: 2}}], route: {k: {port: 1}}}

unknown_forces_replacement:
  schema: &replacing {attributes: {zone: {required, force_new}, text: {optional}}}
  steps: [{zone: a}, {zone: {$unknown: b}}]
unknown_beside_replacement:
  schema: *replacing
  steps: [{zone: a}, {zone: b, text: {$unknown: t}}]
unknown_replacement_proves_needless:
  schema: *replacing
  steps: [{zone: a}, {zone: {$unknown: a}}]

unknown_optional_computed_set_is_decided_at_up:
  sdks: [sdkv2]
  schema: {attributes: {route: {optional, computed, type: [set, int]}}}
  steps: [{route: [1]}, {route: {$unknown: [2]}}]
