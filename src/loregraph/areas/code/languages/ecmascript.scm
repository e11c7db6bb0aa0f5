; What JavaScript and TypeScript share. A @label names a symbol without binding the name.
(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(method_definition name: [(property_identifier) (private_property_identifier)] @name) @function
(class_declaration name: (_) @name) @class
(variable_declarator name: (identifier) @name value: (class) @class)
(variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression) (generator_function)] @function)
(variable_declarator name: (identifier) @name value: (object) @object)
(variable_declarator name: (identifier) @name
  value: (call_expression function: (_) @_wrapper arguments: (arguments . [(arrow_function) (function_expression)] @function))
  (#match? @_wrapper "(^|\\.)(memo|forwardRef|useCallback|debounce|throttle|memoize|observer|cache)$")) @whole
(variable_declarator value: (object (pair key: (property_identifier) @name value: [(arrow_function) (function_expression)] @function)))
(assignment_expression right: (object (pair key: (property_identifier) @name value: [(arrow_function) (function_expression)] @function)))
(export_statement value: (object (pair key: (property_identifier) @name value: [(arrow_function) (function_expression)] @function)))
(export_statement "default" @label value: [(arrow_function) (function_expression)] @function)
(export_statement "default" @label value: (class) @class)
(assignment_expression left: (member_expression object: (_) @_module property: (_) @label)
  right: [(arrow_function) (function_expression !name)] @function (#match? @_module "^(module|exports|module\\.exports)$"))
(assignment_expression left: (member_expression object: (_) @_module) right: (function_expression name: (_) @label) @function
  (#match? @_module "^(module|exports|module\\.exports)$"))
(assignment_expression left: (member_expression object: (identifier) @_module) right: (class name: (_) @name) @class
  (#match? @_module "^(module|exports)$"))
(assignment_expression left: (member_expression object: (member_expression object: (identifier) @owner property: (_) @_prototype) property: (_) @name)
  right: [(arrow_function) (function_expression)] @function (#eq? @_prototype "prototype"))
(program (expression_statement (assignment_expression left: (member_expression object: (identifier) @owner property: (_) @name)
  right: [(arrow_function) (function_expression)] @function (#not-match? @owner "^(module|exports)$"))))
(expression_statement (call_expression function: (_) @case
  arguments: (arguments . [(string) (template_string)] @label [(arrow_function) (function_expression)] @function))
  (#match? @case "^[fx]?(test|it|specify)(\\.(only|skip|todo|serial|concurrent|sequential|failing|fails|fixme))*($|\\.(each|for|\\w+If)[(`<])")) @whole
(expression_statement (call_expression function: (_) @suite
  arguments: (arguments . [(string) (template_string)] @label [(arrow_function) (function_expression)] @function))
  (#match? @suite "^(test\\.|[fx])?(describe|suite|context)(\\.(only|skip|serial|concurrent|sequential|parallel))*($|\\.(each|for|\\w+If)[(`<])")) @whole
(pair key: (property_identifier) @name value: [(arrow_function) (function_expression)] @function) @inline
(pair key: (property_identifier) @name
  value: (call_expression function: (_) @_wrapper arguments: (arguments . [(arrow_function) (function_expression)] @function))
  (#match? @_wrapper "(^|\\.)(memo|forwardRef|useCallback|debounce|throttle|memoize|observer|cache)$")) @whole @inline
(pair key: (string . (string_fragment) @name .) value: [(arrow_function) (function_expression)] @function
  (#match? @name "^[\\w-]+$")) @inline
(function_expression name: (_) @label) @function @inline
(assignment_expression left: (member_expression property: (_) @label)
  right: [(arrow_function) (function_expression)] @function) @inline
(method_definition name: (computed_property_name [(identifier) (member_expression)]) @label) @function @inline
(pair key: (property_identifier) @label value: (object) @object) @inline
(variable_declarator name: (identifier) @name value: (_) (#match? @name "^_?[A-Z][A-Z0-9_]+$")) @constant
(export_statement (lexical_declaration "const"
  (variable_declarator name: (identifier) @name value: [(number) (string) (true) (false)]) @constant))
[(arrow_function) (function_expression) (generator_function)] @lambda
(assignment_expression right: (object) @object)
(export_statement value: (object) @object)
(return_statement (object) @object)
(object [(method_definition) (pair value: [(arrow_function) (function_expression)])]) @object
(object (pair value: (call_expression arguments: (arguments . [(arrow_function) (function_expression)])))) @object
(arrow_function body: (parenthesized_expression (object) @object))
(object (spread_element)) @object
(class) @object
(statement_block (lexical_declaration)) @block
[(for_statement) (for_in_statement) (catch_clause)] @block
"function" @own_this

(import_statement) @import
(export_statement source: (_)) @import
(call_expression function: [(identifier) (import)] @_loader (#any-of? @_loader "require" "import")) @import
(export_statement (export_clause (export_specifier) @export) !source)
(export_statement "default" [(function_declaration) (generator_function_declaration) (class_declaration)] @default)
(export_statement value: (_) @default)

(arrow_function parameter: (_) @target)
(function_expression name: (_) @target) @value
(catch_clause parameter: (_) @target)
(variable_declarator name: (_) @target)
(variable_declarator name: (_) @target value: (_) @value)
(for_in_statement left: (_) @target right: (_) @each)
(assignment_expression left: (_) @assigned right: (_) @value)
(binary_expression left: (_) @assigned operator: "instanceof" right: (_) @type)
(object (pair key: (property_identifier) @key value: (_) @value)) @owner
(object (spread_element [(identifier) (member_expression) (call_expression)] @spread))
(object (shorthand_property_identifier) @key @value) @owner
(call_expression function: (member_expression object: (_) @each property: (_) @_verb)
  arguments: (arguments . [(arrow_function parameter: (_) @target) (arrow_function parameters: (_ . (_) @target))])
  (#any-of? @_verb "forEach" "map" "flatMap" "filter" "find" "some" "every"))
(call_expression function: (member_expression object: (_) @assigned property: (_) @_verb) arguments: (arguments (_) @element)
  (#eq? @_verb "push"))
(call_expression function: (member_expression object: (_) @value property: (_) @_verb)
  arguments: (arguments . [(arrow_function parameter: (_) @target) (arrow_function parameters: (_ . (_) @target))])
  (#eq? @_verb "then"))
(return_statement (_) @return)
(arrow_function body: (expression) @return)

(call_expression function: (_) @call)
(new_expression constructor: (_) @call)
(decorator [(identifier) (member_expression) (call_expression)] @decorator)
(primary_expression/identifier) @read
[(member_expression) (shorthand_property_identifier)] @read

(comment) @comment
(decorator) @attribute
[(string_fragment) (regex_pattern)] @verbatim
(arrow_function parameters: (formal_parameters ["(" ")"] @layout))
(return_statement (parenthesized_expression ["(" ")"] @layout))
(empty_statement) @verbatim
[(return_statement) (update_expression)] @nesting
