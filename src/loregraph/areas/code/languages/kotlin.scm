(package_header (qualified_identifier) @package)
(function_declaration name: (_) @name) @function
(function_declaration name: (_) @name (function_body) @body) @function
(function_declaration [(user_type) (nullable_type)] @owner . name: (_) @name (function_body)? @body) @function
(secondary_constructor "constructor" @name (block)? @body) @function
(property_declaration (variable_declaration . (identifier) @name) (getter (function_body) @body)) @function
(property_declaration [(user_type) (nullable_type)] @owner . (variable_declaration . (identifier) @name) (getter (function_body) @body)) @function
(class_declaration name: (_) @name [(class_body) (enum_class_body)]? @body) @class
(object_declaration name: (_) @name (class_body)? @body) @class
(property_declaration (variable_declaration . (identifier) @name (#match? @name "^_?[A-Z][A-Z0-9_]+$"))) @constant
(property_declaration (modifiers (property_modifier) @_word) (variable_declaration . (identifier) @name) (#eq? @_word "const")) @constant
(object_literal) @object
(enum_entry (class_body) @object)
[(lambda_literal) (anonymous_function) (setter)] @lambda
(block (property_declaration)) @block
[(for_statement) (catch_block)] @block
(class_declaration (delegation_specifiers (delegation_specifier) @base))
(object_declaration (delegation_specifiers (delegation_specifier) @base))
(object_literal (delegation_specifiers (delegation_specifier) @base))
(import) @import
(primary_constructor) @primary
(companion_object) @companion
(object_declaration name: (_) @singleton)
(file_annotation (constructor_invocation (user_type) @_name (value_arguments (value_argument (string_literal (string_content) @jvm_name))))
  (#eq? @_name "JvmName"))

(parameter . (identifier) @target . (_) @type)
(class_parameter (identifier) @target . [(user_type) (nullable_type) (function_type)] @type)
(catch_block (identifier) @target . (user_type) @type)
(variable_declaration . (identifier) @target)
(variable_declaration . (identifier) @target . (_) @type)
(property_declaration (variable_declaration . (identifier) @target .) "=" . (_) @value) @shadowing
(property_declaration (variable_declaration . (identifier) @target .) (property_delegate) @value)
(when_subject (variable_declaration . (identifier) @target) . (_) @value)
(for_statement (variable_declaration . (identifier) @target) . (_) @each)
(setter (identifier) @target)
(class_declaration name: (_) @type (enum_class_body (enum_entry (identifier) @target)))
(type_parameter (identifier) @target (user_type)? @alias)
(type_alias type: (_) @target (user_type) @alias)
(function_declaration (function_value_parameters) . [(user_type) (nullable_type) (function_type)] @returns)
(function_declaration (function_value_parameters) . (function_body "=" . (_) @return))
(property_declaration (variable_declaration (identifier) . (_) @returns) (getter))
(getter (function_body "=" . (_) @return))
(lambda_literal) @trailing
(function_value_parameters (parameter [(function_type) @callback (nullable_type (function_type) @callback)]) .)
(platform_modifier) @platform

(call_expression . (_) @at) @call
(infix_expression . (_) . (identifier) @at) @call
; The grammar takes `f<T>(x)` for two comparisons.
(binary_expression left: (binary_expression left: (_) @at operator: "<") operator: ">") @call
(delegation_specifier (constructor_invocation (user_type) @call))
[(identifier) (user_type) (navigation_expression) (callable_reference)] @read
(navigation_expression (_) . (identifier) @unread)
(callable_reference (identifier) @unread)
(user_type (_) . (identifier) @unread)
(qualified_identifier (identifier) @unread)
(import (identifier) @unread)
(value_argument (identifier) @unread . "=")
(function_declaration name: (_) @unread)
(variable_declaration . (identifier) @unread)
(parameter . (identifier) @unread)
(infix_expression . (_) . (identifier) @unread . (_))

[(line_comment) (block_comment)] @comment
[(string_literal) (multiline_string_literal) (character_literal)] @verbatim
[(unary_expression) (return_expression)] @nesting
