(class_specifier name: (type_identifier) @name body: (_)) @class
(field_declaration declarator: [(function_declarator declarator: (field_identifier) @name) (_ (function_declarator declarator: (field_identifier) @name))]
  default_value: (number_literal)) @function
(field_declaration declarator: (field_identifier) @name default_value: (_) (#match? @name "^_?[A-Z][A-Z0-9_]+$")) @constant
(declaration (type_qualifier "constexpr") declarator: (init_declarator declarator: (identifier) @name)) @constant
(field_declaration (type_qualifier "constexpr") declarator: (field_identifier) @name) @constant
(namespace_definition name: (_) @name) @namespace
(lambda_expression) @lambda
(base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @base)
[(using_declaration) (namespace_alias_definition)] @import

(alias_declaration name: (_) @target type: (_) @alias)
(optional_parameter_declaration type: (_) @type declarator: (_) @target)
(for_range_loop type: (_) @type declarator: (_) @target)
(for_range_loop declarator: (_) @target right: (_) @each)
(type_parameter_declaration (type_identifier) @target)

(new_expression type: (_) @call)
(declaration type: (_) @call declarator: (init_declarator value: [(argument_list) (initializer_list)]))
(field_initializer . (field_identifier) @call)
(pointer_expression argument: (qualified_identifier) @read)
(qualified_identifier name: (identifier) @unread (#match? @unread "^_?[A-Z][A-Z0-9_]+$"))
(qualified_identifier name: (identifier) @_name (#match? @_name "^_?[A-Z][A-Z0-9_]+$")) @read
(qualified_identifier name: (qualified_identifier name: (identifier) @_name) (#match? @_name "^_?[A-Z][A-Z0-9_]+$")) @read
(qualified_identifier name: (type_identifier) @unread)
(qualified_identifier name: (type_identifier)) @read
(raw_string_content) @verbatim
