# Protocol 6's nested attribute types, in every nesting mode.

nested_single_absent_and_present:
  sdks: &v6 [framework, raw6]
  schema: &single
    attributes:
      rule:
        optional:
        nested:
          nesting: single
          attributes: &members {port: {required, type: int}, note: {optional}, mode: {optional, default: allow}, zone: {optional, computed}, arn: {computed}}
  steps: [{}, {rule: {port: 1}}, {rule: null}]
nested_single_members:
  sdks: *v6
  schema: *single
  steps: [{rule: {port: 1, note: a, mode: deny, zone: z}}, {rule: {port: 1}}, {rule: {port: 2, note: null}}]
nested_single_empty_is_not_absent:
  sdks: *v6
  schema: {attributes: {rule: {optional, nested: {nesting: single, attributes: {note: {optional}}}}}}
  steps: [{rule: {}}, {}, {rule: {}}]
nested_list_null_empty_filled:
  sdks: *v6
  schema: &list {attributes: {rule: {optional, nested: {nesting: list, attributes: *members}}}}
  steps: [{}, {rule: []}, {rule: [{port: 1}]}, {}]
nested_list_pairs_by_index:
  sdks: *v6
  schema: *list
  steps: [{rule: [{port: 1}, {port: 2, zone: z}]}, {rule: [{port: 2}]}, {rule: [{port: 2, mode: deny}, {port: 3, note: a}]}]
nested_set_null_empty_filled:
  sdks: *v6
  schema: &set {attributes: {rule: {optional, nested: {nesting: set, attributes: {port: {required, type: int}, zone: {optional, computed}, arn: {computed}}}}}}
  steps: [{rule: []}, {}, {rule: [{port: 1}]}, {rule: []}]
nested_set_pairs_by_content:
  sdks: *v6
  schema: *set
  steps: [{rule: [{port: 2}, {port: 1, zone: z}]}, {rule: [{port: 1, zone: z}, {port: 2}]}, {rule: [{port: 1}, {port: 3}]}]
nested_set_with_default:
  sdks: *v6
  schema: {attributes: {rule: {required, nested: {nesting: set, attributes: {port: {required, type: int}, mode: {optional, default: allow}}}}}}
  steps: [{rule: [{port: 1}]}, {rule: [{port: 1}, {port: 2}]}]
nested_map_null_empty_filled:
  sdks: *v6
  schema: &map {attributes: {rule: {optional, nested: {nesting: map, attributes: *members}}}}
  steps: [{}, {rule: {}}, {rule: {some_key: {port: 1}}}, {}]
nested_map_pairs_by_key:
  sdks: *v6
  schema: *map
  steps: [{rule: {a: {port: 1}, b: {port: 2, zone: z}}}, {rule: {b: {port: 2}, camelKey: {port: 1, mode: deny}}}]
nested_computed_only:
  sdks: *v6
  schema:
    attributes:
      text: {required}
      status: {computed, nested: {nesting: single, attributes: &reported {host_name: {computed}, port: {computed, type: [list, int]}}}}
      peer: {computed, nested: {nesting: set, attributes: *reported}}
  steps: [{text: a}, {text: b}]

# An optional, computed attribute that is removed keeps its prior value only if the user set no part of that.
nested_optional_computed_removed:
  sdks: *v6
  schema: {attributes: {rule: {optional, computed, nested: {nesting: single, attributes: {note: {optional}, arn: {computed}}}}}}
  steps: [{rule: {note: a}}, {}]
nested_optional_computed_kept:
  sdks: *v6
  schema: {attributes: {rule: {optional, computed, nested: {nesting: single, attributes: {zone: {optional, computed}, arn: {computed}}}}}}
  steps: [{rule: {zone: a}}, {}]
nested_optional_computed_list_removed:
  sdks: *v6
  schema: {attributes: {rule: {optional, computed, value: [], nested: {nesting: list, attributes: *members}}}}
  steps: [{rule: [{port: 1}]}, {}]
nested_optional_computed_map_left_out:
  sdks: *v6
  schema: {attributes: {text: {optional}, rule: {optional, computed, nested: {nesting: map, attributes: {zone: {optional, computed}}}}}}
  steps: [{}, {text: a}, {text: a, rule: {k: {}}}]
nested_default_object:
  sdks: *v6
  schema: {attributes: {rule: {optional, default: {zone: d}, nested: {nesting: single, attributes: {zone: {optional, computed}}}}}}
  steps: [{}, {rule: {zone: a}}, {}]
nested_inside_nested:
  sdks: *v6
  schema: {attributes: {route: {required, nested: {nesting: map, <<: *list}}}}
  steps: [{route: {a: {}, b: {rule: [{port: 1}]}}}, {route: {a: {rule: []}, b: {rule: [{port: 1}, {port: 2}]}}}]
nested_inside_block:
  sdks: *v6
  schema: {blocks: {route: {nesting: list, <<: *single}}}
  steps: [{route: [{}, {rule: {port: 1}}]}, {route: [{rule: {port: 1}}, {}]}]
nested_sensitive:
  sdks: *v6
  schema: {attributes: {login: {optional, sensitive, nested: {nesting: list, attributes: {user: {required}, token: {computed, sensitive}}}}}}
  steps: [{login: [{user: a}]}, {login: [{user: a}, {user: b}]}]
