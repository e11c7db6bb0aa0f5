(file_scoped_namespace_declaration name: (_) @package)
(namespace_declaration name: (_) @name) @namespace
(method_declaration name: (_) @name) @function
(constructor_declaration name: (_) @name) @function
(local_function_statement name: (_) @name) @function
(property_declaration name: (_) @name [(accessor_list) (arrow_expression_clause)] @body) @function
(class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(struct_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(field_declaration (modifier "const") (variable_declaration (variable_declarator name: (_) @name))) @constant
(field_declaration (modifier "static") (modifier "readonly") (variable_declaration (variable_declarator name: (_) @name))) @constant
[(lambda_expression) (anonymous_method_expression)] @lambda
(block (local_declaration_statement)) @block
[(foreach_statement) (catch_clause)] @block
(base_list (_) @base)
(using_directive) @import

(parameter name: (_) @target)
(implicit_parameter) @target
(parameter type: (_) @type name: (_) @target)
(variable_declaration type: (_) @type (variable_declarator name: (_) @target))
(variable_declarator name: (_) @target "=" (_) @value)
(foreach_statement type: (_) @type left: (_) @target)
(foreach_statement left: (_) @target right: (_) @each)
(declaration_pattern type: (_) @type name: (_) @target)
(declaration_expression type: (_) @type name: (_) @target)
(catch_declaration type: (_) @type name: (_) @target)
(method_declaration returns: (_) @returns)
(local_function_statement type: (_) @returns)
(property_declaration type: (_) @returns)

(invocation_expression function: (_) @call)
(object_creation_expression type: (_) @call)
(variable_declaration type: (_) @call (variable_declarator (implicit_object_creation_expression)))
(constructor_initializer) @call
[(member_access_expression) (member_binding_expression)] @read
(lvalue_expression/identifier) @read
(type_argument_list (_) @annotation)
(parameter type: (_) @annotation)
(variable_declaration type: (_) @annotation)
(method_declaration returns: (_) @annotation)
(property_declaration type: (_) @annotation)

[(comment) (documentation_comment)] @comment
[(string_literal_content) (verbatim_string_literal) (string_content) (raw_string_content) (character_literal)] @verbatim
