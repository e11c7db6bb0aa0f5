(package_declaration [(identifier) (scoped_identifier)] @package)
(method_declaration name: (_) @name) @function
(constructor_declaration name: (_) @name) @function
(compact_constructor_declaration name: (_) @name) @function
(annotation_type_element_declaration name: (_) @name) @function
(class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(annotation_type_declaration name: (_) @name) @class
(field_declaration declarator: (variable_declarator name: (_) @name (#match? @name "^_?[A-Z][A-Z0-9_]+$"))) @constant
(constant_declaration declarator: (variable_declarator name: (_) @name)) @constant
(object_creation_expression (class_body) @object)
(variable_declarator name: (_) @label value: (object_creation_expression (class_body) @object)) @inline
(enum_constant name: (_) @label body: (_) @object) @inline
(lambda_expression) @lambda
(block (local_variable_declaration)) @block
[(enhanced_for_statement) (catch_clause)] @block
(generic_type . (_) @_name (type_arguments [(type_identifier) (generic_type) (scoped_type_identifier) (wildcard)]) @block
  (#not-any-of? @_name "List" "Set" "Map" "Collection" "Optional" "Class"))
(type_parameters) @generic
(superclass (_) @base)
(super_interfaces (type_list (_) @base))
(extends_interfaces (type_list (_) @base))
(import_declaration) @import

(formal_parameter type: (_) @type name: (_) @target)
(catch_formal_parameter (catch_type) @type name: (_) @target)
(field_declaration type: (_) @type declarator: (variable_declarator name: (_) @target))
(_ body: (class_body (field_declaration type: (_) @_type declarator: (_ name: (_) @property)) @_field)) @_holder
(record_declaration parameters: (_ (formal_parameter type: (_) @_type name: (_) @property))) @_holder
(spread_parameter [(type_identifier) (generic_type) (scoped_type_identifier)] @elements (variable_declarator name: (_) @target))
(type_pattern [(type_identifier) (generic_type) (scoped_type_identifier)] @type (identifier) @target)
(local_variable_declaration type: (_) @type declarator: (variable_declarator name: (_) @target))
(variable_declarator name: (_) @target value: (_) @value)
(resource type: (_) @type name: (_) @target)
(enhanced_for_statement type: (_) @type name: (_) @target)
(enhanced_for_statement name: (_) @target value: (_) @each)
(instanceof_expression right: (_) @type name: (_) @target)
(lambda_expression parameters: [(identifier) @target (inferred_parameters (identifier) @target)])
(method_invocation object: (_) @each name: (_) @_verb arguments: (argument_list . (lambda_expression parameters: (identifier) @target))
  (#any-of? @_verb "forEach" "map" "flatMap" "filter" "anyMatch" "allMatch" "noneMatch" "removeIf" "ifPresent"))
(enum_constant name: (_) @enumerator)
(formal_parameter type: (generic_type . (_) @_name (type_arguments . (_) @handed))
  (#any-of? @_name "Consumer" "Function" "Predicate" "UnaryOperator" "ToIntFunction")) @_parameter
(method_invocation arguments: (argument_list (lambda_expression parameters: (identifier) @receiving) @_lambda)) @_call
(type_parameter (type_identifier) @target (type_bound (_) @alias))
(method_declaration type: (_) @returns)

(method_invocation name: (_) @at) @call
(object_creation_expression type: (_) @call)
(explicit_constructor_invocation constructor: (_) @call)
[(method_reference) (type_identifier) (scoped_type_identifier)] @read
(scoped_type_identifier (_) . (type_identifier) @unread)
((identifier) @read (#match? @read "^_?[A-Z][A-Z0-9_]+$"))
(field_access field: (_) @unread (#match? @unread "^_?[A-Z][A-Z0-9_]+$"))
(field_access field: (_) @_name (#match? @_name "^_?[A-Z][A-Z0-9_]+$")) @read
(scoped_identifier name: (_) @unread (#match? @unread "^_?[A-Z][A-Z0-9_]+$"))
(marker_annotation name: (_) @read)
(annotation name: (_) @read)

[(line_comment) (block_comment)] @comment
[(string_literal) (character_literal)] @verbatim
(update_expression) @nesting
