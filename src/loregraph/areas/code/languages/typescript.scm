(function_signature name: (_) @name) @function
(method_signature name: (property_identifier) @name) @function
(abstract_method_signature name: (_) @name) @function
(public_field_definition name: (_) @name value: [(arrow_function) (function_expression)] @function)
(public_field_definition name: (_) @name value: (_) (#match? @name "^_?[A-Z][A-Z0-9_]+$")) @constant
(abstract_class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(type_alias_declaration name: (_) @name value: (_) @body) @class
(internal_module name: (identifier) @name) @class
(variable_declarator name: (identifier) @name value: [(as_expression . (object) @object) (satisfies_expression . (object) @object)])
(variable_declarator name: (identifier) @name value: [
  (as_expression . (parenthesized_expression [(arrow_function) (function_expression)] @function))
  (satisfies_expression . (parenthesized_expression [(arrow_function) (function_expression)] @function))]) @inline
(type_annotation [(object_type) @object (_ (object_type) @object)])
(as_expression (object_type) @object)
(type_arguments (object_type) @object)
[(function_type) (constructor_type) (call_signature)] @lambda
(_ . (_) @_name type_arguments: (type_arguments [(type_identifier) (generic_type) (nested_type_identifier) (object_type)
  (array_type) (union_type) (intersection_type) (type_query) (function_type)]) @block
  (#not-any-of? @_name "Promise" "Array" "Record" "Map" "Set" "Partial" "Readonly" "Pick" "Omit" "ReturnType"))
(type_parameters) @generic
(arguments . (object) @passed)
(type_alias_declaration value: (_) @aliased)
(call_signature) @aliased
(extends_clause) @base
(implements_clause (_) @base)
(extends_type_clause type: (_) @base)
(import_statement "type") @deferred
(export_statement "type") @deferred
(export_statement (comment) @_type (#eq? @_type "/**/")) @deferred ; `export type *`, as it is respelled
(export_statement "default" [(abstract_class_declaration) (interface_declaration)] @default)

(required_parameter pattern: (_) @target)
(optional_parameter pattern: (_) @target)
(required_parameter pattern: (_) @target type: (_) @type)
(optional_parameter pattern: (_) @target type: (_) @type)
(required_parameter pattern: (_) @target value: (_) @value)
(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @member)
(variable_declarator name: (_) @target type: (_) @type)
(public_field_definition name: (_) @target type: (_) @type)
(public_field_definition name: (_) @target value: (_) @value)
(property_signature name: (_) @target type: (_) @type)
(assignment_expression "using" left: (_) @target right: (_) @value)
(function_declaration return_type: (_) @returns)
(function_signature return_type: (_) @returns)
(function_expression return_type: (_) @returns)
(arrow_function return_type: (_) @returns)
(method_definition return_type: (_) @returns)
(method_signature return_type: (_) @returns)
(abstract_method_signature return_type: (_) @returns)
(function_type return_type: (_) @returns)
(call_signature return_type: (_) @returns)
[(type_identifier) (nested_type_identifier)] @read
(type_query (identifier) @read)
(nested_type_identifier name: (_) @unread)
