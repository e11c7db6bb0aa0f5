; C++ has all of these too.
(function_definition declarator: [
  (function_declarator declarator: (_) @name)
  (_ (function_declarator declarator: (_) @name))
  (_ (_ (function_declarator declarator: (_) @name)))
]) @function
(struct_specifier name: (type_identifier) @name body: (_)) @class
(union_specifier name: (type_identifier) @name body: (_)) @class
(enum_specifier name: (type_identifier) @name body: (_)) @class
(type_definition type: [(struct_specifier !name) (union_specifier !name) (enum_specifier !name)] @class
  declarator: (type_identifier) @name)
(preproc_def name: (_) @name value: (_) (#match? @name "^_?[A-Z][A-Z0-9_]+$")) @constant
(declaration declarator: (init_declarator declarator: [(identifier) @name (_ declarator: (identifier) @name)])
  (#match? @name "^_?[A-Z][A-Z0-9_]+$")) @constant
(compound_statement (declaration)) @block
(declaration declarator: [(function_declarator (parameter_list) @block) (_ (function_declarator (parameter_list) @block))])
(field_declaration declarator: [(function_declarator (parameter_list) @block) (_ (function_declarator (parameter_list) @block))])
(type_definition declarator: (function_declarator (parameter_list) @block))
(preproc_include) @import
(declaration declarator: [
  (function_declarator declarator: (identifier) @declared)
  (_ (function_declarator declarator: (identifier) @declared))
  (_ (_ (function_declarator declarator: (identifier) @declared)))
])
(function_definition (storage_class_specifier "static") @internal)

(type_definition type: (_) @alias declarator: (_) @target)
(parameter_declaration type: (_) @type declarator: (_) @target)
(field_declaration type: (_) @type declarator: (_) @target)
(declaration type: (_) @type declarator: (_) @target)
(init_declarator declarator: (_) @target value: (_) @value)
(function_definition type: (_) @returns)

(call_expression function: (_) @call)
(argument_list (identifier) @read)
(initializer_list (identifier) @read)
(initializer_pair value: (identifier) @read)
(init_declarator value: (identifier) @read)
(assignment_expression right: (identifier) @read)
(pointer_expression argument: (identifier) @read)
(cast_expression value: (identifier) @read)
((identifier) @read (#match? @read "^_?[A-Z][A-Z0-9_]+$"))
(preproc_def value: (_) @unparsed)
(type_identifier) @read

(comment) @comment
[(string_content) (char_literal)] @verbatim
(update_expression) @nesting
