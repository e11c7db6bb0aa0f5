(package_clause name: (_) @clause !body)
(package_clause name: (_) @name body: (_)) @namespace
(package_object name: (_) @name) @namespace
(function_definition name: (_) @name) @function
(function_declaration name: (_) @name) @function
(call_expression function: (call_expression function: (identifier) @case arguments: (arguments . (string) @label))
  arguments: [(block) (colon_argument)] @function @body (#any-of? @case "test" "it" "property" "scenario")) @whole
(call_expression function: (call_expression function: (identifier) @suite arguments: (arguments . (string) @label))
  arguments: [(block) (colon_argument)] @function @body (#eq? @suite "describe")) @whole
(infix_expression left: [(string) @label (infix_expression right: (string) @label)] operator: (identifier) @case right: (block) @function @body
  (#eq? @case "in")) @whole
(infix_expression left: (string) @label operator: (identifier) @suite right: (block) @function @body
  (#any-of? @suite "should" "must" "can" "when")) @whole
(class_definition name: (_) @name) @class
(object_definition name: (_) @name) @class
(trait_definition name: (_) @name) @class
(enum_definition name: (_) @name) @class
(full_enum_case name: (_) @name) @class
(given_definition name: (_) @name body: (with_template_body)) @class
(given_definition !name body: (with_template_body)) @object
(extension_definition parameters: (parameters . (parameter type: (_) @owner))) @extension
(val_definition pattern: (identifier) @name (#match? @name "^[A-Z]")) @constant
(instance_expression (template_body)) @object
(lambda_expression) @lambda
(block (val_definition)) @block
(indented_block (val_definition)) @block
[(for_expression) (case_clause)] @block
(extends_clause type: (_) @base)
(instance_expression [(type_identifier) (generic_type) (stable_type_identifier) (compound_type)] @base (template_body))
(given_definition return_type: (_) @base body: (with_template_body))
(self_type . (identifier) @itself)
(import_declaration) @import

(parameter name: (_) @target type: (_) @type)
(class_parameter name: (_) @target type: (_) @type)
(binding name: (_) @target type: (_)? @type)
(lambda_expression parameters: (identifier) @target)
(val_definition pattern: (identifier) @target type: (_) @type)
(val_definition pattern: (_) @target !type value: (_) @value)
(var_definition pattern: (identifier) @target type: (_) @type)
(var_definition pattern: (_) @target !type value: (_) @value)
(val_declaration name: (_) @target type: (_) @type)
(var_declaration name: (_) @target type: (_) @type)
(given_definition name: (_) @target return_type: (_) @type "=")
(enumerator . (identifier) @target "<-" . (_) @each)
(enumerator . (identifier) @target "=" . (_) @value)
(typed_pattern pattern: (identifier) @target type: (_) @type)
(capture_pattern name: (_) @target)
(case_clause pattern: (identifier) @target (#match? @target "^[a-z]"))
(case_class_pattern pattern: (identifier) @target (#match? @target "^[a-z]"))
(tuple_pattern (identifier) @target (#match? @target "^[a-z]"))
(infix_pattern (identifier) @target (#match? @target "^[a-z]"))
(enum_definition name: (_) @value body: (_ (enum_case_definitions (simple_enum_case name: (_) @target))))
(type_definition name: (_) @target type: (_) @alias)
(type_parameters name: (_) @parameter_type)
(function_definition return_type: (_) @returns)
(function_declaration return_type: (_) @returns)
(function_definition !return_type body: (_) @return)
(lambda_expression) @closure
(parameter type: (function_type parameter_types: (parameter_types . (_) @handed .)))

(call_expression function: (_) @at) @call
(infix_expression operator: (_) @at) @call
(instance_expression . (_) @at) @call
[(identifier) (field_expression) (type_identifier) (stable_type_identifier)] @read
(field_expression field: (_) @unread)
(stable_type_identifier (type_identifier) @unread)
(stable_identifier (_) . (identifier) @unread)
(infix_expression operator: (_) @unread)
(function_definition name: (_) @unread)
(function_declaration name: (_) @unread)
(val_definition pattern: (identifier) @unread)
(class_parameter name: (_) @unread)
(arguments (assignment_expression left: (identifier) @unread))
(package_identifier (identifier) @unread)
(import_declaration (identifier) @unread)
(namespace_selectors (identifier) @unread)
(arrow_renamed_identifier (identifier) @unread)
(as_renamed_identifier (identifier) @unread)
(interpolated_string_expression interpolator: (_) @unread)

[(comment) (block_comment)] @comment
[(string) (interpolated_string) (character_literal)] @verbatim
[(indented_block) (indented_cases)] @nesting
