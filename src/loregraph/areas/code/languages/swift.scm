(function_declaration "func" . name: _ @name) @function
(protocol_function_declaration "func" . name: _ @name) @function
(init_declaration "init" @name) @function
(deinit_declaration "deinit" @label) @function
(subscript_declaration "subscript" @label (computed_property) @body) @function
(property_declaration name: (pattern bound_identifier: (_) @name) computed_value: (_) @body) @function
(class_declaration declaration_kind: ["class" "struct" "enum" "actor"] name: (_) @name) @class
(protocol_declaration name: (_) @name) @class
(class_declaration declaration_kind: "extension" name: (_) @owner) @extension
(source_file (property_declaration (value_binding_pattern "let") name: (pattern bound_identifier: (_) @name)) @constant)
(property_declaration (modifiers (property_modifier "static")) (value_binding_pattern "let") name: (pattern bound_identifier: (_) @name)) @constant
(lambda_literal) @lambda
[(if_statement) (for_statement) (while_statement) (switch_entry) (catch_block) (willset_didset_block)] @block
(inheritance_specifier inherits_from: (_) @base)
(import_declaration) @import
(lambda_literal) @closure
(parameter) @declared

(parameter name: (simple_identifier) @target name: (_) @type .)
(lambda_parameter name: (simple_identifier) @target)
(lambda_parameter name: (simple_identifier) @target name: (_) @type .)
(pattern bound_identifier: (_) @target)
(pattern (pattern (simple_identifier) @target .))
(pattern (pattern bound_identifier: (_) @target) name: (_) @type)
(property_declaration name: (pattern bound_identifier: (_) @target) . (type_annotation) @type !computed_value)
(property_declaration name: (pattern bound_identifier: (_) @target) . value: (_) @value) @shadowing
(protocol_property_declaration name: (pattern bound_identifier: (_) @target) . (type_annotation) @type)
(if_statement bound_identifier: (_) @unwrapped)
(guard_statement bound_identifier: (_) @unwrapped)
(while_statement bound_identifier: (_) @unwrapped)
(for_statement item: (pattern bound_identifier: (_) @target) collection: (_) @each)
(class_declaration name: (type_identifier) @type body: (enum_class_body (enum_entry name: (_) @target)))
(type_parameter . (type_identifier) @target)
(type_parameter . (type_identifier) @target . (_) @alias)
(associatedtype_declaration (type_identifier) @target (user_type)? @alias)
(typealias_declaration (type_identifier) @target (user_type) @alias)
(function_declaration "->" . (_) @returns)
(protocol_function_declaration "->" . (_) @returns)
(property_declaration (type_annotation) @returns computed_value: (_))

(call_expression . (_) @at) @call
(constructor_expression constructed_type: (_) @at) @call
[(simple_identifier) (user_type) (navigation_expression) (selector_expression)] @read
(prefix_expression operation: ".") @read
(navigation_suffix (simple_identifier) @unread)
(value_argument_label (simple_identifier) @unread)
(prefix_expression operation: "." target: (simple_identifier) @unread)
(function_declaration (simple_identifier) @unread)
(protocol_function_declaration (simple_identifier) @unread)
(parameter (simple_identifier) @unread)
(pattern (simple_identifier) @unread)
(enum_entry name: (_) @unread)
(identifier (simple_identifier) @unread)
(call_suffix name: (_) @unread)
(tuple_expression name: (_) @unread)

[(comment) (multiline_comment)] @comment
[(line_str_text) (multi_line_str_text) (raw_string_literal)] @verbatim
