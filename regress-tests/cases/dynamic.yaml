# Attributes whose type is decided by their value.

dynamic_primitives_change_type:
  sdks: &modern [framework, raw6]
  schema: &dynamic {attributes: {value: {optional, type: dynamic}}}
  steps: [{value: "1"}, {value: 1}, {value: true}, {}]
dynamic_tuple:
  sdks: [framework, raw5, raw6]
  schema: *dynamic
  steps: [{value: [a, b]}, {value: [a, 0.1, [true]]}, {value: []}]
dynamic_object_keeps_its_keys:
  sdks: *modern
  schema: *dynamic
  steps: [{value: {snake_key: a, camelKey: [{inner_key: 1}]}}, {value: {snake_key: {}}}, {value: {}}]
dynamic_holds_null:
  sdks: [raw6]
  schema: *dynamic
  steps: [{value: [a, null]}, {value: {a: [null], b: 1}}, {value: null}]
dynamic_looks_like_its_own_encoding:
  sdks: *modern
  schema: *dynamic
  steps: [{value: {type: string, value: a}}, {value: {type: number, value: a}}]
dynamic_unknown:
  sdks: *modern
  schema: *dynamic
  steps: [{value: {$unknown: a}}, {value: {$unknown: [1]}}]
dynamic_with_unknown_inside:
  sdks: [raw6]
  schema: *dynamic
  steps: [{value: [a, {$unknown: b}]}, {value: {k: {$unknown: 1}}}]
dynamic_with_secret_inside:
  sdks: *modern
  schema: *dynamic
  steps: [{value: {k: {$secret: a}}}, {value: {$secret: {k: a}}}, {value: {k: b}}]

# No literal has these types, so only what was stored can tell them.
dynamic_computed_list_set_and_map:
  sdks: *modern
  schema:
    attributes:
      text: {required}
      as_list: {computed, type: dynamic, use_state_for_unknown, value: {type: [list, string], value: [b, a]}}
      as_set: {computed, type: dynamic, value: {type: [set, number], value: [2, 1]}}
      as_map: {computed, type: dynamic, value: {type: [map, bool], value: {some_key: true}}}
  steps: [{text: a}, {text: b}]
dynamic_computed_empty_and_typed_null:
  sdks: *modern
  schema:
    attributes:
      text: {required}
      empty: {computed, type: dynamic, value: {type: [list, [object, {port: number}]], value: []}}
      nothing: {computed, type: dynamic, value: {type: string, value: null}}
  steps: [{text: a}, {text: b}]
dynamic_computed_large_integer:
  sdks: *modern
  schema: {attributes: {text: {required}, result: {computed, type: dynamic, value: {serial: 18446744073709551615}}}}
  steps: [{text: a}, {text: b}]
dynamic_optional_computed:
  sdks: *modern
  schema: {attributes: {value: {optional, computed, type: dynamic, value: {type: [list, string], value: [a]}}}}
  steps: [{}, {value: [a]}, {}]
dynamic_forces_replacement:
  sdks: *modern
  schema: {attributes: {value: {optional, type: dynamic, force_new}}}
  steps: [{value: 1}, {value: "1"}]

dynamic_in_object_type:
  sdks: *modern
  schema: {attributes: {peer: {optional, type: [object, {host_name: string, extra: dynamic}]}}}
  steps: [{peer: {host_name: a, extra: [1]}}, {peer: {host_name: a, extra: {some_key: b}}}]
dynamic_in_nested_attribute:
  sdks: *modern
  schema: {attributes: {peer: {optional, nested: {nesting: single, <<: *dynamic}}}}
  steps: [{peer: {value: 1}}, {peer: {}}, {}]
dynamic_in_single_block:
  sdks: *modern
  schema: {blocks: {peer: {nesting: single, <<: *dynamic}}}
  steps: [{peer: {value: [a]}}, {peer: {value: a}}, {}]
dynamic_in_list_block:
  sdks: &raw [raw5, raw6]
  schema: {blocks: {peer: {nesting: list, attributes: &members {value: {optional, type: dynamic}, host_name: {optional}}}}}
  steps: [{}, {peer: [{value: a}, {value: 1, host_name: h}]}, {peer: [{value: [true]}]}]
dynamic_in_map_block:
  sdks: *raw
  schema: {blocks: {peer: {nesting: map, attributes: *members}}}
  steps: [{peer: {some_key: {value: a}, b: {value: 1}}}, {}]
list_of_dynamic:
  sdks: [raw6]
  schema: {attributes: {items: {optional, type: [list, dynamic]}}}
  steps: [{items: [a, b]}, {items: [1, 2]}, {items: [a, 1]}, {items: []}]
map_of_dynamic:
  sdks: [raw6]
  schema: {attributes: {extra: {optional, type: [map, dynamic]}}}
  steps: [{extra: {a: 1, b: 2}}, {extra: {a: {some_key: x}}}]
