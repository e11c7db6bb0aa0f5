(namespace_definition name: (_) @package !body)
(namespace_definition name: (_) @name body: (_)) @namespace
(function_definition name: (_) @name) @function
(method_declaration name: (_) @name) @function
(function_call_expression function: (name) @case arguments: (arguments . (argument [(string) (encapsed_string)] @label) .
  (argument [(anonymous_function) (arrow_function)] @function)) (#any-of? @case "it" "test")) @whole
(function_call_expression function: (name) @suite arguments: (arguments . (argument [(string) (encapsed_string)] @label) .
  (argument (anonymous_function) @function)) (#eq? @suite "describe")) @whole
(class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(trait_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(const_declaration (const_element . (name) @name)) @constant
(expression_statement (function_call_expression function: (name) @_verb arguments: (arguments . (argument (_ . (string_content) @name .))))
  (#eq? @_verb "define")) @constant
(anonymous_class) @object
[(anonymous_function) (arrow_function)] @lambda
(base_clause (_) @base)
(class_interface_clause (_) @base)
(use_declaration [(name) (qualified_name)] @mixin)
[(namespace_use_declaration) (require_expression) (require_once_expression) (include_expression) (include_once_expression)] @import
(property_promotion_parameter name: (_) @promoted)

(simple_parameter type: (_)? @type name: (_) @target)
(property_promotion_parameter type: (_)? @type name: (_) @target)
(variadic_parameter type: (_)? @elements name: (_) @target)
(property_declaration type: (_) @type (property_element name: (_) @target))
(catch_clause type: (_) @type name: (_) @target)
(assignment_expression left: [(variable_name) (list_literal)] @target right: (_) @value) @shadowing
(assignment_expression left: [(member_access_expression) (scoped_property_access_expression)] @assigned right: (_) @value)
(augmented_assignment_expression left: (member_access_expression) @assigned operator: "??=" right: (_) @value)
(foreach_statement . (_) @each . [(variable_name) @target (pair (variable_name) @target .)])
(binary_expression left: (variable_name) @assigned operator: "instanceof" right: [(name) (qualified_name)] @type)
(enum_declaration name: (_) @type body: (_ (enum_case name: (_) @target)))
(function_definition return_type: (_) @returns)
(method_declaration return_type: (_) @returns)
(return_statement (_) @return)

(function_call_expression function: (_) @call)
(member_call_expression name: (_) @at) @call
(nullsafe_member_call_expression name: (_) @at) @call
(scoped_call_expression name: (_) @at) @call
(object_creation_expression . [(name) (qualified_name) (relative_name)] @call)
[(named_type) (class_constant_access_expression)] @read
(array_creation_expression . (array_element_initializer) . (array_element_initializer . (string) .) .) @read
(attribute . [(name) (qualified_name)] @read)
(binary_expression operator: "instanceof" right: [(name) (qualified_name)] @read)
(binary_expression (name) @read (#match? @read "^_?[A-Z][A-Z0-9_]+$"))
(argument (name) @read . (#match? @read "^_?[A-Z][A-Z0-9_]+$"))
(array_element_initializer (name) @read)
(assignment_expression right: (name) @read)
(conditional_expression (name) @read)
(subscript_expression (name) @read)
(unary_op_expression (name) @read)
(parenthesized_expression (name) @read)
(return_statement (name) @read)
(echo_statement (name) @read)
(case_statement value: (name) @read)
(simple_parameter default_value: (name) @read)

(comment) @comment
[(string_content) (nowdoc_string)] @verbatim
(text) @prose
(update_expression) @nesting
